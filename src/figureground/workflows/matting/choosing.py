"""Keeping only the people whom the user points at."""

import re
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

import cv2
import numpy as np

from figureground._core.checks import as_list
from figureground._core.errors import UsageError
from figureground._core.times import Time, as_seconds
from figureground._core.types import Floats, Mask
from figureground.matting import CoarseFrame
from figureground.media import Excerpt, Frame
from figureground.media.clip import reached
from figureground.vision import PersonModel, TrackedPerson
from figureground.vision.people.identities import mask_of
from figureground.vision.shapes import grow, parts_touching
from figureground.workflows.frames.tables import with_people

Subject = str | Sequence[Time]

# Chosen by hand.
_NEAR = 0.02  # of the frame's side, by which a point may miss someone
_FAINT = 0.02  # alpha that joins hair to its head


class Pointer(NamedTuple):
    """A place in pixels, and when; None is the first frame."""

    x: float
    y: float
    time: float | None


def as_pointers(subjects: Subject | Sequence[Subject]) -> list[Pointer]:
    """From one or more of "X,Y@TIME", (x, y, time) and the same without a time."""
    pointers = []
    time: float | None
    for subject in as_list(subjects):
        try:
            x, y, *rest = re.split(r"\s*[,@]\s*", subject) if isinstance(subject, str) else subject
            (time,) = map(as_seconds, rest) if rest else (None,)
            pointers.append(Pointer(float(x), float(y), time))
        except (TypeError, ValueError) as error:
            raise UsageError(
                f"`subject` is X,Y or X,Y@TIME, such as 640,300@0:05, not {subject!r}."
            ) from error
    return pointers


def ids_at(pointers: list[Pointer], excerpt: Excerpt, model: PersonModel) -> set[int]:
    """The ids of those pointed at, which another pass gives too. It reads to the last pointer."""
    clip = excerpt.clip
    waiting = [one._replace(time=excerpt.start) if one.time is None else one for one in pointers]
    for x, y, time in waiting:
        if not (0 <= x < clip.width and 0 <= y < clip.height):
            size = f"{clip.width}x{clip.height}"
            raise UsageError(f"{clip.path}: `subject` {x:g},{y:g} is outside its {size} pixels.")
        if not (time is not None and 0 <= time - excerpt.start < excerpt.span):
            raise _not_in_excerpt(excerpt, time)
    ids = set()
    frames = clip.timed(excerpt.start, excerpt.end)
    with closing(with_people(frames, excerpt, model)) as tracked:
        for frame, people in tracked:
            due = [one for one in waiting if not _is_reached_by(one, frame)]
            ids |= {_id_at(one, frame, people, excerpt) for one in waiting if one not in due}
            if not (waiting := due):
                return ids
    raise _not_in_excerpt(excerpt, waiting[0].time)


def _is_reached_by(pointer: Pointer, frame: Frame) -> bool:
    """Whether the frame is still shown at the pointer's time, or later."""
    return reached(frame.time + frame.duration, (pointer.time or 0) + 0.001)


def _not_in_excerpt(excerpt: Excerpt, time: float | None) -> UsageError:
    return UsageError(
        f"{excerpt.clip.path}: `subject` at {time:g} s is outside the part that is matted."
    )


def _id_at(pointer: Pointer, frame: Frame, people: list[TrackedPerson], excerpt: Excerpt) -> int:
    def distance(person: TrackedPerson) -> float:
        return float(_distances(person.mask)[int(pointer.y), int(pointer.x)])

    nearest = min(people, key=distance, default=None)
    if nearest and distance(nearest) <= _NEAR * np.sqrt(nearest.mask.size):
        return nearest.id
    places = " and ".join(_middle_of(person.mask) for person in people)
    raise UsageError(
        f"{excerpt.clip.path}: nobody is at {pointer.x:g},{pointer.y:g} at {pointer.time:g} s; "
        + (f"people are then at {places}." if people else "nobody is in view then, so add @TIME.")
    )


def _middle_of(mask: Mask) -> str:
    depth = _distances(~np.pad(mask, 1))[1:-1, 1:-1]
    y, x = np.unravel_index(depth.argmax(), depth.shape)
    return f"{x},{y}"


def only_chosen(estimate: CoarseFrame, people: list[TrackedPerson], ids: set[int]) -> CoarseFrame:
    """The estimate with what touches the chosen people, as far as it is nearer them than others."""
    if estimate.coarse is None:
        return estimate
    alpha = estimate.coarse.alpha
    chosen = np.zeros(alpha.shape, bool)
    others = np.zeros(alpha.shape, bool)
    for person in people:
        (chosen if person.id in ids else others)[mask_of(person, alpha.shape)] = True
    theirs = alpha > _FAINT
    if others.any():
        theirs &= _distances(chosen) < _distances(others)
    kept = alpha * grow(parts_touching(theirs, chosen), 1)
    return estimate._replace(coarse=estimate.coarse._replace(alpha=kept))


def _distances(mask: Mask) -> Floats:
    """From each pixel to the mask."""
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3)
