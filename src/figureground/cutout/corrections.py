"""Corrections to a finished cut-out, which change nothing far from where they are painted."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from figureground._core.types import Mask, Pixels
from figureground.cutout.graph import PixelGraph, contrast_scale
from figureground.cutout.mixtures import ColourModels, Mixture
from figureground.cutout.soft import soften
from figureground.cutout.strokes import Stroke
from figureground.vision.resample import enlarge, shrink
from figureground.vision.shapes import grow, parts_touching

REACH = 3  # radii from the middle of a stroke; nothing farther off changes

# Chosen by hand.
_CONTEXT = 4  # radii from the middle of a stroke, within which colours are learned
_WORKING_RADIUS = 8  # pixels; a wider brush is cut on a smaller copy
_GAMMA = 12  # the weight of the smoothness term
_MOST_EVIDENCE = 4.0  # energy that a pixel's colour may give either way
_NEARNESS = 3.0  # energy for a change beside the stroke, and against one at its reach
_SOFT_BAND = 0.2  # of the radius, to each side of a new outline
_BRUSH_SOFTNESS = 0.7  # pixels, so that a painted edge is not jagged

WIDEST_RADIUS = 1500  # pixels; its reach is drawn as a stroke, which has a limit

Window = tuple[slice, slice]


class Correction(NamedTuple):
    """A stroke that `snaps` to the edges within its reach, or else changes just what it covers."""

    stroke: Stroke
    snaps: bool


class Retouched:
    """The RGBA cut-out `rgba` of a `photo`, under a list of corrections that may change."""

    def __init__(self, photo: Pixels, rgba: Pixels, *, soft: bool) -> None:
        self._photo = photo
        self._rgba = rgba.copy()
        self._soft = soft
        self._done: list[Correction] = []
        self._covered: list[tuple[Window, Pixels]] = []  # what each of them replaced

    def under(self, corrections: Sequence[Correction]) -> Pixels:
        """The cut-out, which holds until the next call. Only what is new is worked out."""
        while self._done != list(corrections[: len(self._done)]):
            self._done.pop()
            window, before = self._covered.pop()
            self._rgba[window] = before
        for correction in corrections[len(self._done) :]:
            self._add(correction)
        return self._rgba

    def _add(self, correction: Correction) -> None:
        stroke = correction.stroke
        points = np.rint(stroke.points)
        margin = math.ceil(_CONTEXT * stroke.radius) + 2
        left, top = np.maximum(points.min(0) - margin, 0).astype(int)
        right, bottom = np.maximum(points.max(0) + margin + 1, 0).astype(int)
        window = np.s_[top:bottom, left:right]
        before = self._rgba[window].copy()
        if before.size:
            photo = np.ascontiguousarray(self._photo[window])
            moved = stroke._replace(points=points - (left, top))
            paint = _snapped if correction.snaps else _plain
            self._rgba[window] = paint(photo, before, moved, self._soft)
        self._done.append(correction)
        self._covered.append((window, before))


def _plain(photo: Pixels, rgba: Pixels, stroke: Stroke, soft: bool) -> Pixels:
    cover = 255 * _footprint(stroke, photo).view(np.uint8)
    if soft:
        cover = cv2.GaussianBlur(cover, (3, 3), _BRUSH_SOFTNESS)
    wanted = cv2.merge([photo, cover if stroke.keep else 255 - cover])
    return _merged(rgba, wanted, cover > 0, stroke.keep)


def _snapped(photo: Pixels, rgba: Pixels, stroke: Stroke, soft: bool) -> Pixels:
    covered = _footprint(stroke, photo)
    within_reach = _footprint(stroke._replace(radius=REACH * stroke.radius), photo)
    alpha = cv2.extractChannel(rgba, 3)
    agreement = alpha if stroke.keep else 255 - alpha
    chosen = _select(photo, agreement, covered, stroke.radius) & within_reach
    changed = parts_touching(chosen & (agreement < 255) | covered, covered)
    agrees = changed | (agreement > 127)
    mask = agrees if stroke.keep else ~agrees
    if not soft:
        return _merged(rgba, cv2.merge([photo, 255 * mask.view(np.uint8)]), changed, stroke.keep)
    band = 1 + round(_SOFT_BAND * stroke.radius)
    wanted = soften(photo, mask, sure=covered, band=band)
    return _merged(rgba, wanted, grow(changed, band) & within_reach, stroke.keep)


def _select(photo: Pixels, agreement: Pixels, covered: Mask, radius: float) -> Mask:
    """What belongs with the `covered` pixels, by one graph cut around them.

    `agreement` is 255 where the cut-out already is as the stroke wants it, and 0 where it is not.
    """
    ratio = math.ceil(radius / _WORKING_RADIUS)
    small = shrink(photo, ratio)
    size = small.shape[1::-1]
    seeds = cv2.resize(covered.view(np.uint8), size, interpolation=cv2.INTER_AREA) > 0
    agreement = cv2.resize(agreement, size, interpolation=cv2.INTER_AREA)
    distance = cv2.distanceTransform((~seeds).view(np.uint8), cv2.DIST_L2, 3)
    farness = distance * np.float32(ratio / ((REACH - 1) * radius))
    selected = seeds | (agreement > 127)
    unknown = ~seeds & (farness < 1) & (agreement < 255)
    if unknown.any():
        others = small[~selected & (farness > 0.5)]
        models = ColourModels(Mixture.fit(others), Mixture.fit(small[seeds]))
        graph = PixelGraph(small, unknown, selected, _GAMMA, contrast_scale(small))
        evidence = np.clip(models.log_odds(graph.colours), -_MOST_EVIDENCE, _MOST_EVIDENCE)
        selected[unknown] = graph.cut(evidence + _NEARNESS * (1 - 2 * farness[unknown]))
    return enlarge(255 * selected.view(np.uint8), ratio, photo.shape) > 127


def _footprint(stroke: Stroke, photo: Pixels) -> Mask:
    canvas = np.zeros(photo.shape[:2], np.uint8)
    stroke.draw(canvas, 1)
    return canvas.view(bool)


def _merged(rgba: Pixels, wanted: Pixels, where: Mask, keep: bool) -> Pixels:
    """A stroke that keeps never takes anything away, and one that removes never adds."""
    result = rgba.copy()
    if keep:
        is_more = where & (wanted[..., 3] > rgba[..., 3])
        return cv2.copyTo(wanted, is_more.view(np.uint8), result)
    np.minimum(rgba[..., 3], wanted[..., 3], out=result[..., 3], where=where)
    # What is cut away must not stay in the file, hidden under its alpha.
    result[where & (result[..., 3] == 0)] = 0
    return result
