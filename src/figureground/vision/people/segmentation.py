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
_HEAD_SEEN = 0.4  # of its heat map, to count as one more person
_PART_SEEN = 0.25  # of a heat map
_HAND_SIZE = 0.15  # of the square root of a person's area
_ECHO = 0.4  # the share of a palm's heat that the other palm's map shows at the same place
_CLUSTERED = 400  # embeddings, at the most, from which the means of clusters are taken
_ROUNDS = 2  # of k-means; more would drift from the heads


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
        if self.parts is None or self.embeddings is None:
            return groups
        embeddings = cv2.resize(self.embeddings, present.shape[::-1])
        heads = _peaks(self.parts[..., 0]) * CELL + CELL // 2
        owners = groups[tuple(heads.T)]
        for group in np.flatnonzero(np.bincount(owners, minlength=count)[1:] > 1) + 1:
            # Each head draws the pixels whose embeddings are like those around it.
            inside = groups == group
            seeds = embeddings[tuple(heads[owners == group].T)]
            groups[inside] = groups.max() + 1 + _cluster(embeddings[inside], seeds)
        return groups

    def people(self, shape: tuple[int, ...]) -> list[Person]:
        """The people, largest first, in a picture of this shape."""
        labels = self.labels()
        full_size = self.uncrop(labels, shape)
        return [
            Person(box, full_size == label, score, *self.find_parts(labels == label))
            for label, (box, score) in labelled_boxes(
                full_size, self.probability_map(shape)
            ).items()
        ]

    def find_parts(self, person: Mask) -> list[Point | None]:
        if self.parts is None:
            return [None] * len(PARTS)
        rows, columns = self.parts.shape[:2]
        share = cv2.resize(person.astype(np.float32), (columns, rows), interpolation=cv2.INTER_AREA)
        head, left, right = (self.parts * (share > 0)[..., None]).transpose(2, 0, 1)
        left, right = _apart(left, right, _HAND_SIZE * np.sqrt(share.sum()))
        return [self._peak(heat) for heat in (head, left, right)]

    def _peak(self, heat: Floats) -> Point | None:
        row, column = divmod(int(heat.argmax()), heat.shape[1])
        if heat[row, column] < _PART_SEEN:
            return None
        near = np.s_[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2]
        down, across = (
            np.average(axis, weights=heat[near] ** 2) for axis in np.indices(heat.shape)[:, *near]
        )
        x, y, width, height = self.box
        return Point(
            float(x + (across + 0.5) * width / heat.shape[1] - 0.5),
            float(y + (down + 0.5) * height / heat.shape[0] - 0.5),
            float(heat[row, column]),
        )


def _apart(left: Floats, right: Floats, reach: float) -> tuple[Floats, Floats]:
    """A hand also warms the other hand's heat map, so that is taken out around the surer peak."""
    surer, other = (left, right) if left.max() >= right.max() else (right, left)
    row, column = np.unravel_index(surer.argmax(), surer.shape)
    rows, columns = np.indices(surer.shape)
    is_near = np.hypot(rows - row, columns - column) <= max(reach, 1.5)
    other = np.where(is_near, other - _ECHO * surer, other).clip(0)
    return (surer, other) if surer is left else (other, surer)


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


def _peaks(heat: Floats) -> NDArray[np.intp]:
    """The row and column (N, 2) of each local maximum of a heat map, strongest first."""
    peaks = np.argwhere((heat >= _HEAD_SEEN) & (heat == cv2.dilate(heat, np.ones((5, 5)))))
    return peaks[np.argsort(-heat[tuple(peaks.T)])]


def _cluster(embeddings: Floats, seeds: Floats) -> NDArray[np.intp]:
    """For each of (N, C) embeddings, the index of its cluster, by k-means from `seeds`.

    Two seeds that are nearly the same are one face, so the later is left out.
    """
    distances = np.linalg.norm(seeds[:, None] - seeds, axis=2)
    means = seeds[~np.tril(distances < SAME_PERSON / 2, -1).any(1)]
    sample = embeddings[:: 1 + len(embeddings) // _CLUSTERED]
    for _ in range(_ROUNDS):
        nearest = _nearest(sample, means)
        means = np.array([sample[nearest == index].mean(0) for index in np.unique(nearest)])
    return _nearest(embeddings, means)


def _nearest(points: Floats, means: Floats) -> NDArray[np.intp]:
    return (np.square(means).sum(1) - 2 * points @ means.T).argmin(1)
