"""A photo, or a folder of images, as a clip."""

import math
from collections.abc import Generator
from fractions import Fraction
from pathlib import Path

from figureground._core.errors import InputError, TruncatedError
from figureground._core.types import Pixels
from figureground.media.clip import Clip, Frame, reached
from figureground.media.images import has_transparency, read_image
from figureground.vision.resample import resize


class ImageClip(Clip):
    """Images at a fixed rate, all at the size of the first."""

    def __init__(self, path: Path, files: list[Path], rate: Fraction) -> None:
        self.path = path
        self.rate = rate
        self.time_base = 1 / rate
        self.duration = float(len(files) / rate)
        self.is_still = not path.is_dir()
        self._files = files
        self._first = read_image(files[0])
        self.has_alpha = has_transparency(files[0])
        self.height, self.width = self._first.shape[:2]

    def timed(
        self, start: float = 0, end: float | None = None, *, alpha: bool = False, gap: float = 0
    ) -> Generator[Frame]:
        faults = []
        for index, file in enumerate(self._files):
            time = index * self.time_base
            if reached(time, end):
                break
            if not reached(time, start):
                continue
            start = float(time) + gap
            try:
                pixels = self._first.copy() if index == 0 and not alpha else self._read(file, alpha)
            except InputError as fault:
                faults.append(str(fault))
            else:
                yield Frame(pixels, time, self.time_base)
        if faults:
            raise TruncatedError(f"{faults[0]} Frames left out: {len(faults)}.")

    def _read(self, file: Path, alpha: bool) -> Pixels:
        pixels = read_image(file, alpha=alpha)
        height, width = pixels.shape[:2]
        if (height, width) == (self.height, self.width):
            return pixels
        if not math.isclose(width / height, self.width / self.height, rel_tol=0.02):
            raise InputError(
                f"{file}: is {width}x{height}, but the folder's first frame is "
                f"{self.width}x{self.height}; move it out of the folder."
            )
        return resize(pixels, (self.width, self.height))
