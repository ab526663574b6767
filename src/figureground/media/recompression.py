"""What compression does to footage, for training on."""

from fractions import Fraction

import av
import numpy as np

from figureground._core.types import Pixels


def recompress(frames: list[Pixels], quality: int) -> list[Pixels]:
    """RGB frames of even size after a round trip through H.264 at this constant rate factor."""
    encoder = av.CodecContext.create("libx264", "w")
    encoder.height, encoder.width = frames[0].shape[:2]
    encoder.pix_fmt = "yuv420p"
    encoder.time_base = Fraction(1, 30)
    encoder.options = {"crf": str(quality), "preset": "superfast"}
    decoder = av.CodecContext.create("h264", "r")
    encoder.thread_count = decoder.thread_count = 1
    packets = []
    for number, pixels in enumerate(frames):
        frame = av.VideoFrame.from_ndarray(pixels, "rgb24").reformat(format="yuv420p", threads=1)
        frame.pts = number
        packets += encoder.encode(frame)
    decoded = (
        frame for packet in [*packets, *encoder.encode(), None] for frame in decoder.decode(packet)
    )
    return [np.asarray(frame.reformat(format="rgb24", threads=1).to_ndarray()) for frame in decoded]
