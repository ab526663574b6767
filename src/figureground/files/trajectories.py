"""Trajectories on disk: the authors' text, or a compact archive. Both are written as a stream."""

import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, BinaryIO

import numpy as np

from figureground._core.archive import archive_header
from figureground._core.jit import kernel
from figureground._core.types import Floats, Pixels
from figureground.actions import Trajectories
from figureground.actions.storage import KIND, VERSION
from figureground.actions.storage import load_trajectories as load_trajectories
from figureground.actions.trajectories import DESCRIPTORS


def write_text(file: BinaryIO, table: Floats, length: int) -> None:
    """Rows of the authors' columns, each value followed by a tab."""
    decimals = np.full(table.shape[1], 7)
    decimals[: 10 + 2 * length] = 6
    decimals[0] = 0
    file.write(_print(table, decimals).tobytes())


@contextmanager
def writing_compact(
    draft: Path, settings: Mapping[str, object]
) -> Iterator[Callable[[Trajectories], None]]:
    """Yield a function that takes one or more parts; they end up in `draft` as one archive."""
    with ExitStack() as stack:
        spools: dict[
            str, tuple[IO[bytes], np.ndarray]
        ] = {}  # each with a part that shows its layout

        def add(part: Trajectories) -> None:
            for name, array in vars(compact(part)).items():
                if name not in spools:
                    spools[name] = (
                        stack.enter_context(tempfile.TemporaryFile(dir=draft.parent)),
                        array,
                    )
                spools[name][0].write(array.tobytes())

        yield add
        count = spools["frame"][0].tell() // spools["frame"][1].itemsize
        with zipfile.ZipFile(draft, "w") as archive:
            with archive.open("header.npy", "w") as entry:
                np.save(entry, archive_header(KIND, VERSION, settings))
            for name, (spool, like) in spools.items():
                layout = {
                    "descr": like.dtype.str,
                    "fortran_order": False,
                    "shape": (count, *like.shape[1:]),
                }
                with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                    np.lib.format.write_array_header_1_0(entry, layout)
                    spool.seek(0)
                    shutil.copyfileobj(spool, entry)


def compact(part: Trajectories) -> Trajectories:
    """The same with descriptors in 16 bits."""
    return replace(part, **{name: getattr(part, name).astype(np.float16) for name in DESCRIPTORS})


@kernel
def _print(table: Floats, decimals: np.ndarray) -> Pixels:
    text = np.empty(22 * table.size + len(table), np.uint8)
    end = 0
    for row in table:
        for column, value in enumerate(row):
            places = decimals[column]
            digits = np.int64(abs(np.float64(value)) * 10**places + 0.5)
            text[end] = ord("-")
            end += value < 0
            count = places + 1
            while digits >= 10**count:
                count += 1
            at = end = end + count + (places > 0)
            for place in range(count):
                if place == places and place:
                    at -= 1
                    text[at] = ord(".")
                at -= 1
                text[at] = ord("0") + digits % 10
                digits //= 10
            text[end] = ord("\t")
            end += 1
        text[end] = ord("\n")
        end += 1
    return text[:end]
