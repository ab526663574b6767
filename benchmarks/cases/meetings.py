"""Clips in which two real presenters are moved through a room, so that each one's alpha is known.

Each NAME.mp4 comes with NAME_plate.png, and with NAME_truth.npz: what is seen of the one in
`front` and of the one `behind`, in each frame.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
from harness import needs
from numpy.typing import NDArray
from PIL import Image, ImageOps

from figureground.media import open_clip, open_writer, write_image

from .caching import made_once
from .public import held_out_rooms

Pixels = NDArray[np.uint8]

NEEDS = (needs.KEYED, needs.BACKGROUNDS)
SIZE = (640, 360)  # that of the keyed clips
RATE = 30
FRAMES = 120
NOISE_LEVEL = 2  # standard deviation
# The places that the one in front, and the one behind, pass at even intervals, in frame widths.
PATHS = {
    "crossing": ([0.2, 0.8], [0.8, 0.2]),
    "passing": ([0.12, 0.88], [0.5, 0.5]),
    "returning": ([0.25, 0.25], [0.75, 0.75, 1.2, 1.2, 1.2, 0.75, 0.75]),
}
CASTS = ((0, 1), (2, 3), (4, 5))


def moved(presenter: int, path: Sequence[float]) -> Iterator[Pixels]:
    """RGBA frames. The keyed clip plays forwards and then backwards."""
    stem = needs.KEYED.path / str(presenter)
    pairs = zip(open_clip(f"{stem}.mp4"), open_clip(f"{stem}_alpha.mkv"), strict=True)
    frames = [np.dstack([colour, alpha[..., 0]]) for colour, alpha in pairs]
    middle = np.nonzero(frames[0][..., 3] > 127)[1].mean()
    places = np.interp(np.linspace(0, len(path) - 1, FRAMES), range(len(path)), path)
    for rgba, place in zip(frames + frames[::-1], places, strict=True):
        yield cv2.warpAffine(rgba, np.array([[1, 0, place * SIZE[0] - middle], [0, 1, 0]]), SIZE)


def write_meeting(
    stem: Path, room: Pixels, front: Iterator[Pixels], behind: Iterator[Pixels]
) -> None:
    rng = np.random.default_rng(0)
    truths = []
    write_image(f"{stem}_plate.png", room)
    with open_writer(f"{stem}.mp4", rate=RATE) as video:
        for near, far in zip(front, behind, strict=True):
            near_share = near[..., 3:] / 255
            far_share = far[..., 3:] / 255 * (1 - near_share)
            light = near_share * near[..., :3] + far_share * far[..., :3]
            light += (1 - near_share - far_share) * room + rng.normal(0, NOISE_LEVEL, room.shape)
            video.write(light.round().clip(0, 255).astype(np.uint8))
            truths.append([near_share[..., 0] > 0.5, far_share[..., 0] > 0.5])
    in_front, in_back = np.swapaxes(truths, 0, 1)
    np.savez_compressed(f"{stem}_truth.npz", front=in_front, behind=in_back)


def make(folder: Path) -> None:
    for (near, far), photo in zip(CASTS, held_out_rooms(), strict=False):
        room = np.asarray(ImageOps.fit(Image.open(photo).convert("RGB"), SIZE))
        for name, (near_path, far_path) in PATHS.items():
            stem = folder / f"{name}-{near}{far}"
            write_meeting(stem, room, moved(near, near_path), moved(far, far_path))


def meetings(scratch: Path) -> list[Path]:
    return sorted(made_once(scratch / "meetings", make).glob("*.mp4"))
