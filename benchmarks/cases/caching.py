"""Make a case once, and keep it for later runs."""

import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path


def made_once(folder: Path, make: Callable[[Path], object]) -> Path:
    """`folder` as `make` fills it. It gets its name last, so an interrupted one is made again."""
    if not folder.exists():
        partial = folder.with_name(f"{folder.name}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        make(partial)
        partial.rename(folder)
    return folder


def derive(source: Path, target: Path, options: str, before: str = "") -> Path:
    """Make `target` from `source` with FFmpeg, once. `before` has the options of the input."""
    if not target.exists():
        line = ["ffmpeg", "-v", "error", *before.split(), "-i", source, *options.split(), target]
        subprocess.run(line, check=True)
    return target


def ten_times_as_long(clip: Path, scratch: Path) -> Path:
    return derive(clip, scratch / "long.mp4", "-c copy", "-stream_loop 9")
