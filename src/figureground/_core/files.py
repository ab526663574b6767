"""Outputs appear whole or not at all."""

import hashlib
import logging
import os
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from figureground._core.errors import OutputError

_REPLACE_TRIES = 10
_REPLACE_PAUSE = 0.2  # seconds

_log = logging.getLogger(__name__)


def real(path: Path) -> Path:
    """The path with its links followed. Unlike `Path.resolve`, a loop of them is no error."""
    return Path(os.path.realpath(path))


@contextmanager
def staged(target: Path, *, private: bool = False, is_precious: bool = True) -> Iterator[Path]:
    """Yield a hidden path beside `target`, and rename it into place if the block succeeds.

    A `private` file is for its owner alone, except on Windows, and is
    on the disk before it takes the old one's place.
    A precious one is kept under another name if it cannot take that place.
    """
    with _draft_in(target.parent, target) as draft:
        draft.touch(0o600 if private else 0o666)  # an unwritable place fails now, before the work
        yield draft
        if private:
            with draft.open("r+b") as file:
                os.fsync(file)
        _replace(draft, target) if is_precious else draft.replace(target)


def _replace(draft: Path, target: Path) -> None:
    """Windows refuses while another program has the target open, which is often only briefly."""
    for _ in range(_REPLACE_TRIES):
        try:
            draft.replace(target)
        except PermissionError:
            time.sleep(_REPLACE_PAUSE)
        else:
            return
    spare = draft.rename(target.with_stem(f"{target.stem}.{secrets.token_hex(2)}"))
    raise OutputError(f"{target}: is open in another program, so the new one is {spare.name}.")


@contextmanager
def taking_turns(targets: Iterable[Path]) -> Iterator[None]:
    """Wait until no other command is making any of `targets`, and keep them from starting to."""
    by_place = {str(real(target)).casefold(): target for target in targets}
    with ExitStack() as stack:
        for place, target in sorted(by_place.items()):
            lock = FileLock(_locks() / _digest(place))
            try:
                stack.enter_context(lock.acquire(blocking=False))
            except Timeout:
                _log.warning("%s: another command is making it; waiting for that.", target)
                stack.enter_context(lock)
        yield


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


def _locks() -> Path:
    """A lock's file outlasts its use, so it is not put among the user's results."""
    return Path(tempfile.gettempdir(), f"figureground-locks-{_digest(os.path.expanduser('~'))}")  # noqa: PTH111


def _draft_prefix(target: Path) -> str:
    return f".figureground-{_digest(target.name)}-"


def _digest(name: str) -> str:
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:16]


def _remove(draft: Path) -> None:
    shutil.rmtree(draft, ignore_errors=True)
    with suppress(OSError):
        draft.unlink()
