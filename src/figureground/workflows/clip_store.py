"""The trajectories of many labelled clips, extracted once and kept on disk."""

import logging
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from figureground._core.errors import InputError
from figureground._core.threads import map_ahead, opencv_threads
from figureground.actions import Settings, Trajectories, stream_trajectories
from figureground.actions.classifier import LEAST_TRAJECTORIES
from figureground.actions.extraction import Ending, why_none
from figureground.media import Clip, Frame, open_clip
from figureground.vision.resample import resize
from figureground.workflows.tables import Labelled
from figureground.workflows.trajectory_files import compact

_SHORTER_SIDE = 240  # pixels; more only costs time
_MOST_ROWS = 20_000  # of one clip; a Fisher vector is a mean, and that many fix it

_log = logging.getLogger(__name__)


def endings_of(clip: Clip, settings: Settings, threads: int) -> Generator[tuple[Ending, Frame]]:
    """Each frame's trajectories, at the size that the classifier works at, with the frame."""
    scale, waiting = min(1, _SHORTER_SIDE / min(clip.width, clip.height)), []
    size = round(scale * clip.width), round(scale * clip.height)
    with closing(clip.timed()) as frames:

        def pictures() -> Generator[np.ndarray]:
            for frame in frames:
                waiting.append(frame._replace(pixels=resize(frame.pixels, size)))
                yield waiting[-1].pixels

        for ending in stream_trajectories(pictures(), settings, threads=threads):
            yield ending, waiting.pop(0)


def too_few(clip: Clip, settings: Settings, frames: int, count: int) -> str:
    """Why a clip with `count` trajectories cannot be given a label."""
    if count:
        return f"has only {count} trajectories: next to nothing moves in it."
    return why_none(settings, frames, clip.height, clip.width)


class _Stored(Trajectories):
    """Reads each array from disk when it is asked for, so that any number fit in memory."""

    def __init__(self, path: Path, found: Trajectories) -> None:
        np.savez(path, **vars(found))
        self.__dict__.update(_path=path, _count=len(found))

    def __len__(self) -> int:
        return self.__dict__["_count"]

    def __getattr__(self, name: str) -> Any:
        if name not in (field.name for field in fields(Trajectories)):
            raise AttributeError(name)
        with np.load(self.__dict__["_path"]) as arrays:
            return arrays[name]


def extract_all(
    clips: Sequence[Labelled],
    settings: Settings,
    folder: Path,
    threads: int,
    progress: Callable[[int, int], None],
) -> dict[Path, Trajectories]:
    """The trajectories of each clip that has any. The others are named in warnings."""
    paths = list(dict.fromkeys(clip.path for clip in clips))

    def one(number: int) -> Trajectories | InputError:
        try:
            return _Stored(folder / f"{number}.npz", _thinned(paths[number], settings))
        except InputError as error:
            return error

    found = {}
    with opencv_threads(1):
        for number, result in enumerate(map_ahead(one, range(len(paths)), threads)):
            if isinstance(result, InputError):
                _log.warning("%s It is left out.", result)
            else:
                found[paths[number]] = result
            progress(number + 1, len(paths))
    return found


def _thinned(path: Path, settings: Settings) -> Trajectories:
    """An even sample of a clip's trajectories, or all of them."""
    clip, rng = open_clip(path), np.random.default_rng(0)
    parts, share, count, frames = [], 1.0, 0, 0
    for ending, _ in endings_of(clip, settings, 1):
        parts.append(compact(ending.kept[rng.random(len(ending.kept)) < share]))
        count, frames = count + len(parts[-1]), frames + 1
        if count > _MOST_ROWS:
            parts = [Trajectories.joined(parts)[rng.random(count) < 0.5]]
            share, count = share / 2, len(parts[0])
    if count < LEAST_TRAJECTORIES:
        raise InputError(f"{path}: {too_few(clip, settings, frames, count)}")
    return Trajectories.joined(parts)
