"""What the network says of a picture, and the separate people in that."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from figureground._core.checks import as_probability
from figureground._core.types import Box, Floats, Mask

CELL = 8  # pixels of the network's input for each value of its heat maps and embeddings
PARTS = ("head", "left_palm", "right_palm")
OTHER_SIDE = [0, 2, 1]  # what each of them is in a mirror
SAME_PERSON = 1.0  # the distance within which training holds the embeddings of one person

# Chosen by hand.
_SMALLEST_PERSON = 1 / 1000  # of the picture
_SMALLEST_SHARE = 0.06  # of the people who touch; a smaller cluster is a stray limb
_PART_SEEN = 0.3  # of a heat map
_CLUSTERED = 400  # embeddings, at the most, among which modes are sought


class PersonBox(NamedTuple):
    """A box around a person, or around several who touch.

    Attributes
    ----------
    box, score
        (x, y, width, height) in pixels, and their mean probability.
    """

    box: Box
    score: float


class Point(NamedTuple):
    """Where a part of a person is.

    Attributes
    ----------
    x, y, score
        The place in pixels, and how sure the network is of it, in 0..1.
    """

    x: float
    y: float
    score: float


class Person(NamedTuple):
    """One person, as `PersonModel.find` gives them.

    Attributes
    ----------
    box, mask
        (x, y, width, height) in pixels, and bool (H, W).
    score
        The mean probability in the mask, in 0..1.
    head, left_palm, right_palm
        None if out of view or unsure. Left and right are the person's own.
    """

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

    def probability_map(self, shape: tuple[int, ...]) -> Floats:
        """The probability over a whole picture of this shape."""
        return self.uncrop(self.probability, shape)

    def uncrop(self, plane: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """One of the planes over the whole picture, with zeros outside the box."""
        x, y, width, height = self.box
        whole = np.zeros((*shape[:2], *plane.shape[2:]), plane.dtype)
        smooth = cv2.INTER_AREA if width < plane.shape[1] / 1.5 else cv2.INTER_LINEAR
        method = smooth if plane.dtype == np.float32 else cv2.INTER_NEAREST_EXACT
        whole[y : y + height, x : x + width] = cv2.resize(
            plane, (width, height), interpolation=method
        )
        return whole

    def labels(self) -> NDArray[np.int32]:
        """0 for background, and a label for each person, at the size of `probability`."""
        present = self.probability > 0.5
        count, groups = cv2.connectedComponents(present.view(np.uint8))
        if self.embeddings is None or count == 1:
            return groups
        embeddings = cv2.resize(self.embeddings, present.shape[::-1])
        labels = np.zeros_like(groups)
        for group in range(1, count):
            inside = groups == group
            labels[inside] = labels.max() + 1 + _cluster(embeddings[inside])
        return labels

    def people(self, shape: tuple[int, ...]) -> list[Person]:
        """The people, largest first, in a picture of this shape."""
        labels = self.labels()
        full_size = self.uncrop(labels, shape)
        return [
            Person(box, full_size == label, score, *self._find_parts(labels == label))
            for label, (box, score) in labelled_boxes(
                full_size, self.probability_map(shape)
            ).items()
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
    """Boxes around the people in a map of probabilities.

    Parameters
    ----------
    probability
        (H, W): floats in 0..1 as from `person_probability`, or a mask of bool or 0..255.

    Returns
    -------
    One for each connected part, largest first. Parts under 1/1000 of the picture are left out.

    Examples
    --------
    >>> person_boxes(np.pad(np.ones((40, 20)), 10))
    [PersonBox(box=(10, 10, 20, 40), score=1.0)]
    """
    probability = as_probability(probability, "probability")
    labels = cv2.connectedComponents((probability > 0.5).view(np.uint8))[1]
    return list(labelled_boxes(labels, probability).values())


def labelled_boxes(labels: NDArray[np.int32], probability: Floats) -> dict[int, PersonBox]:
    """By label, largest first, and without specks."""
    areas = np.bincount(labels.ravel())
    found = {}
    for label in (1 + np.argsort(-areas[1:], stable=True)).tolist():
        if areas[label] < _SMALLEST_PERSON * labels.size:
            break
        mask = (labels == label).view(np.uint8)
        found[label] = PersonBox(cv2.boundingRect(mask), cv2.mean(probability, mask)[0])
    return found


def _cluster(embeddings: Floats) -> NDArray[np.intp]:
    """For each of (N, C) embeddings, the index of its mode. The densest modes are taken first."""
    sample = embeddings[:: 1 + len(embeddings) // _CLUSTERED]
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
