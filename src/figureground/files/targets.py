"""Where a result goes, and whether it may go there."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path

from figureground._core.errors import OutputError, UsageError
from figureground._core.files import real
from figureground._core.types import PathLike
from figureground.files.clip_folders import ClipFolder
from figureground.media import Clip, Frame, is_image
from figureground.media.formats import PIPE, SUFFIXES, suffix_of
from figureground.media.images import JPEG_SUFFIXES, list_images
from figureground.media.sequence_writer import PngSequence
from figureground.media.sound import Sound
from figureground.media.writing import write_footage

STANDARD_OUTPUT = PIPE


def names_folder(output: PathLike) -> bool:
    """Whether `output` is a folder for results rather than a result."""
    text = os.fspath(output)
    return text.endswith(("/", os.sep)) or (not Path(text).suffix and Path(text).is_dir())


def stem_of(source: Path) -> str:
    """The name that an input hands on to its result."""
    return source.resolve().name if source.is_dir() else source.stem


@dataclass(frozen=True)
class Target:
    """One result: a video, an animation, a picture, or for moving footage a sequence of PNGs."""

    path: Path
    sequence: PngSequence | ClipFolder | None

    @classmethod
    def for_source(cls, source: Path, output: PathLike, format: str | None, moving: str) -> Target:
        """Where the result for `source` goes; in a folder, video is `moving` unless `format`."""
        still = is_image(source)
        path = _path_for(source, output, format, SUFFIXES, ".png" if still else moving)
        return cls.named(path, still=still, literal=names_folder(output))

    @classmethod
    def for_masks(
        cls, source: Path, output: PathLike, format: str | None, *, in_colour: bool
    ) -> Target:
        """The same for masks, which are lossless unless they are shown on the footage."""
        return cls.for_source(source, output, format, ".mp4" if in_colour else ".mkv")

    @classmethod
    def file(
        cls, source: Path, output: PathLike, suffixes: Sequence[str], format: str | None = None
    ) -> Target:
        """A picture or table that ends in one of `suffixes`; in a folder, `format` or the first."""
        path = _path_for(source, output, format, suffixes, suffixes[0])
        if path.suffix.lower() not in suffixes:
            raise UsageError(f"{path}: must end in {' or '.join(suffixes)}; rename it.")
        return cls(path, None)

    @classmethod
    def named(cls, path: Path, *, still: bool, literal: bool = False) -> Target:
        """`literal` is for a name taken from an input's, in which `%04d` is only text."""
        suffix = path.suffix.lower()
        if suffix not in SUFFIXES:
            raise UsageError(
                f"{path}: is not an output format; end it in {', '.join(SUFFIXES)}, "
                "or in / for a folder."
            )
        if suffix in JPEG_SUFFIXES and not still:
            raise UsageError(f"{path}: JPEG holds one photo; for footage use .mp4, or .png.")
        if still or suffix != ".png":
            return cls(path, None)
        sequence = PngSequence(path.with_suffix("")) if literal else PngSequence.named(path)
        return cls(sequence.folder, sequence)

    @cached_property
    def key(self) -> str:
        """The same for all names of one place; most laptops' disks ignore letter case."""
        return str(real(self.path)).casefold()

    def check(self, inputs: Iterable[Path], overwrite: bool) -> None:
        """Refuse to touch an input, or to replace anything else without `overwrite`."""
        if os.path.exists(self.path) and self.path.is_dir() != bool(self.sequence):  # noqa: PTH110
            kind = "file" if self.sequence else "folder"
            raise OutputError(f"{self.path}: is a {kind} already; choose another name.")
        replaced = self.sequence.existing() if self.sequence else [self.path]
        at_risk = {_identity(path) for path in replaced} - {None}
        home = _identity(self.path if self.sequence else self.path.parent)
        for source in inputs:
            if source.is_dir() and _identity(source) == home and self._is_images():
                raise UsageError(
                    f"{self.path}: would mix into the input {source}; write elsewhere."
                )
            parts = list_images(source) if at_risk and source.is_dir() else [source]
            if at_risk & {_identity(part) for part in parts}:
                raise UsageError(f"{self.path}: would overwrite the input {source}; rename it.")
        if at_risk and not overwrite:
            raise UsageError(f"{self.path}: already exists; pass `overwrite` to replace it.")

    def write(
        self,
        frames: Iterable[Frame],
        source: Clip,
        *,
        sound: Sound,
        threads: int,
        rate: Fraction | None = None,
    ) -> int:
        """Write one or more frames of `source`, whole or not at all, and say how many it has."""
        place = self.sequence if isinstance(self.sequence, PngSequence) else self.path
        return write_footage(place, frames, source, sound=sound, threads=threads, rate=rate)

    def _is_images(self) -> bool:
        return self.sequence is not None or is_image(self.path)


def _path_for(
    source: Path, output: PathLike, format: str | None, suffixes: Sequence[str], usual: str
) -> Path:
    """`output` or, if that is a folder, the name in it that `source` and `format` give."""
    suffix = None if format is None else suffix_of(format)
    if suffix not in (None, *suffixes):
        raise UsageError(f"`format` is one of {', '.join(suffixes)}, not {format!r}.")
    path = Path(output)
    if names_folder(output):
        return path / (stem_of(source) + (suffix or usual))
    if suffix not in (None, path.suffix.lower()):
        raise UsageError(f"{path}: `format` is for a folder; end the output in / or drop `format`.")
    return path


def _identity(path: Path) -> tuple[int, int] | str | None:
    """The same for every name of one file, through links and letter case; None if it is absent."""
    try:
        status = path.stat()
    except OSError:
        return None
    # Some network drives number every file 0.
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.normcase(real(path))
