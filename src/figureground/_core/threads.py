"""One thread budget for OpenCV, PyAV, ONNX Runtime and our own stages."""

import os
import queue
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import cv2

from figureground._core.errors import TruncatedError, UsageError

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_budget(threads: int | None) -> int:
    """`threads`, or by default the number of cores that this process may use."""
    if threads is None:
        pinned = hasattr(os, "sched_getaffinity")
        return len(os.sched_getaffinity(0)) if pinned else os.cpu_count() or 1
    if threads < 1:
        raise UsageError(f"threads must be 1 or more, not {threads}.")
    return threads


@contextmanager
def opencv_threads(threads: int) -> Iterator[None]:
    """Hold OpenCV's process-wide pool to `threads` for the length of a job."""
    before = cv2.getNumThreads()
    cv2.setNumThreads(threads)
    try:
        yield
    finally:
        cv2.setNumThreads(before)


def map_ahead(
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


def run_ahead(items: Iterable[Item], depth: int) -> Generator[Item]:
    """Yield `items` in order while a thread works up to `depth` of them ahead.

    An exception arrives in its turn, after the items before it. Closing the generator stops the
    thread and waits for it. A depth of 0 uses no thread.
    """
    if depth == 0:
        yield from items
        return
    ready: queue.Queue[tuple[Item] | BaseException | None] = queue.Queue(depth)
    unwanted = threading.Event()

    def produce() -> None:
        try:
            for item in items:
                ready.put((item,))
                if unwanted.is_set():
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
        unwanted.set()
        while worker.is_alive():
            while not ready.empty():
                ready.get()
            worker.join(0.005)
