"""Generated hair, whose alpha is exact. The cut-outs' own mattes miss most loose strands."""

import cv2
import numpy as np

from figureground._core.types import Floats
from figureground.training.composites.canvas import Canvas, Layer, blur, recolour, rgb, spread

_OVERSAMPLING = 2
_SUBPIXEL_BITS = 3
_JOINTS = 12  # of a strand
_MELANIN = np.array([1, 0.78, 0.55])  # the share of red, green and blue that brown hair reflects


def add_hair(canvas: Canvas, subject: Layer) -> Layer:
    """Locks and stray strands that grow out of one stretch of the outline, in its colour."""
    body, roots = _roots(canvas, subject)
    if len(roots) == 0:
        return subject
    # The higher of two points is more often on a head.
    middle = roots[canvas.rng.integers(len(roots), size=2).min()]
    reach = canvas.log_uniform(10, 70) * canvas.zoom
    roots = roots[np.hypot(*(roots - middle).T) < reach]
    locks = int(canvas.log_uniform(0.3, 3) * reach / canvas.zoom)
    paths = _strands(canvas, body, roots, locks, canvas.log_uniform(0.2, 1.6))
    return _grown(canvas, subject, paths, _colour_nearby(canvas, subject))


def add_mane(canvas: Canvas, subject: Layer) -> Layer:
    """Long hair in the wind: solid at the head, and parting into locks with the scene between."""
    rng = canvas.rng
    _, roots = _roots(canvas, subject)
    if len(roots) == 0:
        return subject
    length = canvas.log_uniform(15, 90) * canvas.zoom
    crown = roots[np.hypot(*(roots - roots[0]).T) < 0.6 * length]
    locks = int(canvas.log_uniform(15, 70))
    y, x = crown[rng.integers(len(crown), size=locks)].T
    fan = rng.normal(0, canvas.log_uniform(0.2, 0.9), (locks, 1))
    sway = rng.normal(0, 0.1) + rng.normal(0, canvas.log_uniform(0.02, 0.2), (locks, _JOINTS))
    angles = rng.uniform(-1.3, 0.3) * np.pi + fan + sway.cumsum(1)
    strides = rng.uniform(0.5, 1.2, (locks, 1, 1)) * length / _JOINTS
    sizes = rng.geometric(1 / (canvas.log_uniform(3, 16) * canvas.zoom), locks)
    paths = _frayed(canvas, np.stack([x, y], 1), angles, strides, sizes)
    dye = _hair_colour(canvas)
    # Much real hair shows its strands and yet hides all that is behind it.
    bulk = _bulk(canvas, paths[:, : rng.integers(4, _JOINTS)])
    shadows = Layer(recolour(rgb(bulk), dye * rng.uniform(0.5, 0.9)), bulk)
    colour = recolour(rgb(np.exp(0.25 * canvas.field(6))), dye)
    return _grown(canvas, shadows.over(subject), paths, colour)


def add_fur(canvas: Canvas, subject: Layer) -> Layer:
    """A dense coat, short or shaggy, all along the outline."""
    body, roots = _roots(canvas, subject)
    if len(roots) == 0:
        return subject
    locks = 1 + min(int(canvas.log_uniform(0.05, 0.5) * len(roots) / canvas.zoom**1.5), 500)
    paths = _strands(canvas, body, roots, locks, canvas.log_uniform(0.12, 1))
    return _grown(canvas, subject, paths, _colour_nearby(canvas, subject))


def _roots(canvas: Canvas, subject: Layer) -> tuple[Floats, np.ndarray]:
    """The subject's blurred alpha, and the y and x of the pixels just inside its outline."""
    body = blur(subject.alpha, 2 * canvas.zoom)
    return body, np.argwhere((body > 0.55) & (body < 0.8))


def _bulk(canvas: Canvas, paths: np.ndarray) -> Floats:
    """Opaque where the strands lie close together."""
    strands = np.zeros(canvas.shape, np.uint8)
    cv2.polylines(strands, list(paths.astype(np.int32)), False, 1)
    share = blur(strands.astype(np.float32), canvas.rng.uniform(1, 2.5) * canvas.zoom)
    return np.clip(5 * (share - canvas.rng.uniform(0.3, 0.6)), 0, 1)


