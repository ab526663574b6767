"""Where one shot of an edited video ends and the next begins."""

from collections import deque
from enum import Enum, auto

import cv2
import numpy as np

from figureground._core.types import Floats, Pixels

# Chosen by hand.
_SIZE = (96, 54)  # pixels of a thumbnail
_PATCH = (13, 13)  # pixels of a thumbnail
_DARK = 4  # levels
_BLANK_RANGE = 8  # levels, within a frame that shows nothing
_BLACK, _WHITE = 24, 245  # levels, of such a frame
_FLAT_PATCH = 1.5  # levels: the standard deviation of a patch that has no detail
_SAME_PATCH = 0.65  # normalised correlation
_SAME_SCENE = 0.6  # the share of patches that must be found again, over the share that changed
_SHORTEST_BLEND = 4  # frames; motion too can change evenly for a moment
_LAG = 8  # frames over which a dissolve's change adds up to more than noise
_BLEND_CHANGE = 1.5  # levels by which a dissolve changes as it begins
_SCENE_CHANGE = 8  # levels by which another scene differs
_EVEN = 0.35  # how much two successive changes may differ, over their sum
_CUT_SHARE = 0.12  # of the frame, changed by more than motion and exposure
_BLEND_SHARE = 0.3  # likewise


class Transition(Enum):
    """How a frame follows the one before it."""

    NONE = auto()
    BLEND = auto()  # most of the picture is changing: a dissolve, or else uneven light
    CUT = auto()  # the first frame of a shot


class ShotDetector:
    """Finds cuts, dissolves and the ends of black frames, without waiting for later frames.

    A shot ends when much of the picture has changed and hardly a patch of its detail is found
    again. So a lamp, a passing lorry and a pan are no cut, and nor is a jump within one scene.
    """

    def __init__(self) -> None:
        self._recent: deque[Floats] = deque(maxlen=_LAG)
        self._settled: Floats | None = None  # the last frame before a blend began
        self._blended = 0  # frames

    @property
    def is_blank(self) -> bool:
        """Whether the last frame shows nothing, as between two fades."""
        return _is_blank(self._recent[-1])

    def update(self, frame: Pixels) -> Transition:
        """Take the next RGB uint8 frame, of any size. The first is not a cut."""
        now = _thumbnail(frame)
        transition = self._judge(now)
        if transition is Transition.CUT:
            self._recent.clear()
        self._recent.append(now)
        self._blended = self._blended + 1 if transition is Transition.BLEND else 0
        if not self._blended:
            self._settled = self._recent[0]
        return transition

    def _judge(self, now: Floats) -> Transition:
        if self._settled is None:
            return Transition.NONE
        last = self._recent[-1]
        if _is_blank(last) or _is_blank(now):
            return Transition.NONE if _is_blank(last) == _is_blank(now) else Transition.CUT
        changed = _changed_share(self._recent[0], now, _BLEND_CHANGE)
        if changed < _CUT_SHARE:
            return Transition.NONE
        if not _same_scene(last, now):
            return Transition.CUT
        if changed < _BLEND_SHARE or not _is_even([*self._recent, now]):
            return Transition.NONE
        is_new_scene = self._blended >= _SHORTEST_BLEND and not _same_scene(self._settled, now)
        return Transition.CUT if is_new_scene else Transition.BLEND


def is_blank(picture: Pixels) -> bool:
    """Whether an RGB picture is all black or all white."""
    return _is_blank(_thumbnail(picture))


def same_scene(one: Pixels, other: Pixels) -> bool:
    """Whether two RGB pictures show one place from about one viewpoint."""
    return _same_scene(_thumbnail(one), _thumbnail(other))


def _thumbnail(frame: Pixels) -> Floats:
    sampled = cv2.resize(frame, (2 * _SIZE[0], 2 * _SIZE[1]))
    gray = cv2.cvtColor(sampled, cv2.COLOR_RGB2GRAY).astype(np.float32)
    return cv2.resize(cv2.blur(gray, (3, 3)), _SIZE)


def _is_blank(thumbnail: Floats) -> bool:
    darkest, brightest = cv2.minMaxLoc(thumbnail)[:2]
    return bool(brightest - darkest < _BLANK_RANGE and (brightest < _BLACK or darkest > _WHITE))


def _is_even(thumbnails: list[Floats]) -> bool:
    """Whether levels have lately changed at an even pace, as in a dissolve and not in motion."""
    if len(thumbnails) < 5:
        return True
    first, middle, last = thumbnails[-5::2]
    change = np.abs(last - first)
    bend = np.abs(first + last - 2 * middle)
    return bool((bend < _EVEN * change)[change >= np.median(change)].mean() > 0.5)


def _changed_share(before: Floats, now: Floats, least: float) -> float:
    """The share of `now` that neither exposure, a pan nor a small move explains."""
    share = _unexplained(before, now, least)
    return share if share < _CUT_SHARE else min(share, _unexplained(*_panned(before, now), least))


def _unexplained(before: Floats, now: Floats, least: float) -> float:
    lit = now > _DARK  # black bars never change
    if not lit.any():
        return 0
    gains = (now[lit] + _DARK) / (before[lit] + _DARK)
    expected = (before + _DARK) * np.median(gains[::7]) - _DARK
    square = np.ones((3, 3), np.uint8)
    beyond = np.maximum(now - cv2.dilate(expected, square), cv2.erode(expected, square) - now)
    return float(np.count_nonzero((beyond > least) & lit) / np.count_nonzero(lit))


def _panned(before: Floats, now: Floats) -> tuple[Floats, Floats]:
    """The parts that the two have in common, if the camera turned between them."""
    shift = cv2.phaseCorrelate(_detail(before), _detail(now))[0]
    x, y = np.clip(np.round(shift), -np.array(_SIZE) // 3, np.array(_SIZE) // 3).astype(int)
    width, height = _SIZE[0] - abs(x), _SIZE[1] - abs(y)
    return (
        before[max(-y, 0) :, max(-x, 0) :][:height, :width],
        now[max(y, 0) :, max(x, 0) :][:height, :width],
    )


def _same_scene(before: Floats, now: Floats) -> bool:
    changed = _changed_share(before, now, _SCENE_CHANGE)
    needed = _SAME_SCENE * changed
    return (
        changed < _CUT_SHARE
        or _found_share(before, now) > needed
        or _found_share(*_panned(before, now)) > needed
    )


def _found_share(before: Floats, now: Floats) -> float:
    """Of the places with detail in either picture, the share where it is the same in both."""
    one, other = _detail(before), _detail(now)
    shared, own, others = (cv2.blur(p, _PATCH) for p in (one * other, one**2, other**2))
    detailed = np.maximum(own, others) > _FLAT_PATCH**2
    alike = shared > _SAME_PATCH * np.sqrt(np.abs(own * others))
    return float(alike[detailed].mean()) if detailed.any() else 1


def _detail(thumbnail: Floats) -> Floats:
    return thumbnail - cv2.blur(thumbnail, (7, 7))
