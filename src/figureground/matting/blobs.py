"""The separate regions of a matte, followed from frame to frame: who they are, how they move."""

from collections.abc import Callable
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

from figureground._core.types import Box, Homography, Mask
from figureground.vision.camera import transform_points

_SPECK = 1 / 2500  # of the frame; a smaller island is not shown to the person network
_CHECKS_A_FRAME = 3
_FIRST_WAIT, _LONGEST_WAIT = 2, 64  # frames between looks at an island that holds no person yet
_GRACE = 8  # frames for which a thing that someone lets go of is kept, to see if it travels
_LEAP = 5  # how many of its own lengths a ball may fly in a frame
_JOURNEY, _SHORTEST_JOURNEY = 0.25, 2  # of its own length, and in pixels
_STRAIGHT = 0.6  # distance over the length of the path; ripples and flicker wander
_SAME_SIZE = 2.5
_BELONGING = 0.05  # of a person's area; a smaller piece that they leave behind is a scrap of shadow


@dataclass
class Island:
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

    def follow(self, before: "Island", *, is_at_edge: bool) -> None:
        """Take over from the island that this one was in the last frame."""
        self.is_person, self.has_travelled = before.is_person, before.has_travelled
        self.grace, self.wait = before.grace - 1, before.wait - 1
        self.next_wait = before.next_wait
        self.was_put_down = before.was_put_down
        if not (is_at_edge or _are_alike(self, before)):
            return
        self.origin, self.steps = before.origin, before.steps + 1
        self.path = before.path + _distance(self.corners, before.corners)
        # A screen's patch grows and shrinks; only a thing that moves takes both its ends along.
        first, last = (self.corners - self.origin).reshape(2, 2)
        moved = np.where(first * last > 0, np.minimum(abs(first), abs(last)), 0)
        if is_at_edge:
            moved = abs(first + last) / 2
        needed = np.maximum(_JOURNEY * np.array(self.box[2:]), _SHORTEST_JOURNEY)
        is_straight = _distance(self.corners, self.origin) > _STRAIGHT * self.path
        self.has_travelled |= self.steps > 1 and is_straight and bool((moved > needed).any())


class IslandTracker:
    """Follows the islands of one shot's mattes, and asks which of them hold a person.

    An answer lasts while its island does, so the person network is seldom needed.
    """

    def __init__(self) -> None:
        self._numbers: NDArray[np.int32] | None = None
        self._islands: dict[int, Island] = {}

    def update(
        self,
        present: Mask,
        to_plate: Homography,
        holds_person: Callable[[Mask], bool] | None,
    ) -> tuple[NDArray[np.int32], dict[int, Island]]:
        """A number for each pixel of `present`, and the island of each number."""
        count, numbers, stats, _ = cv2.connectedComponentsWithStats(present.view(np.uint8))
        islands = {number: _island(stats[number], to_plate) for number in range(1, count)}
        doubted = self._link(numbers, islands)
        if holds_person:
            sizeable = [n for n, one in islands.items() if one.area > _SPECK * present.size]
            due = [n for n in sizeable if not islands[n].is_person and islands[n].wait <= 0]
            for number in sorted(due, key=lambda n: -islands[n].area)[: self._checks()]:
                island = islands[number]
                island.is_person = holds_person(numbers == number)
                island.wait = island.next_wait
                island.next_wait = min(2 * island.next_wait, _LONGEST_WAIT)
        for family in doubted:
            # The network may fail to see someone, but nobody dissolves into things.
            family[0].is_person |= not any(island.is_person for island in family)
        self._numbers, self._islands = numbers, islands
        return numbers, islands

    def _checks(self) -> int:
        """A first frame may be the only one, so none of its islands can wait."""
        return _CHECKS_A_FRAME * (8 if self._numbers is None else 1)

    def _link(self, numbers: NDArray[np.int32], islands: dict[int, Island]) -> list[list[Island]]:
        """Hand the past on. Returns the pieces, largest first, of each person's that has split."""
        if self._numbers is None:
            return []
        pieces: dict[int, list[Island]] = {}
        orphans = []
        for number, island in sorted(islands.items(), key=lambda item: -item[1].area):
            x, y, width, height = island.box
            window = np.s_[y : y + height, x : x + width]
            overlaps = np.bincount(self._numbers[window][numbers[window] == number])
            parents = [n for n in np.argsort(-overlaps).tolist() if n and overlaps[n]]
            if not parents:
                orphans.append(island)
                continue
            parent = max(parents, key=lambda n: self._islands[n].is_person)
            is_at_edge = min(x, y, numbers.shape[1] - x - width, len(numbers) - y - height) == 0
            island.follow(self._islands[parent], is_at_edge=is_at_edge)
            pieces.setdefault(parent, []).append(island)
        vanished = [one for n, one in self._islands.items() if n not in pieces]
        for island in orphans:
            if before := _leapt_from(island, vanished):
                island.follow(before, is_at_edge=False)
        return [
            _released(family, _SPECK * numbers.size)
            for parent, family in pieces.items()
            if self._islands[parent].is_person and len(family) > 1
        ]


def _released(family: list[Island], speck: float) -> list[Island]:
    """Make the pieces of a person's island show afresh what they are."""
    keeps_largest = family[1].area < max(speck, family[0].area / 20)
    for island in family[keeps_largest:]:
        island.is_person = island.has_travelled = False
        island.was_put_down = island.area > _BELONGING * family[0].area
        island.origin, island.path, island.steps = island.corners, 0, 0
        island.grace, island.wait, island.next_wait = _GRACE, 0, _FIRST_WAIT
    return family


def _island(stats: NDArray[np.int32], to_plate: Homography) -> Island:
    x, y, width, height, area = stats.tolist()
    corners = transform_points(to_plate, np.array([[x, y], [x + width, y + height]], np.float32))
    return Island((x, y, width, height), area, corners.ravel().astype(float))


def _leapt_from(island: Island, vanished: list[Island]) -> Island | None:
    alike = [one for one in vanished if _are_alike(island, one)]
    nearest = min(alike, key=lambda one: _distance(island.corners, one.corners), default=None)
    reach = _LEAP * max(island.box[2:])
    return nearest if nearest and _distance(island.corners, nearest.corners) < reach else None


def _are_alike(one: Island, other: Island) -> bool:
    return max(one.area, other.area) < _SAME_SIZE * min(one.area, other.area)


def _distance(corners: NDArray[np.float64], others: NDArray[np.float64]) -> float:
    """Between the centres of two boxes."""
    return float(np.hypot(*(corners - others).reshape(2, 2).mean(0)))
