"""A soft edge for a hard mask: closed-form matting (Levin et al., 2008) in a band."""

import cv2
import numpy as np
from numpy.typing import NDArray

from figureground._core.checks import as_frame, as_mask
from figureground._core.errors import UsageError
from figureground._core.jit import kernel
from figureground._core.types import Floats, Mask, Pixels
from figureground.vision.resample import enlarge, shrink
from figureground.vision.shapes import grow

_EPSILON = 1e-5  # the paper's regulariser
# Chosen by hand.
_WORKING_PIXELS = 1_200_000
_INWARD, _OUTWARD = 0.008, 0.02  # the band, in the object's size; hair reaches out of a mask
_PRIOR_WEIGHT = 1e-3  # of the hard mask, which decides where colour does not
_ITERATIONS = 60  # of conjugate gradients at the working size; a fifth as many at full size
_NEARLY_CLEAR = 0.03  # alpha this near to 0 or 1 is noise, and shows a pure colour
_CONVERGED = 0.02  # alpha this near to 0 or 1 is not solved again at full size


def soften(
    image: Pixels, mask: Mask, *, sure: Mask | None = None, band: int | None = None
) -> Pixels:
    """Give a hard mask a soft edge, by closed-form matting in a band along its outline.

    Parameters
    ----------
    image
        RGB uint8 (H, W, 3).
    mask
        bool (H, W): the object.
    sure
        bool (H, W): where alpha stays as `mask` has it.
    band
        The pixels to each side of the outline that may turn soft. By default that grows with the
        object, and reaches farther out than in.

    Returns
    -------
    RGBA uint8 (H, W, 4)
        The colour is the object's own, with the background taken out.

    References
    ----------
    A. Levin, D. Lischinski and Y. Weiss, "A Closed-Form Solution to Natural Image Matting",
    TPAMI 2008.

    Examples
    --------
    >>> photo = read_image("photo.png")
    >>> soften(photo, grabcut(photo, box=(380, 100, 220, 430))).shape
    (540, 960, 4)
    """
    image = as_frame(image, "image")
    mask = as_mask(mask, image.shape[:2], "mask")
    rgba = np.zeros((*mask.shape, 4), np.uint8)
    size = np.sqrt(np.count_nonzero(mask))
    if not mask.any():
        return rgba
    if band is not None and not band >= 0:
        raise UsageError(f"`band` must be 0 or more pixels, not {band}.")
    inward, outward = (_INWARD * size, _OUTWARD * size) if band is None else (band, band)
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    margin = round(4 * outward) + 8
    crop = np.s_[max(y - margin, 0) : y + height + margin, max(x - margin, 0) : x + width + margin]
    image, mask = np.ascontiguousarray(image[crop]), np.ascontiguousarray(mask[crop])
    ratio = int(np.ceil(np.sqrt(mask.size / _WORKING_PIXELS)))
    small = shrink(image, ratio)
    rough = np.ascontiguousarray(mask[::ratio, ::ratio])
    core = grow(rough, -1 - round(inward / ratio))
    outer = grow(rough, 2 + round(outward / ratio))
    # A thin part has no core, and would vanish without one.
    core |= rough & ~grow(core, 2 + round(2 * inward / ratio)) & grow(rough, -1)
    alpha = _solve(small, rough.astype(np.float32), outer & ~core, _ITERATIONS)
    difference = _extend_colours(small, alpha > 1 - _NEARLY_CLEAR)
    difference -= _extend_colours(small, alpha < _NEARLY_CLEAR)
    if ratio > 1:
        alpha = enlarge(alpha, ratio, mask.shape).copy()
        unknown = (alpha > _CONVERGED) & (alpha < 1 - _CONVERGED)
        alpha = _solve(image, alpha, unknown, _ITERATIONS // 5)
    if sure is not None:
        np.copyto(alpha, mask, where=as_mask(sure, rgba.shape[:2], "sure")[crop])
    levels = cv2.convertScaleAbs(alpha, alpha=255)
    result = cv2.merge([cv2.copyTo(image, levels), levels])
    # The matting equation solved for F: F = I + (1 - alpha)(F - B).
    y, x = np.nonzero((levels > 0) & (levels < 255))
    foreground = image[y, x] + (1 - alpha[y, x, None]) * difference[y // ratio, x // ratio]
    result[y, x, :3] = np.clip(foreground + 0.5, 0, 255)
    rgba[crop] = result
    return rgba


def _solve(image: Pixels, guess: Floats, unknown: Mask, iterations: int) -> Floats:
    """Minimise the matting Laplacian over the unknown pixels, by conjugate gradients."""
    windows = grow(unknown, 1)
    windows[[0, -1]] = windows[:, [0, -1]] = False
    centres = np.flatnonzero(windows)
    places = np.flatnonzero(unknown)
    width = guess.shape[1]
    whitened = _whiten(image.reshape(-1, 3), centres, width)
    full_direction, sums = np.zeros((2, guess.size), np.float32)

    def laplacian(values: Floats) -> Floats:
        sums[places] = 0
        _laplacian(whitened, centres, width, values, sums)
        return sums[places]

    change = np.zeros(len(places), np.float32)
    direction = -laplacian(guess.ravel())
    residual = direction.copy()
    for _ in range(iterations):
        if (squared_norm := residual @ residual) < 1e-8:
            break
        full_direction[places] = direction
        product = laplacian(full_direction) + np.float32(_PRIOR_WEIGHT) * direction
        step = squared_norm / (direction @ product)
        change += step * direction
        residual -= step * product
        direction *= (residual @ residual) / squared_norm
        direction += residual
    # The slight stretch clears the haze that noise leaves.
    alpha = guess.copy()
    stretched = (1 + 2 * _NEARLY_CLEAR) * (alpha.ravel()[places] + change) - _NEARLY_CLEAR
    alpha.ravel()[places] = np.clip(stretched, 0, 1)
    return alpha


@kernel
def _whiten(pixels: Pixels, centres: NDArray[np.int64], width: int) -> Floats:
    """For each 3x3 window, its colours less their mean, made orthonormal under the damping."""
    whitened = np.empty((len(centres), 3, 9), np.float32)
    columns = np.empty((3, 12))
    for window, centre in enumerate(centres):
        for c in range(3):
            column = columns[c]
            for i in range(9):
                column[i] = pixels[centre + (i // 3 - 1) * width + i % 3 - 1, c] / 255
            mean = column[:9].mean()
            for i in range(12):
                column[i] = column[i] - mean if i < 9 else np.sqrt(9 * _EPSILON) * (i == 9 + c)
            for other in range(c + 1):
                overlap = 0.0
                for i in range(12):
                    overlap += column[i] * columns[other, i]
                for i in range(12):
                    column[i] = (
                        column[i] - overlap * columns[other, i]
                        if other < c
                        else column[i] / np.sqrt(overlap)
                    )
            for i in range(9):
                whitened[window, c, i] = column[i]
    return whitened


@kernel
def _laplacian(
    whitened: Floats, centres: NDArray[np.int64], width: int, values: Floats, sums: Floats
) -> None:
    """Add to `sums` what is left of `values` in each window after its best fit by colour."""
    for window, centre in enumerate(centres):
        mean = first = second = third = np.float32(0)
        for i in range(9):
            value = values[np.uint64(centre + (i // 3 - 1) * width + i % 3 - 1)]
            mean += value * np.float32(1 / 9)
            first += value * whitened[window, 0, i]
            second += value * whitened[window, 1, i]
            third += value * whitened[window, 2, i]
        for i in range(9):
            place = np.uint64(centre + (i // 3 - 1) * width + i % 3 - 1)
            fit = first * whitened[window, 0, i] + second * whitened[window, 1, i]
            sums[place] += values[place] - mean - fit - third * whitened[window, 2, i]


def _extend_colours(image: Pixels, known: Mask) -> Floats:
    """The colour of the nearest known pixels, everywhere, by push-pull over a pyramid."""
    rgba = cv2.cvtColor(image, cv2.COLOR_RGB2RGBA)
    levels = [cv2.copyTo(rgba, known.view(np.uint8)).astype(np.float32)]
    while min(levels[-1].shape[:2]) > 2:
        levels.append(cv2.pyrDown(levels[-1]))
    filled = levels.pop()
    while levels:
        finer = levels.pop()
        filled = cv2.scaleAdd(cv2.pyrUp(filled, dstsize=finer.shape[1::-1]), 0.05, finer)
    return filled[..., :3] * (255 / (filled[..., 3:] + np.float32(1e-30)))
