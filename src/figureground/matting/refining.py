"""From a coarse matte to a full one, by working on the tiles along its outline."""

from typing import NamedTuple

import numpy as np

from figureground._core.threads import run_in_parts
from figureground._core.types import Floats, Homography, Pixels
from figureground.matting import tiles
from figureground.matting.matte import Matte
from figureground.matting.memory import TileMemory
from figureground.matting.model import TILES_AT_ONCE, MattingModel, run_refiner
from figureground.matting.scales import working_ratios
from figureground.vision.resample import at_scale, shrink
from figureground.vision.windows import Window

_NO_PLATE = np.zeros((2, 2), np.uint32)


class CoarseFrame(NamedTuple):
    """A frame with its coarse matte: all that `Matter.refine` needs.

    Attributes
    ----------
    frame
        RGB uint8 (H, W, 3).
    coarse
        The coarse network's result, or None if the whole frame is background.
    plates, homography
        The plate at each level of refinement, and the map to it from the shrunk frame.
    last_edges, edges
        Where refining the frame before, and this one, leaves its memory of each level.
    """

    frame: Pixels
    coarse: tiles.Coarse | None
    plates: dict[int, tiles.Words]
    homography: Homography
    last_edges: dict[int, TileMemory]
    edges: dict[int, TileMemory]


def overruled(coarse: tiles.Coarse, alpha: Floats) -> tiles.Coarse:
    """The coarse matte with another alpha. What that leaves out becomes part of the background.

    Else the refiner, which goes by colours, would bring it back in every tile along the cut.
    """
    _, height, width = coarse.guide.shape
    window = Window(coarse.guide_left, coarse.guide_top, width, height)
    found, kept = window.of(coarse.alpha), window.of(alpha)
    rows, columns = np.nonzero(found - kept > tiles.ALPHA_TOLERANCE)
    if not len(rows):
        return coarse._replace(alpha=alpha)
    share = 1 - (1 - found[rows, columns]) / (1 - kept[rows, columns])
    guide = coarse.guide.copy()
    front, behind = guide[:3, rows, columns], guide[3:6, rows, columns]
    guide[3:6, rows, columns] = behind + share * (front - behind)
    guide[-1, rows, columns] *= 1 - share  # the plate does not show it
    return coarse._replace(alpha=alpha, guide=guide)


def refine(model: MattingModel, estimate: CoarseFrame) -> Matte:
    frame = estimate.frame
    coarse = estimate.coarse
    if coarse is None:
        return Matte(np.zeros((*frame.shape[:2], 4), np.uint8), frame=frame)
    coarse_ratio, *ratios = working_ratios(frame.shape[1], frame.shape[0])
    alpha = coarse.alpha
    above = coarse_ratio
    for ratio in ratios:
        scale = coarse_ratio // ratio
        known = coarse._replace(alpha=alpha, alpha_ratio=above // ratio, guide_ratio=scale)
        matte = _refine_level(model, estimate, known, ratio)
        if ratio > 1:
            alpha = matte.alpha
            above = ratio
    return matte


def _refine_level(
    model: MattingModel, estimate: CoarseFrame, coarse: tiles.Coarse, ratio: int
) -> Matte:
    frame = shrink(estimate.frame, ratio)
    plate = estimate.plates.get(ratio, _NO_PLATE)
    to_plate = at_scale(estimate.homography, coarse.guide_ratio)
    kinds = tiles.classify(coarse, *frame.shape[:2])
    rgba = tiles.paint_settled(frame, kinds)
    corners = tiles.edge_corners(kinds)
    last = estimate.last_edges.get(ratio) or TileMemory.blank(np.zeros_like(kinds))
    last_slots = last.slots[kinds == tiles.EDGE]
    memory = TileMemory.blank(kinds)
    batches = [slice(at, at + TILES_AT_ONCE) for at in range(0, len(corners), TILES_AT_ONCE)]

    def refine_batches(first: int, end: int) -> None:
        for some in batches[first:end]:
            features = tiles.describe(frame, plate, to_plate, coarse, corners[some])
            answers, memory.planes[1:][some] = run_refiner(
                model, features, last.planes[last_slots[some]]
            )
            tiles.paint_refined(answers, corners[some], rgba)

    run_in_parts(refine_batches, len(batches), model.threads)
    estimate.edges[ratio] = memory
    return Matte(rgba, frame=frame)
