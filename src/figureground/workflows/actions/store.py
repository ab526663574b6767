"""The trajectories of many labelled clips, extracted once and kept on disk."""

import logging
from collections import deque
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
from figureground.actions.sizes import WORKING_SIDE, scaled
from figureground.batch.fingerprints import digest
from figureground.batch.ledger import Ledger, Provenance
from figureground.batch.runner import Runner
from figureground.files.lists import Labelled
from figureground.files.trajectories import compact
from figureground.media import Clip, Excerpt, Frame, open_clip
from figureground.media.excerpt import no_frames_error
from figureground.workflows.answers import tasks_for_parts

Part = tuple[Path, float, float | None]  # as `Labelled.part`

# Chosen by hand.
_MOST_ROWS = 20_000  # trajectories of one clip; a Fisher vector is a mean, and that many fix it

_log = logging.getLogger(__name__)


def frame_trajectories(
    excerpt: Excerpt, settings: Settings, least_side: int, threads: int
) -> Generator[tuple[FrameTrajectories, Frame]]:
    """Each frame's trajectories, at the size that the classifier works at, with the frame."""
    waiting: deque[Frame] = deque()
    with closing(excerpt.clip.timed(excerpt.start, excerpt.end)) as frames:

        def pictures() -> Generator[np.ndarray]:
            frame = None
            for frame in frames:
                pixels = scaled(frame.pixels, least_side, WORKING_SIDE)
                waiting.append(frame._replace(pixels=pixels))
                yield pixels
            if frame is None:
                raise no_frames_error(excerpt)

        for ended in stream_trajectories(pictures(), settings, threads=threads):
            yield ended, waiting.popleft()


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
) -> dict[Part, Trajectories]:
    """The trajectories of each clip that has any. The others are named in warnings.

    They are kept in `folder`, and what it holds of the same clips and settings is used again.
    """
    ledger = Ledger(folder)
    found: dict[Part, Trajectories] = {}
    missing = []
    for part, clip in {clip.part: clip for clip in clips}.items():
        times = {"start": clip.start, "end": clip.end}
        file = folder / f"{digest(f'{clip.path.absolute()} {times}')}.npz"
        options = vars(settings) | times | {"least_side": WORKING_SIDE}
        provenance = Provenance("trajectories", [file], {"source": clip.path}, options)
        if notes := ledger.find(provenance):
            found[part] = _Stored(file, notes["count"])
        else:
            missing.append((clip, provenance))
    known = len(found)
    subsample = partial(_subsample, settings=settings)
    tasks = tasks_for_parts(runner, subsample, [clip for clip, _ in missing])
    with closing(runner.run(tasks)) as attempts:
        for done, (number, attempt) in enumerate(attempts, known + 1):
            if progress:
                progress(done, done / (known + len(missing)))
            if attempt.result is None:
                _log.warning("%s It is left out.", attempt.error)
                continue
            clip, provenance = missing[number]
            (file,) = provenance.results
            with (
                ledger.making(provenance) as made,
                staged(file) as draft,
                draft.open("wb") as stream,
            ):
                np.savez(stream, **vars(attempt.result))
                made["count"] = len(attempt.result)
            found[clip.part] = _Stored(file, len(attempt.result))
    return found


def _subsample(
    path: Path, settings: Settings, start: float, end: float | None, threads: int
) -> Trajectories:
    """An even sample of a clip's trajectories, or all of them."""
    clip = open_clip(path)
    excerpt = Excerpt(clip, start, end)
    rng = np.random.default_rng(0)
    parts = []
    share = 1.0
    count = frames = 0
    with opencv_threads(1):
        for ended, _ in frame_trajectories(excerpt, settings, WORKING_SIDE, threads):
            parts.append(compact(ended.kept[rng.random(len(ended.kept)) < share]))
            count += len(parts[-1])
            frames += 1
            if count > _MOST_ROWS:
                parts = [Trajectories.joined(parts)[rng.random(count) < 0.5]]
                share /= 2
                count = len(parts[0])
    if count < LEAST_TRAJECTORIES:
        where = f"{path} from {start:g} s" if start or end else path
        raise InputError(f"{where}: {too_few(clip, settings, frames, count)}")
    return Trajectories.joined(parts)
