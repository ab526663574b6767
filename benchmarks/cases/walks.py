"""Video of a generated walker in a real room."""

import sys
from pathlib import Path

import cv2

from figureground.gait import Walker
from figureground.media import read_image

from .public import held_out_rooms

SIZE = (1280, 720)
RATE = 25
FRAMES_PER_CROSSING = 100
SIDE_VIEWS = (90, 270)  # degrees: there, and back


def film_walks(scratch: Path, crossings: int) -> Path:
    """A clip in which the walker crosses the room `crossings` times."""
    sys.path.append(str(Path(__file__).parents[2] / "tests"))
    from footage import film_walker, write_clip

    clip = scratch / f"walker-{crossings}.mp4"
    if not clip.exists():
        room = cv2.resize(read_image(held_out_rooms()[1]), SIZE)
        frames = []
        for crossing in range(crossings):
            view = SIDE_VIEWS[crossing % 2]
            masks = Walker(0).masks(view=view, frames=FRAMES_PER_CROSSING, size=SIZE)
            frames += film_walker(masks, room)
        times = [index / RATE for index in range(len(frames))]
        write_clip(clip, frames, times=times, codec_options={"crf": "20", "preset": "veryfast"})
    return clip
