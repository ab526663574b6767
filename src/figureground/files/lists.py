"""Lists of labelled clips, as CSV."""

import csv
import io
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from figureground._core.errors import InputError

_HEADINGS = {
    "path": ("path", "file", "filename", "video", "clip", "walk"),
    "label": ("label", "name", "class", "person", "action"),
    "group": ("group",),
    "split": ("split",),
}
_LARGEST_LIST = 100_000_000  # bytes


class Labelled(NamedTuple):
    """A clip, its label, and its group and split if it has them."""

    path: Path
    label: str
    group: str = ""
    split: str = ""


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
            yield Labelled(
                clip, cells["label"], cells.get("group", ""), cells.get("split", "").casefold()
            )
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path}: is not a CSV file in UTF-8; save it as CSV UTF-8.") from error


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
