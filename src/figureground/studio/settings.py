"""What the user has chosen for a document. The page edits these, and sends them whole."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from figureground.files.strokes import VERSION, StoredDrawing, StoredLine

KEY = "^[0-9a-f]{16}$"  # of a document, an attachment or an export; it never makes a path

Seconds = Annotated[float, Field(ge=0, le=1e7)]


class Attachment(BaseModel):
    """A file that is kept with a document."""

    key: Annotated[str, Field(pattern=KEY)]
    name: str


class Place(BaseModel):
    """A pixel of the frame that is shown at `time`."""

    x: int
    y: int
    time: Seconds = 0


class RegionStroke(StoredLine):
    """Paint on the frame at `time`."""

    label: Literal["keep", "drop"]
    time: Seconds


class Settings(BaseModel):
    """Those of a photo or of a clip; each leaves the other's at their defaults."""

    model_config = ConfigDict(allow_inf_nan=False)

    format: Literal["png", "webp", "jpg", "webm", "mov", "mkv", "mp4"]
    background: Literal["none", "blur", "colour", "file", "mask"] = "none"
    colour: Annotated[str, Field(pattern="^#[0-9a-fA-F]{6}$")] = "#00b140"
    backdrop: Attachment | None = None

    drawing: StoredDrawing = StoredDrawing(version=VERSION, people="all")
    soft: bool = True

    plate: Attachment | None = None
    only_people: bool = False
    subjects: list[Place] = []
    regions: list[RegionStroke] = []
    choke: float = 0
    feather: float = 0
    start: Seconds = 0
    end: Seconds | None = None

    def summary(self) -> str:
        """What an export with these settings holds, in the page's words."""
        behind = {
            "none": "transparent",
            "blur": "blurred background",
            "colour": f"on {self.colour}",
            "file": f"on {self.backdrop.name if self.backdrop else 'a picture'}",
            "mask": "mask",
        }
        until = "the end" if self.end is None else f"{self.end:.2f} s"
        people = self.drawing.people
        chosen = len(people) if isinstance(people, list) else len(self.subjects)
        strokes = len(self.drawing.strokes) + len(self.drawing.corrections) + len(self.regions)
        parts = [
            behind[self.background],
            (self.start or self.end) and f"{self.start:.2f} s to {until}",
            self.plate and f"plate {self.plate.name}",
            self.only_people and "people only",
            chosen and f"{chosen} {'person' if chosen == 1 else 'people'} chosen",
            self.drawing.box and "a box",
            strokes and f"{strokes} stroke{'s' * (strokes > 1)}",
            self.choke and f"choke {self.choke:g}",
            self.feather and f"feather {self.feather:g}",
            not self.soft and "hard edge",
        ]
        return ", ".join(str(part) for part in parts if part)
