"""Results as CSV or JSON."""

import csv
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from figureground._core.files import staged

TABLE_SUFFIXES = (".csv", ".json")

Row = Sequence[float | str | None]


@contextmanager
def open_table(path: Path, columns: Sequence[str]) -> Iterator[Callable[[Row], object]]:
    """Yield a function that adds a row. JSON is a list of objects; None is empty or null."""
    with (
        staged(path) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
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
    return f"./{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
