"""The full-resolution side of refinement: choose edge tiles, describe them, paint the answers.

Tiles travel in a space-to-depth layout: each 2x2 block of pixels is one position of four channels.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from figureground._core.jit import inlined, kernel
from figureground._core.types import Floats, Homography, Mask, Pixels

# The shipped refiners were trained with these values, which were chosen by hand.
TILE = 16  # pixels a side
HALO = 4  # pixels of context around a tile
FEATURES = 12
SPAN = TILE + 2 * HALO
BLOCKS = SPAN // 2
MEMORY = 16, TILE // 2, TILE // 2  # the shape of what the refiner remembers of a tile
DIFFERENCE_GAIN = 4.0
BLACK = 0.1  # of white; added before taking ratios
PRIOR_WEIGHT = 0.02  # of the coarse alpha, as a squared contrast of foreground and background
HALF_TRUST = 0.5  # the squared contrast at which an alpha from colours is half trusted

CLEAR, SOLID, EDGE = 0, 1, 2
ALPHA_TOLERANCE = 0.03  # coarse alpha this close to 0 or 1 counts as settled
_FAINTEST = 1.5 / 255  # a fainter alpha is written as 0
_GUIDES = 10  # planes of `Coarse.guide`

# The row and column within a tile of each slot of the space-to-depth layout.
_ROWS, _COLUMNS = (
    np.indices((SPAN, SPAN), np.float32)
    .reshape(2, BLOCKS, 2, BLOCKS, 2)
    .transpose(0, 2, 4, 1, 3)
    .reshape(2, -1)
)

Corners = NDArray[np.int64]
Words = NDArray[np.uint32]


class Coarse(NamedTuple):
    """What is known below full resolution, and how many times smaller each part is."""

    alpha: Floats
    alpha_ratio: int
    guide: Floats  # (10, h, w) in 0..1: foreground, background, the plate as shot, its coverage
    guide_ratio: int
    guide_top: int = 0  # the guide may be a window, with this corner in its own pixels
    guide_left: int = 0


def classify(coarse: Coarse, height: int, width: int) -> Pixels:
    """Mark each tile of a frame as CLEAR, SOLID or EDGE."""
    kinds = np.empty((-(-height // TILE), -(-width // TILE)), np.uint8)
    _classify(coarse.alpha, coarse.alpha_ratio, kinds)
    return kinds


def edge_corners(kinds: Pixels) -> Corners:
    """The top left (y, x) of each EDGE tile."""
    return np.ascontiguousarray(np.argwhere(kinds == EDGE) * TILE)


def pack(plate: Pixels) -> Words:
    """An RGB plate with one word for each pixel, as `describe` takes it."""
    return cv2.cvtColor(plate, cv2.COLOR_RGB2RGBA).view("<u4")[..., 0]


def describe(
    frame: Pixels, plate: Words, to_plate: Homography, coarse: Coarse, corners: Corners
) -> Floats:
    """The refiner's input for each tile and its halo, (tiles, 4 * FEATURES, BLOCKS, BLOCKS).

    With I the frame, F the coarse foreground and B the coarse background given the plate's detail,
    the features are I - 0.5, I - B and I - F (three each, the differences amplified), the coarse
    alpha, the alpha that best explains I as a mix of F and B, and how far that can be trusted.
    """
    features = np.empty((len(corners), FEATURES, SPAN * SPAN), np.float32)
    _describe(frame, plate, to_plate.astype(np.float32), *coarse, corners, features)
    return features.reshape(len(corners), 4 * FEATURES, BLOCKS, BLOCKS)


def is_bare(features: Floats) -> Mask:
    """Which described tiles have no plate behind them.

    They get a refiner of their own: one that must also guess is less exact where it need not.
    """
    return features[:, -4:].max((1, 2, 3), initial=0) < 1e-6


def paint_settled(frame: Pixels, kinds: Pixels) -> Pixels:
    """RGBA that is the frame in SOLID tiles and transparent black elsewhere."""
    height, width = frame.shape[:2]
    rgba = np.empty((height, width, 4), np.uint8)
    _paint_solid(frame.reshape(height, -1), kinds, rgba.view("<u4").reshape(height, width))
    return rgba


@kernel
def paint_refined(answers: Floats, corners: Corners, rgba: Pixels) -> None:
    """Write the refiner's answers, (tiles, 4 * 4, TILE / 2, TILE / 2) in 0..1, into `rgba`.

    Transparent pixels take the tile's mean visible colour. Black there would darken the edge
    when the picture is scaled or compressed, and the frame's own colour would keep the room.
    """
    height, width = rgba.shape[:2]
    for tile in range(len(corners)):
        top = corners[tile, 0]
        left = corners[tile, 1]
        answer = answers[tile]
        red = green = blue = np.float32(0)
        total = np.float32(1e-6)
        for phase in range(4):
            for y in range(TILE // 2):
                for x in range(TILE // 2):
                    weight = answer[12 + phase, y, x] * (answer[12 + phase, y, x] >= _FAINTEST)
                    red += weight * answer[phase, y, x]
                    green += weight * answer[4 + phase, y, x]
                    blue += weight * answer[8 + phase, y, x]
                    total += weight
        hidden = (red / total, green / total, blue / total, np.float32(0))
        for y in range(min(TILE, height - top)):
            for x in range(min(TILE, width - left)):
                phase = 2 * (y & 1) + (x & 1)
                visible = answer[12 + phase, y >> 1, x >> 1] >= _FAINTEST
                for c in range(4):
                    value = answer[4 * c + phase, y >> 1, x >> 1] if visible else hidden[c]
                    rgba[np.uint32(top + y), np.uint32(left + x), c] = value * 255 + 0.5


@kernel
def _classify(alpha: Floats, ratio: int, kinds: Pixels) -> None:
    height, width = alpha.shape
    for row in range(kinds.shape[0]):
        top, bottom = max((row * TILE - 2) // ratio, 0), (row * TILE + TILE + 1) // ratio + 1
        for column in range(kinds.shape[1]):
            left = max((column * TILE - 2) // ratio, 0)
            right = (column * TILE + TILE + 1) // ratio + 1
            present = absent = False
            for y in range(top, min(bottom, height)):
                for value in alpha[y, left : min(right, width)]:
                    present |= value > ALPHA_TOLERANCE
                    absent |= value < 1 - ALPHA_TOLERANCE
            kinds[row, column] = EDGE if present and absent else SOLID if present else CLEAR


@kernel
def _paint_solid(frame: Pixels, kinds: Pixels, rgba: Words) -> None:
    word = np.uint32
    for y in range(len(frame)):
        kind = kinds[y // TILE]
        first = 0
        while first < len(kind):
            is_solid = kind[first] == SOLID
            last = first + 1
            while last < len(kind) and (kind[last] == SOLID) == is_solid:
                last += 1
            run = frame[y, 3 * TILE * first :]
            out = rgba[y, TILE * first : TILE * last]
            if is_solid:
                for x in range(len(out)):
                    red, green, blue = word(run[3 * x]), word(run[3 * x + 1]), word(run[3 * x + 2])
                    out[x] = red | green << 8 | blue << 16 | 255 << 24
            else:
                for x in range(len(out)):
                    out[x] = 0
            first = last


@kernel
def _slot(y: int, x: int) -> int:
    """Where a pixel of a tile lies in the space-to-depth layout."""
    return ((2 * (y & 1) + (x & 1)) * BLOCKS + (y >> 1)) * BLOCKS + (x >> 1)


@kernel
def _enlarge(planes: Floats, ratio: int, top: int, left: int, rows: Floats, out: Floats) -> None:
    """Bilinear samples of each low-resolution plane over one tile; `rows` is scratch space."""
    count, height, width = planes.shape
    real, index = np.float32, np.uint32
    first = int(min(max((top + 0.5) / ratio - 0.5, 0), height - 1))
    last = min(int(max((top + SPAN - 0.5) / ratio - 0.5, 0)) + 1, height - 1)
    for x in range(SPAN):
        at = min(max((left + x + 0.5) / ratio - 0.5, 0), width - 1)
        before = index(at)
        weight = real(at - int(at))
        after = index(min(int(at) + 1, width - 1))
        column = index((x & 1) * BLOCKS + (x >> 1))
        for plane in range(count):
            for y in range(last - first + 1):
                value = planes[plane, index(first + y), before]
                step = planes[plane, index(first + y), after] - value
                rows[plane, y, column] = value + weight * step
    for y in range(SPAN):
        at = min(max((top + y + 0.5) / ratio - 0.5, 0), height - 1)
        above = index(int(at) - first)
        weight = real(at - int(at))
        below = index(min(int(at) + 1, last) - first)
        for plane in range(count):
            for phase in range(2):
                start = _slot(y, phase)
                for x in range(BLOCKS):
                    value = rows[plane, above, phase * BLOCKS + x]
                    step = rows[plane, below, phase * BLOCKS + x] - value
                    out[plane, index(start + x)] = value + weight * step


@kernel
def _sample_frame(frame: Pixels, top: int, left: int, out: Floats) -> None:
    """The frame over one tile, as three planes in 0..255."""
    height, width = frame.shape[:2]
    for y in range(SPAN):
        row = frame[min(max(top + y, 0), height - 1)]
        for x in range(SPAN):
            column = np.uint32(min(max(left + x, 0), width - 1))
            slot = np.uint32(_slot(y, x))
            for channel in range(3):
                out[channel, slot] = row[column, channel]


@inlined
def _mix(first: np.uint32, second: np.uint32, shift: int, share: np.float32) -> np.float32:
    level = np.float32(np.int32(first >> shift & 255))
    return level + share * (np.float32(np.int32(second >> shift & 255)) - level)


@kernel
def _sample_plate(
    plate: Words, to_plate: Floats, box: Floats, places: Words, shares: Floats, out: Floats
) -> None:
    """The warped plate over one tile, as three planes in 0..255.

    `box` is the tile's top and left, and the frame's last row and column. Finding the places,
    fetching from them and mixing are loops of their own, so that the first and last vectorise.
    """
    real = np.float32
    index = np.int32
    area = SPAN * SPAN
    width = index(plate.shape[1])
    words = plate.ravel()
    last_x, last_y = index(plate.shape[1] - 1), index(len(plate) - 1)
    (a, b, c), (d, e, f), (g, h, k) = to_plate[0], to_plate[1], to_plate[2]
    top, left, bottom, right = box[0], box[1], box[2], box[3]
    across, down = shares[0], shares[1]
    upper, upper_next, lower, lower_next = places[0], places[1], places[2], places[3]
    for i in range(area):
        u = min(max(left + _COLUMNS[i], real(0)), right)
        v = min(max(top + _ROWS[i], real(0)), bottom)
        scale = real(1) / (g * u + h * v + k)
        at_x = min(max((a * u + b * v + c) * scale, real(0)), real(last_x))
        at_y = min(max((d * u + e * v + f) * scale, real(0)), real(last_y))
        x, y = index(at_x), index(at_y)
        across[i], down[i] = at_x - real(x), at_y - real(y)
        here = index(y * width + x)
        step = index(x < last_x)
        below = index(here + (width if y < last_y else 0))
        upper[i], upper_next[i], lower[i], lower_next[i] = here, here + step, below, below + step
    fetched = places.ravel()
    for i in range(4 * area):
        fetched[i] = words[fetched[i]]
    for channel in range(3):
        levels = out[channel]
        for i in range(area):
            over = _mix(upper[i], upper_next[i], 8 * channel, across[i])
            under = _mix(lower[i], lower_next[i], 8 * channel, across[i])
            levels[i] = over + down[i] * (under - over)


@kernel
def _describe(
    frame: Pixels,
    plate: Words,
    to_plate: Floats,
    alpha: Floats,
    alpha_ratio: int,
    guide: Floats,
    guide_ratio: int,
    guide_top: int,
    guide_left: int,
    corners: Corners,
    features: Floats,
) -> None:
    area = SPAN * SPAN
    rows = np.empty((_GUIDES, SPAN + 2, SPAN), np.float32)
    smooth = np.empty((_GUIDES, area), np.float32)
    sharp = np.empty((6, area), np.float32)
    places = np.empty((4, area), np.uint32)
    shares = np.empty((2, area), np.float32)
    box = np.array([0, 0, len(frame) - 1, frame.shape[1] - 1], np.float32)
    alphas = alpha.reshape((1, alpha.shape[0], alpha.shape[1]))
    unit = np.float32(1 / 255)
    gain = np.float32(DIFFERENCE_GAIN)
    black = np.float32(BLACK)
    for tile in range(len(corners)):
        top, left = corners[tile, 0] - HALO, corners[tile, 1] - HALO
        out = features[tile]
        inside_top, inside_left = top - guide_top * guide_ratio, left - guide_left * guide_ratio
        _enlarge(guide, guide_ratio, inside_top, inside_left, rows, smooth)
        _enlarge(alphas, alpha_ratio, top, left, rows, out[9:10])
        _sample_frame(frame, top, left, sharp)
        box[0], box[1] = top, left
        _sample_plate(plate, to_plate, box, places, shares, sharp[3:])
        along = out[10]
        contrast = out[11]
        covered = smooth[9]
        for i in range(area):
            along[i], contrast[i] = 0, 0
        for c in range(3):
            seen = sharp[c]
            detailed = sharp[3 + c]
            front, behind, blurred = smooth[c], smooth[3 + c], smooth[6 + c]
            level, from_back, from_front = out[c], out[3 + c], out[6 + c]
            for i in range(area):
                # Light multiplies, so the plate's detail is scaled to the background's level.
                lit = covered[i] * (behind[i] + black) / (blurred[i] + black)
                back = behind[i] + lit * (detailed[i] * unit - blurred[i])
                from_back[i] = gain * (seen[i] * unit - back)
            for i in range(area):
                level[i] = seen[i] * unit - np.float32(0.5)
                from_front[i] = gain * (seen[i] * unit - front[i])
            for i in range(area):
                apart = from_back[i] - from_front[i]
                along[i] += from_back[i] * apart
                contrast[i] += apart * apart
        prior = out[9]
        prior_weight = np.float32(PRIOR_WEIGHT)
        for i in range(area):
            mix = (along[i] + prior_weight * prior[i]) / (contrast[i] + prior_weight)
            along[i] = min(max(mix, np.float32(-0.5)), np.float32(1.5))
            contrast[i] = covered[i] * contrast[i] / (contrast[i] + np.float32(HALF_TRUST))
