import cv2
import numpy as np
import pytest
from footage import Scene

from figureground.vision.bars import find_bars
from figureground.vision.shots import ShotDetector, Transition


def where(kind, frames):
    detector = ShotDetector()
    return [index for index, frame in enumerate(frames) if detector.update(frame) is kind]


def test_a_cut_is_found_at_its_first_frame(scene):
    frames = [*scene.frames(5), Scene(seed=1).room, *scene.frames(4)]
    assert where(Transition.CUT, frames) == [5, 6]


def test_black_frames_are_a_shot_of_their_own(scene):
    black = [0 * scene.room] * 3
    assert where(Transition.CUT, black + scene.frames(4) + black) == [3, 7]


def test_a_dissolve_is_noticed_in_its_first_half_and_ends_in_a_new_shot(scene):
    other = Scene(seed=1).room
    shares = np.clip((np.arange(30) - 5) / 15, 0, 1)
    frames = [cv2.addWeighted(scene.room, 1 - share, other, share, 0) for share in shares]
    assert 6 <= where(Transition.BLEND, frames)[0] <= 12
    assert 12 <= where(Transition.CUT, frames)[0] <= 21


@pytest.mark.parametrize(
    "film",
    [
        lambda scene, index: scene.frame(3 * index),
        lambda scene, index: np.roll(scene.room, 9 * index, 1),
        lambda scene, index: scene.room // (1 + (index > 3)),
    ],
    ids=["a run", "a pan", "a lamp"],
)
def test_motion_and_light_are_no_cut(scene, film):
    assert where(Transition.CUT, [film(scene, index) for index in range(8)]) == []


@pytest.mark.parametrize("level", [0, 16])
def test_bars_are_found_to_the_pixel(scene, level):
    boxed = np.pad(scene.frame(), ((0, 0), (40, 41), (0, 0)), constant_values=level)
    assert np.flatnonzero(~find_bars(boxed).all(0)).tolist() == list(range(40, 296))
    assert np.flatnonzero(~find_bars(boxed.swapaxes(0, 1)).all(1))[0] == 40


def test_a_black_backdrop_is_no_bar(scene):
    assert find_bars(scene.frame(room=0 * scene.room)) is None
    assert find_bars(scene.room) is None
