"""GIF89a, with a palette for each frame. A pixel is either clear or opaque."""

import struct
from collections.abc import Iterable
from fractions import Fraction
from typing import BinaryIO

import numpy as np
from PIL import Image

from figureground._core.types import Pixels

TICK = Fraction(1, 100)

_CLEAR = 255  # the palette's last entry
_OPAQUE_FROM = 128
_SAMPLES = 20_000  # pixels that choose the palette; all of them would take a second
_KEEP_CANVAS = 1  # ways of disposal
_CLEAR_CANVAS = 2
_HAS_FULL_PALETTE = 0xF7
_LOOP_WITHOUT_END = b"!\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"


def encode(pixels: Pixels, ticks: int) -> bytes:
    """One frame's blocks."""
    from PIL import GifImagePlugin  # few runs need it

    options = {"duration": int(1000 * ticks * TICK), "disposal": _KEEP_CANVAS}
    if pixels.shape[2:] == (4,):
        options |= {"transparency": _CLEAR, "disposal": _CLEAR_CANVAS}
    image = Image.fromarray(pixels) if pixels.ndim == 2 else _with_palette(pixels)
    blocks = GifImagePlugin.getdata(image, (0, 0), include_color_table=pixels.ndim == 3, **options)
    return b"".join(blocks)


def assemble(file: BinaryIO, first: Pixels, frames: Iterable[bytes]) -> None:
    screen = struct.pack("<2H3B", *first.shape[1::-1], _HAS_FULL_PALETTE, _CLEAR, 0)
    grays = np.arange(256, dtype=np.uint8).repeat(3).tobytes()
    file.write(b"GIF89a" + screen + grays + _LOOP_WITHOUT_END)
    file.writelines(frames)
    file.write(b";")


def _with_palette(pixels: Pixels) -> Image.Image:
    """Dithered to colours that are chosen from what is visible alone."""
    colours = np.array(pixels[..., :3])
    has_alpha = pixels.shape[2] == 4
    hidden = pixels[..., 3] < _OPAQUE_FROM if has_alpha else np.zeros(pixels.shape[:2], bool)
    visible = np.flatnonzero(~hidden)
    samples = np.zeros((1, 3), np.uint8)
    if len(visible):
        samples = colours.reshape(-1, 3)[np.random.default_rng(0).choice(visible, _SAMPLES)]
    chosen = Image.fromarray(samples[None]).quantize(_CLEAR)
    palette = bytes(chosen.getpalette() or ())
    # Dithering would carry the error of any other colour into the outline.
    colours[hidden] = tuple(palette[:3])
    indices = np.array(Image.fromarray(colours).quantize(palette=chosen))
    indices[hidden] = _CLEAR
    image = Image.fromarray(indices)
    image.putpalette(palette.ljust(3 * 256, b"\0"))
    return image
