"""Pictures on their way to the page: as raw RGBA, since any codec takes longer than sending it."""

import secrets
from typing import NamedTuple

import cv2
import numpy as np

from figureground._core.types import Box, Pixels
from figureground.vision.boxes import as_index
from figureground.vision.resample import resize
from figureground.workflows.frames.edges import resize_rgba

LONGEST_SIDE = 4096  # pixels; browsers refuse canvases that are much larger


class Patch(NamedTuple):
    """The part `box` of a picture of `size`, which turns what the page has into the one `tag`."""

    tag: str
    size: tuple[int, int]
    box: Box
    rgba: bytes


class Screen:
    """The last picture that was sent, so that a stroke sends only what it changes."""

    def __init__(self) -> None:
        self._tag = ""
        self._rgba = np.zeros((0, 0, 4), np.uint8)

    def patch(self, pixels: Pixels, shown: str) -> Patch:
        """From the picture with the tag `shown` to the gray, RGB or RGBA `pixels`."""
        rgba = _as_rgba(pixels)
        height, width = rgba.shape[:2]
        box: Box = 0, 0, width, height
        if shown == self._tag and rgba.shape == self._rgba.shape:
            differs = rgba.view(np.uint32)[..., 0] != self._rgba.view(np.uint32)[..., 0]
            box = cv2.boundingRect(differs.view(np.uint8))
        self._tag = secrets.token_hex(8)
        self._rgba = rgba
        return Patch(self._tag, (width, height), box, rgba[as_index(box)].tobytes())


def fitted(pixels: Pixels, longest: int) -> Pixels:
    """The picture, shrunk if a side of it is over `longest`."""
    height, width = pixels.shape[:2]
    scale = min(1, longest / max(height, width))
    size = max(1, round(scale * width)), max(1, round(scale * height))
    return resize_rgba(pixels, size) if pixels.shape[2:] == (4,) else resize(pixels, size)


def _as_rgba(pixels: Pixels) -> Pixels:
    """Always a copy."""
    if pixels.shape[2:] == (4,):
        return pixels.copy()
    return cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGBA if pixels.ndim == 2 else cv2.COLOR_RGB2RGBA)
