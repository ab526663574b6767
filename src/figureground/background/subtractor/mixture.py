"""A mixture of Gaussians for each pixel (Stauffer and Grimson, CVPR 1999)."""

from numbers import Real

import numpy as np
from numpy.typing import NDArray

from figureground._core.checks import as_frame, as_mask, check_same_size, check_type
from figureground._core.errors import UsageError
from figureground._core.jit import inlined, kernel
from figureground._core.threads import run_in_parts, thread_budget
from figureground._core.types import Mask, Pixels

# Memory is the limit on large frames. So the state is 16-bit, in planes of one tile each, and a
# tile that matches its heaviest Gaussians touches nothing else: the lighter two are stored apart,
# and their weights as shares of what the heaviest leaves.
_TILE = 64
_PLANES = 5  # a Gaussian's planes are weight, variance, red, green and blue
_MEAN = 2  # the first of the last three
_AGE = 2 * _PLANES  # follows the lighter Gaussians
_WEIGHT_UNIT, _VARIANCE_UNIT, _MEAN_UNIT = 65535.0, 32.0, 256.0
_MATCH = 3 * 2.5**2  # the paper's 2.5 standard deviations, in each of three channels

# Chosen by hand.
_LEAST_VARIANCE, _FIRST_VARIANCE, _MOST_VARIANCE = 40.0, 150.0, 900.0  # squared levels
_DARKEST_SHADOW = 0.55  # of the background's brightness
_AGE_TO_WHITE = 50  # frames
_TILES_A_THREAD = 4000  # fewer are done sooner than a thread wakes


