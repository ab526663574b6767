"""The documents on disk. Each is a folder with a record, and a subfolder for each of its files.

A file keeps the name that the user knows, so messages and commands need only leave out its folder.
"""

import hashlib
import secrets
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from figureground._core.errors import InputError, UsageError
from figureground._core.files import staged
from figureground.media.images import list_images
from figureground.studio.settings import Attachment, Settings

_RECORD = "document.json"
_SOURCE = "source"
_INCOMING = ".incoming-"
_KEY_LENGTH = 16

_turn = threading.RLock()  # at any record; Windows cannot replace a file that is being read


class Missing(UsageError):
    """What a request names has been deleted."""


class Export(BaseModel):
    """A result, or an attempt at one."""

    key: str
    name: str
    holds: str
    state: Literal["running", "done", "failed"] = "running"
    messages: list[str] = []


class Record(BaseModel):
    """All that is known of a document. `revision` counts the changes to its settings."""

    version: Literal[1] = 1
    name: str
    kind: Literal["photo", "clip"]
    width: int
    height: int
    seconds: float = 0  # to the end of the last frame, whatever the file claims
    rate: float = 0
    found_plate: str | None = None  # the name of the one that lay beside the clip
    settings: Settings
    revision: int = 0
    exports: list[Export] = []


class Document:
    """One opened file, with its settings, attachments and exports."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.key = folder.name
        self.thumbnail = folder / "thumbnail.jpg"

    @property
    def source(self) -> Path:
        return self.file(_SOURCE)

    @property
    def changed(self) -> float:
        """When it was last opened or edited, in seconds since 1970."""
        return (self.folder / _RECORD).stat().st_mtime

    def files(self) -> list[Path]:
        """The source, the attachments and the exports."""
        return list(self.folder.glob("*/*"))

    def file(self, key: str) -> Path:
        """The file that is kept under `key`."""
        for path in (self.folder / key).glob("*"):
            return path
        raise Missing("A file of this document is no longer there; choose it again.")

    def place_for(self, key: str, name: str) -> Path:
        """Where to write the file that is to be kept under `key`."""
        name = Path(name.encode(errors="replace").decode()).name
        if name in ("", "..") or "\0" in name:
            raise UsageError("That file has no name; rename it.")
        (self.folder / key).mkdir(exist_ok=True)
        return self.folder / key / name

    def place_for_source(self, name: str) -> Path:
        return self.place_for(_SOURCE, name)

    def attach_copy(self, path: Path) -> Attachment:
        key = new_key()
        copy_in(path, copy := self.place_for(key, path.name))
        return Attachment(key=key, name=copy.name)

    def attach_made(self, name: str, content: bytes) -> Path:
        """Keep a file that the settings give rise to, until the studio next starts."""
        key = hashlib.sha256(name.encode() + content).hexdigest()[:_KEY_LENGTH]
        path = self.place_for(key, name)
        if not path.exists():
            with staged(path) as draft:
                draft.write_bytes(content)
        return path

    def discard(self, key: str) -> None:
        shutil.rmtree(self.folder / key, ignore_errors=True)

    def read(self) -> Record:
        try:
            with _turn:
                return Record.model_validate_json((self.folder / _RECORD).read_bytes())
        except FileNotFoundError:
            raise Missing("This document has been deleted.") from None
        except ValidationError:
            raise InputError(
                "This document is damaged, or was made by a newer figureground; upgrade, or delete "
                "it under “All documents”."
            ) from None

    def write(self, record: Record) -> None:
        with _turn, staged(self.folder / _RECORD, private=True, is_precious=False) as draft:
            draft.write_text(record.model_dump_json(), "utf-8")

    @contextmanager
    def editing(self) -> Iterator[Record]:
        """Yield the record, and store it as the block leaves it."""
        with _turn:
            yield (record := self.read())
            self.write(record)

    def tidy(self) -> None:
        """Delete the files that nothing refers to, and own up to exports that never ended."""
        record = self.read()
        if unfinished := [one for one in record.exports if one.state == "running"]:
            for export in unfinished:
                export.state = "failed"
                export.messages = ["The studio was stopped before this was finished."]
            self.write(record)
        finished = [one for one in record.exports if one.state == "done"]
        attached = record.settings.plate, record.settings.backdrop
        wanted = {_SOURCE, *(one.key for one in (*finished, *attached) if one)}
        for folder in self.folder.glob("*/"):
            if folder.name not in wanted:
                self.discard(folder.name)


class Shelf:
    """All of one user's documents, in a folder that is theirs alone."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute() / "studio-documents"
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        self.folder.chmod(0o700)  # a copy of it, as from a backup, may be open to others

    def __iter__(self) -> Iterator[Document]:
        """The latest first."""
        records = self.folder.glob(f"[!.]*/{_RECORD}")
        documents = [Document(record.parent) for record in records]
        return iter(sorted(documents, key=lambda document: document.changed, reverse=True))

    def get(self, key: str) -> Document:
        if not (self.folder / key / _RECORD).is_file():
            raise Missing("This document has been deleted.")
        return Document(self.folder / key)

    @contextmanager
    def incoming(self) -> Iterator[Document]:
        """Yield an empty document, which is deleted unless the block shelves it."""
        folder = self.folder / (_INCOMING + new_key())
        folder.mkdir()
        try:
            yield Document(folder)
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def shelve(self, incoming: Document) -> Document:
        """Keep it, unless its file has been opened before: the work on that one is wanted."""
        folder = self.folder / _fingerprint(incoming.source)
        with _turn:
            if (folder / _RECORD).exists():
                (folder / _RECORD).touch()
            else:
                shutil.rmtree(folder, ignore_errors=True)
                incoming.folder.rename(folder)
        return Document(folder)

    def delete(self, document: Document) -> None:
        # The record goes first, so that what Windows will not let go of is tidied later.
        with _turn:
            (document.folder / _RECORD).unlink()
        shutil.rmtree(document.folder, ignore_errors=True)

    def tidy(self) -> None:
        """Clear up after the last run. No other studio may be running."""
        for pattern in f"{_INCOMING}*/", "[0-9a-f]" * _KEY_LENGTH + "/":
            for folder in self.folder.glob(pattern):
                if folder.name.startswith(_INCOMING) or not (folder / _RECORD).exists():
                    shutil.rmtree(folder, ignore_errors=True)
        for document in self:
            with suppress(InputError):  # it is told when the document is opened
                document.tidy()


def new_key() -> str:
    return secrets.token_hex(_KEY_LENGTH // 2)


def copy_in(path: Path, copy: Path) -> None:
    """Copy a file, or the frames of a folder."""
    if not path.is_dir():
        shutil.copyfile(path, copy)
        return
    copy.mkdir()
    for frame in list_images(path):
        shutil.copyfile(frame, copy / frame.name)


def _fingerprint(source: Path) -> str:
    digest = hashlib.sha256(source.name.encode())
    for path in list_images(source) if source.is_dir() else [source]:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:_KEY_LENGTH]
