"""Read the public data sets that several benchmarks use."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from harness import needs

from figureground.media import read_image

from .caching import made_once

# Training holds out every tenth background.
HELD_OUT_EVERY = 10


def held_out_rooms() -> list[Path]:
    """The photos of rooms that the shipped networks were not trained on."""
    held_out = sorted(needs.BACKGROUNDS.path.glob("*/*.webp"))[::HELD_OUT_EVERY]
    return [path for path in held_out if path.parent.name == "houses"]


def unpacked(data_set: needs.DataSet, scratch: Path) -> Path:
    """The content of a CASIA set's archive."""
    archive = next(data_set.path.glob("casia*"))
    return made_once(
        scratch / data_set.path.name, lambda folder: shutil.unpack_archive(archive, folder)
    )


def msrc_photos() -> Iterator[tuple]:
    """The name, photo, true mask and box of each MSRC photo."""
    folder = needs.MSRC.path
    boxes = json.loads((folder / "boxes.json").read_text())["boxes"]
    for name, box in sorted(boxes.items()):
        photo = read_image(next(folder.glob(f"images/{name}.*")))
        truth = read_image(folder / f"truth/{name}.png")[..., 0]
        yield name, photo, truth, tuple(box)


def skin_photos() -> Iterator[tuple]:
    """The source, photo and true skin mask of each skin photo."""
    folder = needs.SKIN_PHOTOS.path
    for path in sorted(folder.glob("images/*.jpg")):
        skin = read_image(folder / f"truth/{path.stem}.png")[..., 0] > 127
        yield path.stem.split("_")[0], read_image(path), skin


def scored_frames(sequence: Path) -> tuple[int, int]:
    """The first and last frame of a motion sequence that count, numbered from 1."""
    meta = json.loads((sequence / "meta.json").read_text())
    return meta["scored_first"] + 1, meta["scored_last"] + 1
