"""Farneback's optical flow (2003) at every scale in one pass, as the authors' program has it."""

from functools import cache

import cv2
import numpy as np

from figureground._core.jit import inlined, kernel
from figureground._core.types import Floats, Pixels

# As the authors' program calls OpenCV's Farneback, and as that weighs the picture's border.
_BORDER_WEIGHTS = np.array([0.14, 0.14, 0.4472, 0.4472, 0.4472], np.float32)
_WINDOW = cv2.getGaussianKernel(11, 1.5).ravel().astype(np.float32)
_POLY_N = 7  # pixels; the radius of the polynomial expansion
_POLY_TAPS = 2 * _POLY_N + 1  # worked out in a kernel, it would not be a constant that unrolls
_POLY_SIGMA = 1.5
_ITERATIONS = 2
# For each coefficient, the rows of `_filters` that are applied across and down.
_FILTER_PAIRS = np.array([(1, 0), (0, 1), (2, 0), (0, 2), (1, 1)])


def expand(gray: Pixels, sizes: list[tuple[int, int]], first: int = 0) -> list[Floats]:
    """From size `first` on, each pixel's quadratic: (H, W, 5) of x, y, xx, yy and xy."""
    full = gray.astype(np.float32)
    levels = []
    for scale, size in enumerate(sizes[first:], first):
        sigma = (2 ** (scale / 2) - 1) / 2
        taps = max(3, round(5 * sigma) | 1)
        image = cv2.resize(cv2.GaussianBlur(full, (taps, taps), sigma), size)
        levels.append(_fit_quadratics(image, _filters()))
    return levels


def flow_between(before: list[Floats], after: list[Floats]) -> list[Floats]:
    """At each scale, the median-filtered flow (H, W, 2), from two results of `expand`."""
    flows: list[Floats] = []
    for one, other in zip(reversed(before), reversed(after), strict=True):
        height, width = one.shape[:2]
        flow = np.zeros((height, width, 2), np.float32)
        if flows:
            flow = cv2.resize(flows[0], (width, height)) * np.float32(2**0.5)
        _update_flow(one, other, flow, _border_weights(height), _border_weights(width))
        flows.insert(0, cv2.medianBlur(flow, 5))
    return flows


@cache
def _filters() -> Floats:
    """Under a separable Gaussian, each coefficient's least-squares filter is separable too.

    It is made of two of these rows: a Gaussian, a slope and a curve.
    """
    offsets = np.arange(-_POLY_N, _POLY_N + 1)
    gaussian = np.exp(-(offsets**2) / (2 * _POLY_SIGMA**2))
    gaussian /= gaussian.sum()
    shapes = offsets, offsets**2 - gaussian @ offsets**2
    slope, curve = (gaussian * shape / (gaussian @ shape**2) for shape in shapes)
    return np.array([gaussian, slope, curve], np.float32)


@cache
def _border_weights(length: int) -> Floats:
    weights = np.ones(length, np.float32)
    weights[:5] *= _BORDER_WEIGHTS
    weights[-5:] *= _BORDER_WEIGHTS[::-1]
    return weights


@kernel
def _filter_down(rows: Floats, y: int, taps: Floats, step: int, padded: Floats) -> None:
    """Row `y` filtered along columns. Its end pixels, of `step` values, fill `padded` out."""
    reach = len(taps) // 2
    length = rows.shape[1]
    inner = padded[reach * step :]
    for i in range(length):
        inner[i] = 0
    for tap in range(len(taps)):
        row = rows[min(max(y + tap - reach, 0), len(rows) - 1)]
        weight = taps[tap]
        for i in range(length):
            inner[i] += weight * row[i]
    for i in range(reach * step):
        inner[length + i] = inner[length + i - step]
        padded[reach * step - 1 - i] = padded[reach * step - 1 - i + step]


@inlined
def _filter_across(padded: Floats, taps: Floats, count: int, step: int, out: Floats) -> None:
    """With a constant `count` and `step`, the inner loop unrolls and the outer vectorises."""
    for i in range(len(out)):
        total = np.float32(0)
        for tap in range(count):
            total += taps[tap] * padded[i + step * tap]
        out[i] = total


