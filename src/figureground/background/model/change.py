"""The network that compares a frame with a model of its background."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from figureground._core.checks import check_path
from figureground._core.jit import kernel
from figureground._core.sessions import ModelFormat
from figureground._core.types import Floats, PathLike, Pixels
from figureground.vision.windows import Window

SHIPPED_MODEL = Path(__file__).parents[1] / "weights" / "change.npz"
FORMAT = ModelFormat("subtraction model", 1, ("change",))
STRIDE = 32  # the network halves its input five times
FEATURES = 11
UNSEEN = 200.0  # the spread of a pixel of which the background model knows nothing


class Cues(NamedTuple):
    """A frame and what is expected of it, all of one size and in levels of 0..255."""

    frame: Pixels
    plate: Pixels
    spread: Floats  # how far the background strays from the plate, in its worst channel
    motion: Floats  # the change of gray level since the last frame


class ChangeModel:
    """A loaded network, which any number of subtractors and threads may share.

    Parameters
    ----------
    path
        A file from ``figureground train subtraction``; by default the shipped weights.
    threads
        Threads that one call may use.

    Examples
    --------
    >>> model = ChangeModel()
    >>> hall, yard = Subtractor(model=model), Subtractor(model=model)
    """

    def __init__(self, path: PathLike | None = None, *, threads: int = 1) -> None:
        check_path(path)
        self.settings, (self._session,) = FORMAT.load(Path(path or SHIPPED_MODEL), "cpu", threads)


def detect_change(model: ChangeModel, cues: Cues, windows: list[Window]) -> Pixels:
    """The probabilities (2, H, W) of a figure in the frame and of a ghost in the plate.

    They are in 0..255, and zero outside `windows`.
    """
    probabilities = np.zeros((2, *cues.spread.shape), np.uint8)
    for window in windows:
        found = model._session.run(None, {"input": describe(cues, window)[None]})[0][0]
        inside = window.of(probabilities)
        levels = cv2.convertScaleAbs(found.reshape(-1, window.width), alpha=255)
        inside[:] = levels.reshape(found.shape)[:, : inside.shape[1], : inside.shape[2]]
    return probabilities


def describe(cues: Cues, window: Window) -> Floats:
    """The network's input, (FEATURES, h, w), for a window; the frame's edge fills the overhang."""
    planes = np.empty((FEATURES, window.height, window.width), np.float32)
    frame, plate = (image.reshape(len(image), -1) for image in cues[:2])
    _describe(frame, plate, cues.spread, cues.motion, window.y, window.x, planes)
    return planes


@kernel
def _describe(
    frame: Pixels, plate: Pixels, spread: Floats, motion: Floats, top: int, left: int, out: Floats
) -> None:
    """The numbers only scale each feature to about 1; the shipped weights depend on them."""
    real = np.float32
    width = min(out.shape[2], spread.shape[1] - left)
    seen, known = np.empty((3, width), np.float32), np.empty((3, width), np.float32)
    for y in range(out.shape[1]):
        row = min(top + y, len(frame) - 1)
        spreads = spread[row, left:]
        moves = motion[row, left:]
        _split(frame[row, 3 * left :], seen)
        _split(plate[row, 3 * left :], known)
        for c in range(3):
            now = seen[c]
            before = known[c]
            level = out[c, y]
            change = out[3 + c, y]
            for x in range(width):
                before[x] = now[x] if spreads[x] >= real(UNSEEN) else before[x]
            for x in range(width):
                level[x] = now[x] * real(1 / 255) - real(0.5)
                change[x] = (now[x] - before[x]) * real(2 / 255)
        size, shading, tint = out[6, y], out[7, y], out[8, y]
        for x in range(width):
            red, green, blue = seen[0, x], seen[1, x], seen[2, x]
            was_red, was_green, was_blue = known[0, x], known[1, x], known[2, x]
            worst = max(abs(red - was_red), abs(green - was_green), abs(blue - was_blue))
            size[x] = np.sqrt(worst * real(1 / 64))
            light = red + green + blue + real(24)
            was_light = was_red + was_green + was_blue + real(24)
            shading[x] = real(2) * (light - was_light) / (light + was_light)
            # What a change of light alone, such as a shadow, does not explain.
            gain = light / was_light
            reddened = red + real(8) - gain * (was_red + real(8))
            blued = blue + real(8) - gain * (was_blue + real(8))
            tint[x] = np.sqrt((abs(reddened) + abs(blued)) / (real(32) + real(32) * gain))
        variation = out[9, y]
        moved = out[10, y]
        for x in range(width):
            variation[x] = np.sqrt(spreads[x] * real(1 / 32))
            moved[x] = moves[x] / np.sqrt(real(64) * abs(moves[x]) + real(64))
        for plane in range(FEATURES):
            for x in range(width, out.shape[2]):
                out[plane, y, x] = out[plane, y, width - 1]


@kernel
def _split(row: Pixels, channels: Floats) -> None:
    red, green, blue = channels[0], channels[1], channels[2]
    for x in range(len(red)):
        red[x], green[x], blue[x] = row[3 * x], row[3 * x + 1], row[3 * x + 2]
