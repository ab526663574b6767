"""The box that a subject ever covers, and keeping the mattes until it is known."""

import tempfile
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from figureground._core.errors import OutputError, TruncatedError
from figureground._core.types import Box, Pixels
from figureground.media import Excerpt
from figureground.workflows.frames.edges import surroundings
from figureground.workflows.frames.finish import Matted
from figureground.workflows.frames.transparency import opacity_of, originals_of

_HIDDEN_MARGIN = 16  # pixels; clear ones this near the outline have the subject's colour


class Extent:
    """All that has shown in a series of mattes."""

    def __init__(self, width: int, height: int) -> None:
        self._most = np.zeros((height, width), np.uint8)

    def add(self, alpha: Pixels) -> None:
        cv2.max(self._most, alpha, self._most)

    def box(self, *, even: bool) -> Box:
        """The box around it, or the frame if nothing showed. Most players need `even` sides."""
        rows, columns = self._most.shape
        x, y, width, height = cv2.boundingRect(self._most)
        if not width:
            return 0, 0, columns, rows
        if even:
            width = min(width + width % 2, columns)
            height = min(height + height % 2, rows)
        return min(x, columns - width), min(y, rows - height), width, height


class Spool:
    """Mattes kept in a nameless file in or above `folder`, which goes when the process does.

    Most pixels are clear, or are those of the frame. These take two bits each, and the footage is
    decoded again for them, which is quicker than any codec and than matting twice.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = next(one for one in (folder, *folder.absolute().parents) if one.is_dir())
        self.count = 0
        self._truncation: TruncatedError | None = None
        with self._explained():
            # Unbuffered, since NumPy flushes a buffer around each array.
            self._file = tempfile.TemporaryFile(buffering=0, dir=self._folder)  # noqa: SIM115

    def record(self, mattes: Iterable[Matted]) -> Iterator[Matted]:
        """Keep each matte and pass it on. If they end early, it is `replay` that raises."""
        try:
            for matted in mattes:
                self._add(matted)
                yield matted
        except TruncatedError as error:
            self._truncation = error

    def replay(self, excerpt: Excerpt) -> Generator[Matted]:
        """The mattes again, with the frames of `excerpt`."""
        self._file.seek(0)
        frames = excerpt.clip.timed(excerpt.start, excerpt.end)
        with closing(frames), closing(originals_of(excerpt)) as originals:
            for frame in islice(frames, self.count):
                yield Matted(frame, self._next(frame.pixels), opacity_of(next(originals)))
        if self._truncation:
            raise self._truncation

    def close(self) -> None:
        self._file.close()

    def _add(self, matted: Matted) -> None:
        around = surroundings(cv2.extractChannel(matted.rgba, 3), _HIDDEN_MARGIN)
        rows, columns = around or (slice(0, 1), slice(0, 1))
        words = _words(matted.rgba)[rows, columns]
        is_frame = words == _opaque(matted.frame.pixels[rows, columns])
        is_other = ~is_frame & (words != 0)
        corners = rows.start, rows.stop, columns.start, columns.stop
        with self._explained():
            for part in corners, np.packbits(is_frame), np.packbits(is_other), words[is_other]:
                np.save(self._file, part)
        self.count += 1

    def _next(self, frame: Pixels) -> Pixels:
        top, bottom, left, right = np.load(self._file)
        rgba = np.zeros((*frame.shape[:2], 4), np.uint8)
        words = _words(rgba)[top:bottom, left:right]
        is_frame, is_other = (
            np.unpackbits(np.load(self._file), count=words.size).reshape(words.shape).view(bool)
            for _ in range(2)
        )
        np.copyto(words, _opaque(frame[top:bottom, left:right]), where=is_frame)
        words[is_other] = np.load(self._file)
        return rgba

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise OutputError(
                f"{self._folder}: cannot hold the mattes that `crop` keeps meanwhile "
                f"({error.strerror or error}); choose another place."
            ) from error


def _words(rgba: Pixels) -> np.ndarray:
    return rgba.view("<u4")[..., 0]


def _opaque(rgb: Pixels) -> np.ndarray:
    return _words(cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA))
