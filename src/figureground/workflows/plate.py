"""The empty scene of a clip, as a picture."""

import logging
from dataclasses import dataclass, replace

import numpy as np

from figureground._core.errors import UsageError
from figureground._core.types import PathLike
from figureground.background import ChangeModel, estimate_plate
from figureground.batch.job import JobFiles, as_function
from figureground.files.targets import Target
from figureground.media import write_image
from figureground.media.images import JPEG_SUFFIXES
from figureground.workflows.frames.jobs import FootageJob

PLATE_FRAMES = 300  # spread over the footage; more are slower to decode and make no better plate

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class PlateJob(FootageJob):
    """Write the empty scene of a video or a folder of frames as a .png or .jpg.

    Parameters
    ----------
    unseen
        A .png that is white where a figure hid the scene in every frame. A warning is logged if
        there is such a place.
    model
        A file from ``figureground train subtraction``.
    source, output, start, end, fps, overwrite, threads, progress
        As for `matte`.

    Returns
    -------
    Report

    Examples
    --------
    >>> figureground.plate("walk.mp4", "empty.png").output.name
    'empty.png'
    """

    unseen: PathLike | None = None
    model: PathLike | None = None

    name = "plate"
    result_options = ("output", "unseen")

    def files(self) -> JobFiles:
        picture = Target.file(self.path, self.output, (".png", *JPEG_SUFFIXES))
        unseen = None if self.unseen is None else Target.file(self.path, self.unseen, [".png"])
        return JobFiles(
            {"output": picture, "unseen": unseen}, source=self.footage, model=self.model
        )

    def write(self, files: JobFiles) -> int:
        excerpt = replace(self.open(self.cores), most=PLATE_FRAMES)
        if excerpt.clip.is_still:
            raise UsageError(f"{self.path}: is one photo, with nothing to see past; pass a video.")
        found = estimate_plate(excerpt, model=ChangeModel(self.model), threads=self.cores)
        write_image(files.output, found.image)
        if unseen := files.results.get("unseen"):
            write_image(unseen.path, 255 * found.unseen.view(np.uint8))
        if found.unseen.any():
            _log.warning(
                "%s: %.1f%% of the scene is never seen, and the plate shows the subject there.",
                self.path,
                100 * found.unseen.mean(),
            )
        return 1


plate = as_function(PlateJob, "plate")
