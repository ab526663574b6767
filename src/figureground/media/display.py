"""From a decoded frame to the picture that a player shows."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain, groupby
from typing import Any

import av
import av.filter
import cv2
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorTrc, Interpolation, VideoReformatter

from figureground._core.types import Pixels

_UNTAGGED = 2
_HDR_TRANSFERS = (16, 18)  # PQ and HLG
_FIRST_HD_HEIGHT = 720


class Display:
    """Square pixels, true colour and the right way up, at the size of a clip's first frame."""

    def __init__(self, first: av.VideoFrame, pixel_aspect: Fraction | None) -> None:
        self._size = round(first.width * (pixel_aspect or 1)), first.height
        a, b, c, d = 1, 0, 0, 1
        if (matrix := first.side_data.get("DISPLAYMATRIX")) is not None:
            a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        self._transposed = abs(b) > abs(a)
        across, down = (c, b) if self._transposed else (a, d)
        self._flip = {(True, False): 1, (False, True): 0, (True, True): -1}.get(
            (across < 0, down < 0)
        )
        self.width, self.height = self._size[::-1] if self._transposed else self._size
        # Reused, because setting one up for HDR takes seconds.
        self._reformatter = VideoReformatter()

    def show(self, frame: av.VideoFrame, alpha: bool) -> Pixels:
        """The frame as a contiguous RGB or RGBA array."""
        options: dict[str, Any] = {}
        if frame.colorspace == _UNTAGGED and _is_hd(frame):
            options["src_colorspace"] = "ITU709"
        if frame.color_trc in _HDR_TRANSFERS:
            options |= {
                "dst_color_trc": ColorTrc.BT709,
                "dst_color_primaries": ColorPrimaries.BT709,
            }
        converted = self._reformatter.reformat(
            frame,
            *self._size,
            format="rgba" if alpha else "rgb24",
            interpolation=Interpolation.BICUBIC,
            threads=1,
            **options,
        )
        pixels = np.asarray(converted.to_ndarray(), np.uint8)
        if self._transposed:
            pixels = cv2.transpose(pixels)
        if self._flip is not None:
            pixels = cv2.flip(pixels, self._flip)
        # An unconverted frame is the decoder's own memory, which later frames may refer to.
        return pixels.copy() if converted is frame else np.ascontiguousarray(pixels)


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
    except (av.error.BlockingIOError, av.error.EOFError):
        return


def _is_hd(frame: av.VideoFrame) -> bool:
    """Players take untagged HD for BT.709, wide films such as 1280x536 included."""
    return frame.height >= _FIRST_HD_HEIGHT or frame.width >= 1280
