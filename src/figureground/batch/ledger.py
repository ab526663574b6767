"""Records of what each result was made from, by which a batch resumes."""

import json
import logging
import os
import secrets
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from figureground._core.caching import stamp_of
from figureground._core.errors import OutputError
from figureground._core.files import real, remove_drafts, staged
from figureground.batch.fingerprints import Fingerprint, digest

FOLDER = ".figureground"
_VERSION = 1

_log = logging.getLogger(__name__)


class Provenance(NamedTuple):
    """A task's job and results, the files that it reads by their roles, and its JSON settings.

    A setting that is missing has its default, so that a new option outdates no result.
    """

    job: str
    results: Sequence[Path]
    reads: Mapping[str, Path]
    settings: Mapping[str, object]
    defaults: Mapping[str, object] = {}

    def has_settings(self, settings: Mapping[str, object]) -> bool:
        return {**self.defaults, **settings} == {**self.defaults, **self.settings}


@dataclass(frozen=True)
class Ledger:
    """A hidden folder in `home` with a file for each result, which any process may write.

    A result is claimed before it is made. So whenever a process is killed, each file is known to be
    complete, or ours to make again, or someone else's.
    """

    home: Path
    run: str = field(default_factory=lambda: secrets.token_hex(8))

    def owns(self, result: Path, *, this_run: bool = False) -> bool:
        """Whether a batch, or else this very run, has claimed `result`."""
        if this_run:
            return self._read(result).get("run") == self.run
        return os.access(self._place(result), os.F_OK)

    def find(self, provenance: Provenance) -> dict[str, Any] | None:
        """What was noted on making these results, if they and all they stem from are unchanged."""
        try:
            for result in provenance.results:
                record = self._read(result)
                known = [(record["reads"][role], path) for role, path in provenance.reads.items()]
                if not (
                    record["version"] == _VERSION
                    and record["job"] == provenance.job
                    and provenance.has_settings(record["settings"])
                    and len(record["reads"]) == len(known)
                    and all(Fingerprint(*one).fits(path) for one, path in known)
                    and Fingerprint(*record["result"]).fits(result)
                ):
                    return None
            return dict(record["notes"])
        except KeyError, TypeError:  # claimed but not finished, or damaged
            return None

    @contextmanager
    def making(self, provenance: Provenance, *, overwrite: bool = True) -> Iterator[dict[str, Any]]:
        """Claim the results, yield a place for notes, and record both if the block succeeds.

        Without `overwrite`, a copy is kept of any result that is more than an outdated one.
        """
        reads = {role: Fingerprint.of(path) for role, path in provenance.reads.items()}
        source = provenance.reads.get("source")
        maker = {"job": provenance.job, "source": source and digest(self._name(source))}
        notes: dict[str, Any] = {}
        with ExitStack() as claims:
            for result in provenance.results:
                keep = not overwrite and _is_anothers(self._read(result), result, maker, reads)
                claims.enter_context(self._claim(result, maker, keep))
            yield notes
        made = {
            **maker,
            "settings": provenance.settings,
            "reads": reads,
            "notes": notes,
        }
        for result in provenance.results:
            self._write(result, {**made, "run": self.run, "result": Fingerprint.of(result)})

    @contextmanager
    def _claim(self, result: Path, maker: dict[str, Any], keep: bool) -> Iterator[None]:
        """A failure that leaves the result as it was leaves its record so too."""
        earlier = self._read(result)
        before = _stamp(result)
        copy = None
        if earlier.get("unfinished"):
            remove_drafts(result)
            remove_drafts(self._place(result))
        if keep and before:
            copy = self._place(result).with_suffix(f".{self.run}") / f"{result.name}.old"
            copy.parent.mkdir(exist_ok=True)
            (shutil.copytree if result.is_dir() else shutil.copy)(result, copy)
        self._write(result, earlier | {"run": self.run, "unfinished": maker})
        try:
            yield
        except BaseException:
            if _stamp(result) == before:
                if copy:
                    shutil.rmtree(copy.parent)
                    copy = None
                with suppress(OSError, OutputError):
                    self._write(result, earlier) if earlier else self._place(result).unlink()
            raise
        finally:
            if copy:
                _log.warning(
                    "%s: was changed, or made by another job or input; a copy is at %s.",
                    result,
                    copy,
                )

    def tidy(self) -> None:
        """Leave no folder behind if nothing was made. No task may be running."""
        with suppress(OSError):
            (self.home / FOLDER).rmdir()

    def _name(self, path: Path) -> str:
        """A relative name stays true when the folders are moved together."""
        path = real(path.parent) / path.name
        home = real(self.home)
        return Path(os.path.relpath(path, home) if path.anchor == home.anchor else path).as_posix()

    def _place(self, result: Path) -> Path:
        return self.home / FOLDER / f"{digest(self._name(result))}.record"

    def _read(self, result: Path) -> dict[str, Any]:
        try:
            return dict(json.loads(self._place(result).read_bytes()))
        except OSError, ValueError, TypeError:
            return {}

    def _write(self, result: Path, record: dict[str, Any]) -> None:
        with staged(self._place(result)) as draft:
            draft.write_text(json.dumps({**record, "version": _VERSION}))


def _stamp(path: Path) -> tuple[int, int, int] | None:
    return stamp_of(path) if os.access(path, os.F_OK) else None


def _is_anothers(
    record: dict[str, Any], result: Path, maker: dict[str, Any], reads: dict[str, Fingerprint]
) -> bool:
    """Whether `result` is someone's own edit, or stems from another job or another clip."""
    if "result" not in record or not Fingerprint(*record["result"]).fits(result):
        return record.get("unfinished") != maker
    same_clip = record.get("source") == maker["source"] or (
        "source" in reads and reads["source"].content in record["reads"].get("source", [])
    )
    return not (same_clip and record.get("job") == maker["job"])
