"""From gray, RGB or RGBA to BT.709 YUV in limited range, in less time than FFmpeg's scaler."""

import av
import cv2
import numpy as np

from figureground._core.jit import inlined, kernel
from figureground._core.types import Floats, Pixels

_LUMA = np.array([0.2126, 0.7152, 0.0722])
_BLUE, _RED = ((np.eye(3)[at] - _LUMA) / (2 - 2 * _LUMA[at]) for at in (2, 0))
_WEIGHTS = np.array([219 * _LUMA, 224 * _BLUE, 224 * _RED]) / 255
_OFFSETS = 16, 128, 128


def to_yuv(pixels: Pixels, pixel_format: str) -> av.VideoFrame:
    """A frame in a planar format of 8 or 10 bits, 4:2:0 or 4:4:4, with alpha for RGBA."""
    height, width = pixels.shape[:2]
    frame = av.VideoFrame(width, height, pixel_format)
    bits = frame.format.components[0].bits
    pixels = np.require(pixels, requirements=["C", "W"])
    colour = (
        pixels
        if frame.planes[1].width == width and frame.planes[1].height == height
        else _halve(pixels)
    )
    for number, plane in enumerate(frame.planes):
        if number == 3:
            terms = np.array([0, 0, 0, (2**bits - 1) / 255, 0])
        else:
            terms = np.array([*_WEIGHTS[number], 0, _OFFSETS[number]]) * 2 ** (bits - 8)
        source = colour if number in (1, 2) else pixels
        levels = np.frombuffer(plane, "u1" if bits == 8 else "<u2")
        out = levels.reshape(plane.height, -1)
        _weigh(source.reshape(len(source), -1), plane.width, terms.astype(np.float32), out)
    return frame


def _halve(pixels: Pixels) -> Pixels:
    height, width = pixels.shape[:2]
    if height % 2 or width % 2:
        pixels = cv2.copyMakeBorder(pixels, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
    return cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


@inlined
def _whole(level: np.float32) -> np.int32:
    return np.int32(level + np.float32(0.5))


@kernel
def _weigh(rows: Pixels, width: int, terms: Floats, plane: np.ndarray) -> None:
    """`terms` are the weights of red, green, blue and alpha, and an offset."""
    real = np.float32
    channels = rows.shape[1] // width
    red, green, blue, alpha, offset = terms[0], terms[1], terms[2], terms[3], terms[4]
    for y in range(len(rows)):
        row = rows[y]
        out = plane[y]
        # A loop vectorises only if its stride is a constant.
        if channels == 1:
            for x in range(width):
                out[x] = _whole(offset + (red + green + blue) * real(row[x]))
        elif channels == 3:
            for x in range(width):
                level = red * real(row[3 * x]) + green * real(row[3 * x + 1])
                out[x] = _whole(offset + level + blue * real(row[3 * x + 2]))
        else:
            for x in range(width):
                level = red * real(row[4 * x]) + green * real(row[4 * x + 1])
                level += blue * real(row[4 * x + 2]) + alpha * real(row[4 * x + 3])
                out[x] = _whole(offset + level)
