"""Lists of labelled clips, as CSV."""

import csv
import io
import math
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from figureground._core.errors import InputError, UsageError
from figureground._core.times import Time, as_seconds

_HEADINGS = {
    "path": ("path", "file", "filename", "video", "clip", "walk"),
    "label": ("label", "name", "class", "person", "action"),
    "group": ("group",),
    "split": ("split",),
    "start": ("start", "start time", "start_time", "start (s)"),
    "end": ("end", "end time", "end_time", "end (s)"),
}
_LARGEST_LIST = 100_000_000  # bytes
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")  # or else a decimal comma; there is no telling


class Labelled(NamedTuple):
    """A clip, its label, its group and split if it has them, and the seconds that are meant."""

    path: Path
    label: str
    group: str = ""
    split: str = ""
    start: float = 0
    end: float | None = None

    @property
    def part(self) -> tuple[Path, float, float | None]:
        """The same for all rows that name the same footage."""
        return self.path, self.start, self.end


def trimmed(clips: Iterable[Labelled], start: Time, end: Time | None) -> list[Labelled]:
    """The clips, with `start` and `end` for those that have no times of their own."""
    first = as_seconds(start)
    last = None if end is None else as_seconds(end)
    if not 0 <= first < (math.inf if last is None else last):
        raise UsageError(f"`start` ({first:g}) must be 0 or more, and before `end`.")
    return [one if one.start or one.end else one._replace(start=first, end=last) for one in clips]


def read_list(path: Path) -> list[Labelled]:
    """The clips in a CSV, whose paths are relative to it."""
    if path.stat().st_size > _LARGEST_LIST:
        raise InputError(f"{path}: is over 100 MB, too large for a list of clips; check the name.")
    return list(_rows(path))


def _rows(path: Path) -> Iterator[Labelled]:
    try:
        text = path.read_text("utf-8-sig")
        rows, places, width = _find_header(text, path)
        for line, row in rows:
            cells = {key: "".join(row[place : place + 1]).strip() for key, place in places.items()}
            if not any(cells.values()) or (row[0].lstrip().startswith("#") and not cells["label"]):
                continue
            if any(cell.strip() for cell in row[width:]):
                raise InputError(
                    f"{path}, line {line}: has more cells than there are headings; put a name "
                    "that holds the separator in quotes."
                )
            if not (cells["path"] and cells["label"]):
                raise InputError(
                    f"{path}, line {line}: needs both a path and a label; fill it in or delete it."
                )
            clip = path.parent / cells["path"].replace("\\", "/")
            if not os.access(clip, os.F_OK):
                raise InputError(
                    f"{path}, line {line}: {clip} does not exist; paths start at the CSV's folder."
                )
            start, end = _times(cells, f"{path}, line {line}")
            split = cells.get("split", "").casefold()
            yield Labelled(clip, cells["label"], cells.get("group", ""), split, start, end)
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path}: is not a CSV file in UTF-8; save it as CSV UTF-8.") from error


def _times(cells: dict[str, str], place: str) -> tuple[float, float | None]:
    """A row's start and end; an empty cell stands for that end of the clip."""
    start, end = (_seconds(cells.get(key, ""), f"{place}: the {key}") for key in ("start", "end"))
    if end is not None and end <= (start or 0):
        raise InputError(f"{place}: ends at {end:g} s, which is not after its start; correct it.")
    return start or 0, end


def _seconds(cell: str, name: str) -> float | None:
    if _THOUSANDS.fullmatch(cell):
        raise InputError(f"{name} {cell!r} can be read in two ways; write it with no comma.")
    try:
        return as_seconds(cell.replace(",", ".")) if cell else None
    except UsageError as error:
        raise InputError(f"{name} {cell!r} is no time; write it as 12.5 or 1:30.") from error


def _find_header(
    text: str, path: Path
) -> tuple[Iterator[tuple[int, list[str]]], dict[str, int], int]:
    """The numbered rows below the header, the column of each known heading, and how many it has."""
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        for row in reader:
            cells = [cell.strip().casefold() for cell in row]
            found = {
                key: [cells.index(name) for name in names if name in cells]
                for key, names in _HEADINGS.items()
            }
            if found["path"] and found["label"]:
                _check_headings(found, cells, path)
                places = {key: at[0] for key, at in found.items() if at}
                return ((reader.line_num, row) for row in reader), places, len(cells)
    raise InputError(f"{path}: has no header row with the columns path and label; add one.")


def _check_headings(found: dict[str, list[int]], cells: list[str], path: Path) -> None:
    for key, columns in found.items():
        if len(columns) > 1 and key not in cells:
            one, other = (cells[column] for column in columns[:2])
            raise InputError(
                f"{path}: either of the columns {one} and {other} could be the {key}; "
                f"call the right one {key}."
            )
