"""Showing masks, people and their hands on a frame."""

from collections.abc import Sequence

import cv2
import numpy as np

from figureground._core.types import Pixels
from figureground.media import Frame
from figureground.vision import TrackedPerson
from figureground.vision.boxes import as_index

Colour = tuple[int, int, int]

_TINT = (255, 40, 120)
_OPACITY = 0.45
# Okabe and Ito's, which colour-blind people can tell apart.
_ID_COLOURS = [
    (230, 159, 0),
    (86, 180, 233),
    (0, 158, 115),
    (240, 228, 66),
    (0, 114, 178),
    (213, 94, 0),
    (204, 121, 167),
]
_TEXT_HEIGHT = 1 / 30  # of the frame's mean side


def tinted(frame: Pixels, levels: Pixels, colour: Colour = _TINT) -> Pixels:
    """The frame, tinted where `levels` is not zero."""
    tint = np.hstack([(1 - _OPACITY) * np.eye(3), _OPACITY * np.array(colour)[:, None]])
    return cv2.copyTo(cv2.transform(frame, tint), levels, frame.copy())


def with_ids(frame: Frame, people: Sequence[TrackedPerson]) -> Pixels:
    """The frame with its time, and each person in a colour of their own under their id."""
    picture = frame.pixels.copy()
    for person in people:
        inside = as_index(person.box)
        levels = person.mask[inside].astype(np.uint8)
        picture[inside] = tinted(picture[inside], levels, _colour_of(person))
    for person in people:
        write_label(picture, str(person.id), _top_of(person), _colour_of(person))
    _label_time(picture, frame)
    return picture


def with_hands(frame: Frame, skin: Pixels, people: Sequence[TrackedPerson]) -> Pixels:
    """The frame with its time, its skin tinted, each head's id, and L and R on the palms."""
    picture = tinted(frame.pixels, skin)
    for person in people:
        marks = {str(person.id): person.head, "L": person.left_palm, "R": person.right_palm}
        for text, point in marks.items():
            if point:
                place = round(point.x), round(point.y)
                cv2.circle(picture, place, _text_height(picture) // 4, _colour_of(person), -1)
                write_label(picture, text, place, _colour_of(person))
    _label_time(picture, frame)
    return picture


def _top_of(person: TrackedPerson) -> tuple[int, int]:
    """A corner of their box could lie over someone else."""
    inside = person.mask[as_index(person.box)]
    row, column = divmod(int(inside.argmax()), inside.shape[1]) if inside.size else (0, 0)
    return person.box[0] + column, person.box[1] + row


def _colour_of(person: TrackedPerson) -> Colour:
    return _ID_COLOURS[(person.id - 1) % len(_ID_COLOURS)]


def _text_height(picture: Pixels) -> int:
    return max(9, round(_TEXT_HEIGHT * np.sqrt(picture[..., 0].size)))


def _label_time(picture: Pixels, frame: Frame) -> None:
    minutes, seconds = divmod(round(float(frame.time), 2), 60)
    write_label(picture, f"{minutes:.0f}:{seconds:05.2f}", (0, len(picture)), (255, 255, 255))


def write_label(picture: Pixels, text: str, corner: Sequence[int], colour: Colour) -> None:
    """Black text on a patch of `colour`, whose lower left is at `corner` if there is room."""
    height = _text_height(picture)
    font = cv2.FONT_HERSHEY_SIMPLEX
    scale = cv2.getFontScaleFromHeight(font, height)
    margin = height // 4
    width = cv2.getTextSize(text, font, scale, 1)[0][0] + 2 * margin
    left = max(0, min(corner[0], picture.shape[1] - width))
    bottom = max(corner[1], height + margin)
    cv2.rectangle(picture, (left, bottom - height - margin), (left + width, bottom), colour, -1)
    cv2.putText(picture, text, (left + margin, bottom - margin), font, scale, (0, 0, 0), 1)
