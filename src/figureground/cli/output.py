"""Messages and progress bars, all on standard error."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

    from figureground.batch.runner import Standing


def printable(text: str) -> str:
    """One line of plain text: a file's name may hold line breaks or terminal codes."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def complain(message: str) -> None:
    say(f"error: {message}")


class Notices(logging.Handler):
    """Prints the library's notices, above the progress bar if there is one."""

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno == logging.DEBUG:
            for line in record.getMessage().splitlines():
                say(line)
            return
        say(("warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


def progress_bar() -> "Progress":
    """A bar with each task's `detail` field beside it, drawn only on a terminal."""
    from rich.console import Console
    from rich.progress import (
        BarColumn,
        Progress,
        TaskProgressColumn,
        TextColumn,
        TimeRemainingColumn,
    )

    console = Console(stderr=True, soft_wrap=True)
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TextColumn("{task.fields[detail]}", markup=False),
        TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # results in a pipe must stay there
        refresh_per_second=4,
        disable=not console.is_terminal,
    )


@contextmanager
def batch_bar(name: str) -> Iterator[Callable[["Standing"], None]]:
    """Yield a `progress(standing)` that draws one bar for all files."""
    with progress_bar() as bar:
        task, began = bar.add_task(printable(name), total=None, detail=""), time.monotonic()

        def update(standing: "Standing") -> None:
            done, total, share, frames = standing
            parts = [f"{done} of {total} files"] if total > 1 else []
            if frames:
                parts.append(f"{frames} frames, {frames / (time.monotonic() - began):.1f} a second")
            bar.update(
                task, total=None if share is None else 1, completed=share, detail=", ".join(parts)
            )

        yield update


@contextmanager
def counting(what: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a `progress(done, count)` that draws a bar."""
    with progress_bar() as bar:
        task = bar.add_task(what, total=None, detail="")
        yield lambda done, count: bar.update(
            task, completed=done, total=count, detail=f"{done} of {count}"
        )
