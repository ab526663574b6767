"""The trajectories of many labelled clips, extracted once and kept on disk."""

import logging
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from figureground._core.errors import InputError
from figureground._core.files import staged
from figureground._core.threads import opencv_threads
from figureground._core.types import Progress
from figureground.actions import Settings, Trajectories, stream_trajectories
from figureground.actions.extraction import FrameTrajectories, why_none
from figureground.actions.model import LEAST_TRAJECTORIES
from figureground.batch.fingerprints import digest
from figureground.batch.ledger import Ledger, Provenance
from figureground.batch.runner import Runner
from figureground.files.lists import Labelled
from figureground.files.trajectories import compact
from figureground.media import Clip, Frame, open_clip
from figureground.vision.resample import resize

# Chosen by hand.
_SHORTER_SIDE = 240  # pixels; more only costs time
_MOST_ROWS = 20_000  # trajectories of one clip; a Fisher vector is a mean, and that many fix it

_log = logging.getLogger(__name__)


def frame_trajectories(
    clip: Clip, settings: Settings, threads: int
) -> Generator[tuple[FrameTrajectories, Frame]]:
    """Each frame's trajectories, at the size that the classifier works at, with the frame."""
    scale = min(1, _SHORTER_SIDE / min(clip.width, clip.height))
    waiting = []
    size = round(scale * clip.width), round(scale * clip.height)
    with closing(clip.timed()) as frames:

        def pictures() -> Generator[np.ndarray]:
            for frame in frames:
                waiting.append(frame._replace(pixels=resize(frame.pixels, size)))
                yield waiting[-1].pixels

        for ended in stream_trajectories(pictures(), settings, threads=threads):
            yield ended, waiting.pop(0)


def too_few(clip: Clip, settings: Settings, frames: int, count: int) -> str:
    """Why a clip with `count` trajectories cannot be given a label."""
    if count:
        return f"has only {count} trajectories: next to nothing moves in it."
    return why_none(settings, frames, clip.height, clip.width)


class _Stored(Trajectories):
    """Reads each array from disk when it is asked for, so that any number fit in memory."""

    def __init__(self, path: Path, count: int) -> None:
        self.__dict__.update(_path=path, _count=count)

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
    runner: Runner,
    progress: Progress | None,
) -> dict[Path, Trajectories]:
    """The trajectories of each clip that has any. The others are named in warnings.

    They are kept in `folder`, and what it holds of the same clips and settings is used again.
    """
    ledger = Ledger(folder)
    found: dict[Path, Trajectories] = {}
    provenances = {}
    for path in dict.fromkeys(clip.path for clip in clips):
        file = folder / f"{digest(str(path.absolute()))}.npz"
        provenance = Provenance("trajectories", [file], {"source": path}, vars(settings))
        if notes := ledger.find(provenance):
            found[path] = _Stored(file, notes["count"])
        else:
            provenances[path] = provenance
    paths = list(provenances)
    known = len(found)
    tasks = runner.tasks(partial(_subsample, settings=settings), paths)
    with closing(runner.run(tasks)) as attempts:
        for done, (number, attempt) in enumerate(attempts, known + 1):
            if progress:
                progress(done, done / (known + len(paths)))
            if attempt.result is None:
                _log.warning("%s It is left out.", attempt.error)
                continue
            provenance = provenances[paths[number]]
            (file,) = provenance.results
            with (
                ledger.making(provenance) as made,
                staged(file) as draft,
                draft.open("wb") as stream,
            ):
                np.savez(stream, **vars(attempt.result))
                made["count"] = len(attempt.result)
            found[paths[number]] = _Stored(file, len(attempt.result))
    return found


def _subsample(path: Path, settings: Settings, threads: int) -> Trajectories:
    """An even sample of a clip's trajectories, or all of them."""
    clip = open_clip(path)
    rng = np.random.default_rng(0)
    parts = []
    share = 1.0
    count = frames = 0
    with opencv_threads(1):
        for ended, _ in frame_trajectories(clip, settings, threads):
            parts.append(compact(ended.kept[rng.random(len(ended.kept)) < share]))
            count += len(parts[-1])
            frames += 1
            if count > _MOST_ROWS:
                parts = [Trajectories.joined(parts)[rng.random(count) < 0.5]]
                share /= 2
                count = len(parts[0])
    if count < LEAST_TRAJECTORIES:
        raise InputError(f"{path}: {too_few(clip, settings, frames, count)}")
    return Trajectories.joined(parts)
