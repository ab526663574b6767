"""Random drawing tools for one square composite."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from figureground._core.types import Floats, Pixels
from figureground.training.composites.library import Cutout, Library, load_background, load_cutout


class Layer(NamedTuple):
    """Premultiplied colour and its alpha."""

    light: Floats
    alpha: Floats

    @classmethod
    def of(cls, rgba: Floats) -> Layer:
        return cls(cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB), cv2.extractChannel(rgba, 3))

    def on(self, scene: Floats) -> Floats:
        return self.light + scene * rgb(1 - self.alpha)

    def over(self, under: Layer) -> Layer:
        hidden = 1 - self.alpha
        return Layer(self.light + under.light * rgb(hidden), self.alpha + under.alpha * hidden)


class Canvas:
    """A square of `size` pixels, each 1 / `zoom` of a pixel of the coarse network."""

    def __init__(self, library: Library, size: int, zoom: int, rng: np.random.Generator) -> None:
        self.library = library
        self.size = size
        self.zoom = zoom
        self.rng = rng
        self.shape = (size, size)

    def sometimes(self, probability: float) -> bool:
        return self.rng.random() < probability

    def log_uniform(self, low: float, high: float) -> float:
        """A number whose logarithm is uniform."""
        return math.exp(self.rng.uniform(math.log(low), math.log(high)))

    def pick[Item](self, items: Sequence[Item]) -> Item:
        return items[int(self.rng.integers(len(items)))]

    def field(self, cells: int, channels: int = 1) -> Floats:
        """Smooth noise of about unit spread, with `cells` bumps a side."""
        coarse = self.rng.standard_normal((cells, cells, channels), np.float32)
        return cv2.resize(coarse, self.shape, interpolation=cv2.INTER_CUBIC)

    def grain(self) -> Floats:
        """White RGB noise of unit spread."""
        y, x = self.rng.integers(0, self.size, 2)
        return _noise(2 * self.size)[y : y + self.size, x : x + self.size]

    def half_plane(self, depth: float) -> Floats:
        """Signed distance from a slanted line `depth` pixels inside a random side."""
        y, x = grid(self.size)
        inward, along = self.pick([(x, y), (y, x), (self.size - x, y), (self.size - y, x)])
        return inward - depth + self.rng.normal(0, 0.04) * (along - self.size / 2)

    def place(
        self, pyramid: list[Pixels], scale: float, point: ArrayLike, degrees: float, border: int
    ) -> Floats:
        """A picture scaled, turned and maybe mirrored, with its `point` inside the canvas."""
        level = min(max(math.floor(0.3 - math.log2(scale)), 0), len(pyramid) - 1)
        warp = cv2.getRotationMatrix2D((0, 0), degrees, scale * 2**level)
        warp[:, 0] *= self.pick([-1, 1]) * self.rng.uniform(0.9, 1.15)
        target = self.rng.uniform(0.15, 0.85, 2) * self.size
        warp[:, 2] = target - warp[:, :2] @ np.divide(point, 2**level)
        placed = cv2.warpAffine(pyramid[level], warp, self.shape, borderMode=border)
        return placed * np.float32(1 / 255)

    def photo(self, scale: float) -> Floats:
        """A random part of a random background."""
        pyramid = load_background(self.pick(self.library.backgrounds))
        point = self.rng.uniform(0.15, 0.85, 2) * pyramid[0].shape[1::-1]
        degrees = self.rng.uniform(0, 360) if self.sometimes(0.15) else self.rng.normal(0, 3)
        return self.place(pyramid, scale, point, degrees, cv2.BORDER_REFLECT)

    def cutout(self, *, clean: bool) -> Cutout:
        """A random cut-out. Folders are equally likely, so that a large one swamps none."""
        return load_cutout(self.pick(self.pick(self.library.cutouts_by_folder)), clean)

    def paint(self) -> Floats:
        """A colour such as walls and clothes have: more often pale, dark or dull than vivid."""
        level = self.pick(
            [self.rng.uniform(0.02, 0.2), self.rng.random(), self.rng.uniform(0.7, 1)]
        )
        tint = self.rng.normal(0, self.log_uniform(0.01, 0.4), 3)
        return np.clip(level + tint * (level + 0.1), 0, 1).astype(np.float32)


@cache
def grid(size: int) -> Floats:
    """The y and x of each pixel."""
    return np.indices((size, size), np.float32)


def rgb(plane: Floats) -> Floats:
    """One plane three times over; NumPy broadcasts slowly along a short last axis."""
    return cv2.cvtColor(plane, cv2.COLOR_GRAY2RGB)


def recolour(image: Floats, gain: ArrayLike, offset: ArrayLike = 0) -> Floats:
    """image * gain + offset, each a number or one number a channel."""
    matrix = np.zeros((3, 4), np.float32)
    matrix[range(3), range(3)] = gain
    matrix[:, 3] = offset
    return cv2.transform(image, matrix)


def blur(image: Floats, sigma: float) -> Floats:
    """A Gaussian blur; two box filters stand in for a wide one."""
    if sigma < 2:
        return cv2.GaussianBlur(image, (2 * math.ceil(2 * sigma) + 1,) * 2, sigma)
    box = (round(2.45 * sigma) | 1,) * 2
    return cv2.blur(cv2.blur(image, box), box)


def spread(light: Floats, weight: Floats, sigma: float) -> Floats:
    """Colour everywhere, from the nearest pixels with any `weight` of a premultiplied image."""
    both = cv2.merge([light, weight])
    near, far, farthest = (blur(both, sigma * times) for times in (1, 4, 16))
    light, weight = Layer.of(near + 1e-2 * far + 1e-4 * farthest)
    return light / rgb(weight + 1e-9)


def displaced(image: Floats, flow: Floats, border: int = cv2.BORDER_REFLECT) -> Floats:
    """A square image with each pixel taken from `flow`, (H, W, 2) of x and y, further on."""
    y, x = grid(len(image))
    return cv2.remap(image, x + flow[..., 0], y + flow[..., 1], cv2.INTER_LINEAR, borderMode=border)


def mix(under: Floats, over: Floats, weight: Floats) -> Floats:
    """`over` where the one-channel `weight` is 1, `under` where it is 0."""
    return under + (over - under) * rgb(weight)


@cache
def _noise(size: int) -> Floats:
    return np.random.default_rng(0).standard_normal((size, size, 3), np.float32)