@kernel
def _fit_quadratics(image: Floats, filters: Floats) -> Floats:
    height, width = image.shape
    quadratics = np.empty((height, width, 5), np.float32)
    columns = np.empty((3, width + 2 * _POLY_N), np.float32)
    planes = np.empty((5, width), np.float32)
    for y in range(height):
        for kind in range(3):
            _filter_down(image, y, filters[kind], 1, columns[kind])
        for c in range(5):
            padded = columns[_FILTER_PAIRS[c, 1]]
            _filter_across(padded, filters[_FILTER_PAIRS[c, 0]], _POLY_TAPS, 1, planes[c])
        for x in range(width):
            for c in range(5):
                quadratics[y, x, c] = planes[c, x]
    return quadratics


@kernel
def _update_flow(one: Floats, other: Floats, flow: Floats, rows: Floats, columns: Floats) -> None:
    """Rounds of setting up each pixel's equations, pooling them nearby, and solving them."""
    height, width = flow.shape[:2]
    equations = np.empty((height, width, 5), np.float32)
    padded = np.empty(5 * (width + 10), np.float32)
    pooled = np.empty(5 * width, np.float32)
    lines = equations.reshape(height, 5 * width)
    steps = flow.reshape(height, 2 * width)
    for _ in range(_ITERATIONS):
        _update_matrices(one, other, flow, rows, columns, equations)
        for y in range(height):
            _filter_down(lines, y, _WINDOW, 5, padded)
            _filter_across(padded, _WINDOW, 11, 5, pooled)
            _solve(pooled, steps[y])


@kernel
def _update_matrices(
    one: Floats, other: Floats, flow: Floats, rows: Floats, columns: Floats, out: Floats
) -> None:
    """Each pixel's normal equations for its displacement: xx, xy, yy, and the right-hand side."""
    real = np.float32
    height, width = flow.shape[:2]
    for y in range(height):
        for x in range(width):
            dx, dy = flow[y, x, 0], flow[y, x, 1]
            to_x, to_y = real(x) + dx, real(y) + dy
            bx, by = one[y, x, 0], one[y, x, 1]
            xx, yy, xy = one[y, x, 2], one[y, x, 3], one[y, x, 4]
            if 0 <= to_x < width - 1 and 0 <= to_y < height - 1:
                left, top = np.uint32(to_x), np.uint32(to_y)
                u, v = to_x - real(left), to_y - real(top)
                bx -= _bilinear(other, top, left, v, u, 0)
                by -= _bilinear(other, top, left, v, u, 1)
                xx = real(0.5) * (xx + _bilinear(other, top, left, v, u, 2))
                yy = real(0.5) * (yy + _bilinear(other, top, left, v, u, 3))
                xy = real(0.5) * (xy + _bilinear(other, top, left, v, u, 4))
            weight = rows[y] * columns[x]
            xx, yy, xy = weight * xx, weight * yy, weight * real(0.5) * xy
            bx = weight * real(0.5) * bx + xx * dx + xy * dy
            by = weight * real(0.5) * by + xy * dx + yy * dy
            out[y, x, 0] = xx * xx + xy * xy
            out[y, x, 1] = (xx + yy) * xy
            out[y, x, 2] = yy * yy + xy * xy
            out[y, x, 3] = xx * bx + xy * by
            out[y, x, 4] = xy * bx + yy * by


@inlined
def _bilinear(
    image: Floats, top: np.uint32, left: np.uint32, v: np.float32, u: np.float32, c: int
) -> np.float32:
    bottom, right = top + np.uint32(1), left + np.uint32(1)
    upper = image[top, left, c] + u * (image[top, right, c] - image[top, left, c])
    lower = image[bottom, left, c] + u * (image[bottom, right, c] - image[bottom, left, c])
    return upper + v * (lower - upper)


@kernel
def _solve(equations: Floats, flow: Floats) -> None:
    for i in range(len(flow) // 2):
        xx, xy, yy = equations[5 * i], equations[5 * i + 1], equations[5 * i + 2]
        bx, by = equations[5 * i + 3], equations[5 * i + 4]
        inverse = np.float32(1) / (abs(xx * yy - xy * xy) + np.float32(1e-3))
        flow[2 * i], flow[2 * i + 1] = (yy * bx - xy * by) * inverse, (xx * by - xy * bx) * inverse
