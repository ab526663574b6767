"""Tables of results, as CSV or JSON."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from figureground._core.files import staged
from figureground._core.types import PathLike
from figureground.files.targets import Target

TABLE_SUFFIXES = (".csv", ".json")

_FORMULA_SIGNS = ("=", "+", "-", "@")  # a spreadsheet runs a cell that begins with one

Cell = float | str | None
Row = Sequence[Cell]
AddRow = Callable[[Row], object]


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Yield a UTF-8 file to write, which appears at `path` if the block succeeds."""
    with (
        staged(path) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        yield file


@contextmanager
def open_table(path: Path, columns: Sequence[str]) -> Iterator[AddRow]:
    """Yield a function that adds a row. JSON is a list of objects; None is empty or null."""
    with open_text(path) as file:
        if path.suffix.lower() == ".csv":
            writer = csv.writer(file)
            writer.writerow(columns)
            yield writer.writerow
            return
        file.write("[")
        empty = file.tell()
        yield lambda row: file.write(
            ("\n" if file.tell() == empty else ",\n")
            + json.dumps(dict(zip(columns, row, strict=True)))
        )
        file.write("\n]\n")


def path_cell(path: Path) -> str:
    """The path, spelt so that a spreadsheet does not take it for a formula."""
    text = str(path)
    return f"./{text}" if _is_formula(text) else text


def text_cell(cell: Cell) -> Cell:
    """The same for any other cell of a CSV file."""
    return f"'{cell}" if _is_formula(cell) else cell


def _is_formula(cell: Cell) -> bool:
    return isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_SIGNS)


def table_target(source: Path, output: PathLike | None) -> Target | None:
    """Where the table for `source` goes, if one is wanted, given a file or a folder."""
    return None if output is None else Target.file(source, output, TABLE_SUFFIXES)


def join_tables(path: Path, columns: Sequence[str], parts: Iterable[tuple[Path, Path]]) -> None:
    """Write one table of the JSON tables of several inputs, with a first column that says whose."""
    others = [name for name in columns if name != "input"]
    with open_table(path, ["input", *others]) as add:
        for source, part in parts:
            for row in json.loads(part.read_bytes()):
                add([path_cell(source), *(row[name] for name in others)])