class MixtureSubtractor:
    """Stauffer and Grimson's subtractor, with three Gaussians a pixel.

    It departs from the paper in three ways: Gaussians are ranked by weight alone; one that is
    matched learns at `rate` / weight, as in Zivkovic's version; and shadows are background.

    Parameters
    ----------
    rate
        The share of the model that a frame replaces. The first frames learn faster.
    background_share
        The paper's T: the heaviest Gaussians that hold this much weight are the background.
    shadows
        Whether a darker copy of the background's colour is background too.
    threads
        Cores to use on large frames; by default all.

    Attributes
    ----------
    frozen
        While true, frames are classified but nothing is learned.

    References
    ----------
    C. Stauffer and W. E. L. Grimson, "Adaptive Background Mixture Models for Real-Time Tracking",
    CVPR 1999.
    Z. Zivkovic, "Improved Adaptive Gaussian Mixture Model for Background Subtraction", ICPR 2004.

    Examples
    --------
    >>> mixture = MixtureSubtractor()
    >>> masks = [mixture.update(frame) for frame in Excerpt(open_clip("walk.mp4"), 2, 2.2)]
    >>> print(masks[0].any(), masks[-1].any())
    False True
    """

    def __init__(
        self,
        *,
        rate: float = 0.002,
        background_share: float = 0.7,
        shadows: bool = True,
        threads: int | None = None,
    ) -> None:
        check_type(rate, Real, "rate")
        check_type(background_share, Real, "background_share")
        if not (1e-4 <= rate <= 0.5 and 0 < background_share < 1):
            raise UsageError(
                "`rate` must be in 0.0001..0.5 and `background_share` between 0 and 1, "
                f"not {rate} and {background_share}."
            )
        self.frozen = False
        self._rate = rate
        self._share = background_share
        self._shadows = shadows
        self._threads = thread_budget(threads)
        self._learned = 0
        self._shape: tuple[int, ...] | None = None

    def update(self, frame: Pixels, *, never_learn: Mask | None = None) -> Mask:
        """Classify and learn an RGB uint8 (H, W, 3) frame.

        Parameters
        ----------
        never_learn
            bool (H, W): pixels that leave the model as it is. Pass the frame's skin, and a face
            stays foreground however long it holds still.

        Returns
        -------
        bool (H, W), true for foreground.
        """
        frame = as_frame(frame, "frame")
        if self._shape is None:
            self._shape = frame.shape[:2]
            tiles = -(-frame.size // (3 * _TILE))
            self._heavy = np.zeros((tiles, _PLANES * _TILE), np.uint16)
            self._light = np.zeros((tiles, (_AGE + 1) * _TILE), np.uint16)
            self._light[:, _AGE * _TILE :] = _AGE_TO_WHITE
            self._had_foreground = np.ones(
                tiles, bool
            )  # whether a tile had foreground in the last frame
        check_same_size(frame, self._shape)
        held = _NOTHING if never_learn is None else as_mask(never_learn, self._shape, "never_learn")
        self._learned += not self.frozen
        rate = 0 if self.frozen else max(self._rate, 1 / (2 * self._learned))
        settings = np.array([rate, self._share, self._shadows], np.float32)
        mask = np.zeros(self._shape, bool)
        state = self._heavy, self._light, self._had_foreground
        arrays = frame.ravel(), held.view(np.uint8).ravel(), mask.view(np.uint8).ravel()
        run_in_parts(
            lambda first, last: _update(*state, *arrays, settings, first, last),
            len(self._had_foreground),
            min(self._threads, len(self._had_foreground) // _TILES_A_THREAD),
        )
        return mask

    @property
    def background(self) -> Pixels:
        """RGB uint8 (H, W, 3): each pixel's heaviest Gaussian, or black where none was learned."""
        means = np.dstack([self._plane("_heavy", _MEAN + channel) for channel in range(3)])
        return (means / _MEAN_UNIT + 0.5).astype(np.uint8)

    @property
    def age_picture(self) -> Pixels:
        """Gray uint8 (H, W): black where the last frame was background, and lighter the longer
        ago that was, up to white at 50 frames or never."""
        return (self._plane("_light", _AGE) * 255 // _AGE_TO_WHITE).astype(np.uint8)

    def _plane(self, part: str, index: int) -> NDArray[np.uint16]:
        if self._shape is None:
            raise UsageError("the model is empty; give update() a frame first.")
        values = getattr(self, part)[:, index * _TILE : (index + 1) * _TILE].ravel()
        return values[: self._shape[0] * self._shape[1]].reshape(self._shape)


_NOTHING = np.empty(0, bool)


@kernel
def _update(
    heavy: NDArray[np.uint16],
    light: NDArray[np.uint16],
    has_foreground: Mask,
    pixels: Pixels,
    held: Pixels,
    mask: Pixels,
    settings: NDArray[np.float32],
    first: int,
    last: int,
) -> None:
    rate = settings[0]
    share = settings[1]
    shadows = settings[2] > 0
    # One scratch array at fixed offsets lets the compiler see that nothing overlaps.
    scratch = np.zeros(5 * _TILE, np.uint8)
    for tile in range(first, last):
        start = np.uint64(tile * _TILE)
        count = np.uint64(min(_TILE, len(mask) - tile * _TILE))
        one, three, side = np.uint64(1), np.uint64(3), np.uint64(_TILE)
        for x in range(count):
            at = three * (start + x)
            scratch[x] = pixels[at]
            scratch[side + x] = pixels[at + one]
            scratch[side + side + x] = pixels[at + one + one]
        for x in range(count if len(held) else np.uint64(0)):
            scratch[three * side + x] = held[start + x]
        if not has_foreground[tile] and _update_if_all_match(heavy, tile, scratch, rate):
            continue
        has_foreground[tile] = _update_fully(heavy, light, tile, scratch, rate, share, shadows)
        for x in range(count):
            mask[start + x] = scratch[three * side + side + x]


Gaussian = tuple[np.float32, np.float32, np.float32, np.float32, np.float32]
Colour = tuple[np.float32, np.float32, np.float32]


@inlined
def _load(state: NDArray[np.uint16], tile: int, at: int) -> Gaussian:
    real = np.float32
    return (
        real(state[tile, at]),
        real(state[tile, at + _TILE]),
        real(state[tile, at + 2 * _TILE]),
        real(state[tile, at + 3 * _TILE]),
        real(state[tile, at + 4 * _TILE]),
    )


@inlined
def _store(state: NDArray[np.uint16], tile: int, at: int, gaussian: Gaussian) -> None:
    half = np.float32(0.5)
    state[tile, at] = np.int32(gaussian[0] + half)
    state[tile, at + _TILE] = np.int32(gaussian[1] + half)
    state[tile, at + 2 * _TILE] = np.int32(gaussian[2] + half)
    state[tile, at + 3 * _TILE] = np.int32(gaussian[3] + half)
    state[tile, at + 4 * _TILE] = np.int32(gaussian[4] + half)


@inlined
def _either(choice: object, one: Gaussian, other: Gaussian) -> Gaussian:
    return (
        one[0] if choice else other[0],
        one[1] if choice else other[1],
        one[2] if choice else other[2],
        one[3] if choice else other[3],
        one[4] if choice else other[4],
    )


@inlined
def _distance(gaussian: Gaussian, colour: Colour, gain: np.float32) -> np.float32:
    """The squared distance from the mean times `gain`, in the variance's units."""
    red = colour[0] - gain * gaussian[2]
    green = colour[1] - gain * gaussian[3]
    blue = colour[2] - gain * gaussian[4]
    return (red * red + green * green + blue * blue) * np.float32(_VARIANCE_UNIT / _MEAN_UNIT**2)


@inlined
def _matches(gaussian: Gaussian, colour: Colour) -> bool:
    return bool(_distance(gaussian, colour, np.float32(1)) < np.float32(_MATCH) * gaussian[1])


@inlined
def _is_shadow(gaussian: Gaussian, colour: Colour) -> bool:
    _, variance, red, green, blue = gaussian
    along = colour[0] * red + colour[1] * green + colour[2] * blue
    gain = along / (red * red + green * green + blue * blue + np.float32(1))
    alike = _distance(gaussian, colour, gain) < np.float32(_MATCH / 4) * variance * gain * gain
    return bool(alike & (gain > np.float32(_DARKEST_SHADOW)) & (gain < np.float32(1)))


@inlined
def _learn(gaussian: Gaussian, colour: Colour, rate: np.float32) -> Gaussian:
    real = np.float32
    weight, variance, red, green, blue = gaussian
    weight += rate * (real(_WEIGHT_UNIT) - weight)
    step = rate * real(_WEIGHT_UNIT) / max(weight, real(1))
    variance += step * (_distance(gaussian, colour, real(1)) * real(1 / 3) - variance)
    # A Gaussian that was never learned keeps its variance of zero, and matches nothing.
    variance = max(variance, real(_LEAST_VARIANCE * _VARIANCE_UNIT) if rate > 0 else real(0))
    return (
        weight,
        min(variance, real(_MOST_VARIANCE * _VARIANCE_UNIT)),
        red + step * (colour[0] - red),
        green + step * (colour[1] - green),
        blue + step * (colour[2] - blue),
    )


@inlined
def _scaled(gaussian: Gaussian, factor: np.float32) -> Gaussian:
    return factor * gaussian[0], gaussian[1], gaussian[2], gaussian[3], gaussian[4]


@inlined
def _colour(scratch: Pixels, x: int) -> Colour:
    real = np.float32
    unit = np.float32(_MEAN_UNIT)
    red, green, blue = scratch[x], scratch[_TILE + x], scratch[2 * _TILE + x]
    return unit * real(red), unit * real(green), unit * real(blue)


@inlined
def _update_if_all_match(
    heavy: NDArray[np.uint16], tile: int, scratch: Pixels, rate: np.float32
) -> bool:
    """Learn a tile if all of it matches the heaviest Gaussians, and say whether it did."""
    all_match = True
    for x in range(_TILE):
        all_match &= _matches(_load(heavy, tile, x), _colour(scratch, x))
    if all_match:
        for x in range(_TILE):
            own_rate = np.float32(0) if scratch[3 * _TILE + x] else rate
            _store(heavy, tile, x, _learn(_load(heavy, tile, x), _colour(scratch, x), own_rate))
    return all_match


@inlined
def _update_fully(
    heavy: NDArray[np.uint16],
    light: NDArray[np.uint16],
    tile: int,
    scratch: Pixels,
    rate: np.float32,
    share: np.float32,
    shadows: bool,
) -> bool:
    """Classify and learn a tile, and say whether any of it is foreground."""
    real = np.float32
    stride = _PLANES * _TILE
    has_foreground = False
    whole = real(_WEIGHT_UNIT)
    for x in range(_TILE):
        colour = _colour(scratch, x)
        first = _load(heavy, tile, x)
        own_rate = real(0) if scratch[3 * _TILE + x] else rate
        rest = real(1) - first[0] / whole
        second = _scaled(_load(light, tile, x), rest)
        third = _scaled(_load(light, tile, stride + x), rest)
        is_first = _matches(first, colour)
        is_second = _matches(second, colour) & ~is_first
        is_third = ~(is_first | is_second)
        is_new = is_third & ~_matches(third, colour) & (own_rate > 0)
        enough = share * (first[0] + second[0] + third[0])
        background = is_first | (is_new & (first[0] == 0)) | (is_second & (first[0] < enough))
        background |= is_third & _matches(third, colour) & (first[0] + second[0] < enough)
        background |= shadows & _is_shadow(first, colour)

        fresh = own_rate * whole, real(_FIRST_VARIANCE * _VARIANCE_UNIT), *colour
        matched = _either(is_first, first, _either(is_second, second, third))
        learned = _either(is_new, fresh, _learn(matched, colour, own_rate))
        # The other two are still in order, so the learned one need only find its place.
        upper = _scaled(_either(is_first, second, first), real(1) - own_rate)
        lower = _scaled(_either(is_third, second, third), real(1) - own_rate)
        on_top = learned[0] >= upper[0]
        above_lower = learned[0] >= lower[0]
        first = _either(on_top, learned, upper)
        third = _either(above_lower, lower, learned)
        second = _either(on_top, upper, _either(above_lower, learned, lower))
        to_share = whole / max(whole - first[0], second[0], real(1))
        _store(heavy, tile, x, first)
        _store(light, tile, x, _scaled(second, to_share))
        _store(light, tile, stride + x, _scaled(third, to_share))
        older = min(np.uint16(light[tile, _AGE * _TILE + x] + 1), np.uint16(_AGE_TO_WHITE))
        light[tile, _AGE * _TILE + x] = np.uint16(0) if background else older
        scratch[4 * _TILE + x] = not background
        has_foreground |= not background
    return has_foreground
