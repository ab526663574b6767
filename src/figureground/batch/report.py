"""What became of each input of a batch, and the file that lists it."""

import json
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from figureground._core.errors import OutputError
from figureground._core.files import staged
from figureground.files.targets import Target

Status = Literal["done", "skipped", "failed", "not run"]

_VERSION = 1
_SAVE_SECONDS = 10  # between updates of the report


@dataclass(frozen=True)
class Outcome:
    """What became of one input of a batch.

    Attributes
    ----------
    status
        "done", "skipped" as complete, "failed" with an `error`, or "not run".
    output, frames, seconds
        As in a `Report`. A skipped input has those of when it was done.
    tries
        More than one if its worker died.
    """

    input: Path
    status: Status
    output: Path | None = None
    frames: int = 0
    seconds: float = 0
    tries: int = 0
    error: str | None = None

    def as_json(self) -> dict[str, object]:
        """Plain values, without those that are None."""
        known = {name: value for name, value in vars(self).items() if value is not None}
        return {name: str(one) if isinstance(one, Path) else one for name, one in known.items()}


@contextmanager
def reporting(
    target: Target | None, job: str, outcomes: list[Outcome], began: float
) -> Iterator[Callable[[], None]]:
    """Write `outcomes` now and at the end; the function yielded does so again if it is time."""
    saved_at = began

    def write(*, is_last: bool = True) -> None:
        nonlocal saved_at
        saved_at = time.perf_counter()
        if target:
            report = {
                "version": _VERSION,
                "job": job,
                "seconds": saved_at - began,
                "counts": Counter(outcome.status for outcome in outcomes),
                "files": [outcome.as_json() for outcome in outcomes],
            }
            with staged(target.path, is_precious=is_last) as draft:
                draft.write_text(json.dumps(report, indent=1) + "\n")

    def update() -> None:
        if target and time.perf_counter() - saved_at > _SAVE_SECONDS:
            # Someone may be reading it, which on Windows must not end the batch.
            with suppress(OutputError):
                write(is_last=False)

    write()  # an unwritable place fails before the work
    try:
        yield update
    finally:
        write()
