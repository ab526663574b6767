"""Records of what each result was made from, by which a batch resumes."""

import json
import os
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from figureground._core.files import remove_drafts, staged
from figureground.batch.fingerprints import Fingerprint, digest

FOLDER = ".figureground"
_VERSION = 1


class Recipe(NamedTuple):
    """The results of one task, the files that it reads by their roles, and its settings as JSON."""

    results: Sequence[Path]
    reads: Mapping[str, Path]
    settings: str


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

    def find(self, recipe: Recipe) -> dict[str, Any] | None:
        """What was noted on making these results, if they and all they stem from are unchanged."""
        try:
            for result in recipe.results:
                record = self._read(result)
                known = [(record["reads"][role], path) for role, path in recipe.reads.items()]
                if not (
                    record["version"] == _VERSION
                    and record["settings"] == json.loads(recipe.settings)
                    and len(record["reads"]) == len(known)
                    and all(Fingerprint(*one).fits(path) for one, path in known)
                    and Fingerprint(*record["result"]).fits(result)
                ):
                    return None
            return dict(record["notes"])
        except (KeyError, TypeError):  # claimed but not finished, or damaged
            return None

    @contextmanager
    def making(self, recipe: Recipe) -> Iterator[dict[str, Any]]:
        """Claim the results, yield a place for notes, and record both if the block succeeds."""
        reads = {role: Fingerprint.of(path) for role, path in recipe.reads.items()}
        notes: dict[str, Any] = {}
        try:
            for result in recipe.results:
                if self.owns(result) and "result" not in self._read(result):
                    remove_drafts(result)
                    remove_drafts(self._place(result))
                self._write(result, {})
            yield notes
        except BaseException:
            for result in recipe.results:
                if not os.access(result, os.F_OK):
                    with suppress(OSError):
                        self._place(result).unlink()
            raise
        made = {"settings": json.loads(recipe.settings), "reads": reads, "notes": notes}
        for result in recipe.results:
            self._write(result, {**made, "result": Fingerprint.of(result)})

    def tidy(self) -> None:
        """Leave no folder behind if nothing was made. No task may be running."""
        with suppress(OSError):
            (self.home / FOLDER).rmdir()

    def _place(self, result: Path) -> Path:
        path, home = result.parent.resolve() / result.name, self.home.resolve()
        # A relative name stays true when the folder is moved.
        name = os.path.relpath(path, home) if path.anchor == home.anchor else str(path)
        return self.home / FOLDER / f"{digest(Path(name).as_posix())}.record"

    def _read(self, result: Path) -> dict[str, Any]:
        try:
            return dict(json.loads(self._place(result).read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    def _write(self, result: Path, record: dict[str, Any]) -> None:
        with staged(self._place(result)) as draft:
            draft.write_text(json.dumps({"version": _VERSION, "run": self.run, **record}))
