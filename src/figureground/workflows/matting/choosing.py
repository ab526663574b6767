"""Keeping only the people whom the user points at."""

import pickle
import re
import tempfile
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import islice
from typing import NamedTuple

import numpy as np

from figureground._core.checks import as_list
from figureground._core.errors import UsageError
from figureground._core.times import Time, as_seconds
from figureground.matting import CoarseFrame
from figureground.matting.refining import overruled
from figureground.media import Excerpt, Frame
from figureground.vision import PersonModel
from figureground.vision.shapes import distances_to, grow, parts_touching
from figureground.workflows.frames.id_maps import IdMap, id_maps

Subject = str | Sequence[Time]

# Chosen by hand.
_FAINT = 0.02  # alpha that joins hair to its head
_FAR = 10  # seconds of tracking; a point that lies later is first checked by itself
_SLACK = 0.001  # seconds, for the rounding of a typed time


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


class Choice:
    """The `ids` of those pointed at, which takes reading to the last pointer before any matting.

    What the tracker finds on the way is kept in a file, and it goes on from there, so that no
    frame is tracked twice. `stack` closes it.
    """

    def __init__(
        self, pointers: list[Pointer], excerpt: Excerpt, model: PersonModel, stack: ExitStack
    ) -> None:
        waiting = sorted((_checked(one, excerpt) for one in pointers), key=lambda one: one[2])
        for x, y, time in waiting:
            if time > excerpt.start + _FAR:
                _check_on_someone(x, y, time, excerpt, model)
        self.ids: set[int] = set()
        self._spool = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._spooled = 0
        self._read = 0
        self._maps = stack.enter_context(closing(id_maps(self._counted(), excerpt, model)))
        with closing(excerpt.clip.timed(excerpt.start, excerpt.end)) as frames:
            self._frames: Iterator[Frame] = frames
            for id_map in self._maps:
                pickle.dump(id_map.pack(), self._spool)
                self._spooled += 1
                while waiting and waiting[0][2] + _SLACK <= id_map.next_time:
                    self.ids.add(_id_at(*waiting.pop(0), id_map, excerpt))
                if not waiting:
                    return
        raise _not_in_excerpt(excerpt, waiting[0][2])

    def with_id_maps[Extra](
        self, items: Iterator[tuple[Frame, Extra]]
    ) -> Generator[tuple[Frame, Extra, IdMap]]:
        """Take the excerpt's frames again from the first, each with anything else."""
        self._spool.seek(0)
        for item in islice(items, self._spooled):
            yield *item, IdMap.unpack(pickle.load(self._spool))
        waiting = deque(islice(items, self._read - self._spooled))

        def unread() -> Iterator[Frame]:
            for item in items:
                waiting.append(item)
                yield item[0]

        self._frames = unread()
        for id_map in self._maps:
            yield *waiting.popleft(), id_map
        next(items, None)  # they may end in an error

    def _counted(self) -> Iterator[Frame]:
        while frame := next(self._frames, None):
            self._read += 1
            yield frame


def _checked(pointer: Pointer, excerpt: Excerpt) -> tuple[float, float, float]:
    clip = excerpt.clip
    x, y, time = pointer
    time = excerpt.start if time is None else time
    if not (0 <= x < clip.width and 0 <= y < clip.height):
        size = f"{clip.width}x{clip.height}"
        raise UsageError(f"{clip.path}: `subject` {x:g},{y:g} is outside its {size} pixels.")
    if not 0 <= time - excerpt.start < excerpt.span:
        raise _not_in_excerpt(excerpt, time)
    return x, y, time


def _check_on_someone(
    x: float, y: float, time: float, excerpt: Excerpt, model: PersonModel
) -> None:
    # The tracker needs a second to be sure of someone.
    frames = excerpt.clip.timed(time - 1, excerpt.end)
    with closing(frames), closing(id_maps(frames, excerpt, model)) as maps:
        id_map = next((one for one in maps if time + _SLACK <= one.next_time), None)
    if id_map is None:
        raise _not_in_excerpt(excerpt, time)
    _id_at(x, y, time, id_map, excerpt)


def _not_in_excerpt(excerpt: Excerpt, time: float) -> UsageError:
    return UsageError(
        f"{excerpt.clip.path}: `subject` at {time:g} s is outside the part that is matted."
    )


def _id_at(x: float, y: float, time: float, id_map: IdMap, excerpt: Excerpt) -> int:
    if id := id_map.id_at(x, y):
        return id
    places = " and ".join(f"{across},{down}" for across, down in id_map.middles().values())
    raise UsageError(
        f"{excerpt.clip.path}: nobody is at {x:g},{y:g} at {time:g} s; "
        + (f"people are then at {places}." if places else "nobody is in view then, so add @TIME.")
    )


def only_chosen(estimate: CoarseFrame, id_map: IdMap, ids: set[int]) -> CoarseFrame:
    """The estimate with what touches the chosen people, as far as it is nearer them than others."""
    if estimate.coarse is None:
        return estimate
    alpha = estimate.coarse.alpha
    chosen = np.isin(id_map.ids, list(ids), kind="sort")
    others = (id_map.ids > 0) & ~chosen
    is_nearer = distances_to(chosen) < distances_to(others) if others.any() else True
    kept = grow(parts_touching((alpha > _FAINT) & is_nearer, chosen), 1) & is_nearer
    return estimate._replace(coarse=overruled(estimate.coarse, alpha * kept))
