"""Moving, softening and scaling a matte's edge, with the subject's colours alone.

The frame is never looked at, so no colour of the old background can come back.
"""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from figureground._core.jit import inlined, kernel
from figureground._core.types import Floats, Pixels
from figureground.matting.defocus import spread
from figureground.vision.boxes import index_around
from figureground.vision.resample import resize

Runs = NDArray[np.uint64]  # alpha, eight pixels to a number

_CELL = 8  # pixels a side that share one mean colour of the subject
_OPAQUE_RUN = np.uint64(2**64 - 1)
_SQUARE_SHARE = math.sqrt(2) - 1  # of a radius; with a diamond for the rest, a regular octagon
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
_SIGMAS_A_FEATHER = 2.5  # beyond that many, a Gaussian leaves under 1% of a straight edge
_WIDEST_GAUSSIAN = 6  # pixels of feather


def reshape_edge(rgba: Pixels, choke: float, feather: float, limit: Pixels | None = None) -> Pixels:
    """RGBA whose outline is moved in by `choke` pixels, and fades over `feather` to each side.

    Alpha stays within the gray `limit`.
    """
    alpha = cv2.extractChannel(rgba, 3)
    result = np.zeros_like(rgba)
    if (around := surroundings(alpha, _reach(choke, feather) + 2 * _CELL)) is None:
        return result
    choked = _choked(alpha[around], choke)
    wanted = _feathered(choked, feather)
    if limit is not None:
        wanted = cv2.min(wanted, limit[around])
    # What was choked away is likely a fringe of the old background, so its colour counts no more.
    _recolour(rgba, cv2.min(alpha[around], choked), wanted, around, result)
    return result


def reshape_alpha(alpha: Pixels, choke: float, feather: float) -> Pixels:
    """The alpha of `reshape_edge`, from alpha alone."""
    result = np.zeros_like(alpha)
    if around := surroundings(alpha, _reach(choke, feather) + 2 * _CELL):
        result[around] = _feathered(_choked(alpha[around], choke), feather)
    return result


def resize_rgba(rgba: Pixels, size: tuple[int, int]) -> Pixels:
    """Straight RGBA at `size` (width, height). Each colour counts by its alpha, or edges darken."""
    if size == rgba.shape[1::-1]:
        return rgba
    scaled = resize(cv2.cvtColor(rgba, cv2.COLOR_RGBA2mRGBA), size)
    alpha = cv2.extractChannel(scaled, 3)
    result = np.zeros_like(scaled)
    if around := surroundings(alpha, 2 * _CELL):
        scaled[around] = cv2.cvtColor(scaled[around], cv2.COLOR_mRGBA2RGBA)
        _recolour(scaled, alpha[around], alpha[around], around, result)
    return result


def surroundings(alpha: Pixels, margin: int) -> tuple[slice, slice] | None:
    """The rows and columns within `margin` of the box around all that shows, if anything does."""
    return index_around(alpha, margin) if cv2.hasNonZero(alpha) else None


def _reach(choke: float, feather: float) -> int:
    return math.ceil(max(-choke, 0)) + math.ceil(feather)


def _choked(alpha: Pixels, choke: float) -> Pixels:
    """An octagon stands in for the disc, whose cost would grow with its area."""
    move = cv2.erode if choke > 0 else cv2.dilate
    radius, fraction = divmod(abs(choke), 1)
    square = round(radius * _SQUARE_SHARE)
    moved = move(alpha, np.ones((2 * square + 1, 2 * square + 1), np.uint8))
    moved = move(moved, _CROSS, iterations=int(radius) - square)
    if fraction:
        moved = cv2.addWeighted(moved, 1 - fraction, move(moved, _CROSS), fraction, 0)
    return moved


def _feathered(alpha: Pixels, feather: float) -> Pixels:
    if not feather:
        return alpha
    if feather <= _WIDEST_GAUSSIAN:
        side = 2 * math.ceil(feather) + 1
        return cv2.GaussianBlur(alpha, (side, side), feather / _SIGMAS_A_FEATHER)
    # Two boxes make a triangle of nearly that shape, at a cost that does not grow with it.
    for radius in round(feather) // 2, (round(feather) + 1) // 2:
        alpha = cv2.blur(alpha, (2 * radius + 1, 2 * radius + 1))
    return alpha


