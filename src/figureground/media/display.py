"""From a decoded frame to the picture that a player shows."""

import struct
import threading
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import chain, groupby
from typing import Any, NamedTuple

import av
import av.filter
import cv2
import numpy as np

from figureground._core.types import Pixels
from figureground.vision.resample import letterbox

Crop = tuple[int, int, int, int]  # top, bottom, left, right

_UNTAGGED = 2
_BT709 = 1  # FFmpeg's numbers, from H.273
_BT601 = 6
# For PQ and HLG, the level at which FFmpeg's tone mapping leaves a white shirt. Faces are dark
# there, so a curve lifts it to about where ITU-R BT.2408 has it, and keeps the rest for highlights.
_HDR_TRANSFERS = {16: 155, 18: 173}
_DIFFUSE_WHITE = 220
# BT.2020, DCI-P3 and Display P3. Players show SD's primaries, which are near BT.709's, as they are.
_WIDE_PRIMARIES = (9, 11, 12)
_FIRST_HD_HEIGHT = 720


class Display:
    """Square pixels, true colour and the right way up, at the size of a clip's first frame."""

    def __init__(self, first: av.VideoFrame, pixel_aspect: Fraction | None, crop: Crop) -> None:
        self._coded = first.width, first.height
        top, bottom, left, right = crop
        fits = top + bottom < first.height and left + right < first.width
        self._crop = crop if fits else (0, 0, 0, 0)
        width, height = first.width - fits * (left + right), first.height - fits * (top + bottom)
        self._pixel_aspect = pixel_aspect or Fraction(1)
        self._size = round(width * self._pixel_aspect), height
        a, b, c, d = 1, 0, 0, 1
        if (matrix := first.side_data.get("DISPLAYMATRIX")) is not None:
            a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        self._transposed = abs(b) > abs(a)
        across, down = (c, b) if self._transposed else (a, d)
        self._flip = {(True, False): 1, (False, True): 0, (True, True): -1}.get(
            (across < 0, down < 0)
        )
        self.width, self.height = self._size[::-1] if self._transposed else self._size

    def show(self, frame: av.VideoFrame, alpha: bool) -> Pixels:
        """The frame as a contiguous RGB or RGBA array."""
        is_as_first = (frame.width, frame.height) == self._coded
        size = self._size
        crop = self._crop if is_as_first else (0, 0, 0, 0)
        if not is_as_first:
            # Footage that changes its shape part-way gets black bars, as in a player.
            width = frame.width * self._pixel_aspect
            scale = min(size[0] / width, Fraction(size[1], frame.height))
            fitted = max(1, round(width * scale)), max(1, round(frame.height * scale))
            size = size if abs(fitted[0] / size[0] - fitted[1] / size[1]) < 0.02 else fitted
        pixels = letterbox(_converter(_Layout.of(frame), crop, size, alpha)(frame), self._size)
        if self._transposed:
            pixels = cv2.transpose(pixels)
        if self._flip is not None:
            pixels = cv2.flip(pixels, self._flip)
        return pixels


class _Layout(NamedTuple):
    """All of a frame that its conversion depends on."""

    width: int
    height: int
    format: str
    matrix: int
    range: int
    primaries: int
    transfer: int

    @classmethod
    def of(cls, frame: av.VideoFrame) -> _Layout:
        matrix = int(frame.colorspace)
        if matrix == _UNTAGGED and not frame.format.is_rgb:
            matrix = _BT709 if _is_hd(frame) else _BT601
        tags = int(frame.color_range), int(frame.color_primaries), int(frame.color_trc)
        return cls(frame.width, frame.height, frame.format.name, matrix, *tags)


