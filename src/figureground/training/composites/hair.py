"""Generated hair, whose alpha is exact. The cut-outs' own mattes miss most loose strands."""

import cv2
import numpy as np

from figureground._core.types import Floats
from figureground.training.composites.canvas import Canvas, Layer, blur, recolour, rgb

_OVERSAMPLING = 2
_SUBPIXEL_BITS = 3
_JOINTS = 12  # of a strand


def add_hair(canvas: Canvas, subject: Layer) -> Layer:
    """Locks and stray strands that grow out of one stretch of the outline, in its colour."""
    rng = canvas.rng
    body = blur(subject.alpha, 2 * canvas.zoom)
    roots = np.argwhere((body > 0.55) & (body < 0.8))
    if len(roots) == 0:
        return subject
    # The higher of two points is more often on a head.
    y, x = roots[rng.integers(len(roots), size=2).min()]
    roots = roots[np.hypot(*(roots - (y, x)).T) < canvas.size * rng.uniform(0.15, 0.6)]
    paths = _strands(canvas, body, roots) * _OVERSAMPLING * 2**_SUBPIXEL_BITS
    strands = paths[rng.permutation(len(paths))].astype(np.int32)
    around = tuple(slice(max(at - 3 * canvas.zoom, 0), at + 3 * canvas.zoom) for at in (y, x))
    colour = subject.light[around].sum((0, 1)) / (subject.alpha[around].sum() + 1e-6)
    colour = colour * rng.uniform(0.6, 1.15)
    softness = rng.uniform(0.3, 0.6 + 0.15 * canvas.zoom)
    sheen = canvas.log_uniform(0.05, 0.4)
    for group, opacity in enumerate([255, 180, 110]):
        mask = np.zeros((_OVERSAMPLING * canvas.size,) * 2, np.uint8)
        thickness = 2 if canvas.zoom > 2 and canvas.sometimes(0.3) else 1
        lines = list(strands[group::3])
        cv2.polylines(mask, lines, False, opacity, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)
        alpha = cv2.resize(mask, canvas.shape, interpolation=cv2.INTER_AREA) * np.float32(1 / 255)
        alpha = blur(alpha, softness)
        shade = np.clip(colour * rng.normal(1, sheen), 0, 1)
        subject = Layer(recolour(rgb(alpha), shade), alpha).over(subject)
    return subject


def _strands(canvas: Canvas, body: Floats, roots: np.ndarray) -> np.ndarray:
    """(strand, joint, xy): bundles that share a curl, set off at a slant, and fray at the tip."""
    rng = canvas.rng
    locks = int(canvas.log_uniform(5, 60))
    y, x = roots[rng.integers(len(roots), size=locks)].T
    slope_x, slope_y = (cv2.Sobel(body, -1, *order)[y, x] for order in ((1, 0), (0, 1)))
    slant = rng.uniform(-1.5, 1.5) + rng.normal(0, canvas.log_uniform(0.2, 1.2), locks)
    curl = rng.normal(0, canvas.log_uniform(0.05, 0.35), (locks, _JOINTS))
    curl += rng.normal(0, canvas.log_uniform(0.04, 0.35), (locks, 1))
    angles = (np.arctan2(-slope_y, -slope_x) + slant)[:, None] + curl.cumsum(1)
    strides = rng.gamma(2, canvas.log_uniform(0.2, 0.9) * canvas.zoom, (locks, 1, 1))

    lock = np.repeat(np.arange(locks), rng.geometric(1 / canvas.log_uniform(1.2, 12), locks))
    angles = angles[lock] + rng.normal(
        0, canvas.log_uniform(0.02, 0.12), (len(lock), _JOINTS)
    ).cumsum(1)
    strides = strides[lock] * rng.uniform(0.5, 1.1, (len(lock), 1, 1))
    starts = np.stack([x, y], 1)[lock] + rng.normal(0, 0.7 * canvas.zoom, (len(lock), 2))
    steps = np.stack([np.cos(angles), np.sin(angles)], 2) * strides
    paths: np.ndarray = starts[:, None] + steps.cumsum(1) - steps
    return paths
