"""Stopping on a signal, in a process that is ours alone: the command or a worker.

Python runs a handler wherever the main thread happens to be. An exception there can leave a
library's lock held, and in a finaliser or a callback from C it is dropped or becomes another.
"""

import _thread
import signal
import sys
import threading
import time
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import FrameType

_PAUSE = 0.01  # seconds between repeats of a signal that has not taken effect
_PATIENCE = 1  # seconds for a library to return; after that it is taken to be waiting


class Interrupted(BaseException):
    """Ctrl-C or a request to stop. Typer would swallow a KeyboardInterrupt without a word."""

    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.exit_status = 128 + number


class _Interruption:
    """Raises `Interrupted` once the main thread is in our own code, and again if that is lost."""

    def __init__(self) -> None:
        self._number: int | None = None
        self._deadline = 0.0
        self._raised: weakref.WeakSet[Interrupted] = weakref.WeakSet()  # empty again if lost
        self._is_over = False

    @contextmanager
    def on(self, numbers: Iterable[int]) -> Iterator[None]:
        """After any of these signals, the block ends in `Interrupted`. Later ones do nothing."""
        report = sys.unraisablehook
        sys.unraisablehook = lambda lost: None if lost.exc_type is Interrupted else report(lost)
        for number in numbers:
            signal.signal(number, self._handle)
        try:
            yield
        finally:
            self._is_over = True
            self.check()

    def check(self) -> None:
        """Raise `Interrupted` if a signal came: an error since then is only its consequence."""
        if self._number is not None:
            raise self._remembered(Interrupted(self._number))

    def _handle(self, number: int, frame: FrameType | None) -> None:
        if self._is_over or self._raised:  # a second signal must not cut the clean-up short
            return
        if self._number is None:
            self._deadline = time.monotonic() + _PATIENCE
            self._number = number
            _thread.start_new_thread(self._insist, (number,))  # a Thread would take locks
        if _is_ours(frame) or time.monotonic() > self._deadline:
            self.check()

    def _remembered(self, stop: Interrupted) -> Interrupted:
        """Apart from `check`, where a variable would keep the exception alive by its traceback."""
        self._raised.add(stop)
        return stop

    def _insist(self, number: int) -> None:
        while not self._is_over:
            if not self._raised:
                signal_main_thread(number)
            time.sleep(_PAUSE)


def _is_ours(frame: FrameType | None) -> bool:
    module = frame.f_globals.get("__name__", "") if frame else ""
    return module.startswith("figureground.") and module != __name__


def signal_main_thread(number: int) -> None:
    """Have its handler run. Only a real signal also ends a wait, and Windows has none to send."""
    if sys.platform == "win32":
        _thread.interrupt_main(signal.Signals(number))
    else:
        signal.pthread_kill(threading.main_thread().ident or 0, number)


interruption = _Interruption()
