"""Whose each pixel of each frame is, for a small part of what matting the frame costs."""

import pickle
import zlib
from collections import deque
from collections.abc import Generator, Iterable
from contextlib import closing
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from figureground._core.errors import TruncatedError
from figureground._core.types import Pixels
from figureground.matting.scales import working_ratios
from figureground.media import Excerpt, Frame
from figureground.vision import PersonModel, TrackedPerson
from figureground.vision.people.identities import mask_of
from figureground.vision.people.layers import Ids, Layers
from figureground.vision.resample import shrink
from figureground.vision.shapes import distances_to, middle_of
from figureground.vision.shots import ShotDetector, Transition
from figureground.workflows.frames.tables import with_people

# Chosen by hand.
_RUNS_A_SECOND = 4  # of the tracker; `Layers` carries its masks through the frames between
_NEAR = 0.02  # of the frame's side, by which a point may miss someone


class IdMap(NamedTuple):
    """The ids in a frame of `shape`, at the size of its coarse matte. Times are in seconds."""

    ids: Ids
    shape: tuple[int, ...]
    time: float = 0
    next_time: float = np.inf

    @classmethod
    def of_people(cls, people: Iterable[TrackedPerson], shape: tuple[int, ...]) -> IdMap:
        ratio = working_ratios(shape[1], shape[0])[0]
        ids = np.zeros([-(-side // ratio) for side in shape[:2]], np.uint16)
        for person in people:
            ids[mask_of(person, ids.shape)] = person.id
        return cls(ids, shape)

    @staticmethod
    def unpack(packed: bytes) -> IdMap:
        return pickle.loads(zlib.decompress(packed))

    def pack(self) -> bytes:
        """About a hundredth of its size."""
        return zlib.compress(pickle.dumps(self), 1)

    def id_at(self, x: float, y: float) -> int | None:
        """Of whoever is at this pixel of the frame, or nearly so."""
        if not (0 <= x < self.shape[1] and 0 <= y < self.shape[0] and self.ids.any()):
            return None
        place = int(y // self._ratio), int(x // self._ratio)
        distance, id = min((distances_to(self.ids == id)[place], id) for id in self._present)
        return id if distance <= _NEAR * np.sqrt(self.ids.size) else None

    def middles(self) -> dict[int, tuple[int, int]]:
        """A pixel (x, y) of the frame that is well inside each person, by id."""
        middles = {id: middle_of(self.ids == id) for id in self._present}
        return {id: (self._ratio * x, self._ratio * y) for id, (x, y) in middles.items()}

    @property
    def _ratio(self) -> int:
        return working_ratios(self.shape[1], self.shape[0])[0]

    @property
    def _present(self) -> list[int]:
        return (1 + np.flatnonzero(np.bincount(self.ids.ravel())[1:])).tolist()


class _Waiting(NamedTuple):
    """What is kept of a frame until the tracker has read past it."""

    small: Pixels
    is_cut: bool
    time: float
    next_time: float


def id_maps(frames: Iterable[Frame], excerpt: Excerpt, model: PersonModel) -> Generator[IdMap]:
    """One for each of the excerpt's `frames`, which are read about a second ahead."""
    clip = excerpt.clip
    shape = clip.height, clip.width
    ratio = working_ratios(clip.width, clip.height)[0]
    stride = max(1, round(clip.rate / _RUNS_A_SECOND))
    waiting: deque[_Waiting] = deque()
    truncation: TruncatedError | None = None

    def keyframes() -> Generator[Frame]:
        nonlocal truncation
        shots = ShotDetector()
        try:
            for number, frame in enumerate(frames):
                small = shrink(frame.pixels, ratio)
                is_cut = shots.update(small) is Transition.CUT
                times = float(frame.time), float(frame.time + frame.duration)
                waiting.append(_Waiting(small, is_cut, *times))
                if number % stride == 0:
                    yield frame
        except TruncatedError as error:
            truncation = error

    layers = Layers()
    with closing(with_people(keyframes(), excerpt, model, stride)) as tracked:
        for people, upcoming in pairwise(chain((people for _, people in tracked), [[]])):
            for step in range(min(stride, len(waiting))):
                small, is_cut, *times = waiting.popleft()
                layers = Layers() if is_cut else layers
                seen = None if step else {one.id: mask_of(one, small.shape) for one in people}
                ids = layers.update(small, seen)
                # Someone who is in the next keyframe may be entering now.
                if not any(later.is_cut for later in [*waiting][: stride - step]):
                    for one in (one for one in upcoming if one.id not in layers):
                        ids[mask_of(one, ids.shape) & (ids == 0)] = one.id
                yield IdMap(ids, shape, *times)
    if truncation:
        raise truncation