@lru_cache(4)  # setting one up for HDR takes seconds, and a job reads its clip several times
def _converter(
    layout: _Layout, crop: Crop, size: tuple[int, int], alpha: bool
) -> Callable[[av.VideoFrame], Pixels]:
    top, bottom, left, right = crop
    scale = f"w={size[0]}:h={size[1]}:flags=bicubic"
    if av.VideoFormat(layout.format).components[0].bits > 8:
        scale += "+full_chroma_int"  # the quicker path reads white as 253
    recolouring = []
    if layout.transfer in _HDR_TRANSFERS or layout.primaries in _WIDE_PRIMARIES:
        # In one step with the change from YUV, FFmpeg's scaler gets vivid colours wrong.
        tone = ":out_transfer=bt709:intent=perceptual" * (layout.transfer in _HDR_TRANSFERS)
        recolouring = [("format", "rgba64"), ("scale", "out_primaries=bt709" + tone)]
    inside = f"w=iw-{left + right}:h=ih-{top + bottom}:x={left}:y={top}:exact=1"
    graph = av.filter.Graph()
    lock = threading.Lock()
    graph.threads = 1
    source = (
        f"video_size={layout.width}x{layout.height}:pix_fmt={layout.format}:time_base=1/1"
        f":colorspace={layout.matrix}:range={layout.range}"
    )
    steps = [
        ("buffer", source),
        *[("crop", inside)] * any(crop),
        ("scale", scale),
        *recolouring,
        ("format", "rgba" if alpha else "rgb24"),
        ("buffersink", None),
    ]
    graph.link_nodes(*(graph.add(*step) for step in steps)).configure()
    is_converted = layout.format not in ("rgb24", "rgba")
    curve = None
    if white := _HDR_TRANSFERS.get(layout.transfer):
        lifted = np.interp(range(256), (0, white, 255), (0, _DIFFUSE_WHITE, 255)).round()
        curve = np.dstack([lifted] * 3 + [np.arange(256)] * alpha).astype(np.uint8)

    def convert(frame: av.VideoFrame) -> Pixels:
        frame.colorspace = layout.matrix
        with lock:
            graph.push(frame)
            (converted,) = drain(graph)
        # An unconverted frame is the decoder's own memory, which later frames may refer to.
        pixels = np.array(converted.to_ndarray(), copy=None if is_converted else True, order="C")
        return pixels if curve is None else cv2.LUT(pixels, curve)

    return convert


def to_bt709(pixels: Pixels, primaries: int, transfer: int) -> Pixels:
    """RGB or RGBA in the colours of ordinary screens, from those that video's codes name."""
    if primaries not in _WIDE_PRIMARIES and transfer not in _HDR_TRANSFERS:
        return pixels
    alpha = pixels.shape[2] == 4
    frame = av.VideoFrame.from_ndarray(pixels, "rgba" if alpha else "rgb24")
    frame.color_primaries = primaries
    frame.color_trc = transfer
    return _converter(_Layout.of(frame), (0, 0, 0, 0), pixels.shape[1::-1], alpha)(frame)


def container_crop(stream: av.VideoStream) -> Crop:
    """What a container says to cut off, as MP4's `clap` does; decoders know nothing of it."""
    found = stream.cctx.coded_side_data.get("frame_cropping", bytes(16))
    return struct.unpack_from("<4I", found)


def deinterlace(frames: Iterable[av.VideoFrame], time_base: Fraction) -> Iterator[av.VideoFrame]:
    """One progressive frame for each frame, at the time of its first field."""

    def layout(frame: av.VideoFrame) -> tuple[bool, int, int, str]:
        return bool(frame.interlaced_frame), frame.width, frame.height, frame.format.name

    for (interlaced, width, height, pixel_format), run in groupby(frames, layout):
        if not interlaced:
            yield from run
            continue
        graph = av.filter.Graph()
        source = graph.add_buffer(
            width=width, height=height, format=av.VideoFormat(pixel_format), time_base=time_base
        )
        steps = [("bwdif", "mode=send_frame"), ("settb", str(time_base)), ("buffersink", None)]
        graph.link_nodes(source, *(graph.add(*step) for step in steps)).configure()
        for frame in chain(run, [None]):
            graph.push(frame)
            yield from drain(graph)


def drain(graph: av.filter.Graph) -> Iterator[Any]:
    """The frames that a filter graph has ready."""
    try:
        while True:
            yield graph.pull()
    except av.error.BlockingIOError, av.error.EOFError:
        return


def _is_hd(frame: av.VideoFrame) -> bool:
    """Players take untagged HD for BT.709, wide films such as 1280x536 included."""
    return frame.height >= _FIRST_HD_HEIGHT or frame.width >= 1280
