"""Messages and progress bars, all on standard error."""

import logging
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from figureground._core.types import Progress

# The running command's flag for each of the library's arguments, which messages put in backticks.
FLAGS: dict[str, str] = {}


def printable(text: str) -> str:
    """One line of plain text: a file's name may hold line breaks or terminal codes."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def say(message: str) -> None:
    message = re.sub(r"`(\w+)`", lambda name: FLAGS.get(name[1], name[0]), message)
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


@contextmanager
def showing_progress(title: str, unit: str) -> Iterator[Progress]:
    """Yield a `progress` that counts in `unit` beside a bar, which is drawn only on a terminal."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True, soft_wrap=True)
    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.fields[count]}", markup=False),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # results in a pipe must stay there
        refresh_per_second=4,
        disable=not console.is_terminal,
    )
    task = bar.add_task(printable(title), total=None, count="")
    began = time.perf_counter()

    def update(done: int, share: float | None) -> None:
        count = f"{done} {unit}" if done else ""
        if done and unit == "frames":
            count += f", {done / (time.perf_counter() - began):.1f} a second"
        bar.update(task, total=None if share is None else 1, completed=share, count=count)

    with bar:
        yield update
