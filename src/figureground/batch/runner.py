"""Running tasks side by side on one budget of threads, and again if their worker dies."""

import logging
import queue
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from figureground._core.errors import UsageError
from figureground._core.threads import thread_budget, wait_for
from figureground._core.types import PathLike, Progress
from figureground.batch.attempts import Attempt, Task, attempt, this_process
from figureground.batch.cluster import dask_executor
from figureground.batch.pool import WorkerPool
from figureground.batch.worker import tell

type Submit[Result] = Callable[[int], Future[Attempt[Result]]]

_TRIES = 3  # of a task whose worker dies
_TASKS_A_WORKER = 4  # fewer do not pay for starting it
_MOST_WORKERS = 4  # by default; each may hold a gigabyte or two
_MOST_WAITING = 10_000  # tasks handed to an executor at once

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Runner:
    """Where tasks run; `figureground.run_batch` describes the three options."""

    jobs: int | None = None
    threads: int | None = None
    cluster: Executor | str | None = None

    def __post_init__(self) -> None:
        thread_budget(self.threads)
        if self.jobs is not None and self.jobs < 1:
            raise UsageError(f"`jobs` must be 1 or more, not {self.jobs}.")

    def locate(self, path: PathLike) -> Path:
        """The path as a worker must be given it; a cluster's have their own working folders."""
        return Path(path) if self.cluster is None else Path(path).absolute()

    def run[Result](
        self,
        tasks: Sequence[Task[Result]],
        progress: Progress | None = None,
    ) -> Generator[tuple[int, Attempt[Result]]]:
        """Each task's number and its last attempt, as they end. Closing this stops the rest."""
        if not tasks:
            return
        tally = _Tally(len(tasks), progress)
        with ExitStack() as stack:
            submit, at_once = self._submitter(tasks, tally, stack)
            ended = stack.enter_context(closing(_retrying(tasks, submit, at_once)))
            for number, last_attempt in ended:
                for level, message in last_attempt.notices:
                    _log.log(level, "%s", message)
                tally.end(number)
                yield number, last_attempt

    def map[Result](
        self,
        function: Callable[..., Result],
        sources: Sequence[Path],
        progress: Progress | None = None,
    ) -> Generator[tuple[Path, Attempt[Result]]]:
        """Each source, in order, with its attempt at `function(source, threads=...)`."""
        with closing(self.run(self.tasks(function, sources), progress)) as ended:
            yield from zip(sources, in_order(ended), strict=True)

    def tasks[Result](
        self, function: Callable[..., Result], sources: Iterable[Path]
    ) -> list[Task[Result]]:
        """A task of `function(source, threads=...)` for each source."""
        return [Task(str(one), partial(_quietly, function, self.locate(one))) for one in sources]

    def _submitter[Result](
        self, tasks: Sequence[Task[Result]], tally: _Tally, stack: ExitStack
    ) -> tuple[Submit[Result], int]:
        caller = this_process()
        cluster = self.cluster
        if cluster is not None:
            executor = (
                stack.enter_context(dask_executor(cluster)) if isinstance(cluster, str) else cluster
            )
            return (
                lambda number: executor.submit(attempt, tasks[number], self.threads or 1, caller),
                self.jobs or _MOST_WAITING,
            )
        budget = thread_budget(self.threads)
        usual = min(budget, len(tasks) // _TASKS_A_WORKER, _MOST_WORKERS)
        jobs = max(1, min(self.jobs or usual, self.threads or len(tasks), len(tasks)))
        if jobs == 1:

            def run_here(number: int) -> Future[Attempt[Result]]:
                future: Future[Attempt[Result]] = Future()
                future.set_result(attempt(tasks[number], budget, caller, tally.listener(number)))
                return future

            return run_here, 1
        pool = stack.enter_context(closing(WorkerPool(jobs)))
        share = max(1, budget // jobs)
        return (
            lambda number: pool.submit(
                partial(attempt, tasks[number], share, caller, tell), tally.listener(number)
            ),
            2 * jobs,
        )


def in_order[Result](numbered: Iterable[tuple[int, Result]]) -> Iterator[Result]:
    """Items that arrive in any order with their numbers, from number 0 on."""
    early = {}
    due = 0
    for number, item in numbered:
        early[number] = item
        while due in early:
            yield early.pop(due)
            due += 1


def _quietly[Result](
    function: Callable[..., Result], source: Path, *, threads: int, progress: object
) -> Result:
    return function(source, threads=threads)


def _retrying[Result](
    tasks: Sequence[Task[Result]], submit: Submit[Result], at_once: int
) -> Generator[tuple[int, Attempt[Result]]]:
    waiting = deque(range(len(tasks)))
    tries = [0] * len(tasks)
    running: dict[Future[Attempt[Result]], int] = {}
    ended: queue.SimpleQueue[Future[Attempt[Result]]] = queue.SimpleQueue()
    try:
        while waiting or running:
            while waiting and len(running) < at_once:
                tries[number := waiting.popleft()] += 1
                try:
                    future = submit(number)
                except Exception as error:  # an executor that is broken for good
                    (future := Future()).set_exception(error)
                running[future] = number
                future.add_done_callback(ended.put)
            number = running.pop(future := wait_for(ended))
            name = tasks[number].name
            try:
                last_attempt = future.result()
            except Exception as error:  # a task's own errors are in its attempt
                if isinstance(error, BrokenExecutor) and tries[number] < _TRIES:
                    _log.warning("%s: its worker died (%s); trying again.", name, error)
                    waiting.appendleft(number)
                    continue
                last_attempt = Attempt(None, f"{name}: {_loss(error)}")
            yield number, replace(last_attempt, tries=tries[number])
    finally:
        for future in running:
            future.cancel()


def _loss(error: Exception) -> str:
    cause = str(error).partition("\n")[0] or type(error).__name__
    if isinstance(error, BrokenExecutor):
        return f"its worker died ({cause}); if memory ran out, use fewer jobs."
    return f"the cluster gave it up or was lost ({cause}); check its logs, and resume."


class _Tally:
    """Adds up the progress of all tasks, which any thread may report."""

    def __init__(self, total: int, progress: Progress | None) -> None:
        self._total = total
        self._progress = progress
        self._lock = threading.Lock()
        self._done = self._frames = 0
        self._running: dict[int, tuple[int, float | None]] = {}
        self._report()

    def listener(self, number: int) -> Progress:
        def update(frames: int, share: float | None) -> None:
            with self._lock:
                self._running[number] = frames, share
                self._report()

        return update

    def end(self, number: int) -> None:
        with self._lock:
            self._done += 1
            self._frames += self._running.pop(number, (0, None))[0]
            self._report()

    def _report(self) -> None:
        running = self._running.values()
        share = (self._done + sum(share or 0 for _, share in running)) / self._total
        frames = self._frames + sum(frames for frames, _ in running)
        if self._progress:
            self._progress(frames, share or None)
