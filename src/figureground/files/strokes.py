"""Strokes as users keep them: a JSON file, or a painted image."""

import json
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import cv2
import numpy as np
from pydantic import BaseModel, BeforeValidator, ValidationError

from figureground._core.errors import InputError, UsageError
from figureground._core.types import Pixels
from figureground.cutout.strokes import Mark, Patch, Stroke
from figureground.media import is_image, read_image
from figureground.media.limits import check_readable

VERSION = 1
MOST_STROKES = 2000
MOST_BYTES = 20_000_000
_EXAMPLE = 'strokes look like {"strokes": [{"label": "keep", "radius": 5, "points": [[10, 20]]}]}'


class _StoredStroke(BaseModel):
    label: Annotated[
        Literal["keep", "remove", "foreground", "background"],
        BeforeValidator(lambda label: str(label).strip().lower()),
    ]
    points: tuple[tuple[float, float], ...]
    radius: float = 5


class _Versioned(BaseModel):
    version: float = VERSION


class _StoredDrawing(_Versioned):
    strokes: list[_StoredStroke]
    box: list[float] | None = None
    size: tuple[int, int] | None = None


class Drawing(NamedTuple):
    """A box (x, y, w, h), if one was drawn, and the strokes in order."""

    box: list[float] | None
    strokes: list[Mark]


def read_strokes(path: Path, photo: Pixels) -> Drawing:
    """The drawing in a file that belongs to `photo`."""
    check_readable(path)
    try:
        if is_image(path):
            return Drawing(None, _painted(read_image(path, alpha=True), photo))
        if path.stat().st_size > MOST_BYTES:
            raise UsageError("is over 20 MB, too large for strokes; check the name.")
        return parse_drawing(path.read_bytes(), photo.shape[1], len(photo))
    except UsageError as error:
        raise InputError(f"{path}: {error}") from error


def parse_drawing(text: bytes, width: int, height: int) -> Drawing:
    """The drawing in JSON, for a photo of this size."""
    try:
        content = json.loads(text, object_hook=lambda one: {k.lower(): v for k, v in one.items()})
        content = {"strokes": content} if isinstance(content, list) else content
        if _Versioned.model_validate(content).version > VERSION:
            raise UsageError("was written by a newer figureground; upgrade to read it.")
        stored = _StoredDrawing.model_validate(content)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "its top"
        raise UsageError(f"is wrong at {place} ({fault['msg']}); {_EXAMPLE}") from error
    except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
        raise UsageError(f"is not JSON ({error}); {_EXAMPLE}") from error
    if stored.size not in (None, (width, height)):
        raise UsageError(f"was drawn on a photo that is not {width}x{height}; use that one.")
    if len(stored.strokes) > MOST_STROKES:
        raise UsageError(f"has over {MOST_STROKES} strokes; paint them into an image instead.")
    strokes: list[Mark] = [
        Stroke(one.points, one.label in ("keep", "foreground"), one.radius)
        for one in stored.strokes
    ]
    for stroke in strokes:
        stroke.draw(np.zeros((1, 1), np.uint8), 0)  # a bad one fails now, with the file's name
    return Drawing(stored.box, strokes)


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
