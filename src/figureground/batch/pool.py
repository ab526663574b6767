"""Worker processes that fail one at a time.

`ProcessPoolExecutor` loses every running call when one process dies, leaves its workers behind
when it is killed itself, and runs the caller's script again in each of them.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from figureground.batch.worker import FAILURE, NEWS, PATIENCE

# Ctrl-C reaches every process of the terminal, and it is the pool's to act on.
_START = (
    "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    "from figureground.batch.worker import serve; serve()"
)


class WorkerPool:
    """Up to `size` processes, each started when it is first needed and replaced if it dies."""

    def __init__(self, size: int) -> None:
        self._drivers = ThreadPoolExecutor(size)
        self._workers: dict[int, subprocess.Popen[bytes]] = {}  # by the thread that drives each
        self._lock = threading.Lock()
        self._closed = False

    def submit[Result](
        self, call: Callable[[], Result], listener: Callable[..., None]
    ) -> Future[Result]:
        """Run `call` in a worker; `listener` gets what it passes to `worker.tell`."""
        return self._drivers.submit(self._drive, call, listener)

    def close(self) -> None:
        """Stop all calls, and wait for the workers to end."""
        with self._lock:
            self._closed = True
            workers = list(self._workers.values())
        self._drivers.shutdown(wait=False, cancel_futures=True)
        _dismiss(workers)
        self._drivers.shutdown()

    def _drive[Result](self, call: Callable[[], Result], listener: Callable[..., None]) -> Result:
        question = pickle.dumps(pickle.dumps(call))
        worker = self._own_worker()
        assert worker.stdin and worker.stdout
        try:
            worker.stdin.write(question)
            worker.stdin.flush()
            answer: tuple[int, Any]
            while (answer := pickle.load(worker.stdout))[0] == NEWS:
                listener(*answer[1])
        except (EOFError, OSError, ValueError, pickle.UnpicklingError) as error:
            _dismiss([worker])
            raise BrokenExecutor(f"exit status {worker.returncode}") from error
        if answer[0] == FAILURE:
            raise answer[1]
        return answer[1]

    def _own_worker(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closed:
                raise BrokenExecutor("the pool is closed")
            worker = self._workers.get(threading.get_ident())
            if worker is None or worker.poll() is not None:
                _dismiss([worker] if worker else [])
                worker = self._workers[threading.get_ident()] = subprocess.Popen(
                    [sys.executable, "-P", "-c", _START],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                )
            return worker


def _dismiss(workers: list[subprocess.Popen[bytes]]) -> None:
    for worker in workers:
        assert worker.stdin
        with suppress(OSError):
            worker.stdin.close()
    for worker in workers:
        with suppress(subprocess.TimeoutExpired):
            worker.wait(PATIENCE)
        worker.kill()
        worker.wait()
        assert worker.stdout
        worker.stdout.close()
