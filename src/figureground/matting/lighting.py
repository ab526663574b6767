"""Fitting the plate's exposure, tone and colour to a frame, over the whole view and locally."""

from typing import NamedTuple

import cv2
import numpy as np

from figureground._core.types import Floats, Mask, Pixels
from figureground.vision.resample import enlarge, shrink

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)  # ITU-R BT.601

# Chosen by hand.
_CELLS = 2000  # the fit works on about this many block averages
_KNOTS = 9  # of a tone curve
_BLACK = 12.0  # levels added before taking ratios, which are meaningless in the dark
_CLIPPED = 250  # the level from which a highlight may be clipped
_LOCAL_REACH = 0.07  # of the frame's side
_SUBJECT_DISCOUNT = 0.98  # of a cell's weight; under 1, so that a mistaken cell can come back
_EXPLAINED = 20  # levels of error from which a cell is not explained at all
_GAMMAS = (1, 0.7, 0.85, 1.18, 1.4)
_SAMPLES = 240  # cells that vote on gain and gamma
_VOTE_REACH = 0.02  # the squared distance between log gains that agree
_TINT_PENALTY = 8  # of a change of colour, over one of brightness
_MOST_LOG_GAIN = 1.4
_CHROMA_LEEWAY = 0.15  # levels of tolerance for each level of chroma
_CURVES_LAST = 7  # frames
_WORSE = 0.01  # the loss of agreement at which they are fitted again sooner
_GAIN_PRIOR = 60  # squared levels; holds the gain at 1 where nothing nearby can be trusted

# Each level is a mix of the two nearest knots of a tone curve.
_KNOT_LEVELS = np.linspace(0, 255, _KNOTS)
_BASIS = np.maximum(0, 1 - np.abs(np.arange(256)[:, None] - _KNOT_LEVELS) / _KNOT_LEVELS[1])
_BENDS = np.diff(np.eye(_KNOTS), 2, axis=0)
_STIFFNESS = np.diag([1e-3] * _KNOTS + [2000.0] * 3)
_STIFFNESS[:_KNOTS, :_KNOTS] += 0.5 * _BENDS.T @ _BENDS


class Lighting(NamedTuple):
    """How a plate must be lit to look like one frame.

    Attributes
    ----------
    curves, gains
        A tone curve and colour mix for each channel, and a smooth field of gains after those.
    explained
        The share of the frame that gain and gamma alone explain; small for another scene.
    agreement, age
        How well it all matched the background when the curves were fitted, so many frames ago.
    """

    curves: Floats
    gains: Floats
    explained: float
    agreement: float
    age: int = 0


def fit_lighting(
    plate: Pixels, frame: Pixels, covered: Mask, subject: Mask | None, last: Lighting | None = None
) -> tuple[Pixels, Lighting]:
    """The aligned `plate` as it would look in the light of `frame`, and that light.

    `subject` marks what probably hides the background. The curves of the `last` frame are kept for
    a few more, as long as they serve as well.
    """
    cell = max(1, round(np.sqrt(covered.size / _CELLS)))
    seen = shrink(frame, cell).astype(np.float32)
    known = shrink(plate, cell)
    is_gray = np.abs(seen[..., :2] - seen[..., 1:]).max() <= 2
    cells = _Cells(_gray(known) if is_gray else known, known, seen, covered[::cell, ::cell])
    confidence = cells.covered.astype(np.float32)
    if subject is not None:
        hidden = cv2.dilate(subject[::cell, ::cell].astype(np.uint8), np.ones((3, 3)))
        confidence *= 1 - _SUBJECT_DISCOUNT * hidden
    confidence += 1e-6

    lighting = _follow(cells, confidence, last) if last and subject is not None else None
    lighting = lighting or _fit_afresh(cells, confidence, knows_subject=subject is not None)
    lit = _relight(_gray(plate) if is_gray else plate, plate, lighting.curves)
    fitted = cv2.multiply(lit, enlarge(lighting.gains, cell, covered.shape), dtype=cv2.CV_8U)
    # Where the plate is clipped, the scene may be any amount brighter than the fit says.
    brighter = cv2.bitwise_and(frame, cv2.threshold(plate, _CLIPPED, 255, cv2.THRESH_BINARY)[1])
    if subject is not None:
        brighter = cv2.copyTo(brighter, (~subject).view(np.uint8))
    return cv2.max(fitted, brighter), lighting


class _Cells(NamedTuple):
    """Block averages: of the plate, in gray if the frame is; of the plate; and of the frame."""

    base: Pixels
    known: Pixels
    seen: Floats
    covered: Mask


def _fit_afresh(cells: _Cells, confidence: Floats, *, knows_subject: bool) -> Lighting:
    """Three robust fits, each more supple than the last: gain and gamma, curves, local gains."""
    base, known, seen, covered = cells
    curves = _fit_gamma(base, seen, confidence)
    lit = _relight(base, known, curves)
    explained = _agreement(np.minimum(lit, 255), seen, _EXPLAINED) * covered
    # Uneven light comes out first, or the curves would bend to follow it.
    # Until the subject is known, a generous fit would take a plain shirt for such light.
    tolerances = (40, 30, 20) if knows_subject else (15,)
    gains = _fit_gains(lit, seen, confidence, np.ones_like(seen), tolerances)
    curves = _fit_curves(base, known, seen / gains, seen > _CLIPPED, confidence, curves)
    gains, agreement = _finish(cells, confidence, curves, gains)
    age = 0 if knows_subject else _CURVES_LAST
    return Lighting(curves, gains, float(explained.mean()), agreement, age)


