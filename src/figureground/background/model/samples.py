"""A few small frames that stand for a clip of any length."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from figureground._core.checks import as_frame, check_same_size
from figureground._core.errors import UsageError
from figureground._core.types import Pixels
from figureground.background.model.sizes import working_ratio
from figureground.vision.resample import shrink

# Chosen by hand.
_KEPT = 40  # samples
_THUMBNAIL_RATIO = 8
_LEAST_DISTANCE = 0.2  # levels; it spaces the samples of a still scene evenly


@dataclass
class Sample:
    """The frame numbered `index` at the working size; it stands for `count` like it."""

    index: int
    image: Pixels
    thumbnail: Pixels
    count: int = 1


def take_samples(
    frames: Iterable[Pixels], observe: Callable[[int, Pixels], None] = lambda index, small: None
) -> tuple[list[Sample], tuple[int, ...]]:
    """Samples in order, and the frames' shape. `observe` sees every frame at the working size.

    Neighbours that look alike are merged, as in Ward's clustering, so that a short glimpse of the
    empty scene outlasts a long stay.
    """
    samples: list[Sample] = []
    costs: list[float] = []  # of merging each sample with the next
    shape = None
    for index, frame in enumerate(frames):
        frame = as_frame(frame, f"frames[{index}]")
        check_same_size(frame, shape := shape or frame.shape)
        small = shrink(frame, working_ratio(shape)).copy()
        observe(index, small)
        samples.append(Sample(index, small, shrink(small, _THUMBNAIL_RATIO)))
        if index:
            costs.append(_merging_cost(*samples[-2:]))
        if len(samples) > _KEPT:
            at = int(np.argmin(costs))
            minor, major = sorted(samples[at : at + 2], key=lambda sample: sample.count)
            major.count += minor.count
            samples[at : at + 2] = [major]
            del costs[at]
            for near in range(max(at - 1, 0), min(at + 1, len(costs))):
                costs[near] = _merging_cost(*samples[near : near + 2])
    if shape is None:
        raise UsageError("`frames` holds no frames; give one or more.")
    return samples, shape


def _merging_cost(one: Sample, other: Sample) -> float:
    distance = cv2.norm(one.thumbnail, other.thumbnail, cv2.NORM_L1) / one.thumbnail.size
    return (distance + _LEAST_DISTANCE) * one.count * other.count / (one.count + other.count)
