"""One job on many inputs: side by side, past bad files, and on from where it stopped."""

import time
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from figureground._core.errors import UsageError
from figureground._core.types import PathLike, Progress
from figureground.batch.attempts import Attempt, Task
from figureground.batch.job import Job, JobFiles
from figureground.batch.ledger import Ledger, Provenance
from figureground.batch.plan import Entry, Plan, plan_batch
from figureground.batch.report import Outcome, reporting
from figureground.batch.runner import Runner, in_order
from figureground.batch.tasks import check_plain, is_ours, located, make, provenance_of
from figureground.files.tables import join_tables
from figureground.files.targets import Target


def run_on_all(
    job: Job,
    inputs: Sequence[Path],
    runner: Runner,
    *,
    resume: bool,
    report: PathLike | None,
    progress: Progress | None,
    on_outcome: Callable[[Outcome], None],
) -> list[Outcome]:
    """Run `job` with each of `inputs` as its source; see `figureground.run_batch`."""
    began = time.perf_counter()
    check_plain(job)
    plan = plan_batch(job, inputs)
    ledger = _ledger(plan, resume)
    summaries = {
        "table": Target(plan.shared_table, None) if plan.shared_table else None,
        "report": None if report is None else Target.file(Path("report"), report, [".json"]),
    }
    _check_summaries(summaries, plan, lambda path: job.overwrite or is_ours(ledger, path, resume))
    outcomes = [Outcome(entry.job.path, "not run") for entry in plan.entries]

    def noted(number: int, outcome: Outcome) -> tuple[int, Outcome]:
        outcomes[number] = outcome  # at once, so that an interrupted batch reports it
        return number, outcome

    with ExitStack() as stack:
        if ledger:
            stack.callback(ledger.tidy)
            for kind, target in summaries.items():
                if target:
                    provenance = Provenance(f"{job.name} {kind}", [target.path], {}, {})
                    stack.enter_context(ledger.making(provenance, overwrite=job.overwrite))
        update_report = stack.enter_context(
            reporting(summaries["report"], job.name, outcomes, began)
        )
        ended = stack.enter_context(closing(_outcomes(plan, runner, ledger, resume, progress)))
        for outcome in in_order(noted(*one) for one in ended):
            on_outcome(outcome)
            update_report()
        if ledger and job.table_format and plan.shared_table:
            parts = _table_parts(job.table_format.role, plan, outcomes, ledger)
            if parts:  # where all failed, the last table is still the best
                join_tables(plan.shared_table, job.table_format.columns, parts)
    return outcomes


def _outcomes(
    plan: Plan, runner: Runner, ledger: Ledger | None, resume: bool, progress: Progress | None
) -> Generator[tuple[int, Outcome]]:
    """Each entry's number and outcome, as they end."""
    tasks: dict[int, Task[int]] = {}
    workers_ledger = ledger and Ledger(runner.locate(ledger.home), ledger.run)
    for number, entry in enumerate(plan.entries):
        source = entry.job.path
        if entry.error:
            yield number, Outcome(source, "failed", error=entry.error)
        elif resume and ledger and (notes := ledger.find(provenance_of(entry.job, entry.files))):
            yield number, Outcome(source, "skipped", plan.output_of(entry), **notes)
        else:
            call = partial(make, located(entry, runner), workers_ledger, resume)
            tasks[number] = Task(str(source), call)
    numbers = list(tasks)
    with closing(runner.run(list(tasks.values()), progress)) as ended:
        for index, attempt in ended:
            yield numbers[index], _outcome_of(plan, plan.entries[numbers[index]], attempt)


def _outcome_of(plan: Plan, entry: Entry, attempt: Attempt[int]) -> Outcome:
    return Outcome(
        input=entry.job.path,
        status="failed" if attempt.error else "done",
        output=None if attempt.error else plan.output_of(entry),
        frames=attempt.result or 0,
        seconds=attempt.seconds,
        tries=attempt.tries,
        error=attempt.error,
    )


def _ledger(plan: Plan, resume: bool) -> Ledger | None:
    """A lone result gets no records beside it, unless they are asked for."""
    if plan.folder:
        return Ledger(plan.folder)
    files = plan.entries[0].files
    return Ledger(files.output.parent) if resume and files.results else None


def _table_parts(
    role: str, plan: Plan, outcomes: list[Outcome], ledger: Ledger
) -> list[tuple[Path, Path]]:
    """Each input with its hidden table. Footage that ends early fails, but still has one."""
    return [
        (entry.job.path, part.path)
        for entry, outcome in zip(plan.entries, outcomes, strict=True)
        if (part := entry.files.results.get(role))
        and (not outcome.error or (ledger.owns(part.path, this_run=True) and part.path.exists()))
    ]


def _check_summaries(
    summaries: dict[str, Target | None], plan: Plan, may_replace: Callable[[Path], bool]
) -> None:
    if not any(summaries.values()):
        return
    JobFiles(summaries).check(lambda path: True)
    for target in filter(None, summaries.values()):
        reads = {path for entry in plan.entries for path in entry.files.reads.values()}
        target.check(reads, may_replace(target.path))
        if any(
            target.key == one.key for entry in plan.entries for one in entry.files.results.values()
        ):
            raise UsageError(f"{target.path}: is named for two results; rename one.")