def _follow(cells: _Cells, confidence: Floats, last: Lighting) -> Lighting | None:
    if last.age >= _CURVES_LAST:
        return None
    gains, agreement = _finish(cells, confidence, last.curves, last.gains)
    serves = agreement > last.agreement - _WORSE
    return last._replace(gains=gains, age=last.age + 1) if serves else None


def _finish(
    cells: _Cells, confidence: Floats, curves: Floats, start: Floats
) -> tuple[Floats, float]:
    """The gains that go with `curves`, and how well the two match the background."""
    lit = _relight(cells.base, cells.known, curves)
    gains = _fit_gains(lit, cells.seen, confidence, start, (20, 12))
    agreement = _agreement(np.minimum(lit * gains, 255), cells.seen, 12)
    return gains, float(np.average(agreement, weights=confidence))


def _gray(image: Pixels) -> Pixels:
    return cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)


def _relight(base: Pixels, colour: Pixels, curves: Floats) -> Floats:
    """`curves` has a row a channel: the knots of its tone curve, then its share of each chroma."""
    table = (_BASIS @ curves[:, :_KNOTS].T).astype(np.float32)
    mixing = curves[:, _KNOTS:] @ (np.eye(3) - _LUMA)
    return cv2.LUT(base, table[None]) + cv2.transform(colour.astype(np.float32), mixing)


def _distance(found: Floats, seen: Floats) -> Floats:
    errors = np.abs(found - seen)
    return np.maximum(np.maximum(errors[..., 0], errors[..., 1]), errors[..., 2])


def _agreement(found: Floats, seen: Floats, tolerance: float | Floats) -> Floats:
    """Tukey's weight: 1 where the colours are equal, 0 from `tolerance` levels apart."""
    return np.square(np.maximum(0, 1 - np.square(_distance(found, seen) / tolerance)))


def _fit_gamma(base: Pixels, seen: Floats, confidence: Floats) -> Floats:
    """The gains and gamma that most cells agree on, among those that single cells propose."""
    totals = np.cumsum(confidence)
    samples = np.searchsorted(totals, (np.arange(_SAMPLES) + 0.5) / _SAMPLES * totals[-1])
    before, after = (np.log(a.reshape(-1, 3)[samples].T + np.float32(_BLACK)) for a in (base, seen))
    gammas = np.array(_GAMMAS, np.float32)[:, None, None]
    middle = np.float32(np.log(128))
    shifts = after - middle - gammas * (before - middle)  # (gamma, channel, sample)
    proposals = shifts[..., ::7]
    lengths = np.square(shifts).sum(1)
    apart = lengths[:, ::7, None] + lengths[:, None] - 2 * proposals.transpose(0, 2, 1) @ shifts
    votes = np.maximum(0, 1 - apart / _VOTE_REACH)
    # Between a wall and a shirt that are equally plain, the smaller change of light wins.
    penalty = lengths[:, ::7] + _TINT_PENALTY * proposals.var(1)
    penalty = penalty + np.square(np.log(gammas[:, 0]))
    scores = votes.sum(2) / (1 + penalty)
    best = np.unravel_index(scores.argmax(), scores.shape)
    shift = np.clip(
        shifts[best[0]] @ votes[best] / votes[best].sum(), -_MOST_LOG_GAIN, _MOST_LOG_GAIN
    )
    logs = middle + shift[:, None] + gammas[best[0]] * (np.log(_KNOT_LEVELS + _BLACK) - middle)
    return np.hstack([np.exp(logs) - _BLACK, np.zeros((3, 3))]).astype(np.float32)


def _fit_curves(
    base: Pixels, known: Pixels, seen: Floats, clipped: Mask, confidence: Floats, start: Floats
) -> Floats:
    colours = known.reshape(-1, 3).astype(np.float32)
    design = np.empty((3, len(colours), _KNOTS + 3), np.float32)
    design[..., :_KNOTS] = _BASIS[base.reshape(-1, 3).T]
    design[..., _KNOTS:] = colours - (colours @ _LUMA)[:, None]
    seen = seen.reshape(-1, 3)
    clipped = clipped.reshape(-1, 3)
    confidence = confidence.ravel()
    found = first = (design @ start[..., None])[..., 0].T
    # Vivid colours are where two cameras, or one camera's photos and video, differ most.
    leeway = _CHROMA_LEEWAY * np.linalg.norm(design[0, :, _KNOTS:], axis=1)
    for widest in 30, 20, 20:
        # A clipped highlight says only that the light was at least that bright.
        wanted = np.where(clipped, np.maximum(found, seen), seen)
        typical = np.median(_distance(found, wanted)[confidence >= confidence.max() / 2])
        weights = confidence * _agreement(found, wanted, np.clip(5 * typical, 5, widest) + leeway)
        weighted = design.transpose(0, 2, 1) * weights
        pull = weighted @ (wanted - first).T[..., None]
        change = np.linalg.solve(weighted @ design + _STIFFNESS, pull)
        curves = (start + change[..., 0]).astype(np.float32)
        found = (design @ curves[..., None])[..., 0].T
    return curves


def _fit_gains(
    lit: Floats, seen: Floats, confidence: Floats, gains: Floats, tolerances: tuple[int, ...]
) -> Floats:
    sigma = _LOCAL_REACH * np.sqrt(confidence.size)
    clipped = seen > _CLIPPED
    for tolerance in tolerances:
        wanted = np.where(clipped, np.maximum(lit * gains, seen), seen)
        weighted = lit * (confidence * _agreement(lit * gains, wanted, tolerance))[..., None]
        gains = cv2.GaussianBlur(weighted * wanted, (0, 0), sigma) + _GAIN_PRIOR
        gains /= cv2.GaussianBlur(weighted * lit, (0, 0), sigma) + _GAIN_PRIOR
    return gains
