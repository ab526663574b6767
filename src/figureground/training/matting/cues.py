"""The coarse network's cues for a composite, with the flaws that each has in real footage."""

import cv2
import numpy as np

from figureground._core.types import Floats
from figureground.matting.model import FRESH, STALE
from figureground.training.composites.canvas import Canvas, Layer, blur, displaced
from figureground.training.composites.subjects import displace
from figureground.training.matting.examples import Composite
from figureground.vision.resample import shrink


def make_cues(canvas: Canvas, composite: Composite) -> Floats:
    """(H, W, CUES) at 1 / `canvas.zoom` of the composite's size; see `run_coarse`."""
    ratio = canvas.zoom
    small = Canvas(canvas.library, canvas.size // ratio, 1, canvas.rng)
    frame, plate = (shrink(image, ratio) * np.float32(1 / 255) for image in composite[:2])
    alpha, light, behind, people = (
        cv2.resize(part, small.shape, interpolation=cv2.INTER_AREA)
        for part in (
            composite.alpha,
            _gray(composite.light),
            _gray(composite.behind),
            composite.people,
        )
    )
    covered = np.ascontiguousarray(composite.covered[::ratio, ::ratio])
    if covered.any():
        person = _segment(small, people, composite.needs_people)
    else:
        person = [_outline_closely(small, alpha), np.full_like(people, FRESH)]
    return cv2.merge([frame, plate, covered, *person, *_motion(small, Layer(light, alpha), behind)])


def _gray(image: Floats) -> Floats:
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def _segment(canvas: Canvas, people: Floats, needed: bool) -> list[Floats]:
    """A segmenter's view of the people: a soft, wandering outline, with holes and false finds."""
    rng = canvas.rng
    trust = FRESH if needed else canvas.pick([0, STALE, STALE, FRESH, FRESH])
    if not trust:
        return [np.zeros_like(people)] * 2
    if trust == STALE:
        people = displace(canvas, Layer(people, people), canvas.log_uniform(0.5, 14)).alpha
    astray = canvas.field(canvas.pick([5, 8, 12]), 2) * canvas.log_uniform(0.4, 3.5)
    softness = canvas.log_uniform(1, 5)
    people = displaced(people, astray, cv2.BORDER_REPLICATE)
    wander = (
        0.6 * canvas.field(canvas.pick([8, 14, 24])) + 0.6 * canvas.field(5) + rng.normal(0, 0.5)
    )
    level = blur(people, softness) - 0.5
    logit = canvas.log_uniform(4, 16) * (level + (0.25 - level**2) * wander * rng.uniform(0.2, 1.1))
    for sign in 1, -1:
        if canvas.sometimes(0.25):
            slip = np.clip(2 * canvas.field(canvas.pick([4, 7, 11])) - 2.5, 0, 1)
            # Without a plate, a sure mistake cannot be told from the truth.
            logit += slip * (sign * rng.uniform(0, 3.5) - logit) if needed else slip * sign * 9
    return [(1 / (1 + np.exp(-logit))).astype(np.float32), np.full_like(people, trust)]


def _outline_closely(canvas: Canvas, alpha: Floats) -> Floats:
    """The person network's view when it runs all along: soft hair and all, to half a pixel."""
    astray = canvas.field(canvas.pick([5, 8, 14, 24]), 2) * canvas.log_uniform(0.08, 0.55)
    if canvas.sometimes(0.15):
        # Flow has lost a part that moves.
        lagging = np.clip(canvas.field(4), 0, 1)[..., None]
        astray += lagging * canvas.rng.normal(0, 1.5, 2).astype(np.float32)
    seen = blur(displaced(alpha, astray, cv2.BORDER_REPLICATE), canvas.log_uniform(0.3, 1.3))
    seen = np.clip(seen, 0.004, 0.996)
    wander = 0.6 * canvas.field(canvas.pick([14, 24, 36])) + 0.5 * canvas.field(5)
    logit = np.log(seen / (1 - seen)) * canvas.rng.uniform(0.9, 1.6)
    logit += wander * canvas.rng.uniform(0.1, 0.7) + canvas.rng.normal(0, 0.15)
    if canvas.sometimes(0.3):
        doubt = np.clip(2 * canvas.field(canvas.pick([4, 7, 11])) - 2, 0, 1)
        logit *= 1 - doubt * canvas.rng.uniform(0.5, 1)
    return (1 / (1 + np.exp(-logit))).astype(np.float32)


def _motion(canvas: Canvas, subject: Layer, behind: Floats) -> list[Floats]:
    """The two frames before this one, less this one, in gray; zeros for a photo."""
    if canvas.sometimes(0.4):
        return [np.zeros_like(behind)] * 2
    pace = canvas.log_uniform(0.1, 8)
    noise = canvas.log_uniform(0.0005, 0.012)
    shake = canvas.log_uniform(0.1, 3) if canvas.sometimes(0.3) else 0
    now = subject.light + behind * (1 - subject.alpha)
    changes = []
    for _ in range(2):
        subject = displace(canvas, subject, pace)
        behind = displace(canvas, Layer(behind, behind), shake).light if shake else behind
        then = subject.light + behind * (1 - subject.alpha)
        changes.append(then - now + noise * canvas.grain()[..., 0])
    return changes
