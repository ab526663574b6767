"""The files that the user has opened, known to the page by a key only."""

import re
import secrets
import shutil
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from fastapi import HTTPException, Request

from figureground._core.errors import FiguregroundError
from figureground.media import is_image

Role = Literal["photo", "clip", "plate", "background"]

_MOST_IMAGE_BYTES = 300_000_000
_MOST_VIDEO_BYTES = 8_000_000_000


class Opened(NamedTuple):
    """A file, the name that the user knows it by, and a key that changes when it is replaced."""

    path: Path
    name: str
    key: str


class Uploads:
    """At most one file in each role. Uploads go into `folder`, under names of our own."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._opened: dict[Role, Opened] = {}

    def get(self, role: Role, key: str | None) -> Opened:
        """The file in `role`, if it is still the one that the page means."""
        opened = self._opened.get(role)
        if opened is None or opened.key != key:
            raise HTTPException(409, f"This {role} is no longer open; open it again.")
        return opened

    def adopt(self, role: Role, opened: Opened) -> None:
        """Put a file in its role, and delete the upload that it replaces."""
        if before := self._opened.get(role):
            self.discard(before)
        self._opened[role] = opened

    def discard(self, opened: Opened) -> None:
        """Delete a file if it is our copy."""
        if opened.path.parent.parent == self.folder:
            shutil.rmtree(opened.path.parent, ignore_errors=True)

    async def receive(self, request: Request, name: str) -> Opened:
        """Store the body of a request."""
        key = secrets.token_hex(8)
        suffix = re.search(r"\.[A-Za-z0-9]{1,5}$", name)
        opened = Opened(self.folder / key / f"upload{suffix[0] if suffix else ''}", name, key)
        limit = _MOST_IMAGE_BYTES if is_image(opened.path) else _MOST_VIDEO_BYTES
        opened.path.parent.mkdir()
        try:
            with opened.path.open("wb") as file:
                async for chunk in limited(request, limit):
                    file.write(chunk)
        except BaseException:
            self.discard(opened)
            raise
        return opened

    def explain(self, error: Exception, *others: Opened) -> str:
        """An error's message, with the names that the user knows."""
        message = str(error)
        for opened in *others, *self._opened.values():
            message = message.replace(str(opened.path), opened.name)
        return message

    @contextmanager
    def trying(self, role: Role, opened: Opened) -> Iterator[None]:
        """Adopt a file if the block can read it; a bad one leaves the last in its place."""
        try:
            yield
        except FiguregroundError as error:
            self.discard(opened)
            raise HTTPException(422, self.explain(error, opened)) from error
        self.adopt(role, opened)


async def limited(request: Request, limit: int) -> AsyncIterator[bytes]:
    """The body of a request, refused as soon as it is known to be over `limit` bytes."""
    refusal = HTTPException(413, f"That is over the limit of {limit // 10**6} MB; use the command.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise refusal
    async for chunk in request.stream():
        if (limit := limit - len(chunk)) < 0:
            raise refusal
        yield chunk
