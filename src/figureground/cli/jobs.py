"""Running a job on each input in turn, and saying how it went."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from figureground._core.errors import FiguregroundError
from figureground.cli.output import complain, printable, progress_bar, say

if TYPE_CHECKING:
    from figureground.workflows.running import Report


def run_each(sources: list[Path], job: Callable[..., "Report"], as_json: bool) -> bool:
    """Call `job(source, progress=...)` for every source, and say whether any failed."""
    failed = False
    for source in sources:
        try:
            with _frame_progress(source) as progress:
                report = job(source, progress=progress)
        except FiguregroundError as error:
            complain(str(error))
            outcome: dict[str, object] = {"error": str(error)}
            failed = True
        else:
            rate = f"{report.frames} frames, {report.frames / report.seconds:.1f} frames a second"
            say(f"Wrote {report.output}" + (f" ({rate})" if report.frames > 1 else ""))
            outcome = {**vars(report), "output": str(report.output)}
        if as_json:
            print(json.dumps({"input": str(source), **outcome}), flush=True)
    return failed


@contextmanager
def _frame_progress(source: Path) -> Iterator[Callable[[int, float | None], None]]:
    with progress_bar() as bar:
        task, began = bar.add_task(printable(source.name), total=None, detail=""), time.monotonic()

        def update(frames: int, share: float | None) -> None:
            detail = f"{frames} frames, {frames / (time.monotonic() - began):.1f} a second"
            bar.update(task, total=None if share is None else 1, completed=share, detail=detail)

        yield update
