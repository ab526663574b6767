"""Stored models: NPZ without pickle, with a kind, a format version and their settings."""

import json
import zipfile
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from figureground._core.errors import InputError
from figureground._core.files import staged

Arrays = dict[str, NDArray[Any]]


def archive_header(kind: str, version: int, settings: Mapping[str, object]) -> NDArray[np.str_]:
    """The array named "header" of every archive."""
    return np.array(json.dumps({"kind": kind, "version": version, "settings": dict(settings)}))


def write_archive(
    path: Path,
    kind: str,
    version: int,
    settings: Mapping[str, object],
    arrays: Arrays,
    *,
    private: bool = False,
) -> None:
    """Store `arrays` under a header that says what they are and how they were made."""
    with staged(path, private=private) as draft, draft.open("wb") as file:
        np.savez_compressed(
            file, header=archive_header(kind, version, settings), allow_pickle=False, **arrays
        )


def read_archive(
    path: Path, kind: str, version: int, is_wanted: Callable[[str], bool] = lambda name: True
) -> tuple[dict[str, Any], Arrays]:
    """The settings and wanted arrays of an archive of this kind, of `version` or older."""
    try:
        with path.open("rb") as file:
            stored = np.lib.npyio.NpzFile(file, allow_pickle=False)
            header = json.loads(str(stored["header"]))
            arrays = {name: stored[name] for name in stored if name != "header" and is_wanted(name)}
        found_kind = header["kind"]
        newer = header["version"] > version
        settings = header["settings"]
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check the name.") from error
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path}: is damaged or is not a figureground {kind}.") from error
    if found_kind != kind:
        raise InputError(f"{path}: holds a {found_kind}, not a {kind}.")
    if newer:
        raise InputError(f"{path}: was written by a newer figureground; upgrade to read it.")
    return settings, arrays
