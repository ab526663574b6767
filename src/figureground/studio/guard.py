"""Keeping other sites, and other names for this computer, away from the studio."""

from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.responses import JSONResponse

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    """Answer only the studio's own page. The host is checked because any name can be made to
    point at the loopback address."""
    host, port = request.headers.get("host"), request.scope["server"][1]
    site = request.headers.get("sec-fetch-site", "none")
    # A link from elsewhere may open the page itself, which holds nothing of the user's.
    opens_page = request.method == "GET" and request.url.path == "/"
    if (
        host not in (f"127.0.0.1:{port}", f"localhost:{port}")
        or request.headers.get("origin", f"http://{host}") != f"http://{host}"
        or not (opens_page or site in ("none", "same-origin"))
    ):
        return JSONResponse({"detail": "The studio answers its own page only."}, 403)
    response = await answer(request)
    response.headers.update(_HEADERS)
    return response
