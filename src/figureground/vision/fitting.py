"""Fitting a homography to matched points, some of which are wrong."""

import cv2
import numpy as np
from numpy.typing import NDArray

from figureground._core.jit import kernel
from figureground._core.types import Floats, Homography

Doubles = NDArray[np.float64]

# Chosen by hand.
_DAMPING = np.array([0.01, 0.01, 1e-6, 0.01, 0.01, 1e-6, 0.03, 0.03])  # for each free entry
_ROUNDS = 4  # of iteratively reweighted least squares
_TOLERANCE_RANGE = 0.15, 2.0  # pixels; within it, the tolerance is three median residuals
_INLIER_RESIDUAL = 1.5  # pixels


def fit_homography(seen: Floats, wanted: Floats, width: int, height: int) -> tuple[Homography, int]:
    """The small homography that takes `seen` to `wanted`, and how many points it explains.

    Damping leaves alone what the points do not determine, such as the far side of a bare wall.
    """
    start = cv2.estimateAffinePartial2D(seen, wanted, ransacReprojThreshold=1, maxIters=200)[0]
    if start is None:
        return np.eye(3), 0
    residuals = np.hypot(*(seen @ start[:, :2].T + start[:, 2] - wanted).T)
    unit = max(width, height) / 2
    x, y = width / 2, height / 2
    points = (np.hstack([seen, wanted]) - (x, y, x, y)) / unit
    change = np.zeros(9)
    lowest, highest = _TOLERANCE_RANGE
    for _ in range(_ROUNDS):
        middle = np.sort(residuals)[(len(residuals) - 1) // 2 : len(residuals) // 2 + 1]
        tolerance = min(max(1.5 * (middle[0] + middle[-1]), lowest), highest)
        _reweigh(points, tolerance, unit, residuals, change)
    centring = np.array([[1, 0, -x], [0, 1, -y], [0, 0, unit]])
    back = np.array([[unit, 0, x], [0, unit, y], [0, 0, 1]])
    correction = back @ (np.eye(3) + change.reshape(3, 3)) @ centring
    return correction / correction[2, 2], int(np.count_nonzero(residuals < _INLIER_RESIDUAL))


@kernel
def _reweigh(
    points: Doubles, tolerance: float, unit: float, residuals: Doubles, change: Doubles
) -> None:
    """Solve for `change` by least squares, weighted by `residuals` in pixels; then update those."""
    system = np.zeros((8, 9))
    row = np.empty(9)
    for i in range(len(points)):
        weight = 1 / (1 + (residuals[i] / tolerance) ** 2) ** 2
        for axis in range(2):
            _equation(points[i], axis, row)
            for j in range(8):
                for k in range(9):
                    system[j, k] += weight * row[j] * row[k]
    # Gauss and Jordan; the damped system is positive definite, so it needs no pivoting.
    for j in range(8):
        system[j, j] += _DAMPING[j]
    for j in range(8):
        for other in range(8):
            factor = 0 if other == j else system[other, j] / system[j, j]
            for k in range(9):
                system[other, k] -= factor * system[j, k]
    for j in range(8):
        change[j] = system[j, 8] / system[j, j]
    for i in range(len(points)):
        squares = 0.0
        for axis in range(2):
            _equation(points[i], axis, row)
            residual = -row[8]
            for j in range(8):
                residual += change[j] * row[j]
            squares += residual * residual
        residuals[i] = unit * np.sqrt(squares)


@kernel
def _equation(match: Doubles, axis: int, row: Doubles) -> None:
    """Eight coefficients and the shift that they must give, for a match of x, y, u and v."""
    x = match[0]
    y = match[1]
    target = match[2 + axis]
    for k in range(6):
        row[k] = 0
    row[3 * axis], row[3 * axis + 1], row[3 * axis + 2] = x, y, 1
    row[6] = -x * target
    row[7] = -y * target
    row[8] = target - match[axis]
