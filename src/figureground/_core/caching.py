"""Keeping what was made from a file for as long as the file stays the same."""

import time
from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from pathlib import Path
from typing import Any, Concatenate

_KEPT = 8  # files; a job uses three or four models
_SETTLED = 2  # seconds; some disks' clocks are so coarse that a second write may not show sooner


def stamp_of(path: Path) -> tuple[int, int, int]:
    """What changes whenever a file is written or replaced, or a folder gains or loses an entry."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def cached_by_file[**Arguments, Result](
    load: Callable[Concatenate[Path, Arguments], Result],
) -> Callable[Concatenate[Path, Arguments], Result]:
    """Remember the last few results of `load(path, ...)`, which callers must not change."""

    @lru_cache(_KEPT)
    def remembered(_key: Hashable, path: Path, *args: Any, **kwargs: Any) -> Result:
        return load(path, *args, **kwargs)

    @wraps(load)
    def cached(path: Path, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            stamp = stamp_of(path)
        except OSError:
            stamp = None  # `load` has the words for it
        if stamp is None or 0 <= time.time() - stamp[1] / 1e9 < _SETTLED:
            return load(path, *args, **kwargs)
        return remembered((path.absolute(), stamp), path, *args, **kwargs)  # type: ignore[arg-type]

    return cached
