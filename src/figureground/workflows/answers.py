"""What the jobs share that answer a question about each clip, and write no footage for it."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from figureground._core.errors import UsageError
from figureground._core.types import PathLike
from figureground.batch.attempts import Attempt, Task
from figureground.batch.runner import Runner
from figureground.files.lists import Labelled
from figureground.files.tables import Cell, open_table, path_cell, table_target, text_cell
from figureground.files.targets import Target, names_folder


class AnswerTable[Result](NamedTuple):
    """The columns of a job's table, which follow `input`, and the rows of one clip's answer."""

    columns: Sequence[str]
    rows: Callable[[Result], Iterable[Sequence[Cell]]]

    def write(self, target: Target, source: Path, result: Result) -> None:
        """Write the table of one clip."""
        with open_table(target.path, ["input", *self.columns]) as add_row:
            for row in self._cells(target, source, result):
                add_row(row)

    def collecting(
        self,
        table: PathLike,
        sources: Sequence[Path],
        attempts: Generator[tuple[Path, Attempt[Result]]],
        overwrite: bool,
    ) -> Generator[tuple[Path, Attempt[Result]]]:
        """Pass `attempts` on, and write one table of them all or, in a folder, one for each."""
        is_joint = not names_folder(table)
        owners = sources[:1] if is_joint else sources
        targets = checked_targets(owners, partial(table_for, output=table), sources, overwrite)
        with ExitStack() as stack:
            stack.enter_context(closing(attempts))
            if is_joint:
                joint = targets[sources[0]]
                add_row = stack.enter_context(open_table(joint.path, ["input", *self.columns]))
            for source, attempt in attempts:
                if attempt.result is not None and is_joint:
                    for row in self._cells(joint, source, attempt.result):
                        add_row(row)
                elif attempt.result is not None:
                    self.write(targets[source], source, attempt.result)
                yield source, attempt

    def _cells(self, target: Target, source: Path, result: Result) -> Iterable[list[Cell]]:
        is_csv = target.path.suffix.lower() == ".csv"
        for row in self.rows(result):
            yield [path_cell(source), *(map(text_cell, row) if is_csv else row)]


def table_for(source: Path, output: PathLike) -> Target:
    target = table_target(source, output)
    assert target
    return target


def checked_targets(
    sources: Sequence[Path],
    target_for: Callable[[Path], Target],
    reads: Sequence[Path],
    overwrite: bool,
) -> dict[Path, Target]:
    """Each source's result, which replaces neither an input nor another's result."""
    targets = {source: target_for(source) for source in sources}
    inputs = {Target(path, None).key: path for path in reads}
    owners: dict[str, Path] = {}
    for source, target in targets.items():
        target.check([source, inputs.get(target.key, source)], overwrite)
        if (owner := owners.setdefault(target.key, source)) != source:
            raise UsageError(
                f"{target.path}: would be the result of both {owner} and {source}; "
                "give a folder that ends in /, and inputs with different names."
            )
    return targets


def tasks_for_parts[Result](
    runner: Runner, function: Callable[..., Result], clips: Iterable[Labelled]
) -> list[Task[Result]]:
    """A task of `function(path, start=..., end=..., threads=...)` for each clip of a list."""
    return [
        task
        for clip in clips
        for task in runner.tasks(partial(function, start=clip.start, end=clip.end), [clip.path])
    ]
