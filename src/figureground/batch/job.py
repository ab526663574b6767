"""A file-to-file job: its options, the files that it reads and writes, and running it."""

import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from inspect import signature
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from figureground._core.errors import UsageError
from figureground._core.threads import opencv_threads, thread_budget
from figureground._core.types import PathLike, Progress
from figureground.files.targets import STANDARD_OUTPUT, Target


@dataclass(frozen=True)
class Report:
    """What a file-to-file job wrote.

    Attributes
    ----------
    output
        The file, or the folder of a sequence; the table, if that is all that was written.
    frames, seconds
        The frames in it, and the time that the job took.
    rows
        The rows of the job's table, each a dict by column: boxes, tracks or events.
    """

    output: Path
    frames: int
    seconds: float
    rows: list[dict[str, Any]] = field(default_factory=list, repr=False)


class JobFiles:
    """The results and inputs of a job, each under the option that names it."""

    def __init__(self, results: Mapping[str, Target | None], **reads: object) -> None:
        """Whatever is not a path, such as None or a loaded model, is left out of `reads`."""
        self.results = {role: target for role, target in results.items() if target}
        self.reads = {
            role: Path(path) for role, path in reads.items() if isinstance(path, str | os.PathLike)
        }
        self.rows: list[dict[str, Any]] | None = None  # of its table, if a caller wants them

    @property
    def output(self) -> Path:
        """Where the main result goes."""
        target = next(iter(self.results.values()), None)
        return target.path if target else Path(STANDARD_OUTPUT)

    def check(self, overwrite: bool | Callable[[Path], bool]) -> None:
        """`Target.check` for every result; no two may be one file either."""
        seen = set()
        for target in self.results.values():
            allowed = overwrite(target.path) if callable(overwrite) else overwrite
            target.check(self.reads.values(), allowed)
            if target.key in seen:
                raise UsageError(f"{target.path}: is named for two results; rename one.")
            seen.add(target.key)


class Table(NamedTuple):
    """The option that names a job's table, and its columns."""

    role: str
    columns: Sequence[str]


@dataclass(frozen=True)
class Job(ABC):
    """A job's fields are its options. A batch copies the job for each input, and records them."""

    source: PathLike
    output: PathLike
    _: KW_ONLY
    overwrite: bool = False
    threads: int | None = None
    progress: Progress | None = None

    name: ClassVar[str]
    result_options: ClassVar[tuple[str, ...]] = ("output",)
    single_input_options: ClassVar[tuple[str, ...]] = ()  # those that cannot serve two inputs
    table_format: ClassVar[Table | None] = None
    takes_photos: ClassVar[bool] = False  # a folder then stands for its photos, and is no clip

    @property
    def path(self) -> Path:
        return Path(self.source)

    @property
    def cores(self) -> int:
        return thread_budget(self.threads)

    @abstractmethod
    def files(self) -> JobFiles:
        """What it reads and writes. Options that contradict each other are refused here."""

    @abstractmethod
    def write(self, files: JobFiles) -> int:
        """Make the results, and say how many frames they have."""

    def run(self, *, keeps_rows: bool = False) -> Report:
        began = time.perf_counter()
        files = self.files()
        files.rows = [] if keeps_rows else None
        files.check(self.overwrite)
        with opencv_threads(1):  # a job's own stages fill the cores
            frames = self.write(files)
        return Report(files.output, frames, time.perf_counter() - began, files.rows or [])


def as_function[**Options](job: Callable[Options, Job], name: str) -> Callable[Options, Report]:
    """The public function `name`, which takes a job's options, runs it, and has its docstring."""

    def run(*arguments: Options.args, **options: Options.kwargs) -> Report:
        return job(*arguments, **options).run(keeps_rows=True)

    run.__name__ = run.__qualname__ = name
    run.__module__ = job.__module__
    run.__doc__ = job.__doc__
    vars(run)["__signature__"] = signature(job).replace(return_annotation=Report)
    return run
