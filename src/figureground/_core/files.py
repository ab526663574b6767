"""Outputs appear whole or not at all."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from figureground._core.errors import OutputError


def real(path: Path) -> Path:
    """The path with its links followed. Unlike `Path.resolve`, a loop of them is no error."""
    return Path(os.path.realpath(path))


@contextmanager
def staged(target: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield a hidden path beside `target`, and rename it into place if the block succeeds.

    A `private` file is for its owner alone, and is on the disk before it takes the old one's place.
    """
    with _draft_in(target.parent, target) as draft:
        draft.touch(0o600 if private else 0o666)  # an unwritable place fails now, before the work
        yield draft
        if private:
            with draft.open("r+b") as file:
                os.fsync(file)
        draft.replace(target)


@contextmanager
def staged_folder(target: Path, outdated: list[Path]) -> Iterator[Path]:
    """Yield a hidden folder whose files take the place of `outdated` in `target` on success."""
    is_new = not target.exists()
    with _draft_in(target.parent if is_new else target, target) as draft:
        draft.mkdir()
        yield draft
        if is_new:
            draft.rename(target)
            return
        written = {path.replace(target / path.name) for path in list(draft.iterdir())}
        for path in set(outdated) - written:
            path.unlink()


def remove_drafts(target: Path) -> None:
    """Delete what killed processes had written towards `target`, or into it if it is a folder."""
    beside = target.parent.glob(f"{_draft_prefix(target)}*.part")
    for draft in [*beside, *target.glob(".figureground-*.part")]:
        _remove(draft)


@contextmanager
def _draft_in(folder: Path, target: Path) -> Iterator[Path]:
    draft = folder / f"{_draft_prefix(target)}{secrets.token_hex(4)}.part"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield draft
    except OSError as error:
        raise OutputError(
            f"{target}: cannot be written ({error.strerror or error}); choose another place."
        ) from error
    finally:
        _remove(draft)


def _draft_prefix(target: Path) -> str:
    return f".figureground-{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:16]}-"


def _remove(draft: Path) -> None:
    shutil.rmtree(draft, ignore_errors=True)
    with suppress(OSError):
        draft.unlink()
