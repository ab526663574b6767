"""Strokes as users keep them: a JSON file, or a painted image."""

import json
from pathlib import Path
from typing import Annotated, Literal

import cv2
import numpy as np
from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from figureground._core.errors import InputError, UsageError
from figureground._core.types import Pixels
from figureground.cutout.corrections import WIDEST_RADIUS, Correction
from figureground.cutout.drawing import Drawing
from figureground.cutout.strokes import Mark, Patch, Stroke
from figureground.media import is_image, read_image
from figureground.media.limits import check_readable

VERSION = 2
MOST_STROKES = 2000
MOST_BYTES = 20_000_000
_EXAMPLE = 'strokes look like {"strokes": [{"label": "keep", "radius": 5, "points": [[10, 20]]}]}'
_ANY_CASE = BeforeValidator(lambda label: str(label).strip().lower())


class StoredLine(BaseModel):
    """The path of a round brush, in pixels."""

    points: tuple[tuple[float, float], ...]
    radius: float = 5

    def stroke(self, *, keep: bool) -> Stroke:
        stroke = Stroke(self.points, keep, self.radius)
        stroke.draw(np.zeros((1, 1), np.uint8), 0)  # a bad one fails now, with the file's name
        return stroke


class _StoredStroke(StoredLine):
    label: Annotated[Literal["keep", "remove", "foreground", "background"], _ANY_CASE]


class _StoredCorrection(StoredLine):
    label: Annotated[Literal["keep", "remove", "brush", "eraser"], _ANY_CASE]
    radius: Annotated[float, Field(le=WIDEST_RADIUS)] = 5


class _Versioned(BaseModel):
    version: float = VERSION


class StoredDrawing(_Versioned):
    """A `Drawing` as JSON holds it, with the size of its photo."""

    size: tuple[int, int] | None = None
    people: Literal["all"] | list[tuple[float, float]] | None = None
    box: list[float] | None = None
    strokes: list[_StoredStroke] = []
    corrections: list[_StoredCorrection] = []

    def drawing(self, width: int, height: int) -> Drawing:
        """For a photo of this size."""
        if self.size not in (None, (width, height)):
            raise UsageError(f"was drawn on a photo that is not {width}x{height}; use that one.")
        if len(self.strokes) > MOST_STROKES:
            raise UsageError(f"has over {MOST_STROKES} strokes; paint them into an image instead.")
        strokes = [one.stroke(keep=one.label in ("keep", "foreground")) for one in self.strokes]
        corrections = [
            Correction(
                one.stroke(keep=one.label in ("keep", "brush")),
                snaps=one.label in ("keep", "remove"),
            )
            for one in self.corrections
        ]
        return Drawing(self.box, strokes, self.people, corrections)


def read_strokes(path: Path, photo: Pixels) -> Drawing:
    """The drawing in a file that belongs to `photo`."""
    check_readable(path)
    try:
        if is_image(path):
            return Drawing(strokes=_painted(read_image(path, alpha=True), photo))
        if path.stat().st_size > MOST_BYTES:
            raise UsageError("is over 20 MB, too large for strokes; check the name.")
        return parse_drawing(path.read_bytes()).drawing(photo.shape[1], len(photo))
    except UsageError as error:
        raise InputError(f"{path}: {error}") from error


def parse_drawing(text: bytes) -> StoredDrawing:
    """The drawing in JSON of this version or an earlier one."""
    try:
        content = json.loads(text, object_hook=lambda one: {k.lower(): v for k, v in one.items()})
        content = {"strokes": content} if isinstance(content, list) else content
        if _Versioned.model_validate(content).version > VERSION:
            raise UsageError("was written by a newer figureground; upgrade to read it.")
        stored = StoredDrawing.model_validate(content)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "its top"
        raise UsageError(f"is wrong at {place} ({fault['msg']}); {_EXAMPLE}") from error
    except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
        raise UsageError(f"is not JSON ({error}); {_EXAMPLE}") from error
    if not stored.model_fields_set & {"strokes", "corrections", "people"}:
        raise UsageError(f"has no strokes; {_EXAMPLE}")
    return stored.model_copy(update={"version": VERSION})


def _painted(rgba: Pixels, photo: Pixels) -> list[Mark]:
    """Paint on a transparent layer, on a blank sheet, or on a copy of the photo."""
    if rgba.shape[:2] != photo.shape[:2]:
        sizes = [f"{one.shape[1]}x{len(one)}" for one in (rgba, photo)]
        raise UsageError(f"is {sizes[0]} but the photo is {sizes[1]}; paint at the photo's size.")
    red, green, blue, alpha = cv2.split(rgba)
    painted = alpha > 127
    is_layer = not painted.all()
    unchanged = cv2.inRange(cv2.absdiff(rgba[..., :3], photo), (0, 0, 0), (40, 40, 40)) > 0
    is_copy = not is_layer and unchanged.mean() > 0.7
    paints = [
        Patch(cv2.subtract(green, cv2.max(red, blue)) > 60, keep=True),
        Patch(cv2.subtract(cv2.max(red, blue), green) > 100, keep=False),
        Patch(cv2.min(cv2.min(red, green), blue) > 230, keep=True),
        Patch(cv2.max(cv2.max(red, green), blue) < 25, keep=False),
    ]
    patches = [Patch(mask & painted & ~(is_copy & unchanged), keep) for mask, keep in paints]
    # The colour that covers most of a sheet is the sheet.
    marks: list[Mark] = [one for one in patches if 0 < one.mask.mean() < (2 if is_layer else 0.5)]
    if not marks:
        raise UsageError("has no strokes; paint green or white to keep, red or black to remove.")
    return marks
