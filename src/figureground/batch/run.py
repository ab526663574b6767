"""One job on many inputs: side by side, past bad files, and on from where it stopped."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any

from figureground._core.checks import as_paths
from figureground._core.errors import UsageError
from figureground._core.types import PathLike
from figureground.batch.attempts import Task
from figureground.batch.job import Files
from figureground.batch.ledger import Ledger, Provenance
from figureground.batch.plan import Entry, Plan, plan_batch
from figureground.batch.report import Outcome, reporting
from figureground.batch.runner import Runner, Standing, in_order
from figureground.batch.tasks import (
    is_ours,
    job_named,
    keywords_for,
    located,
    make,
    provenance_of,
)
from figureground.files.tables import join_tables
from figureground.files.targets import Target


def run_batch(
    job: str,
    inputs: PathLike | Iterable[PathLike],
    output: PathLike,
    *,
    jobs: int | None = None,
    cluster: Executor | str | None = None,
    resume: bool = False,
    report: PathLike | None = None,
    overwrite: bool = False,
    threads: int | None = None,
    progress: Callable[[Standing], None] = lambda standing: None,
    on_outcome: Callable[[Outcome], None] = lambda outcome: None,
    **options: Any,
) -> list[Outcome]:
    """Run a file-to-file job on many inputs, and return their outcomes in order.

    Parameters
    ----------
    job, options
        "matte", "plate", "subtract", "skin", "people", "cut", "extract" or "energy", and that
        function's keywords. Models are given as files.
    inputs, output
        Files, folders of frames, or folders that hold clips at any depth; and a folder.
    jobs, threads, cluster
        Files at once, cores in all, and any `concurrent.futures.Executor` or the address of a Dask
        scheduler; see `figureground.batch.runner.Runner`.
    resume
        Skip results that are complete and stem from the same inputs and options; redo the others.
    report
        A .json file for every outcome. It is written even if the batch is interrupted.
    progress, on_outcome
        Called as the work goes on, from any thread; and with each outcome, in order.

    Raises
    ------
    FiguregroundError
        For a mistake that concerns the whole batch, before any work. A bad file raises nothing:
        its outcome has the status "failed" and an `error`.
    """
    began, runner, spec = time.perf_counter(), Runner(jobs, threads, cluster), job_named(job)
    plan = plan_batch(spec, as_paths(inputs), keywords_for(spec, output=output, **options))
    ledger = _ledger(plan, resume)
    summaries = {
        "table": Target(plan.shared_table, None) if plan.shared_table else None,
        "report": None if report is None else Target.file(Path("report"), report, [".json"]),
    }
    outcomes = [Outcome(entry.source, "not run") for entry in plan.entries]

    def settled() -> Iterator[tuple[int, Outcome]]:
        tasks: dict[int, Task[int]] = {}
        for number, entry in enumerate(plan.entries):
            if entry.error:
                outcomes[number] = Outcome(entry.source, "failed", error=entry.error)
            elif resume and ledger and (notes := ledger.find(provenance_of(job, entry))):
                outcomes[number] = Outcome(entry.source, "skipped", _output(entry), **notes)
            else:
                moved = ledger and Ledger(runner.locate(ledger.home), ledger.run)
                call = partial(make, job, located(entry, runner), moved, resume, overwrite)
                tasks[number] = Task(str(entry.source), call)
                continue
            yield number, outcomes[number]
        numbers = list(tasks)
        for at, tried in stack.enter_context(closing(runner.run([*tasks.values()], progress))):
            entry = plan.entries[numbers[at]]
            made = None if tried.error else _output(entry)
            outcomes[numbers[at]] = Outcome(
                entry.source,
                "failed" if tried.error else "done",
                made,
                tried.result or 0,
                tried.seconds,
                tried.tries,
                tried.error,
            )
            yield numbers[at], outcomes[numbers[at]]

    _check_summaries(summaries, plan, lambda path: overwrite or is_ours(ledger, path, resume))
    with ExitStack() as stack:
        if ledger:
            stack.callback(ledger.tidy)
            for kind, target in summaries.items():
                if target:
                    provenance = Provenance(f"{job} {kind}", [target.path], {}, "{}")
                    stack.enter_context(ledger.making(provenance, overwrite=overwrite))
        update_report = stack.enter_context(reporting(summaries["report"], job, outcomes, began))
        for outcome in in_order(settled()):
            on_outcome(outcome)
            update_report()
        if ledger and spec.table and plan.shared_table:
            parts = _table_parts(spec.table.role, plan, outcomes, ledger)
            if parts:  # where all failed, the last table is still the best
                join_tables(plan.shared_table, spec.table.columns, parts)
    return outcomes


def _ledger(plan: Plan, resume: bool) -> Ledger | None:
    """A lone result gets no records beside it, unless they are asked for."""
    if plan.folder:
        return Ledger(plan.folder)
    target = plan.entries[0].files.results.get("output")
    return Ledger(target.path.parent) if resume and target else None


def _output(entry: Entry) -> Path:
    target = entry.files.results.get("output")
    return target.path if target else Path(entry.options["output"])


def _table_parts(
    role: str, plan: Plan, outcomes: list[Outcome], ledger: Ledger
) -> list[tuple[Path, Path]]:
    """Each input with its hidden table. Footage that ends early fails, but still has one."""
    return [
        (entry.source, part.path)
        for entry, outcome in zip(plan.entries, outcomes, strict=True)
        if (part := entry.files.results.get(role))
        and (not outcome.error or (ledger.owns(part.path, this_run=True) and part.path.exists()))
    ]


def _check_summaries(
    summaries: dict[str, Target | None], plan: Plan, may_replace: Callable[[Path], bool]
) -> None:
    if not any(summaries.values()):
        return
    Files(summaries).check(lambda path: True)
    for target in filter(None, summaries.values()):
        reads = {path for entry in plan.entries for path in entry.files.reads.values()}
        target.check(reads, may_replace(target.path))
        if any(
            target.key == one.key for entry in plan.entries for one in entry.files.results.values()
        ):
            raise UsageError(f"{target.path}: is named for two results; rename one.")
