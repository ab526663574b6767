"""`figureground studio`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from figureground.cli.options import Threads
from figureground.cli.output import say


def studio(
    file: Annotated[
        Path | None, Argument(metavar="[FILE]", help="A photo or a video to open.")
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 picks a free one.")] = 0,
    browser: Annotated[bool, Option(help="Open the page in your browser.")] = True,
    threads: Threads = None,
) -> None:
    """Cut photos and matte clips on a page that only you can reach."""
    import threading
    import webbrowser

    from figureground.studio.server import doorway, serving

    with serving(file, port, threads) as address, doorway(address) as private:
        say(f"The studio is at {address} (Ctrl-C stops it).")
        if browser:
            webbrowser.open(private)
        while True:
            threading.Event().wait(1)
