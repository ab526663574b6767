"""Masks, boxes and ids of the people in footage."""

import logging
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing
from dataclasses import dataclass

import cv2

from figureground._core.types import Floats, PathLike, Pixels
from figureground.batch.job import JobFiles, Table, as_function
from figureground.files.boxes import mot_line
from figureground.files.tables import open_text, table_target
from figureground.files.targets import Target
from figureground.matting.scales import working_ratios
from figureground.media import Excerpt, Frame
from figureground.vision import PersonModel, TrackedPerson
from figureground.vision.people.following import PersonFollower
from figureground.vision.resample import enlarge, shrink
from figureground.vision.shots import ShotDetector, Transition
from figureground.workflows.frames.overlays import with_ids
from figureground.workflows.frames.tables import TableJob, as_person_model, with_people

_COLUMNS = ["frame", "seconds", "x", "y", "width", "height", "score", "person"]

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class PeopleJob(TableJob):
    """Find the people in a video, a folder of frames or a photo, and give each an id.

    Parameters
    ----------
    output
        For the probability of a person at each pixel, in gray. It may be left out.
    overlay
        Write the footage with ids and time, and each person tinted, instead of masks.
    boxes
        A .csv or .json file, or a folder, for each person's box and id in each frame.
    mot
        A .txt file, or a folder, for the same in MOTChallenge's format.
    model
        A `PersonModel`, or a file that it takes.
    source, sound, start, end, format, fps, overwrite, threads, progress
        As for `matte`.

    Returns
    -------
    Report
        Its `rows` are those of `boxes`. If nothing but masks is asked for, there are none.

    Examples
    --------
    >>> figureground.people("walk.mp4", "people.mkv", boxes="people.csv", end=0.2).frames
    6
    >>> figureground.people("plate.jpg").rows
    []
    """

    overlay: bool = False
    boxes: PathLike | None = None
    mot: PathLike | None = None
    model: PathLike | PersonModel | None = None

    name = "people"
    result_options = ("output", "boxes", "mot")
    table_format = Table("boxes", _COLUMNS)

    def files(self) -> JobFiles:
        results = {
            "output": self.masks_target(in_colour=self.overlay),
            "boxes": table_target(self.path, self.boxes),
            "mot": None if self.mot is None else Target.file(self.path, self.mot, [".txt"]),
        }
        return JobFiles(results, source=self.footage, model=self.model)

    def write(self, files: JobFiles) -> int:
        excerpt = self.open(threads=1)
        model = as_person_model(self.model, self.cores)
        is_mask = self.output is not None and not self.overlay
        with ExitStack() as stack:
            frames = self.decode_ahead(excerpt)
            if not is_mask or self.boxes or self.mot:
                frames = self._tracked(frames, excerpt, model, self._recorder(files, stack))
            if is_mask:
                frames = _as_masks(frames, excerpt, model)
            return self.complete(files, frames, excerpt, stack, is_mask=is_mask)

    def _recorder(
        self, files: JobFiles, stack: ExitStack
    ) -> Callable[[int, Frame, TrackedPerson], None]:
        add_row = self.open_rows(files, stack)
        target = files.results.get("mot")
        mot = stack.enter_context(open_text(target.path)) if target else None

        def record(number: int, frame: Frame, person: TrackedPerson) -> None:
            seconds = round(float(frame.time), 6)
            add_row([number, seconds, *person.box, round(person.score, 3), person.id])
            if mot:
                mot.write(mot_line(number, person.id, person.box, person.score))

        return record

    def _tracked(
        self,
        frames: Generator[Frame],
        excerpt: Excerpt,
        model: PersonModel,
        record: Callable[[int, Frame, TrackedPerson], None],
    ) -> Generator[Frame]:
        has_anyone = False
        with closing(with_people(frames, excerpt, model)) as tracked:
            for number, (frame, found) in enumerate(tracked, 1):
                for person in found:
                    record(number, frame, person)
                    has_anyone = True
                yield frame._replace(pixels=with_ids(frame, found)) if self.overlay else frame
        if not has_anyone:
            _log.warning("%s: nobody was found in it.", self.path)


def _as_masks(frames: Generator[Frame], excerpt: Excerpt, model: PersonModel) -> Generator[Frame]:
    follower = PersonFollower(model)
    shots = ShotDetector()

    def follow(frame: Pixels) -> Floats:
        ratio = working_ratios(frame.shape[1], len(frame))[0]
        small = shrink(frame, ratio)
        if shots.update(small) is Transition.CUT:
            follower.reset()
        return enlarge(follower.update(frame, small), ratio, frame.shape)

    segment = model.probability if excerpt.clip.is_still else follow
    with closing(frames):
        for frame in frames:
            yield frame._replace(pixels=cv2.convertScaleAbs(segment(frame.pixels), alpha=255))


people = as_function(PeopleJob, "people")
