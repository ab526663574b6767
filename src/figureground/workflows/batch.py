"""Any file-to-file job on many inputs, by its name."""

from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from typing import Any

from figureground._core.checks import as_paths
from figureground._core.errors import UsageError
from figureground._core.types import PathLike, Progress
from figureground.batch.job import Job
from figureground.batch.report import Outcome
from figureground.batch.run import run_on_all
from figureground.batch.runner import Runner
from figureground.workflows.actions.extract import ExtractJob
from figureground.workflows.cut import CutJob
from figureground.workflows.events.events import EventsJob
from figureground.workflows.gait.energy import EnergyJob
from figureground.workflows.matting.matte import MatteJob
from figureground.workflows.people import PeopleJob
from figureground.workflows.plate import PlateJob
from figureground.workflows.skin import SkinJob
from figureground.workflows.subtract import SubtractJob

_JOBS: dict[str, Callable[..., Job]] = {
    job.name: job
    for job in (
        CutJob,
        EnergyJob,
        EventsJob,
        ExtractJob,
        MatteJob,
        PeopleJob,
        PlateJob,
        SkinJob,
        SubtractJob,
    )
}


def run_batch(
    job: str,
    inputs: PathLike | Iterable[PathLike],
    output: PathLike | None = None,
    *,
    jobs: int | None = None,
    cluster: Executor | str | None = None,
    resume: bool = False,
    report: PathLike | None = None,
    overwrite: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
    on_outcome: Callable[[Outcome], None] = lambda outcome: None,
    **options: Any,
) -> list[Outcome]:
    """Run a file-to-file job on many inputs, side by side and past bad files.

    Parameters
    ----------
    job, options
        "matte", "plate", "subtract", "events", "skin", "people", "cut", "extract" or "energy",
        and that function's keywords. Models are given as files.
    inputs, output
        Files, folders of frames, or folders that hold clips at any depth; and a folder, which a
        job that is asked for a table does not need.
    jobs
        Files at once. Each has a process and an even part of `threads`; by default there is one
        for every four files, up to four. On a `cluster`, by default as many as it takes.
    cluster
        Any `concurrent.futures.Executor`, or the address of a Dask scheduler.
    resume
        Skip results that are complete and stem from the same inputs and options; redo the others.
    report
        A .json file for every outcome. It is written even if the batch is interrupted.
    overwrite
        Replace existing results.
    threads
        Cores in all, by default all of them; on a `cluster`, for each file, by default one.
    progress
        Called from any thread with the frames done and the share done, if that is known.
    on_outcome
        Called with each outcome, in order.

    Returns
    -------
    list of Outcome
        One for each input, in order.

    Raises
    ------
    FiguregroundError
        For a mistake that concerns the whole batch, before any work. A bad file raises nothing:
        its outcome has the status "failed" and an `error`.

    Examples
    --------
    >>> outcomes = figureground.run_batch("people", ["walk.mp4", "lost.mp4"], "masks/", end=0.1)
    >>> [outcome.status for outcome in outcomes]
    ['done', 'failed']
    """
    if job not in _JOBS:
        raise UsageError(f"`job` is one of {', '.join(_JOBS)}, not {job!r}.")
    paths = as_paths(inputs)
    return run_on_all(
        _JOBS[job](paths[0], output, overwrite=overwrite, **options),
        paths,
        Runner(jobs, threads, cluster),
        resume=resume,
        report=report,
        progress=progress,
        on_outcome=on_outcome,
    )
