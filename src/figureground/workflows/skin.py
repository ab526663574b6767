"""Signers' hands and faces, or the skin in a photo."""

import logging
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from figureground._core.errors import InputError, UsageError
from figureground._core.threads import queue_depth, run_ahead
from figureground._core.types import Mask, PathLike, Pixels
from figureground.background import SignerSubtractor, skin_mask
from figureground.background.skin.signers import Method, on_people
from figureground.batch.job import JobFiles, Table, as_function
from figureground.files.elan import writing_elan
from figureground.files.tables import Row, table_target
from figureground.files.targets import Target
from figureground.media import Excerpt, Frame
from figureground.vision import PersonModel, TrackedPerson
from figureground.vision.colour import has_colour
from figureground.vision.people.hand_activity import HandActivity
from figureground.workflows.frames.overlays import with_hands
from figureground.workflows.frames.shots import PerShot, Shot
from figureground.workflows.frames.tables import TableJob, as_person_model, with_people

_PARTS = ("head", "left_hand", "right_hand")
_COLUMNS = [
    "frame",
    "seconds",
    *(f"{part}_{axis}" for part in _PARTS for axis in "xy"),
    "person",
    *(f"{part}_score" for part in _PARTS),
]

Tracked = Generator[tuple[Frame, list[TrackedPerson]]]

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class SkinJob(TableJob):
    """Find the skin, head and hands of each signer in a video, a folder of frames or a photo.

    Parameters
    ----------
    output
        For masks of the skin. It may be left out.
    method
        "reference" or "mixture"; see `figureground.background.SignerSubtractor`.
    skin_only, overlay
        Write the footage instead of masks: with all else black, or with skin and hands marked.
    tracks
        A .csv or .json file, or a folder, for each person's head and palms in each frame.
    elan
        An .eaf file, or a folder, with a tier of movement and rest for each hand.
    model
        A `PersonModel`, or a file that it takes.
    source, sound, start, end, format, fps, overwrite, threads, progress
        As for `matte`.

    Returns
    -------
    Report
        Its `rows` are those of `tracks`.

    Examples
    --------
    >>> figureground.skin("walk.mp4", "skin.mkv", tracks="hands.csv", start=2, end=2.4).frames
    12
    """

    method: Method = "reference"
    skin_only: bool = False
    overlay: bool = False
    tracks: PathLike | None = None
    elan: PathLike | None = None
    model: PathLike | PersonModel | None = None

    name = "skin"
    result_options = ("output", "tracks", "elan")
    table_format = Table("tracks", _COLUMNS)

    def files(self) -> JobFiles:
        if self.skin_only and self.overlay:
            raise UsageError("`skin_only` and `overlay` are two views; choose one.")
        results = {
            "output": self.masks_target(in_colour=self.skin_only or self.overlay),
            "tracks": table_target(self.path, self.tracks),
            "elan": None if self.elan is None else Target.file(self.path, self.elan, [".eaf"]),
        }
        return JobFiles(results, source=self.footage, model=self.model)

    def write(self, files: JobFiles) -> int:
        excerpt = self.open(threads=1)
        if self.elan is not None and (excerpt.clip.is_still or excerpt.clip.path.is_dir()):
            raise UsageError(f"{self.path}: is not a video, which ELAN needs; leave out `elan`.")
        if self.output is not None and not any(map(has_colour, excerpt)):
            raise InputError(
                f"{self.path}: the footage is gray, and skin is found by colour; use subtract, "
                "or ask for `tracks` alone."
            )
        model = as_person_model(self.model, self.cores)
        with ExitStack() as stack:
            tracked = with_people(self.decode_ahead(excerpt), excerpt, model)
            tracked = self._recorded(tracked, self._recorder(files, stack))
            frames = self._shown(run_ahead(tracked, queue_depth(self.cores)), excerpt, model)
            is_mask = not (self.skin_only or self.overlay)
            return self.complete(files, frames, excerpt, stack, is_mask=is_mask)

    def _recorder(
        self, files: JobFiles, stack: ExitStack
    ) -> Callable[[int, Frame, list[TrackedPerson]], None]:
        add_row = self.open_rows(files, stack)
        activity = HandActivity()
        if elan := files.results.get("elan"):
            stack.enter_context(writing_elan(elan.path, self.path, activity.tiers))

        def record(number: int, frame: Frame, people: list[TrackedPerson]) -> None:
            for person in people:
                add_row([number, round(float(frame.time), 6), *_cells(person)])
            if elan:
                activity.update(people, float(frame.time), float(frame.duration))

        return record

    def _recorded(
        self, tracked: Tracked, record: Callable[[int, Frame, list[TrackedPerson]], None]
    ) -> Tracked:
        has_anyone = False
        with closing(tracked):
            for number, (frame, people) in enumerate(tracked, 1):
                record(number, frame, people)
                has_anyone = has_anyone or bool(people)
                yield frame, people
        if not has_anyone:
            _log.warning("%s: nobody was found in it.", self.path)

    def _shown(self, tracked: Tracked, excerpt: Excerpt, model: PersonModel) -> Generator[Frame]:
        with closing(tracked):
            if self.output is None:
                yield from (frame for frame, _ in tracked)
                return
            subtractors = PerShot(excerpt, partial(self._skin_finder, model))
            for frame, people in tracked:
                skin = subtractors.for_frame(frame)(frame.pixels)
                # A photo of a hand alone may not pass for a person.
                if people or not excerpt.clip.is_still:
                    skin = on_people(skin, people)
                levels = 255 * skin.view(np.uint8)
                if self.overlay:
                    yield frame._replace(pixels=with_hands(frame, levels, people))
                else:
                    pixels = cv2.copyTo(frame.pixels, levels) if self.skin_only else levels
                    yield frame._replace(pixels=pixels)

    def _skin_finder(self, model: PersonModel, excerpt: Excerpt) -> Callable[[Pixels], Mask]:
        if excerpt.clip.is_still:
            return skin_mask
        if not any(map(has_colour, Shot(excerpt))):
            return lambda frame: np.zeros(frame.shape[:2], bool)  # a title, or black frames
        shot = _ReadAhead(Shot(excerpt), queue_depth(self.cores))
        return SignerSubtractor(shot, method=self.method, people=model).update


@dataclass(frozen=True)
class _ReadAhead:
    """A shot that is decoded on a thread of its own, since all else waits for the first pass."""

    shot: Shot
    depth: int

    def __iter__(self) -> Iterator[Pixels]:
        return run_ahead(self.shot, self.depth)


def _cells(person: TrackedPerson) -> Row:
    points = person.head, person.left_palm, person.right_palm
    places = [round(point[axis], 1) if point else None for point in points for axis in (0, 1)]
    return [*places, person.id, *(round(point.score, 3) if point else None for point in points)]


skin = as_function(SkinJob, "skin")
