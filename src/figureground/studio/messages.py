"""The library's errors and warnings, in the words of the page."""

import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from figureground._core.errors import FiguregroundError, UsageError
from figureground.studio.documents import Document, Missing

# The library names its arguments in backticks, and the page has a control for each.
_CONTROLS = {
    "alpha_only": "Mask",
    "box": "Box",
    "drop": "Drop",
    "end": "End here",
    "only_people": "Keep people only",
    "start": "Start here",
    "subject": "People",
}
_REWORDINGS = [
    (r" \(.*\)", ""),  # what a decoder or a parser said
    (r"\bpass `", "choose a `"),
    (r"; (people are then at|nobody is in view then).*", "; click them in another frame."),
    (r"check the name", "choose another file"),
    (r"; strokes look like .*", "; choose a file from “Save strokes”."),
]


def reword(message: str, paths: Iterable[Path]) -> str:
    """`message` with the page's controls for arguments, and with only the names of `paths`."""
    names = {str(path): path.name for path in paths}
    if not names:
        return _reworded(message)
    longest_first = sorted(names, key=len, reverse=True)
    pieces = re.split(f"({'|'.join(map(re.escape, longest_first))})", message)
    return "".join(names.get(piece) or _reworded(piece) for piece in pieces)


def explain(error: Exception, paths: Iterable[Path] = ()) -> str:
    """What the page says of any failure."""
    if isinstance(error, FiguregroundError):
        return reword(str(error), paths)
    if isinstance(error, OSError):
        return f"The studio could not read or write its files: {error.strerror or error}."
    if isinstance(error, MemoryError):
        return "There is not enough memory for this; close other programs, or use a smaller file."
    logging.getLogger(__name__).error("The studio failed: %r", error, exc_info=error)
    return "The studio failed; the terminal in which it runs says why."


class Refusal(UsageError):
    """An error that is in the page's words already."""


@contextmanager
def worded_for_page(document: Document) -> Iterator[None]:
    """Reword the errors of a block that works on `document`."""
    try:
        yield
    except Missing, Refusal:
        raise
    except FiguregroundError as error:
        raise Refusal(explain(error, document.files())) from error


@contextmanager
def warnings_about(document: Document) -> Iterator[list[str]]:
    """Yield a list that gathers the library's warnings of the document's files, from any thread."""
    gathered: list[str] = []

    class Gatherer(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if str(document.folder) in (message := record.getMessage()):
                gathered.append(reword(message, document.files()))

    log = logging.getLogger("figureground")
    log.addHandler(gatherer := Gatherer(logging.WARNING))
    try:
        yield gathered
    finally:
        log.removeHandler(gatherer)


def _reworded(text: str) -> str:
    for pattern, replacement in _REWORDINGS:
        text = re.sub(pattern, replacement, text)
    return re.sub(r"`(\w+)`", lambda name: f"“{_CONTROLS.get(name[1], name[1].title())}”", text)
