"""A stand-in for `cv2.grabCut`."""

from collections.abc import Sequence

import numpy as np

from figureground._core.errors import UsageError
from figureground._core.types import Pixels
from figureground.cutout.cutting import GrabCut
from figureground.cutout.markup import Markup
from figureground.cutout.mixtures import COMPONENTS, ColourModels, Doubles, Mixture

GC_BGD, GC_FGD, GC_PR_BGD, GC_PR_FGD = range(4)
GC_INIT_WITH_RECT, GC_INIT_WITH_MASK, GC_EVAL, GC_EVAL_FREEZE_MODEL = range(4)

_NO_MODELS = "GC_EVAL needs the two 1x65 models of an earlier call with a GC_INIT_ mode."
_SHAPE = (1, 13 * COMPONENTS)  # a weight, three means and nine covariances each


def grabCut(
    img: Pixels,
    mask: Pixels | None,
    rect: Sequence[float] | None,
    bgdModel: Doubles | None,
    fgdModel: Doubles | None,
    iterCount: int,
    mode: int = GC_EVAL,
) -> tuple[Pixels, Doubles, Doubles]:
    """`cv2.grabCut`, with its arguments, labels, modes and models; see `GrabCut` for the method.

    Parameters
    ----------
    img
        uint8 (H, W, 3), in any channel order.
    mask
        uint8 (H, W) of the four GC_ labels, filled in place.
    rect
        (x, y, w, h), for GC_INIT_WITH_RECT.
    bgdModel, fgdModel
        float64 (1, 65), filled in place. They can be handed to and from OpenCV.
    iterCount
        The most iterations; fewer are run if the labels converge.
    mode
        GC_INIT_WITH_RECT, GC_INIT_WITH_MASK, GC_EVAL or GC_EVAL_FREEZE_MODEL.

    Returns
    -------
    mask, bgdModel, fgdModel
        The arrays that were given, or new ones in place of None.

    Examples
    --------
    >>> from figureground.cutout import GC_INIT_WITH_RECT
    >>> photo = read_image("photo.png")
    >>> mask, _, _ = grabCut(photo, None, (380, 100, 220, 430), None, None, 5, GC_INIT_WITH_RECT)
    >>> print(np.unique(mask))
    [0 2 3]
    """
    if mode not in range(4):
        raise UsageError(f"`mode` must be one of the four GC_ modes, not {mode!r}.")
    box, labels = (rect, None) if mode == GC_INIT_WITH_RECT else (None, mask)
    if box is None and labels is None:
        raise UsageError(f"this mode needs a `{'rect' if mode == GC_INIT_WITH_RECT else 'mask'}`.")
    # OpenCV's default mode starts from the mask alone if the models are still empty.
    is_fresh = mode == GC_EVAL and not (np.any(bgdModel) or np.any(fgdModel))
    models = None
    if mode >= GC_EVAL and not is_fresh:
        models = ColourModels(_unpack(bgdModel), _unpack(fgdModel))
        if not (models.background.weights.any() or models.foreground.weights.any()):
            raise UsageError(_NO_MODELS)
    learn = mode != GC_EVAL_FREEZE_MODEL and iterCount > 0
    cut = GrabCut(
        img, box=box, mask=labels, iterations=max(iterCount, 1), models=models, learn=learn
    )
    found = cut.labels if iterCount > 0 else Markup(img.shape[:2], box, labels).labels
    back, front = (np.concatenate(side, axis=None).reshape(_SHAPE) for side in cut.models[:2])
    return _fill(mask, found), _fill(bgdModel, back), _fill(fgdModel, front)


def _unpack(model: Doubles | None) -> Mixture:
    values = np.ravel(0 if model is None else model).astype(float)
    if len(values) == _SHAPE[1] and np.isfinite(values).all():
        weights, means, covariances = np.split(values, [COMPONENTS, 4 * COMPONENTS])
        mixture = Mixture(weights, means.reshape(-1, 3), covariances.reshape(-1, 3, 3))
        if (np.linalg.det(mixture.covariances)[weights > 0] > 0).all():
            return mixture
    raise UsageError(_NO_MODELS)


def _fill(given: np.ndarray | None, result: np.ndarray) -> np.ndarray:
    if given is None or given.size != result.size:
        return result
    given[...] = result.reshape(given.shape)
    return given
