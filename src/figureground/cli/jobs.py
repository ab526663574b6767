"""Running a command's inputs as a batch, and saying how each went."""

import json
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from typer import Exit

from figureground.cli.output import complain, say, showing_progress

if TYPE_CHECKING:
    from figureground.batch.attempts import Attempt
    from figureground.batch.job import Job
    from figureground.batch.report import Outcome


class BatchOptions(NamedTuple):
    """The options that every file-to-file command has, and that are not its job's."""

    jobs: int | None
    cluster: str | None
    resume: bool
    report: Path | None
    as_json: bool


def run_job(job: Job, inputs: list[Path], batch: BatchOptions) -> None:
    """Run a job on each input, say how each went, and exit with status 1 if any failed."""
    from figureground.batch.run import run_on_all
    from figureground.batch.runner import Runner

    complaints: set[str] = set()

    def tell(outcome: Outcome) -> None:
        if outcome.error and outcome.error not in complaints:  # a bad model fails every input
            complaints.add(outcome.error)
            complain(outcome.error)
        elif outcome.status == "done":
            rate = (
                f"{outcome.frames} frames, {outcome.frames / outcome.seconds:.1f} frames a second"
            )
            say(f"Wrote {outcome.output}" + (f" ({rate})" if outcome.frames > 1 else ""))
        if batch.as_json:
            print(json.dumps(outcome.as_json()), flush=True)

    with showing_progress(inputs[0].name if len(inputs) == 1 else job.name, "frames") as progress:
        outcomes = run_on_all(
            job,
            inputs,
            Runner(batch.jobs, job.threads, batch.cluster),
            resume=batch.resume,
            report=batch.report,
            progress=progress,
            on_outcome=tell,
        )
    counts = Counter(outcome.status for outcome in outcomes)
    if len(outcomes) > 1 or counts["skipped"]:
        done, skipped, failed = (counts[status] for status in ("done", "skipped", "failed"))
        say(f"{done} done, {skipped} skipped as complete, {failed} failed.")
    raise Exit(bool(counts["failed"]))


class Answers:
    """For commands that print their results: passes those on, and reports the failures."""

    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self.failed = False

    def of[Result](
        self, batch: Callable[..., Generator[tuple[Path, Attempt[Result]]]]
    ) -> Iterator[tuple[Path, Result]]:
        """Each good input of `batch(progress)`, with its result."""
        with (
            showing_progress("reading", "frames") as progress,
            closing(batch(progress)) as attempts,
        ):
            for source, attempt in attempts:
                if attempt.result is not None:
                    yield source, attempt.result
                    continue
                self.failed = True
                complain(str(attempt.error))
                if self._as_json:
                    print(json.dumps({"input": str(source), "error": attempt.error}), flush=True)
