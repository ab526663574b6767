"""Measuring the walks in footage."""

import logging
from collections.abc import Generator, Iterator, Sequence
from functools import partial
from pathlib import Path

from figureground._core.errors import InputError
from figureground._core.threads import thread_budget
from figureground._core.times import Time
from figureground._core.types import PathLike, Progress
from figureground.batch.attempts import Attempt
from figureground.batch.discovery import all_clips
from figureground.batch.runner import Runner
from figureground.files.tables import Cell
from figureground.gait.measures import GaitMeasures, check_body_height, measure_walk
from figureground.gait.walks import NoWalkError
from figureground.workflows.answers import AnswerTable, table_for
from figureground.workflows.gait.walkers import Choice, check_choice, chosen_walks
from figureground.workflows.gait.walks import ClipWalks, check_is_path, read_walks

_STEP_COLUMNS = ["step", "foot", "start", "end", "step_time", "step_length"]
_WALK_COLUMNS = ["cadence", "variability", "symmetry", "stride", "speed", "unit"]
_DECIMALS = 3

_log = logging.getLogger(__name__)


def measure_gait(
    source: PathLike,
    *,
    table: PathLike | None = None,
    body_height: float | None = None,
    walker: Choice = None,
    start: Time = 0,
    end: Time | None = None,
    fps: float = 25,
    overwrite: bool = False,
    threads: int | None = None,
) -> list[GaitMeasures]:
    """Time the steps of each walk in some footage, and measure its pace and regularity.

    Parameters
    ----------
    source
        A video, a video of masks, or a folder of frames or silhouettes, from a fixed camera.
    table, overwrite
        A .csv or .json file with a row for each step, and whether it may be replaced.
    body_height
        The walker's, in metres, to have lengths in metres and not in body heights.
    walker
        The number of the one to measure, or several numbers; by default all.
    start, end, fps, threads
        As for `identify`.

    Returns
    -------
    list of figureground.gait.GaitMeasures
        One for each straight walk, in the order in which they begin; none if nobody walks.

    Examples
    --------
    >>> (walk,) = figureground.measure_gait("ada1.mp4", body_height=1.7)
    >>> walk.unit, walk.steps[0].foot
    ('metres', 'A')
    """
    check_is_path(source, "figureground.gait.measure_walk takes walks")
    check_body_height(body_height)
    check_choice(walker, 1)
    target = None if table is None else table_for(Path(source), table)
    if target:
        target.check([Path(source)], overwrite)
    try:
        found = read_walks(source, start=start, end=end, fps=fps, threads=thread_budget(threads))
    except NoWalkError as error:
        _log.warning("%s", error)
        measures = []
    else:
        measures = _measure(found, walker, body_height)
    if body_height and walker is None and len({one.walker for one in measures}) > 1:
        _log.warning(
            "%s: has several walkers, and `body_height` was used for all; choose with `walker`.",
            Path(source),
        )
    if target:
        _TABLE.write(target, Path(source), measures)
    return measures


def measure_each(
    inputs: Sequence[Path],
    runner: Runner,
    progress: Progress,
    *,
    table: PathLike | None,
    body_height: float | None,
    walker: Choice,
    start: float,
    end: float | None,
    fps: float,
    overwrite: bool,
) -> Generator[tuple[Path, Attempt[list[GaitMeasures]]]]:
    """`measure_gait` for many inputs."""
    sources = all_clips(inputs)
    check_body_height(body_height)
    check_choice(walker, len(sources))
    measure = partial(
        measure_gait, body_height=body_height, walker=walker, start=start, end=end, fps=fps
    )
    attempts = runner.map(measure, sources, progress)
    return attempts if table is None else _TABLE.collecting(table, sources, attempts, overwrite)


def _measure(found: ClipWalks, walker: Choice, body_height: float | None) -> list[GaitMeasures]:
    if len(found.times) == 1:
        raise InputError(f"{found.path}: is one picture, which has no steps; give a video.")
    try:
        walks = chosen_walks(found, walker)
    except InputError as error:
        raise InputError(f"{found.path}: {error}") from error
    return [measure_walk(walk, times=found.times, body_height=body_height) for walk in walks]


def _rows(measures: list[GaitMeasures]) -> Iterator[list[Cell]]:
    """A row for each step, which repeats its walk's measures; a walk without steps has one too."""
    for number, walk in enumerate(measures, 1):
        summary = [getattr(walk, name) for name in _WALK_COLUMNS]
        steps: list[list[Cell]] = [
            [at, step.foot, step.start, step.end, step.end - step.start, step.length]
            for at, step in enumerate(walk.steps, 1)
        ]
        for step in steps or [[None, None, walk.start, walk.end, None, None]]:
            row = [walk.walker, number, *step, *summary]
            yield [round(cell, _DECIMALS) if isinstance(cell, float) else cell for cell in row]


_TABLE = AnswerTable(["walker", "walk", *_STEP_COLUMNS, *_WALK_COLUMNS], _rows)
