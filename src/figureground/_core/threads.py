"""One thread budget for OpenCV, PyAV, ONNX Runtime and our own stages."""

import os
import queue
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress

import cv2

from figureground._core.errors import TruncatedError, UsageError

_PAUSE = 0.2  # seconds


def thread_budget(threads: int | None) -> int:
    """`threads`, but no more than the cores that this process may use, which is the default."""
    if threads is not None and threads < 1:
        raise UsageError(f"`threads` must be 1 or more, not {threads}.")
    cores = os.process_cpu_count() or 1
    return min(threads or cores, cores)


class _OpenCvThreads:
    """OpenCV has one pool for the process, and jobs on several threads end in any order."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._wanted: list[int] = []  # the host's own setting, then each running job's

    @contextmanager
    def __call__(self, threads: int) -> Iterator[None]:
        """Hold the pool to `threads` for the length of a job."""
        with self._lock:
            self._wanted = [*(self._wanted or [cv2.getNumThreads()]), threads]
            cv2.setNumThreads(threads)
        try:
            yield
        finally:
            with self._lock:
                del self._wanted[self._wanted.index(threads, 1)]
                cv2.setNumThreads(self._wanted[-1])
                if len(self._wanted) == 1:
                    self._wanted.clear()


opencv_threads = _OpenCvThreads()


def queue_depth(threads: int) -> int:
    """Frames that may wait between one stage and the next."""
    return 2 if threads > 1 else 0


def wait_for[Item](waiting: queue.SimpleQueue[Item]) -> Item:
    """The queue's next item. On Windows, Ctrl-C gets through only between waits."""
    while True:
        with suppress(queue.Empty):
            return waiting.get(timeout=_PAUSE)


class Conveyor[Item]:
    """Carries items from one thread to another, with room for `depth` of them.

    `queue.Queue` takes its locks in Python, where Ctrl-C can leave them held or release them twice.
    """

    def __init__(self, depth: int) -> None:
        self.is_abandoned = False
        self._items: queue.SimpleQueue[Item] = queue.SimpleQueue()
        self._room: queue.SimpleQueue[None] = queue.SimpleQueue()
        for _ in range(depth):
            self._room.put(None)

    def put(self, item: Item) -> None:
        if not self.is_abandoned:
            wait_for(self._room)
            self._items.put(item)

    def get(self) -> Item:
        item = wait_for(self._items)
        self._room.put(None)
        return item

    def abandon(self) -> None:
        """No more will be taken, so `put` waits no longer."""
        self.is_abandoned = True
        self._room.put(None)


def map_ahead[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """`map` on a pool of threads, in order, holding no more items than there are threads."""
    if threads == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        try:
            for item in items:
                pending.append(pool.submit(function, item))
                if len(pending) > threads:
                    yield pending.popleft().result()
        except TruncatedError:
            yield from (future.result() for future in pending)
            raise
        yield from (future.result() for future in pending)


@contextmanager
def begun[Result](function: Callable[[], Result], threads: int) -> Iterator[Callable[[], Result]]:
    """Start `function` beside the block, if there are threads to spare; calling gets its result."""
    with ThreadPoolExecutor(1) as pool:
        yield pool.submit(function).result if threads > 1 else function


def run_in_parts(function: Callable[[int, int], object], count: int, threads: int) -> None:
    """Call `function(first, last)` on even parts of range(`count`), one part a thread."""
    if threads <= 1:
        function(0, count)
        return
    borders = [count * part // threads for part in range(threads + 1)]
    with ThreadPoolExecutor(threads - 1) as pool:
        others = pool.map(function, borders[1:-1], borders[2:])
        function(0, borders[1])
        list(others)


def run_ahead[Item](items: Iterable[Item], depth: int) -> Generator[Item]:
    """Yield `items` in order while a thread works up to `depth` of them ahead.

    An exception arrives in its turn, after the items before it. Closing the generator stops the
    thread and waits for it. A depth of 0 uses no thread.
    """
    if depth == 0:
        yield from items
        return
    ready: Conveyor[tuple[Item] | BaseException | None] = Conveyor(depth)

    def produce() -> None:
        try:
            for item in items:
                ready.put((item,))
                if ready.is_abandoned:
                    return
            ready.put(None)
        except BaseException as error:
            ready.put(error)
        finally:
            if isinstance(items, Generator):
                items.close()

    worker = threading.Thread(target=produce, daemon=True)
    worker.start()
    try:
        while isinstance(entry := ready.get(), tuple):
            yield entry[0]
        if entry is not None:
            raise entry
    finally:
        ready.abandon()
        worker.join()
