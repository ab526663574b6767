"""What is refused before any decoding."""

import os
from pathlib import Path

from figureground._core.errors import InputError

MAX_IMAGE_PIXELS = 210_000_000
MAX_VIDEO_PIXELS = 40_000_000


def check_size(path: Path, width: int, height: int, limit: int = MAX_IMAGE_PIXELS) -> None:
    """Refuse a picture of more than `limit` pixels."""
    if width * height > limit:
        raise InputError(
            f"{path}: {width}x{height} is over the limit of {limit // 10**6} megapixels; "
            "scale it down first."
        )


def check_readable(path: Path) -> None:
    """Refuse what is missing, empty, or not ours to read."""
    if not os.access(path, os.F_OK):
        raise InputError(f"{path}: no such file; check the name.")
    if not os.access(path, os.R_OK):
        raise InputError(f"{path}: permission to read it is denied; change its permissions.")
    if not (path.is_file() or path.is_dir()):
        raise InputError(f"{path}: is a pipe or a device; save the footage to a file first.")
    if path.is_file() and path.stat().st_size == 0:
        raise InputError(f"{path}: the file is empty; copy it again.")
