"""From masks to walks: straight stretches, their gait cycles, and their energy images."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import ArrayLike

from figureground._core.checks import as_image
from figureground._core.errors import InputError, UsageError
from figureground._core.types import Floats, Pixels
from figureground.gait.rhythm import SHORTEST_STEP, find_period
from figureground.gait.silhouettes import HEIGHT, WIDTH, normalise
from figureground.gait.tracks import Track, track_figures

# Chosen by hand. Distances are in the walker's heights.
_TURN = 0.5  # the distance travelled back, after which a walker has turned
_LONG_WAY = 1.2  # a distance that takes many steps, even if they cannot be counted
_STANDING = 0.03  # the distance from a stretch's ends within which a walker stands
CAMERA_DISTANCE = 3  # assumed, to turn a change of height into a distance
_SIDEWAYS = 0.7  # of the distance in depth, from which a walk counts as across the picture
_LEAST_CORRELATION = 0.12  # the autocorrelation of a gait at its period
_LEAST_CORRELATION_IN_PLACE = 0.3  # the same for one that goes nowhere
_WHOLE_HEIGHT = 0.85  # of the tallest nearby; a shorter silhouette has lost its head or feet
_OUTLIER = 1.5  # times the median difference of the trunk, at which a frame has half its weight
_BANDS = 7  # of nine rows, in a profile
_SPECK = 0.04  # of the largest walk's size; even a clear walk is dropped below it
_PROMINENT = 0.5  # of the main walker's size, from which another figure counts too


class NoWalkError(InputError):
    """The footage can be read, but nobody walks in it."""


@dataclass(frozen=True, eq=False)
class Walk:
    """One walker's straight stretch.

    Attributes
    ----------
    energy
        The gait energy image: float32 (64, 48) in 0..1, the mean silhouette over whole steps,
        mirrored to walk to the left or toward the camera.
    walker
        The same number for the stretches of one track, from 1 in order of appearance.
    first, last
        The numbers of the frames that it spans, from 0.
    period, cycles
        The frames that two steps take, and how many such cycles are in `energy`; both are 0 if
        the masks are too rough to tell.
    signal
        For each frame, how far apart the legs are.
    size
        How much of the footage it fills, over all its frames.
    is_directed
        Whether its direction is known, which it is not on a treadmill.
    frames, boxes, centres
        The N frames in which the whole figure is seen, its (N, 4) boxes of x, y, width and height
        in them, and the x of its upper half's centre.
    profiles
        uint8 (N, 7, 48): the mean of each column of its silhouettes, in bands from head to foot.
    """

    energy: Floats
    walker: int = 1
    first: int = 0
    last: int = 0
    period: float = 0
    cycles: float = 0
    signal: Floats | None = None
    size: float = 1
    is_directed: bool = False
    frames: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    boxes: Floats = field(default_factory=lambda: np.empty((0, 4), np.float32))
    centres: Floats = field(default_factory=lambda: np.empty(0, np.float32))
    profiles: Pixels | None = None

    @classmethod
    def from_energy(cls, image: Pixels) -> Walk:
        """A walk from a ready-made energy image, of any size and margin: uint8, or in 0..1."""
        image = np.atleast_3d(as_image(image, "image"))[..., 0]
        x, y, width, height = cv2.boundingRect((image > image.max() / 8).view(np.uint8))
        if height < 8:
            raise InputError("holds no figure; an energy image is light on black.")
        energy, _ = normalise(image[y : y + height, x : x + width])
        return cls(np.divide(energy, 255, dtype=np.float32))

    def cadence(self, rate: float) -> float:
        """Steps a minute, at `rate` frames a second."""
        return 120 * rate / self.period if self.period else 0


def find_walks(masks: Iterable[ArrayLike]) -> list[Walk]:
    """Track the figures in a clip's masks, and measure each straight stretch that one walks.

    Parameters
    ----------
    masks
        An (H, W) mask for each frame, of bools, 0 and 1, or noisy gray levels.

    Returns
    -------
    list of Walk
        In the order in which they begin.

    Raises
    ------
    InputError
        If nobody walks for a whole gait cycle.

    References
    ----------
    J. Han and B. Bhanu, "Individual Recognition Using Gait Energy Image", TPAMI 2006.

    Examples
    --------
    >>> (walk,) = find_walks(Walker(0).masks())
    >>> walk.energy.shape
    (64, 48)
    """
    if isinstance(masks, str) or not isinstance(masks, Iterable):
        raise UsageError("`masks` must be arrays; figureground.media.open_clip reads a file.")
    walks: list[Walk] = []
    longest = 0
    for track in track_figures(masks):
        if not track.frames:
            continue
        longest = max(longest, len(track.frames))
        walks += filter(None, (_measure(track, part) for part in _stretches(track)))
    if not longest:
        raise NoWalkError(
            "shows no walker; the whole figure must be in view, and light on black in a mask."
        )
    if not walks:
        raise NoWalkError(
            "shows less than one gait cycle; film two or more steps with the whole figure in view."
        )
    # Flaws of a mask can have a rhythm too, but they are small beside a walker and go nowhere.
    largest = max(walk.size for walk in walks)
    walks = [
        walk
        for walk in walks
        if walk.size > (_SPECK if walk.is_directed and walk.period else _PROMINENT) * largest
    ]
    walks.sort(key=lambda walk: (walk.first, walk.walker))
    tracks = list(dict.fromkeys(walk.walker for walk in walks))
    return [replace(walk, walker=1 + tracks.index(walk.walker)) for walk in walks]


def main_walks(walks: list[Walk]) -> list[Walk]:
    """Those of the one walker whom footage is of; raises `InputError` if there are several."""
    sizes: Counter[int] = Counter()
    for walk in walks:
        sizes[walk.walker] += round(walk.size)
    main = [walk for walk in walks if walk.walker == sizes.most_common(1)[0][0]]
    # Someone who leaves and comes back has two tracks, but never two at once.
    large = [
        walk
        for walk in walks
        if walk in main or sizes[walk.walker] > _PROMINENT * sizes[main[0].walker]
    ]
    if any(one.last > other.first for one, other in pairwise(large) if one.walker != other.walker):
        raise InputError("shows several walkers at once; trim it to a part with one.")
    return large


def _travel(track: Track, kept: np.ndarray) -> Floats:
    """The way made to the right or away from the camera, whichever is more, in heights."""
    x, heights = np.array([(one.x, one.box[3]) for one in track.silhouettes], np.float32)[kept].T
    heights = cv2.medianBlur(heights, 5).ravel()
    aside = x / np.median(heights)
    away = -CAMERA_DISTANCE * np.log(heights)
    return aside if np.ptp(aside) > _SIDEWAYS * np.ptp(away) else away


def _stretches(track: Track) -> Iterator[np.ndarray]:
    """The indices of the good silhouettes between turns."""
    whole = ~np.array([one.is_cut for one in track.silhouettes])
    heights = np.array([one.box[3] for one in track.silhouettes], np.float32)
    # Silhouettes that were cropped beforehand all touch the border.
    is_cropped = all(one.box[1] <= 2 for one in track.silhouettes) and whole.mean() < 0.5
    usual = cv2.dilate(cv2.medianBlur(heights, 5), np.ones((9, 1))).ravel()
    kept = np.flatnonzero((whole | is_cropped) & (heights > _WHOLE_HEIGHT * usual))
    if len(kept) < 2 * SHORTEST_STEP:
        return
    travel = _travel(track, kept)
    turns = [0]
    heading = 0.0
    farthest = 0
    for index, place in enumerate(travel):
        if not heading and abs(place - travel[0]) > _TURN:
            heading = np.sign(place - travel[0])
        if heading * (place - travel[farthest]) >= 0:
            farthest = index
        elif abs(place - travel[farthest]) > _TURN:
            turns.append(farthest)
            heading = -heading
            farthest = index
    for first, end in pairwise([*turns, len(kept)]):
        # Standing about, before and after, is no part of a walk.
        way = travel[first:end]
        under_way = (np.abs(way - way[0]) > _STANDING) & (np.abs(way - way[-1]) > _STANDING)
        inner = np.flatnonzero(under_way) if np.ptp(way) > _TURN else np.arange(len(way))
        if len(inner):
            yield kept[first:end][max(inner[0] - 1, 0) : inner[-1] + 2]


def _measure(track: Track, kept: np.ndarray) -> Walk | None:
    frames = np.array(track.frames)[kept]
    if len(frames) < 2 * SHORTEST_STEP:
        return None
    images = np.divide([track.silhouettes[index].image for index in kept], 255, dtype=np.float32)
    travel = _travel(track, kept)
    span = int(frames[-1] - frames[0] + 1)
    way = float(np.median(travel[-3:]) - np.median(travel[:3]))
    correlation, period, signal = find_period(images, frames - frames[0])
    if correlation > (_LEAST_CORRELATION if abs(way) > _TURN else _LEAST_CORRELATION_IN_PLACE):
        cycles = int(2 * span / period + 0.1) / 2
        spare = (span - cycles * period) / 2 - 0.5
    elif abs(way) > _LONG_WAY and len(frames) > 10 * SHORTEST_STEP:
        # The masks are too rough to count steps in, but the way is many steps long.
        period = cycles = spare = 0
    else:
        return None
    if period and cycles < 1:
        return None
    boxes = np.array([track.silhouettes[index].box for index in kept], np.float32)
    heights = boxes[:, 3]
    in_whole_steps = (frames - frames[0] >= spare) & (frames[-1] - frames >= spare)
    weights = _robust_weights(images) * heights**2 * in_whole_steps
    energy = np.tensordot(weights / weights.sum(), images, 1).astype(np.float32)
    is_directed = abs(way) > _TURN / 2
    if is_directed and way > 0:
        energy = np.ascontiguousarray(energy[:, ::-1])
    return Walk(
        energy,
        track.walker,
        first=int(frames[0]),
        last=int(frames[-1]),
        period=period,
        cycles=cycles,
        signal=signal,
        size=float(heights @ images.sum((1, 2))),
        is_directed=is_directed,
        frames=frames,
        boxes=boxes,
        centres=np.array([track.silhouettes[index].x for index in kept], np.float32),
        profiles=(255 * images[:, 1:].reshape(len(images), _BANDS, -1, WIDTH).mean(2)).astype(
            np.uint8
        ),
    )


def _robust_weights(images: Floats) -> Floats:
    """Less for a frame whose head and trunk are unlike the others': its mask is broken."""
    trunks = images[:, : HEIGHT * 2 // 5].reshape(len(images), -1)
    errors = np.abs(trunks - np.median(trunks, 0)).mean(1) + 1e-3
    return np.reciprocal(1 + (errors / (_OUTLIER * np.median(errors))) ** 4)
