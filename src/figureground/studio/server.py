"""Serving the studio on the loopback address."""

import socket
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import uvicorn

from figureground._core.errors import UsageError
from figureground._core.threads import opencv_threads, thread_budget
from figureground.cutout import Stroke, grabcut
from figureground.studio.app import Studio


@contextmanager
def serving(file: Path | None, port: int, threads: int | None) -> Iterator[str]:
    """Yield the studio's address while it runs. Uploads and exports are deleted afterwards."""
    threads = thread_budget(threads)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise UsageError(f"port {port} is taken or not allowed; leave out `port`.") from error
    with (
        listener,
        tempfile.TemporaryDirectory(prefix="figureground-") as folder,
        opencv_threads(threads),
    ):
        # Replies are small and awaited, so they must not wait to be gathered.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        studio = Studio(Path(folder), threads)
        if file:
            studio.open_first(file)
        config = uvicorn.Config(
            studio.app, log_level="error", ws="none", timeout_graceful_shutdown=2
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            _warm_up()
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/{studio.token}/"
        finally:
            server.should_exit = True
            studio.cancel_export()
            thread.join()


@contextmanager
def doorway(address: str) -> Iterator[str]:
    """Yield the address of a private file that leads to the studio.

    A browser gets its address on the command line, where other accounts could read the token.
    """
    with tempfile.TemporaryDirectory(prefix="figureground-") as folder:
        page = Path(folder, "open.html")
        page.write_text(f'<meta http-equiv="refresh" content="0;url={address}">')
        yield page.as_uri()


def _warm_up() -> None:
    """Load the kernels, so that the first box is as quick as the rest."""
    picture = np.zeros((200, 200, 3), np.uint8)
    picture[50:150, 50:150] = 200
    grabcut(picture, box=(10, 10, 180, 180), strokes=[Stroke([(100, 100)], keep=True)])
