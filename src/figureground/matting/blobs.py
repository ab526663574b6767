"""Blob tracking: a matte's connected components, whether they are people, and how they move."""

from collections.abc import Callable
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

from figureground._core.types import Box, Homography, Mask
from figureground.vision.camera import transform_points

# Chosen by hand.
_SPECK = 1 / 2500  # of the frame; a smaller blob is not shown to the person network
_CHECKS_A_FRAME = 3  # runs of the person network
_FIRST_FRAME_CHECKS = 24  # a first frame may be the only one, so its blobs cannot wait
_FIRST_WAIT, _LONGEST_WAIT = 2, 64  # frames between checks of a blob that holds no person yet
_GRACE = 8  # frames for which a thing that someone lets go of is kept, to see if it travels
_LONGEST_JUMP = 5  # how many of its own lengths a ball may fly in a frame
_TRAVEL = 0.25  # of its own length, by which a thing must move to have travelled
_LEAST_TRAVEL = 2  # pixels
_STRAIGHT = 0.6  # distance over the length of the path; ripples and flicker wander
_SAME_SIZE = 2.5  # the largest ratio of one thing's areas in two frames
_SPLINTER = 1 / 20  # of a person's area; losing a smaller piece does not call them into question
_BELONGING = 0.05  # of a person's area; a smaller piece that they leave behind is a scrap of shadow


@dataclass
class Blob:
    """`corners` and `origin` are (x0, y0, x1, y1) on the plate, now and where its path began."""

    box: Box
    area: int
    corners: NDArray[np.float64]
    origin: NDArray[np.float64] = field(init=False, default_factory=lambda: np.zeros(4))
    path: float = 0
    steps: int = 0
    is_person: bool = False
    has_travelled: bool = False
    was_put_down: bool = False
    grace: int = 0
    wait: int = 0
    next_wait: int = _FIRST_WAIT

    def __post_init__(self) -> None:
        self.origin = self.corners

    def follow(self, before: Blob, *, is_at_edge: bool) -> None:
        """Take over from the blob that this one was in the last frame."""
        self.is_person = before.is_person
        self.has_travelled = before.has_travelled
        self.grace = before.grace - 1
        self.wait = before.wait - 1
        self.next_wait = before.next_wait
        self.was_put_down = before.was_put_down
        if not (is_at_edge or _are_alike(self, before)):
            return
        self.origin = before.origin
        self.steps = before.steps + 1
        self.path = before.path + _distance(self.corners, before.corners)
        # A screen's patch grows and shrinks; only a thing that moves takes both its ends along.
        first, last = (self.corners - self.origin).reshape(2, 2)
        moved = np.where(first * last > 0, np.minimum(abs(first), abs(last)), 0)
        if is_at_edge:
            moved = abs(first + last) / 2
        needed = np.maximum(_TRAVEL * np.array(self.box[2:]), _LEAST_TRAVEL)
        is_straight = _distance(self.corners, self.origin) > _STRAIGHT * self.path
        self.has_travelled |= self.steps > 1 and is_straight and bool((moved > needed).any())


