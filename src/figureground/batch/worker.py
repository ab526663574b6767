"""A worker process: it takes pickled calls on standard input, and answers on standard output."""

import os
import pickle
import queue
import signal
import sys
import threading
import time
from contextlib import suppress

from figureground._core.interruption import Interrupted, interruption, signal_main_thread
from figureground._core.process import tune_process

NEWS, RESULT, FAILURE = range(3)
PATIENCE = 10  # seconds that a worker has for cleaning up

_outbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()


def tell(*news: object) -> None:
    """Pass `news` of the running call to whoever listens to it in the pool."""
    _outbox.put(pickle.dumps((NEWS, news)))


def serve() -> None:
    """Answer calls until the pool hangs up or dies; a running call then unwinds."""
    tune_process()
    calls: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    questions = os.fdopen(os.dup(0), "rb")
    answers = os.fdopen(os.dup(1), "wb")
    # On Windows, a library that loads waits for any read of standard input (NumPy's issue 24290).
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)  # whatever a library prints must not pass for an answer

    def listen() -> None:
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                calls.put(pickle.load(questions))
        signal_main_thread(signal.SIGTERM)
        calls.put(b"")
        time.sleep(PATIENCE)
        os._exit(1)  # a call that is stuck must not outlive the pool

    def speak() -> None:
        with suppress(OSError):
            while True:
                answers.write(_outbox.get())
                answers.flush()

    try:
        with interruption.on([signal.SIGTERM]):
            for side in listen, speak:
                threading.Thread(target=side, daemon=True).start()
            _answer(calls)
    except Interrupted as stop:
        sys.exit(stop.exit_status)


def _answer(calls: queue.SimpleQueue[bytes]) -> None:
    while call := calls.get():
        try:
            _outbox.put(pickle.dumps((RESULT, pickle.loads(call)())))
        except Exception as error:
            _outbox.put(pickle.dumps((FAILURE, error)))
