"""Animated PNG, after https://www.w3.org/TR/png-3/."""

import struct
import zlib
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import BinaryIO

from figureground._core.types import Pixels
from figureground.media.images import encode_png

TICK = Fraction(1, 1000)

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
# Size, corner, delay as a fraction, then zeros for no disposal and no blending.
_CONTROL = struct.Struct(">4I2H2x")


def encode(pixels: Pixels, ticks: int) -> bytes:
    """One frame's control fields, then its compressed pixels."""
    control = _CONTROL.pack(*pixels.shape[1::-1], 0, 0, ticks, TICK.denominator)
    chunks = _chunks(encode_png(pixels))
    return control + b"".join(body for kind, body in chunks if kind == b"IDAT")


def assemble(file: BinaryIO, first: Pixels, frames: Iterable[bytes]) -> None:
    file.write(_SIGNATURE)
    for kind, body in _chunks(encode_png(first)):
        if kind not in (b"IDAT", b"IEND"):
            file.write(_chunk(kind, body))
    count_at = file.tell()
    file.write(_chunk(b"acTL", bytes(8)))
    count = 0
    for frame in frames:
        control = frame[: _CONTROL.size]
        pixels = frame[_CONTROL.size :]
        # Both kinds of chunk share one numbering, in which the first frame's pixels have no part.
        if count == 0:
            file.write(_chunk(b"fcTL", bytes(4) + control))
            file.write(_chunk(b"IDAT", pixels))
        else:
            file.write(_chunk(b"fcTL", struct.pack(">I", 2 * count - 1) + control))
            file.write(_chunk(b"fdAT", struct.pack(">I", 2 * count) + pixels))
        count += 1
    file.write(_chunk(b"IEND", b""))
    file.seek(count_at)
    file.write(_chunk(b"acTL", struct.pack(">2I", count, 0)))  # 0 loops without end


def _chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def _chunks(png: bytes) -> Iterator[tuple[bytes, bytes]]:
    at = len(_SIGNATURE)
    while at < len(png):
        length, kind = struct.unpack_from(">I4s", png, at)
        yield kind, png[at + 8 : at + 8 + length]
        at += 12 + length
