import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from figureground.media.yuv import to_yuv


@pytest.mark.parametrize(
    ("channels", "pixel_format"),
    [(1, "yuv420p"), (3, "yuv420p"), (3, "yuv444p"), (4, "yuva420p"), (4, "yuva444p10le")],
)
@given(st.integers(1, 70), st.integers(1, 70))
def test_planes_follow_bt709(channels, pixel_format, height, width):
    pixels = np.random.default_rng(width).integers(0, 256, (height, width, channels), np.uint8)
    frame = to_yuv(pixels[..., 0] if channels == 1 else pixels, pixel_format)
    red, green, blue = (pixels[..., min(at, channels - 1)] / 255 for at in range(3))
    luma = 0.2126 * red + 0.7152 * green + 0.0722 * blue
    colours = [128 + 224 * (blue - luma) / 1.8556, 128 + 224 * (red - luma) / 1.5748]
    if "420" in pixel_format:
        even = [np.pad(one, [(0, height % 2), (0, width % 2)], "edge") for one in colours]
        colours = [one.reshape(len(one) // 2, 2, -1, 2).mean((1, 3)) for one in even]
    kind, gain = ("<u2", 4) if "10" in pixel_format else ("u1", 1)
    wanted = [gain * one for one in (16 + 219 * luma, *colours)]
    wanted += [pixels[..., 3] / 255 * (256 * gain - 1)] if channels == 4 else []
    for plane, levels in zip(frame.planes, wanted, strict=True):
        found = np.frombuffer(plane, kind).reshape(plane.height, -1)[:, : plane.width]
        assert np.abs(found - levels).max() <= (0.51 if levels.shape == luma.shape != (1, 1) else 1)
