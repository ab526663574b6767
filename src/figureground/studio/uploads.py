"""Receiving the files that the user opens in the page."""

from collections.abc import AsyncIterator
from pathlib import Path

from fastapi import HTTPException, Request

from figureground.media import is_image

_MOST_IMAGE_BYTES = 300_000_000
_MOST_VIDEO_BYTES = 8_000_000_000


async def receive(request: Request, path: Path) -> None:
    """Store the body of a request."""
    limit = _MOST_IMAGE_BYTES if is_image(path) else _MOST_VIDEO_BYTES
    with path.open("wb") as file:
        async for chunk in limited(request, limit):
            file.write(chunk)


async def limited(request: Request, limit: int) -> AsyncIterator[bytes]:
    """The body of a request, refused as soon as it is known to be over `limit` bytes."""
    refusal = HTTPException(413, f"That file is over the studio's limit of {limit // 10**6} MB.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise refusal
    async for chunk in request.stream():
        if (limit := limit - len(chunk)) < 0:
            raise refusal
        yield chunk
