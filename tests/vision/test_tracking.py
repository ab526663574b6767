import cv2
import numpy as np
import pytest

from figureground import UsageError
from figureground.vision import PersonModel, track_people
from figureground.vision.people.segmentation import CELL, Segmentation

RED, BLUE = (200, 30, 30), (30, 30, 200)


class Blocks(PersonModel):
    """Takes what is strongly coloured for people, and cannot part those who touch."""

    def __init__(self):
        self.runs = 0

    def _segment(self, image, pixels, box):
        self.runs += 1
        x, y, width, height = box
        crop = image[y : y + height, x : x + width]
        return Segmentation(box, (np.ptp(crop, 2) > 100).astype(np.float32), None, None)


def frame(*figures, size=(20, 60)):
    picture = np.full((120, 320, 3), 128, np.uint8)
    for colour, x in figures:
        cv2.rectangle(picture, (x, 30, *size), colour, -1)
    return picture


def ids_by_colour(frames, rate=25):
    ids = {RED: [], BLUE: []}
    for picture, people in zip(
        frames, track_people(frames, rate=rate, model=Blocks()), strict=True
    ):
        for person in people:
            colours = {tuple(colour) for colour in picture[person.mask].tolist()} & {RED, BLUE}
            if len(colours) == 1:
                ids[colours.pop()].append(person.id)
    return ids


def test_ids_survive_a_crossing():
    ids = ids_by_colour([frame((RED, 20 + 4 * n), (BLUE, 280 - 4 * n)) for n in range(64)])
    assert (set(ids[RED]), set(ids[BLUE])) == ({1}, {2})
    assert min(len(ids[RED]), len(ids[BLUE])) > 48


def test_someone_who_returns_has_their_id_and_a_stranger_a_new_one():
    visits = [
        [frame((colour, 5 * n)) for n in range(8)] + [frame()] * 30 for colour in (RED, BLUE, RED)
    ]
    ids = ids_by_colour([picture for visit in visits for picture in visit], rate=10)
    assert (set(ids[RED]), set(ids[BLUE])) == ({1}, {2})


def test_every_frame_has_its_box_though_the_network_sees_few():
    model = Blocks()
    tracked = list(track_people((frame((RED, 2 * n)) for n in range(62)), rate=60, model=model))
    assert [people[0].box for people in tracked] == [(2 * n, 30, 20, 60) for n in range(62)]
    assert model.runs < 25


def test_a_small_figure_must_move_to_count():
    still, walking = (
        [frame((RED, 50 + n * step), size=(6, 14)) for n in range(20)] for step in (0, 1)
    )
    assert not any(track_people(still, model=Blocks()))
    assert all(track_people(walking, model=Blocks()))


class Palm(Blocks):
    """Sees a left palm on the figure, as warm as the frame's corner is light."""

    def _segment(self, image, pixels, box):
        found = super()._segment(image, pixels, box)
        x, y, width, height = box
        parts = np.zeros((height // CELL, width // CELL, 3), np.float32)
        parts[(60 - y) // CELL, (60 - x) // CELL, 1] = image[0, 0, 0] / 100
        return found._replace(parts=parts, embeddings=0 * parts)


def test_a_faint_palm_continues_a_track_but_begins_none_and_a_miss_is_bridged():
    heats = [0] * 3 + [35] * 3 + [60, 35, 0, 60] + [0] * 8 + [60] * 2
    frames = [frame((RED, 50)) for _ in heats]
    for picture, heat in zip(frames, heats, strict=True):
        picture[0, 0] = heat
    seen = [bool(one.left_palm) for (one,) in track_people(frames, rate=5, model=Palm())]
    assert seen == [False] * 6 + [True] * 4 + [False] * 8 + [True] * 2


def test_wrong_arguments_are_named():
    with pytest.raises(UsageError, match="`rate`"):
        track_people([], rate=0)
    with pytest.raises(UsageError, match="`frames` must be"):
        list(track_people("walk.mp4", model=Blocks()))
