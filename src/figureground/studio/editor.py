"""What the editors of photos and of clips have in common."""

import threading
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, Field

from figureground._core.types import Pixels
from figureground.batch.job import Job
from figureground.studio.documents import Document
from figureground.studio.messages import Refusal
from figureground.studio.pictures import LONGEST_SIDE, Screen
from figureground.studio.settings import Place, Seconds, Settings


class View(BaseModel):
    """The picture that the page asks for. A `draft` may be rougher, so as to come sooner."""

    layer: Literal["result", "original"] = "result"
    time: Seconds = 0
    longest: Annotated[int, Field(ge=16, le=LONGEST_SIDE)] = LONGEST_SIDE
    draft: bool = False
    shown: str = ""  # the tag of the picture that the page has


class Pin(NamedTuple):
    """A point on someone, and whether they are kept."""

    x: int
    y: int
    is_kept: bool


class Preview(NamedTuple):
    """A picture, and what the page says of it. Times are those of its frame and of the next."""

    pixels: Pixels
    pins: Sequence[Pin] = ()
    warnings: Sequence[str] = ()
    time: float = 0
    next_time: float | None = None
    is_draft: bool = False


class Unready(Exception):
    """The answer takes more work than one request should wait for; the page asks again."""


class Editor(ABC):
    """Answers questions of one document under any settings, and keeps what is slow to work out.

    Callers hold its `lock`.
    """

    def __init__(self, document: Document, threads: int) -> None:
        self.document = document
        self.threads = threads
        self.lock = threading.Lock()
        self.screens: defaultdict[str, Screen] = defaultdict(Screen)  # by layer

    @abstractmethod
    def preview(self, settings: Settings, view: View) -> Preview:
        """What `job` writes, or the source as it is."""

    @abstractmethod
    def toggle_person(self, settings: Settings, place: Place) -> Settings:
        """The settings after a click on someone."""

    @abstractmethod
    def job(self, settings: Settings, output: Path) -> Job:
        """The library's job that makes the result."""

    @abstractmethod
    def close(self) -> None:
        """Let go of the document's files."""

    def background(self, settings: Settings) -> str | Path | None:
        """As the library takes it."""
        if settings.background != "file":
            return {"blur": "blur", "colour": settings.colour}.get(settings.background)
        if settings.backdrop is None:
            raise Refusal("Choose a picture or video under “Background”.")
        return self.document.file(settings.backdrop.key)