class BlobTracker:
    """Follows the blobs of one shot's mattes, and asks which of them hold a person.

    An answer lasts while its blob does, so the person network is seldom needed.
    """

    def __init__(self) -> None:
        self._labels: NDArray[np.int32] | None = None
        self._blobs: dict[int, Blob] = {}

    def update(
        self,
        present: Mask,
        to_plate: Homography,
        holds_person: Callable[[Mask], bool] | None,
    ) -> tuple[NDArray[np.int32], dict[int, Blob]]:
        """A label for each pixel of `present`, and the blob of each label."""
        count, labels, stats, _ = cv2.connectedComponentsWithStats(present.view(np.uint8))
        blobs = {label: _blob(stats[label], to_plate) for label in range(1, count)}
        splits = self._link(labels, blobs)
        if holds_person:
            sizeable = [n for n, one in blobs.items() if one.area > _SPECK * present.size]
            due = [n for n in sizeable if not blobs[n].is_person and blobs[n].wait <= 0]
            checks = _FIRST_FRAME_CHECKS if self._labels is None else _CHECKS_A_FRAME
            for label in sorted(due, key=lambda n: -blobs[n].area)[:checks]:
                blob = blobs[label]
                blob.is_person = holds_person(labels == label)
                blob.wait = blob.next_wait
                blob.next_wait = min(2 * blob.next_wait, _LONGEST_WAIT)
        for siblings in splits:
            # The network may fail to see someone, but nobody dissolves into things.
            siblings[0].is_person |= not any(blob.is_person for blob in siblings)
        self._labels = labels
        self._blobs = blobs
        return labels, blobs

    def _link(self, labels: NDArray[np.int32], blobs: dict[int, Blob]) -> list[list[Blob]]:
        """Match blobs to the last frame's; return the pieces, largest first, of split people."""
        if self._labels is None:
            return []
        pieces: dict[int, list[Blob]] = {}
        orphans = []
        for label, blob in sorted(blobs.items(), key=lambda item: -item[1].area):
            x, y, width, height = blob.box
            window = np.s_[y : y + height, x : x + width]
            overlaps = np.bincount(self._labels[window][labels[window] == label])
            parents = [n for n in np.argsort(-overlaps).tolist() if n and overlaps[n]]
            if not parents:
                orphans.append(blob)
                continue
            parent = max(parents, key=lambda n: self._blobs[n].is_person)
            is_at_edge = min(x, y, labels.shape[1] - x - width, len(labels) - y - height) == 0
            blob.follow(self._blobs[parent], is_at_edge=is_at_edge)
            pieces.setdefault(parent, []).append(blob)
        vanished = [one for n, one in self._blobs.items() if n not in pieces]
        for blob in orphans:
            if before := _nearest_match(blob, vanished):
                blob.follow(before, is_at_edge=False)
        return [
            _reset_after_split(siblings, _SPECK * labels.size)
            for parent, siblings in pieces.items()
            if self._blobs[parent].is_person and len(siblings) > 1
        ]


def _reset_after_split(siblings: list[Blob], speck: float) -> list[Blob]:
    """Make the pieces of a person's blob show afresh what they are."""
    keeps_largest = siblings[1].area < max(speck, _SPLINTER * siblings[0].area)
    for blob in siblings[keeps_largest:]:
        blob.is_person = blob.has_travelled = False
        blob.was_put_down = blob.area > _BELONGING * siblings[0].area
        blob.origin = blob.corners
        blob.path = 0
        blob.steps = 0
        blob.grace = _GRACE
        blob.wait = 0
        blob.next_wait = _FIRST_WAIT
    return siblings


def _blob(stats: NDArray[np.int32], to_plate: Homography) -> Blob:
    x, y, width, height, area = stats.tolist()
    corners = transform_points(to_plate, np.array([[x, y], [x + width, y + height]], np.float32))
    return Blob((x, y, width, height), area, corners.ravel().astype(float))


def _nearest_match(blob: Blob, vanished: list[Blob]) -> Blob | None:
    alike = [one for one in vanished if _are_alike(blob, one)]
    nearest = min(alike, key=lambda one: _distance(blob.corners, one.corners), default=None)
    reach = _LONGEST_JUMP * max(blob.box[2:])
    return nearest if nearest and _distance(blob.corners, nearest.corners) < reach else None


def _are_alike(one: Blob, other: Blob) -> bool:
    return max(one.area, other.area) < _SAME_SIZE * min(one.area, other.area)


def _distance(corners: NDArray[np.float64], others: NDArray[np.float64]) -> float:
    """Between the centres of two boxes."""
    return float(np.hypot(*(corners - others).reshape(2, 2).mean(0)))
