"""What the network says of a picture, and the separate people in that."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from figureground._core.types import Box, Floats, Mask

CELL = 8  # pixels of the network's input for each value of its heat maps and embeddings
PARTS = ("head", "left_palm", "right_palm")
OTHER_SIDE = [0, 2, 1]  # what each of them is in a mirror
SAME_PERSON = 1.0  # the distance within which training holds the embeddings of one person

_SMALLEST_PERSON = 1 / 1000  # of the picture
_SMALLEST_SHARE = 0.06  # of the people who touch; a smaller cluster is a stray limb
_PART_SEEN = 0.3  # of a heat map


class PersonBox(NamedTuple):
    """A box (x, y, w, h) around a person, or several who touch, and their mean probability."""

    box: Box
    score: float


class Point(NamedTuple):
    """A place in pixels, and how sure the network is of it, in 0..1."""

    x: float
    y: float
    score: float


class Person(NamedTuple):
    """One person: a box (x, y, w, h), a bool (H, W) mask, a score in 0..1, and what is in view."""

    box: Box
    mask: Mask
    score: float
    head: Point | None
    left_palm: Point | None
    right_palm: Point | None


class Segmentation(NamedTuple):
    """One run of the network on a box of a picture. The planes have the network's own sizes.

    `parts` and `embeddings` are (h, w, C), and None for a model that only segments.
    """

    box: Box
    probability: Floats
    parts: Floats | None
    embeddings: Floats | None

    def spread(self, plane: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """One of the planes over the whole picture, with zeros outside the box."""
        x, y, width, height = self.box
        whole = np.zeros((*shape[:2], *plane.shape[2:]), plane.dtype)
        smooth = cv2.INTER_AREA if width < plane.shape[1] / 1.5 else cv2.INTER_LINEAR
        method = smooth if plane.dtype == np.float32 else cv2.INTER_NEAREST_EXACT
        whole[y : y + height, x : x + width] = cv2.resize(
            plane, (width, height), interpolation=method
        )
        return whole

    def numbers(self) -> NDArray[np.int32]:
        """0 for background, and a number for each person, at the size of `probability`."""
        present = self.probability > 0.5
        count, groups = cv2.connectedComponents(present.view(np.uint8))
        if self.embeddings is None or count == 1:
            return groups
        embeddings = cv2.resize(self.embeddings, present.shape[::-1])
        numbers = np.zeros_like(groups)
        for group in range(1, count):
            inside = groups == group
            numbers[inside] = numbers.max() + 1 + _cluster(embeddings[inside])
        return numbers

    def people(self, shape: tuple[int, ...]) -> list[Person]:
        """The people, largest first, in a picture of this shape."""
        numbers, probability = self.numbers(), self.spread(self.probability, shape)
        spread = self.spread(numbers, shape)
        return [
            Person(box, spread == number, score, *self._find_parts(numbers == number))
            for number, (box, score) in numbered_boxes(spread, probability).items()
        ]

    def _find_parts(self, person: Mask) -> list[Point | None]:
        if self.parts is None:
            return [None] * len(PARTS)
        rows, columns = self.parts.shape[:2]
        share = cv2.resize(person.astype(np.float32), (columns, rows), interpolation=cv2.INTER_AREA)
        x, y, width, height = self.box
        found: list[Point | None] = []
        for heat in self.parts.transpose(2, 0, 1):
            row, column = np.unravel_index((heat * (share > 0)).argmax(), heat.shape)
            near = np.s_[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2]
            weights = heat[near] ** 2 + 1e-9
            down, across = (
                (axis[near] * weights).sum() / weights.sum() for axis in np.indices(heat.shape)
            )
            point = Point(
                float(x + (across + 0.5) * width / columns - 0.5),
                float(y + (down + 0.5) * height / rows - 0.5),
                float(heat[row, column]),
            )
            found.append(point if point.score >= _PART_SEEN else None)
        return found


def person_boxes(probability: Floats) -> list[PersonBox]:
    """The people in a result of `person_probability`, largest first."""
    numbers = cv2.connectedComponents((probability > 0.5).view(np.uint8))[1]
    return list(numbered_boxes(numbers, probability).values())


def numbered_boxes(numbers: NDArray[np.int32], probability: Floats) -> dict[int, PersonBox]:
    """By number, largest first, and without specks."""
    areas = np.bincount(numbers.ravel())
    found = {}
    for number in (1 + np.argsort(-areas[1:], stable=True)).tolist():
        if areas[number] < _SMALLEST_PERSON * numbers.size:
            break
        mask = (numbers == number).view(np.uint8)
        found[number] = PersonBox(cv2.boundingRect(mask), cv2.mean(probability, mask)[0])
    return found


def _cluster(embeddings: Floats) -> NDArray[np.intp]:
    """For each of (N, C) embeddings, the index of its mode. The densest modes are taken first."""
    sample = embeddings[:: 1 + len(embeddings) // 400]
    distances = np.linalg.norm(sample[:, None] - sample, axis=2)
    free = np.ones(len(sample), bool)
    modes: list[Floats] = []
    while free.any():
        neighbours = (distances < SAME_PERSON / 2) & free & free[:, None]
        densest = neighbours[neighbours.sum(1).argmax()]
        if modes and densest.mean() < _SMALLEST_SHARE:
            break
        modes.append(sample[densest].mean(0))
        free &= ~densest & (np.linalg.norm(sample - modes[-1], axis=1) > SAME_PERSON)
    return np.linalg.norm(embeddings[:, None] - np.array(modes), axis=2).argmin(1)
