"""The folder layouts of CASIA's gait data sets A, B and C."""

import re
from pathlib import Path

from figureground._core.errors import InputError
from figureground.gait.protocols import Take
from figureground.media import is_image

# Each is looked for in a picture's path below the data set's folder, without its extension.
_LAYOUTS = {
    "B": r"(?P<person>\d{3})[-/](?P<condition>nm|bg|cl)-(?P<number>\d\d)[-/]"
    r"(?P<view>\d{3})(?!-[a-z])",
    "C": r"(?P<person>\d{3})[-/]?(?P<condition>f[nsqb])(?P<number>\d\d)(?P<view>)",
    "A": r"(?P<person>[a-z\d]+)[-/](?P<condition>)(?P<view>00|45|90)_(?P<number>[1-4])",
}


def find_takes(folder: Path) -> tuple[str, dict[Take, Path]]:
    """The letter of the set, and each take's energy image or folder of silhouettes."""
    pictures = sorted(path for path in folder.rglob("*") if is_image(path) and path.name[0] != ".")
    for data_set, layout in _LAYOUTS.items():
        sources: dict[Take, Path] = {}
        for path in pictures:
            if found := re.search(
                layout, path.relative_to(folder).with_suffix("").as_posix().lower()
            ):
                take = Take(
                    found["person"], found["condition"], int(found["number"]), found["view"]
                )
                # One picture is an energy image, and several are a folder of silhouettes.
                sources[take] = path.parent if take in sources else path
        if sources:
            return data_set, sources
    raise InputError(
        f"{folder}: is not CASIA A, B or C; it should hold folders such as fyc/00_1, "
        "001/nm-01/090 or 001/fn00, unpacked."
    )
