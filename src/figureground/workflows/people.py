"""Masks and boxes of the people in footage."""

from collections.abc import Generator
from contextlib import ExitStack, closing
from dataclasses import dataclass

import cv2
import numpy as np

from figureground._core.types import Floats, PathLike, Pixels
from figureground.batch.job import JobFiles, Table, as_function
from figureground.files.tables import AddRow, open_table, table_target
from figureground.files.targets import Target
from figureground.matting.scales import working_ratios
from figureground.media import Excerpt, Frame
from figureground.vision import PersonModel
from figureground.vision.people.following import PersonFollower
from figureground.vision.people.model import segment_photo
from figureground.vision.people.segmentation import labelled_boxes
from figureground.vision.resample import enlarge, shrink
from figureground.vision.shots import ShotDetector, Transition
from figureground.workflows.frames.jobs import VideoJob
from figureground.workflows.frames.overlays import tinted

_COLUMNS = ["frame", "seconds", "x", "y", "width", "height", "score"]


@dataclass(frozen=True, kw_only=True)
class PeopleJob(VideoJob):
    """Write the probability of a person at each pixel, in gray, for a video, a folder or a photo.

    Parameters
    ----------
    overlay
        Write the footage with people tinted, instead of masks.
    boxes
        A .csv or .json file, or a folder, for a box around each person.
    model
        A `PersonModel`, or a file that it takes.
    source, output, sound, start, end, format, fps, overwrite, threads, progress
        As for `matte`.

    Returns
    -------
    Report

    Examples
    --------
    >>> figureground.people("walk.mp4", "people.mkv", boxes="people.csv", end=0.2).frames
    5
    """

    overlay: bool = False
    boxes: PathLike | None = None
    model: PathLike | PersonModel | None = None

    name = "people"
    result_options = ("output", "boxes")
    table = Table("boxes", _COLUMNS)

    def files(self) -> JobFiles:
        masks = Target.for_masks(self.path, self.output, self.format, in_colour=self.overlay)
        results = {"output": masks, "boxes": table_target(self.path, self.boxes)}
        return JobFiles(results, source=self.footage, model=self.model)

    def write(self, files: JobFiles) -> int:
        excerpt = self.open(threads=1)
        model = self.model
        if not isinstance(model, PersonModel):
            model = PersonModel(model, threads=self.cores)
        table = files.results.get("boxes")
        with ExitStack() as stack:
            add_row = stack.enter_context(open_table(table.path, _COLUMNS)) if table else None
            frames = self._segmented(excerpt, model, add_row)
            return self.write_frames(
                files, frames, excerpt, is_mask=not self.overlay, finish=stack.close
            )

    def _segmented(
        self, excerpt: Excerpt, model: PersonModel, add_row: AddRow | None
    ) -> Generator[Frame]:
        follower = PersonFollower(model)
        shots = ShotDetector()

        def segment(frame: Pixels) -> tuple[Floats, np.ndarray | None]:
            """The probability of a person, and each one's number if boxes are wanted."""
            if excerpt.clip.is_still:
                found = segment_photo(model, frame)
                numbers = found.uncrop(found.labels(), frame.shape) if add_row else None
                return found.probability_map(frame.shape), numbers
            ratio = working_ratios(frame.shape[1], len(frame))[0]
            small = shrink(frame, ratio)
            if shots.update(small) is Transition.CUT:
                follower.reset()
            probability = enlarge(follower.update(frame, small), ratio, frame.shape)
            if not add_row:
                return probability, None
            numbers = follower.labels().repeat(ratio, 0).repeat(ratio, 1)
            return probability, numbers[: len(frame), : frame.shape[1]]

        with closing(self.decode_ahead(excerpt)) as frames:
            for number, frame in enumerate(frames, 1):
                probability, numbers = segment(frame.pixels)
                if add_row and numbers is not None:
                    for box, score in labelled_boxes(numbers, probability).values():
                        add_row([number, round(float(frame.time), 6), *box, round(score, 3)])
                if self.overlay:
                    pixels = tinted(frame.pixels, (probability > 0.5).view(np.uint8))
                else:
                    pixels = cv2.convertScaleAbs(probability, alpha=255)
                yield frame._replace(pixels=pixels)


people = as_function(PeopleJob, "people")
