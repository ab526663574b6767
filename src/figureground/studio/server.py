"""Serving the studio on the loopback address."""

import html
import socket
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import uvicorn
from filelock import FileLock, Timeout

from figureground._core.errors import UsageError
from figureground._core.files import staged
from figureground._core.threads import opencv_threads, thread_budget
from figureground.cutout import Stroke, grabcut
from figureground.cutout.corrections import Correction, Retouched
from figureground.studio.app import Studio
from figureground.studio.documents import Shelf
from figureground.studio.opening import open_path


class Served(NamedTuple):
    """Where the page is, and whether that is in a studio that was running already."""

    address: str
    was_running: bool


@contextmanager
def serving(
    folder: Path, file: Path | None = None, port: int = 0, threads: int | None = None
) -> Iterator[Served]:
    """Run the studio of the documents in `folder`, unless one runs there, and open `file` in it."""
    threads = thread_budget(threads)
    shelf = Shelf(folder)
    notice = shelf.folder / ".address"
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(shelf.folder / ".lock").acquire(blocking=False))
        except Timeout:
            was_running = True
        else:
            was_running = False
            notice.unlink(missing_ok=True)
            shelf.tidy()
            address = stack.enter_context(_listening(shelf, port, threads))
            with staged(notice, private=True) as draft:
                draft.write_text(address)
            stack.callback(notice.unlink, missing_ok=True)
        if not notice.exists():
            raise UsageError("another studio is just starting or stopping; try again.")
        query = f"?document={open_path(shelf, file, threads).key}" if file else ""
        yield Served(notice.read_text() + query, was_running)


@contextmanager
def doorway(address: str) -> Iterator[str]:
    """Yield the address of a private file that leads to the studio.

    A browser gets its address on the command line, where other accounts could read the token.
    """
    with tempfile.TemporaryDirectory(prefix="figureground-") as folder:
        page = Path(folder, "open.html")
        page.write_text(f'<meta http-equiv="refresh" content="0;url={html.escape(address)}">')
        yield page.as_uri()


@contextmanager
def _listening(shelf: Shelf, port: int, threads: int) -> Iterator[str]:
    """The token is new each time: whoever takes the port afterwards can learn the last one."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise UsageError(f"port {port} is taken or not allowed; leave out `port`.") from error
    with listener, opencv_threads(threads):
        # Replies are awaited, so they must not wait to be gathered.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        studio = Studio(shelf, threads)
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
            thread.join()
            studio.close()


def _warm_up() -> None:
    """Load the kernels, so that the first box and the first stroke are as quick as the rest."""
    picture = np.zeros((200, 200, 3), np.uint8)
    picture[50:150, 50:150] = 200
    grabcut(picture, box=(10, 10, 180, 180))
    dab = Correction(Stroke([(60, 60)], keep=True, radius=9), snaps=True)
    Retouched(picture, np.zeros((200, 200, 4), np.uint8), soft=True).under([dab])