def _hair_colour(canvas: Canvas) -> Floats:
    """From black to fair, and from gray to red."""
    tint = _MELANIN ** canvas.rng.uniform(0, 1.6)
    return (canvas.log_uniform(0.06, 0.95) * tint).astype(np.float32)


def _grown(canvas: Canvas, subject: Layer, paths: np.ndarray, colour: Floats) -> Layer:
    """With these strands, which take their colour from a picture."""
    rng = canvas.rng
    strands = (rng.permutation(paths) * _OVERSAMPLING * 2**_SUBPIXEL_BITS).astype(np.int32)
    softness = rng.uniform(0.3, 0.6 + 0.15 * canvas.zoom)
    sheen = canvas.log_uniform(0.05, 0.4)
    for group, opacity in enumerate([255, 180, 110]):
        mask = np.zeros((_OVERSAMPLING * canvas.size,) * 2, np.uint8)
        thickness = 2 if canvas.zoom > 2 and canvas.sometimes(0.3) else 1
        lines = list(strands[group::3])
        cv2.polylines(mask, lines, False, opacity, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)
        alpha = cv2.resize(mask, canvas.shape, interpolation=cv2.INTER_AREA) * np.float32(1 / 255)
        alpha = blur(alpha, softness)
        shade = np.clip(colour * np.float32(rng.normal(1, sheen)), 0, 1)
        subject = Layer(shade * rgb(alpha), alpha).over(subject)
    return subject


def _colour_nearby(canvas: Canvas, subject: Layer) -> Floats:
    """For each pixel, the colour of the nearest parts of the subject, lighter or darker."""
    cells = (canvas.size // (4 * canvas.zoom),) * 2
    light, alpha = (cv2.resize(part, cells, interpolation=cv2.INTER_AREA) for part in subject)
    gain = np.float32(canvas.rng.uniform(0.7, 1.15))
    return cv2.resize(gain * spread(light, alpha, 1), canvas.shape)


def _strands(
    canvas: Canvas, body: Floats, roots: np.ndarray, locks: int, stride: float
) -> np.ndarray:
    """(strand, joint, xy): bundles that share a curl, and set off at a slant."""
    rng = canvas.rng
    y, x = roots[rng.integers(len(roots), size=locks)].T
    slope_x, slope_y = (cv2.Sobel(body, -1, *order)[y, x] for order in ((1, 0), (0, 1)))
    slant = rng.uniform(-1.5, 1.5) + rng.normal(0, canvas.log_uniform(0.2, 1.2), locks)
    curl = rng.normal(0, canvas.log_uniform(0.05, 0.35), (locks, _JOINTS))
    curl += rng.normal(0, canvas.log_uniform(0.04, 0.35), (locks, 1))
    angles = (np.arctan2(-slope_y, -slope_x) + slant)[:, None] + curl.cumsum(1)
    strides = rng.gamma(2, stride * canvas.zoom, (locks, 1, 1))
    sizes = rng.geometric(1 / canvas.log_uniform(1.2, 12), locks)
    return _frayed(canvas, np.stack([x, y], 1), angles, strides, sizes)


def _frayed(
    canvas: Canvas, roots: np.ndarray, angles: np.ndarray, strides: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    """(strand, joint, xy) of locks with `sizes` strands each, which drift apart along the way."""
    rng = canvas.rng
    lock = np.repeat(np.arange(len(sizes)), sizes)
    angles = angles[lock] + rng.normal(
        0, canvas.log_uniform(0.02, 0.12), (len(lock), _JOINTS)
    ).cumsum(1)
    strides = strides[lock] * rng.uniform(0.5, 1.1, (len(lock), 1, 1))
    starts = roots[lock] + rng.normal(0, 0.7 * canvas.zoom, (len(lock), 2))
    steps = np.stack([np.cos(angles), np.sin(angles)], 2) * strides
    paths: np.ndarray = starts[:, None] + steps.cumsum(1) - steps
    return paths
