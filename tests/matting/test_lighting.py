import cv2
import numpy as np
import pytest
from footage import difference

from figureground.matting.lighting import fit_lighting

CHANGES = {
    "darker": lambda room: 0.5 * room,
    "burnt out": lambda room: 1.5 * room,
    "gamma": lambda room: 255 * (room / 255) ** 1.4,
    "white balance": lambda room: room * [1.15, 1, 0.8],
    "washed out": lambda room: 0.8 * room + 0.2 * room.mean(2, keepdims=True) + 10,
    "uneven": lambda room: room * np.linspace(0.85, 1.15, room.shape[1])[:, None],
}


@pytest.mark.parametrize("change", CHANGES)
def test_the_plate_takes_on_the_frame_s_light_behind_the_subject_too(scene, change):
    room = np.clip(CHANGES[change](scene.room.astype(float)), 0, 255).astype(np.uint8)
    subject = scene.alpha() > 0.01
    lit, _ = fit_lighting(scene.room, scene.frame(room=room), np.ones_like(subject), subject)
    assert difference(lit, room) < 2.5
    assert difference(lit[subject], room[subject]) < 3


def test_highlights_that_the_plate_lost_follow_the_frame(scene):
    plate, everywhere = cv2.convertScaleAbs(scene.room, alpha=1.5), np.ones(scene.size[::-1], bool)
    assert difference(fit_lighting(plate, scene.room, everywhere, ~everywhere)[0], scene.room) < 2.5


def test_a_gray_frame_makes_the_plate_gray(scene):
    def gray(image):
        return cv2.transform(image, np.tile([0.2126, 0.7152, 0.0722], (3, 1)))

    lit, _ = fit_lighting(scene.room, gray(scene.frame()), np.ones(scene.size[::-1], bool), None)
    assert difference(lit, gray(scene.room)) < 1.5


def test_a_plain_subject_that_fills_most_of_the_frame_is_not_fitted(scene):
    frame = scene.room.copy()
    frame[:, 40:220] = 120
    lit, _ = fit_lighting(scene.room, frame, np.ones(frame.shape[:2], bool), None)
    assert difference(lit, scene.room) < 6


@pytest.mark.parametrize("change", ["burnt out", "gamma", "washed out"])
def test_curves_are_kept_from_frame_to_frame_until_the_light_changes(scene, change):
    subject = scene.alpha() > 0.01
    everywhere = np.ones_like(subject)
    first = fit_lighting(scene.room, scene.frame(), everywhere, subject)[1]
    second = fit_lighting(scene.room, scene.frame(), everywhere, subject, first)[1]
    assert second.curves is first.curves
    room = np.clip(CHANGES[change](scene.room.astype(float)), 0, 255).astype(np.uint8)
    lit, _ = fit_lighting(scene.room, scene.frame(room=room), everywhere, subject, second)
    assert difference(lit, room) < 2.5
