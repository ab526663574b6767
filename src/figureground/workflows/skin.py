"""A signer's hands and face, or the skin in a photo."""

from collections.abc import Callable, Generator
from contextlib import ExitStack, closing
from dataclasses import dataclass

import cv2
import numpy as np

from figureground._core.errors import InputError, UsageError
from figureground._core.types import Mask, PathLike, Pixels
from figureground.background import Limbs, LimbTracker, SignerSubtractor, skin_mask
from figureground.background.skin.signers import Method
from figureground.batch.job import JobFiles, Table, as_function
from figureground.files.tables import AddRow, open_table, table_target
from figureground.files.targets import Target
from figureground.media import Excerpt, Frame
from figureground.vision.colour import has_colour
from figureground.workflows.frames.jobs import VideoJob
from figureground.workflows.frames.shots import PerShot, Shot

_COLUMNS = ["frame", "seconds", *(f"{part}_{axis}" for part in Limbs._fields for axis in "xy")]


@dataclass(frozen=True, kw_only=True)
class SkinJob(VideoJob):
    """Write masks of a signer's skin in a video or a folder of frames, or of all skin in a photo.

    Parameters
    ----------
    method
        "reference" or "mixture"; see `figureground.background.SignerSubtractor`.
    skin_only
        Write the footage with all else black, instead of masks.
    tracks
        A .csv or .json file, or a folder, for the place of the head and each hand in each frame.
    source, output, sound, start, end, format, fps, overwrite, threads, progress
        As for `matte`.

    Returns
    -------
    Report

    Examples
    --------
    >>> figureground.skin("walk.mp4", "skin.mkv", tracks="hands.csv", start=2, end=2.4).frames
    10
    """

    method: Method = "reference"
    skin_only: bool = False
    tracks: PathLike | None = None

    name = "skin"
    result_options = ("output", "tracks")
    table = Table("tracks", _COLUMNS)

    def files(self) -> JobFiles:
        masks = Target.for_masks(self.path, self.output, self.format, in_colour=self.skin_only)
        results = {"output": masks, "tracks": table_target(self.path, self.tracks)}
        return JobFiles(results, source=self.footage)

    def write(self, files: JobFiles) -> int:
        excerpt = self.open(self.cores)
        table = files.results.get("tracks")
        if excerpt.clip.is_still and table:
            raise UsageError(
                f"{self.path}: is one photo, and `tracks` needs a video; leave it out."
            )
        if not any(map(has_colour, excerpt)):
            raise InputError(
                f"{self.path}: the footage is gray, and skin is found by colour; use subtract."
            )
        with ExitStack() as stack:
            add_row = stack.enter_context(open_table(table.path, _COLUMNS)) if table else None
            frames = self._masked(excerpt, add_row)
            return self.write_frames(
                files, frames, excerpt, is_mask=not self.skin_only, finish=stack.close
            )

    def _masked(self, excerpt: Excerpt, add_row: AddRow | None) -> Generator[Frame]:
        signers = PerShot(excerpt, lambda rest: _prepare(rest, self.method))
        with closing(self.decode_ahead(excerpt)) as frames:
            for number, frame in enumerate(frames, 1):
                find_skin, tracker = signers.for_frame(frame)
                mask = find_skin(frame.pixels)
                if add_row:
                    points = tracker.update(mask) if tracker else [None] * 3
                    places = (point or (None, None) for point in points)
                    cells = (x if x is None else round(x, 1) for place in places for x in place)
                    add_row([number, round(float(frame.time), 6), *cells])
                levels = 255 * mask.view(np.uint8)
                pixels = cv2.copyTo(frame.pixels, levels) if self.skin_only else levels
                yield frame._replace(pixels=pixels)


def _prepare(
    excerpt: Excerpt, method: Method
) -> tuple[Callable[[Pixels], Mask], LimbTracker | None]:
    if excerpt.clip.is_still:
        return skin_mask, None
    if not any(map(has_colour, Shot(excerpt))):
        return lambda frame: np.zeros(frame.shape[:2], bool), None  # a title, or black frames
    subtractor = SignerSubtractor(Shot(excerpt), method=method)
    return subtractor.update, LimbTracker(subtractor.occupancy)


skin = as_function(SkinJob, "skin")
