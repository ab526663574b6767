"""Running a command's inputs as a batch, and saying how each went."""

import json
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from typer import Exit

import figureground
from figureground.cli.output import batch_bar, complain, say

if TYPE_CHECKING:
    from figureground.batch.attempts import Attempt
    from figureground.batch.report import Outcome

Result = TypeVar("Result")


def run_job(job: str, *, inputs: list[Path], as_json: bool, **options: Any) -> None:
    """Run a file-to-file command, whose parameters are named like the keywords of its job."""
    complaints: set[str] = set()

    def tell(outcome: "Outcome") -> None:
        if outcome.error and outcome.error not in complaints:  # a bad model fails every input
            complaints.add(outcome.error)
            complain(outcome.error)
        elif outcome.status == "done":
            rate = (
                f"{outcome.frames} frames, {outcome.frames / outcome.seconds:.1f} frames a second"
            )
            say(f"Wrote {outcome.output}" + (f" ({rate})" if outcome.frames > 1 else ""))
        if as_json:
            print(json.dumps(outcome.as_json()), flush=True)

    with batch_bar(inputs[0].name if len(inputs) == 1 else job) as progress:
        outcomes = figureground.run_batch(
            job, inputs, progress=progress, on_outcome=tell, **options
        )
    counts = Counter(outcome.status for outcome in outcomes)
    if len(outcomes) > 1 or counts["skipped"]:
        done, skipped, failed = counts["done"], counts["skipped"], counts["failed"]
        say(f"{done} done, {skipped} skipped as complete, {failed} failed.")
    raise Exit(bool(counts["failed"]))


class Answers:
    """For commands that print their results: passes those on, and reports the failures."""

    def __init__(self, as_json: bool) -> None:
        self._as_json, self.failed = as_json, False

    def of(
        self, batch: Callable[..., Generator[tuple[Path, "Attempt[Result]"]]]
    ) -> Iterator[tuple[Path, Result]]:
        """Each good input of `batch(progress)`, with its result."""
        with batch_bar("reading") as progress, closing(batch(progress)) as attempts:
            for source, tried in attempts:
                if tried.result is not None:
                    yield source, tried.result
                    continue
                self.failed = True
                complain(str(tried.error))
                if self._as_json:
                    print(json.dumps({"input": str(source), "error": tried.error}), flush=True)