def _recolour(
    rgba: Pixels, trusted: Pixels, wanted: Pixels, around: tuple[slice, slice], result: Pixels
) -> None:
    """Give `result` the alpha `wanted`; beyond `trusted`, its colour is the subject's nearby.

    Both cover the part `around`. Clear pixels by the outline get that colour too, since black
    would darken the edge when the picture is compressed.
    """
    top = around[0].start
    left = around[1].start
    width = trusted.shape[1]
    trusted_runs = _in_runs(trusted)
    wanted_runs = _in_runs(wanted)
    cells = -(-len(trusted) // _CELL), trusted_runs.shape[1]
    sums = np.zeros((*cells, 4), np.float32)
    shows = np.zeros(cells, np.uint8)
    words = np.require(rgba, requirements=["C", "W"]).view("<u4")[..., 0]
    _sum_cells(words, top, left, trusted_runs, wanted_runs, sums, shows)
    is_near = cv2.dilate(shows, np.ones((3, 3), np.uint8))
    painted = result.view("<u4")[..., 0]
    _paint(words, top, left, width, trusted_runs, wanted_runs, spread(sums), is_near, painted)


def _in_runs(alpha: Pixels) -> Runs:
    """Each row of a cell as one number, so that one test tells if it is all clear or all opaque."""
    padded = cv2.copyMakeBorder(alpha, 0, 0, 0, -alpha.shape[1] % _CELL, cv2.BORDER_CONSTANT)
    return padded.view("<u8")


@inlined
def _alpha_at(run: np.uint64, step: int) -> int:
    return int(np.int64(run >> np.uint64(8 * step)) & 255)


@kernel
def _sum_cells(
    words: np.ndarray, top: int, left: int, trusted: Runs, wanted: Runs, sums: Floats, shows: Pixels
) -> None:
    """A faint pixel's colour is a guess, so opaque ones weigh far more."""
    for y in range(len(trusted)):
        row = words[top + y]
        totals = sums[y // _CELL]
        for cell in range(trusted.shape[1]):
            if wanted[y, cell]:
                shows[y // _CELL, cell] = 1
            run = trusted[y, cell]
            if not run:
                continue
            start = left + cell * _CELL
            if run == _OPAQUE_RUN:
                # One pixel, on the cell's diagonal, stands for them all.
                _add(totals, cell, row[start + y % _CELL], 1.0 * _CELL)
                continue
            for step in range(_CELL):
                alpha = _alpha_at(run, step)
                if alpha:
                    _add(totals, cell, row[start + step], (alpha / 255) ** 4)


@inlined
def _add(totals: Floats, cell: int, word: int, weight: float) -> None:
    for c in range(3):
        totals[cell, c] += weight * (word >> 8 * c & 255)
    totals[cell, 3] += weight * 255


@kernel
def _paint(
    words: np.ndarray,
    top: int,
    left: int,
    width: int,
    trusted: Runs,
    wanted: Runs,
    fill: Pixels,
    is_near: Pixels,
    result: np.ndarray,
) -> None:
    for y in range(len(trusted)):
        row = words[top + y, left : left + width]
        out = result[top + y, left : left + width]
        for cell in range(trusted.shape[1]):
            if not is_near[y // _CELL, cell]:
                continue
            start = cell * _CELL
            if trusted[y, cell] & wanted[y, cell] == _OPAQUE_RUN:
                for x in range(np.uint32(start), np.uint32(start + _CELL)):
                    out[x] = row[x]
                continue
            mean = fill[y // _CELL, cell]
            hidden = mean[0] | mean[1] << 8 | mean[2] << 16
            for x in range(start, min(start + _CELL, width)):
                alpha = _alpha_at(wanted[y, cell], x - start)
                own = _alpha_at(trusted[y, cell], x - start)
                if not alpha:
                    out[x] = hidden
                elif alpha <= own:
                    out[x] = row[x] & 0xFFFFFF | alpha << 24
                else:
                    out[x] = _mixed(row[x], own / alpha, fill, y, x) | alpha << 24


@inlined
def _mixed(word: int, share: float, fill: Pixels, y: int, x: int) -> int:
    """A colour that is `share` of `word`, and for the rest `fill`, read between its cells."""
    down = min(max((y + 0.5) / _CELL - 0.5, 0.0), fill.shape[0] - 1.0)
    across = min(max((x + 0.5) / _CELL - 0.5, 0.0), fill.shape[1] - 1.0)
    top = int(down)
    left = int(across)
    bottom = min(top + 1, fill.shape[0] - 1)
    right = min(left + 1, fill.shape[1] - 1)
    down -= top
    across -= left
    mixed = 0
    for c in range(3):
        upper = fill[top, left, c] * (1 - across) + fill[top, right, c] * across
        lower = fill[bottom, left, c] * (1 - across) + fill[bottom, right, c] * across
        nearby = upper * (1 - down) + lower * down
        mixed |= int(share * (word >> 8 * c & 255) + (1 - share) * nearby + 0.5) << 8 * c
    return mixed
