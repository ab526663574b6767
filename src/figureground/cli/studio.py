"""`figureground studio`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, get_app_dir

from figureground.cli.options import Threads
from figureground.cli.output import say

_BROWSER_START = 10  # seconds that a browser may take to read the file that leads to the studio


def studio(
    file: Annotated[
        Path | None, Argument(metavar="[FILE]", help="A photo or a video to open.")
    ] = None,
    folder: Annotated[
        Path | None,
        Option(metavar="DIR", help="Where your work is kept.  [default: with your programs' data]"),
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 picks a free one.")] = 0,
    browser: Annotated[bool, Option(help="Open the page in your browser.")] = True,
    threads: Threads = None,
) -> None:
    """Cut photos and matte clips on a page that only you can reach."""
    import signal
    import time
    import webbrowser
    from contextlib import suppress

    from figureground.studio.server import doorway, serving

    folder = folder or Path(get_app_dir("figureground", roaming=False))
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, signal.default_int_handler)  # that is how a studio is meant to end
    with (
        suppress(KeyboardInterrupt),
        serving(folder, file, port, threads) as served,
        doorway(served.address) as private,
    ):
        if served.was_running:
            say(f"The studio is running already, at {served.address}")
        else:
            say(f"The studio is at {served.address} (Ctrl-C stops it; your work is kept).")
        if browser:
            webbrowser.open(private)
            time.sleep(_BROWSER_START)
        while not served.was_running:
            time.sleep(1)
