"""What a file-to-file job reads and writes, as it and a batch of it both need to know."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from figureground._core.errors import UsageError
from figureground.files.targets import Target
from figureground.workflows.frames.writing import Report


class Files:
    """The results and inputs of one run of a job, each under the keyword that names it."""

    def __init__(self, results: Mapping[str, Target | None], **reads: object) -> None:
        """Whatever is not a path, such as None or a loaded model, is left out of `reads`."""
        self.results = {role: target for role, target in results.items() if target}
        self.reads = {
            role: Path(path) for role, path in reads.items() if isinstance(path, str | os.PathLike)
        }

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
    """The keyword that names a job's table, and its columns."""

    role: str
    columns: Sequence[str]


@dataclass(frozen=True)
class Job:
    """A job as a batch sees it. `run` and `files` both take a source, and the job's keywords.

    `places` are the keywords that name results. `for_one` are those that cannot serve two inputs.
    """

    run: Callable[..., Report]
    files: Callable[..., Files]
    places: tuple[str, ...] = ("output",)
    table: Table | None = None
    for_one: tuple[str, ...] = ()
    takes_photos: bool = False  # a folder then stands for its photos, and is no clip
