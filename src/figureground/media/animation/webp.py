"""Animated WebP, after https://developers.google.com/speed/webp/docs/riff_container."""

import io
import struct
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import BinaryIO

from PIL import Image

from figureground._core.types import Pixels

TICK = Fraction(1, 1000)

_QUALITY = 85
_EFFORT = 2  # of 6; more takes several times as long for a slightly smaller file
_HEADER_BYTES = 12
_PICTURE_CHUNKS = b"ALPH", b"VP8 ", b"VP8L"
_IS_ANIMATED = 0x02
_HAS_ALPHA = 0x10
_REPLACES_CANVAS = b"\x02"  # no blending, no disposal


def encode(pixels: Pixels, ticks: int) -> bytes:
    """One frame's chunk. Alpha is lossless, and so is gray, which is a mask."""
    still = io.BytesIO()
    image = Image.fromarray(pixels)
    image.save(still, "WEBP", quality=_QUALITY, method=_EFFORT, lossless=pixels.ndim == 2)
    corner = bytes(6)
    header = corner + _size(pixels) + ticks.to_bytes(3, "little") + _REPLACES_CANVAS
    return _chunk(b"ANMF", header + b"".join(_picture_chunks(still.getvalue())))


def assemble(file: BinaryIO, first: Pixels, frames: Iterable[bytes]) -> None:
    flags = _IS_ANIMATED | (_HAS_ALPHA if first.shape[2:] == (4,) else 0)
    file.write(_chunk(b"RIFF", b"WEBP"))
    file.write(_chunk(b"VP8X", struct.pack("<I", flags) + _size(first)))
    file.write(_chunk(b"ANIM", bytes(6)))  # a clear canvas, and loops without end
    file.writelines(frames)
    length = file.tell() - 8
    file.seek(4)
    file.write(length.to_bytes(4, "little"))


def _size(pixels: Pixels) -> bytes:
    return b"".join((side - 1).to_bytes(3, "little") for side in pixels.shape[1::-1])


def _chunk(kind: bytes, body: bytes) -> bytes:
    return kind + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)


def _picture_chunks(still: bytes) -> Iterator[bytes]:
    at = _HEADER_BYTES
    while at < len(still):
        kind, length = struct.unpack_from("<4sI", still, at)
        end = at + 8 + length + length % 2
        if kind in _PICTURE_CHUNKS:
            yield still[at:end]
        at = end
