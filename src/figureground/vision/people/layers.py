"""Whose each pixel is between two runs of the network, and while people pass each other.

The network tells people apart by their heads, so it fails just as one walks before another. Each
person is therefore a layer (Wang and Adelson, 1994), cut from the last frame that showed them
clear, which slides over or under the others for as long as that explains the picture.
"""

from collections.abc import Mapping

import cv2
import numpy as np
from numpy.typing import NDArray

from figureground._core.types import Mask, Pixels
from figureground.vision.shapes import grow

Ids = NDArray[np.uint16]  # of a person at each pixel, or 0

# Chosen by hand.
_CORNERS = 60  # of a layer, by which it is aligned
_FEWEST_CORNERS = 4
_PATCH = (11, 11)  # pixels around a corner
_MISMATCH = 14  # gray levels by which a layer may differ from what it shows
_SMOOTHING = 0.3  # the weight of the last step in a velocity
_OVERLAP = 0.01  # the share of a layer under or over others, from which it is not clear
_UNEXPLAINED = 0.25  # the share of overlapping layers that may differ from the picture
_SMALLEST_FLOW = 32  # pixels a side; DIS needs a few patches


class _Layer:
    """One person's mask in a gray picture, and how far they have moved since."""

    def __init__(self, gray: Pixels, mask: Mask, velocity: np.ndarray | None = None) -> None:
        self.velocity = np.zeros(2) if velocity is None else velocity
        self.mask = mask
        self.is_clear = True
        self._gray = gray
        self._first_mask = mask
        self._shift = np.zeros(2)
        self._misfits = np.zeros(2)  # their sum, and their number
        corners = cv2.goodFeaturesToTrack(gray, _CORNERS, 0.01, 4, mask=grow(mask, -3).view("u1"))
        self._corners = np.zeros((0, 2), np.float32) if corners is None else corners[:, 0]

    @property
    def depth(self) -> float:
        """What is behind fits the picture worse where the layers overlap."""
        return float(self._misfits[0] / max(self._misfits[1], 1))

    def align(self, gray: Pixels, visible: Mask) -> None:
        """To the next frame, by what was `visible` in the last. The hidden keep their course."""
        shift = self._shift + self.velocity
        columns, rows = np.clip(self._corners + self._shift, 0, np.subtract(gray.shape[::-1], 1)).T
        corners = self._corners[visible[rows.astype(int), columns.astype(int)]]
        if len(corners) >= _FEWEST_CORNERS:
            found, is_found, errors = cv2.calcOpticalFlowPyrLK(
                self._gray,
                gray,
                corners,
                corners + shift.astype(np.float32),
                winSize=_PATCH,
                maxLevel=2,
                flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
            )
            steps = (found - corners)[((is_found > 0) & (errors < _MISMATCH))[:, 0]]
            if len(steps) >= _FEWEST_CORNERS:
                shift = np.median(steps, 0)
        self.velocity = self.velocity + _SMOOTHING * (shift - self._shift - self.velocity)
        self._shift = shift
        self.mask = self._moved(self._first_mask.view(np.uint8)).view(bool)

    def picture(self) -> Pixels:
        return self._moved(self._gray)

    def compare(self, gray: Pixels, overlap: Mask) -> None:
        """Learn its depth from the pixels that several layers cover."""
        shared = self.mask & overlap
        count = np.count_nonzero(shared)
        self.is_clear = bool(count <= _OVERLAP * np.count_nonzero(self.mask))
        if count:
            self._misfits += cv2.absdiff(self.picture(), gray)[shared].sum(), count

    def _moved(self, plane: Pixels) -> Pixels:
        warp = np.column_stack([np.eye(2), self._shift])
        return cv2.warpAffine(plane, warp, plane.shape[::-1], flags=cv2.INTER_NEAREST)


class Layers:
    """Follows the people of one shot, in frames of about 480x270."""

    def __init__(self) -> None:
        self._layers: dict[int, _Layer] = {}
        self._ids: Ids = np.zeros((0, 0), np.uint16)
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setFinestScale(0)

    def __contains__(self, id: int) -> bool:
        return id in self._layers

    def update(self, frame: Pixels, seen: Mapping[int, Mask] | None = None) -> Ids:
        """Take the next frame, with the mask of each id if the network has `seen` it."""
        gray = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
        for id, layer in self._layers.items():
            layer.align(gray, self._ids == id)
        self._ids, do_layers_hold = self._stacked(gray)
        if seen is not None:
            self._renew(gray, seen, do_layers_hold)
        return self._ids.copy()

    def _stacked(self, gray: Pixels) -> tuple[Ids, bool]:
        """The ids, and whether some layers overlap and yet explain the picture."""
        covered = np.zeros(gray.shape, bool)
        overlap = np.zeros(gray.shape, bool)
        for layer in self._layers.values():
            overlap |= covered & layer.mask
            covered |= layer.mask
        for layer in self._layers.values():
            layer.compare(gray, overlap)
        ids = np.zeros(gray.shape, np.uint16)
        expected = gray.copy()
        crowd = np.zeros(gray.shape, bool)
        for id, layer in sorted(self._layers.items(), key=lambda one: -one[1].depth):
            ids[layer.mask] = id
            if not layer.is_clear:
                cv2.copyTo(layer.picture(), layer.mask.view(np.uint8), expected)
                crowd |= layer.mask
        if not crowd.any():
            return ids, False
        # People do not slide as one piece, so flow bends the layers to the picture.
        x, y, width, height = cv2.boundingRect(crowd.view(np.uint8))
        box = np.s_[y : y + height, x : x + width]
        actual, expected = gray[box].copy(), expected[box].copy()
        if min(width, height) >= _SMALLEST_FLOW:
            grid = cv2.merge(list(np.indices(actual.shape, np.float32)[::-1]))
            places = grid + self._flow.calc(actual, expected, None)
            ids[box], expected = (
                cv2.remap(plane, places, None, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
                for plane in (ids[box], expected)
            )
        differs = cv2.blur(cv2.absdiff(actual, expected), (3, 3)) > _MISMATCH
        return ids, bool(differs[crowd[box]].mean() < _UNEXPLAINED)

    def _renew(self, gray: Pixels, seen: Mapping[int, Mask], do_layers_hold: bool) -> None:
        """Take the network's word for everyone but those whose layers overlap and still hold."""
        old = self._layers
        self._layers = {id: one for id, one in old.items() if do_layers_hold and not one.is_clear}
        held = np.isin(self._ids, list(self._layers))
        self._ids[~held] = 0
        for id, mask in seen.items():
            if id not in self._layers and mask.any() and held[mask].mean() < 0.5:
                self._layers[id] = _Layer(gray, mask, old[id].velocity if id in old else None)
                self._ids[mask & ~held] = id
