"""The table of what `matte` keeps."""

import cv2
import numpy as np
import pytest
from footage import Scene, iou
from stand_ins import ColourPeople

from figureground.background import Plate
from figureground.matting import Matter
from figureground.matting.matter import last_cues

SCENE = Scene(384, 192)
GREEN = 10, 230, 10


def mattes(frames, plate=SCENE.room, **options):
    matter = Matter(plate, people=ColourPeople(), **options)
    return [matter.matte(frame).alpha for frame in frames]


def with_screen(room, seed):
    room, rng = room.copy(), np.random.default_rng(seed)
    room[40:110, 250:330] = cv2.resize(rng.integers(0, 70, (4, 4, 3), np.uint8), (80, 70))
    room[40:110, 250:330, 1] += 180
    return room


def with_ball(frame, x):
    return cv2.circle(frame.copy(), (x, 60), 11, GREEN, -1, cv2.LINE_AA)


def test_a_screen_goes_and_the_person_stays():
    for alpha in mattes(SCENE.frame(0, with_screen(SCENE.room, seed)) for seed in range(20)):
        assert alpha[:, 200:].max() < 0.05 and iou(alpha, SCENE.alpha(0)) > 0.95


def test_a_still_is_looked_at_whole_if_a_close_look_finds_nobody(monkeypatch):
    monkeypatch.setattr("figureground.matting.matter.holds_person", lambda *_: False)
    (alpha,) = mattes([SCENE.frame(0)], has_people=True)
    assert iou(alpha, SCENE.alpha(0)) > 0.95


def test_a_screen_stays_gone_while_someone_walks_past_it():
    places = [0] * 16 + list(range(0, 34, 2))
    frames = [
        SCENE.frame(place, with_screen(SCENE.room, seed)) for seed, place in enumerate(places)
    ]
    assert min(map(iou, mattes(frames), map(SCENE.alpha, places), strict=True)) > 0.85


@pytest.mark.parametrize("step", [5, 35])
def test_a_ball_that_travels_is_kept_also_once_it_rests(step):
    places = [360 - step * min(index, 5) for index in range(20)]
    alphas = mattes(with_ball(SCENE.frame(0), x) for x in places)
    assert all(alpha[60, x] > 0.9 for alpha, x in zip(alphas[3:], places[3:], strict=True))


def test_a_ball_that_is_thrown_never_vanishes():
    places = range(105, 300, 12)
    alphas = mattes(with_ball(SCENE.frame(0), x) for x in places)
    assert all(alpha[60, x] > 0.9 for alpha, x in zip(alphas, places, strict=True))


def test_only_people_drops_what_travels():
    frames = [with_ball(SCENE.frame(0), 360 - 8 * index) for index in range(8)]
    alpha = mattes(frames, only_people=True)[-1]
    assert not alpha[:, 200:].any() and iou(alpha, SCENE.alpha(0)) > 0.95


def test_with_nobody_all_that_differs_is_kept():
    assert mattes([with_ball(SCENE.room, 300)] * 15)[-1][60, 300] > 0.9
    assert not mattes([with_ball(SCENE.room, 300)], has_people=True)[0].any()


def test_an_estimated_plate_neither_removes_a_person_nor_adds_scenery():
    wrong = SCENE.frame(0)
    wrong[100:180, 110:300] = GREEN
    nowhere = np.zeros(wrong.shape[:2], bool)
    plate = Plate(wrong, nowhere, nowhere, np.zeros(nowhere.shape, np.float32), 1)
    for alpha in mattes([SCENE.frame(0)] * 3, plate):
        assert iou(alpha, SCENE.alpha(0)) > 0.8 and not alpha[:, 130:].any()


def test_an_estimated_plate_disproves_a_tiny_likeness_of_a_person():
    room = SCENE.room.copy()
    room[100:124, 300:314] = SCENE.colour[100, 0]
    nowhere = np.zeros(room.shape[:2], bool)
    plate = Plate(room, nowhere, nowhere, np.zeros(nowhere.shape, np.float32), 1)
    alpha = mattes([SCENE.frame(0, room)] * 2, plate)[-1]
    assert not alpha[:, 200:].any() and iou(alpha, SCENE.alpha(0)) > 0.95


def test_another_place_is_hidden_from_its_first_frame_and_the_plate_serves_again_after_it():
    elsewhere = Scene(384, 192, seed=1)
    back = [with_ball(SCENE.frame(0), 360 - 8 * index) for index in range(6)]
    alphas = mattes(SCENE.frames(3) + elsewhere.frames(3) + back)
    assert all(iou(alphas[3 + index], SCENE.alpha(index)) > 0.9 for index in range(3))
    assert alphas[-1][60, 320] > 0.9


def test_a_dissolve_shows_nothing_of_the_next_place():
    elsewhere = Scene(384, 192, seed=1).room
    shares = np.clip((np.arange(25) - 4) / 15, 0, 1)
    rooms = (cv2.addWeighted(SCENE.room, 1 - share, elsewhere, share, 0) for share in shares)
    for alpha in mattes(SCENE.frame(0, room) for room in rooms):
        assert iou(alpha, SCENE.alpha(0)) > 0.9


@pytest.mark.parametrize("has_people", [True, False])
def test_black_bars_are_never_subject(has_people):
    frame = SCENE.frame(15)
    frame[:, :70] = frame[:, -70:] = 0
    (alpha,) = mattes([frame], has_people=has_people)
    assert not alpha[:, :69].any() and iou(alpha, SCENE.alpha(15)) > 0.95


def test_a_mirrored_plate_is_flipped():
    (alpha,) = mattes([with_ball(SCENE.room, 300)], SCENE.room[:, ::-1])
    assert alpha[60, 300] > 0.9 and alpha.sum() < 450


def test_the_network_rests_while_the_plate_serves():
    matter = Matter(SCENE.room, people=(people := ColourPeople()))
    matter.matte(SCENE.frame(0))
    runs = people.runs
    for frame in SCENE.frames(10):
        matter.matte(frame)
    assert people.runs == runs and not last_cues(matter)[7].any()
