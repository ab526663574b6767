"""Keeping other sites, other accounts, and other names for this computer away from the studio."""

import secrets
from collections.abc import Awaitable, Callable
from pathlib import PurePosixPath

from fastapi import Request, Response
from fastapi.responses import JSONResponse

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
# Python asks the Windows registry for these, where other programs may have changed them.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", "": "text/html"}


async def guard(
    token: str, request: Request, answer: Callable[[Request], Awaitable[Response]]
) -> Response:
    """Answer only the studio's own page, whose address begins with the secret `token`.

    The host is checked because any name can be made to point at the loopback address. The token
    is in no cookie, since a browser would send that to every port of this computer.
    """
    given, _, path = request.scope["path"].removeprefix("/").partition("/")
    if not secrets.compare_digest(given.encode(), token.encode()):
        return JSONResponse({"detail": "Open the address that the studio printed."}, 403)
    host = request.headers.get("host")
    port = request.scope["server"][1]
    site = request.headers.get("sec-fetch-site", "none")
    # A link from elsewhere may open the page itself, which holds nothing of the user's.
    opens_page = request.method == "GET" and not path
    if (
        host not in (f"127.0.0.1:{port}", f"localhost:{port}")
        or request.headers.get("origin", f"http://{host}") != f"http://{host}"
        or not (opens_page or site in ("none", "same-origin"))
    ):
        return JSONResponse({"detail": "The studio answers its own page only."}, 403)
    response = await answer(request)
    response.headers.update(_HEADERS)
    kind = _TYPES.get(PurePosixPath(path).suffix)
    if kind and response.status_code == 200 and not path.startswith("api/"):
        response.headers["Content-Type"] = f"{kind}; charset=utf-8"
    return response
