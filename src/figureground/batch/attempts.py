"""One try at one task, wherever it runs, and what comes back from it."""

import logging
import os
import secrets
import time
import traceback
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from figureground._core.errors import FiguregroundError
from figureground._core.interruption import interruption
from figureground._core.types import Progress

_LAUNCH = secrets.token_hex(8)


class Task[Result](NamedTuple):
    """The name for messages, and a picklable `call(threads=..., progress=...)`."""

    name: str
    call: Callable[..., Result]


@dataclass(frozen=True)
class Attempt[Result]:
    """A task's result or error, its seconds, what it logged elsewhere, and the tries it took."""

    result: Result | None
    error: str | None
    seconds: float = 0
    notices: tuple[tuple[int, str], ...] = ()
    tries: int = 1


class _Notices(logging.Handler):
    """Holds what a worker logs, until a task's end takes it to the caller."""

    def __init__(self) -> None:
        super().__init__()
        self._held: deque[tuple[int, str]] = deque()

    def emit(self, record: logging.LogRecord) -> None:
        self._held.append((record.levelno, record.getMessage()))

    def take(self) -> tuple[tuple[int, str], ...]:
        taken = []
        with suppress(IndexError):
            while True:
                taken.append(self._held.popleft())
        return tuple(taken)


_notices = _Notices()


def this_process() -> str:
    """A name that no other process on any machine has, forks included."""
    return f"{_LAUNCH}-{os.getpid()}"


def attempt[Result](
    task: Task[Result], threads: int, caller: str, progress: Progress | None = None
) -> Attempt[Result]:
    """Run a task for the process named `caller`. No failure of one file may end a batch."""
    if caller != this_process():
        log = logging.getLogger("figureground")
        log.addHandler(_notices)
        log.setLevel(logging.DEBUG)  # the caller's own level decides what is shown
    began = time.perf_counter()
    result = None
    message = None
    try:
        result = task.call(threads=threads, progress=progress)
    except FiguregroundError as error:
        message = str(error)
    except MemoryError:
        message = f"{task.name}: memory ran out; use fewer `jobs`, or scale it down."
    except OSError as error:
        message = f"{task.name}: {error}."
    except Exception as error:
        logging.getLogger(__name__).debug("%s", traceback.format_exc())
        message = (
            f"{task.name}: met a fault in figureground ({error!r}); "
            "please report it, with what --debug shows."
        )
    if message:
        interruption.check()
    return Attempt(result, message, time.perf_counter() - began, _notices.take())
