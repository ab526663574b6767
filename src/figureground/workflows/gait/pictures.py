"""Showing walkers on their footage: a sheet to choose from, and a video with names."""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from figureground._core.types import Box, Pixels
from figureground.files.targets import Target
from figureground.media import Clip, Excerpt, Frame
from figureground.media.images import encode_png
from figureground.media.sound import Sound
from figureground.vision.resample import letterbox, resize
from figureground.workflows.frames.overlays import write_label
from figureground.workflows.gait.walkers import Sighting
from figureground.workflows.gait.walks import ClipWalks

_COLOUR = (240, 228, 66)
_TILE_SIDE = 480  # pixels of a frame's longer side on the sheet
_TILES_A_ROW = 3
_MOST_TILES = 60  # a larger sheet could not be read


def write_sheet(clip: Clip, walkers: Sequence[Sighting]) -> Path:
    """A new private picture in the temporary folder, with a frame of each walker."""
    scale = _TILE_SIDE / max(clip.width, clip.height)
    size = round(scale * clip.width), round(scale * clip.height)
    tiles = []
    for one in walkers[:_MOST_TILES]:
        with closing(clip.timed(one.time)) as frames:
            tile = resize(next(frames).pixels, size).copy()
        x, y, width, height = (round(scale * side) for side in one.box)
        _mark(tile, (x, y, width, height), f"{one.walker}: {one.start:.1f} to {one.end:.1f} s")
        tiles.append(letterbox(tile, (size[0] + 4, size[1] + 4)))
    across = min(len(tiles), _TILES_A_ROW)
    tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % across)
    rows = [np.hstack(tiles[at : at + across]) for at in range(0, len(tiles), across)]
    handle, name = tempfile.mkstemp(".png", "walkers-")
    with os.fdopen(handle, "wb") as file:
        file.write(encode_png(np.vstack(rows)))
    return Path(name)


def write_names(
    target: Target, excerpt: Excerpt, found: ClipWalks, names: Mapping[int, str], threads: int
) -> None:
    """Write the footage with each walker's box and name, for as long as they walk."""

    def marked(frames: Iterator[Frame]) -> Iterator[Frame]:
        for number, frame in enumerate(frames):
            picture = frame.pixels.copy()
            for walk in found.walks:
                if len(walk.frames) and walk.first <= number <= walk.last:
                    x, y, width, height = (
                        round(found.ratio * np.interp(number, walk.frames, side))
                        for side in walk.boxes.T
                    )
                    _mark(picture, (x, y, width, height), names[walk.walker])
            yield frame._replace(pixels=picture)

    sound = Sound.ALL if excerpt.end is None else Sound.WITH_PICTURE
    with closing(excerpt.clip.timed(excerpt.start, excerpt.end)) as frames:
        target.write(marked(frames), excerpt.clip, sound=sound, threads=threads)


def _mark(picture: Pixels, box: Box, text: str) -> None:
    """Draw a box, and text above it or as near as there is room."""
    cv2.rectangle(picture, box, _COLOUR, 2)
    write_label(picture, text, box[:2], _COLOUR)
