"""Telling whether a file, or a folder of frames, is still what it was."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from figureground._core.caching import cached_by_file, stamp_of

_LARGEST_READ = 10**9  # bytes; a larger file is known by its size and time alone


class Fingerprint(NamedTuple):
    """`stamp` is quick to take, and changes with any write or copy; `content` only with a write."""

    stamp: str
    content: str

    @classmethod
    def of(cls, path: Path) -> Fingerprint:
        """Both are empty for what cannot be read."""
        try:
            return cls(_stamp(path), _content(path))
        except OSError:
            return cls("", "")

    def fits(self, path: Path) -> bool:
        """Whether `path` has this content. It is read only if its stamp has changed."""
        try:
            return self.stamp == _stamp(path) or self.content == _content(path)
        except OSError:
            return False


def digest(text: object) -> str:
    """A short name for the `repr` of plain data."""
    return hashlib.sha256(ascii(text).encode()).hexdigest()[:32]


def _parts(path: Path) -> list[Path]:
    visible = (one for one in path.iterdir() if not one.name.startswith(".") and one.is_file())
    return sorted(visible)


def _stamp(path: Path) -> str:
    if path.is_dir():
        return digest([(one.name, stamp_of(one)) for one in _parts(path)])
    return digest(stamp_of(path))


def _content(path: Path) -> str:
    if path.is_dir():
        return digest([(one.name, _file_content(one)) for one in _parts(path)])
    return _file_content(path)


@cached_by_file
def _file_content(path: Path) -> str:
    status = path.stat()
    if status.st_size > _LARGEST_READ or not path.is_file():
        return digest((status.st_size, status.st_mtime_ns))
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
