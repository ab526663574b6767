import cv2
import numpy as np
import pytest
from footage import Scene
from hypothesis import given
from hypothesis import strategies as st

from figureground.vision.camera import CameraTracker, ReferenceView, transform_points, warp
from figureground.vision.fitting import fit_homography

CORNERS = np.array([[0, 0], [255, 0], [255, 191], [0, 191]])


def motion(degrees, scale, x, y):
    turn = cv2.getRotationMatrix2D((128, 96), degrees, scale) + np.array([[0, 0, x], [0, 0, y]])
    return np.vstack([turn, [2e-5, -1e-5, 1]])


def miss(found, true):
    return np.abs(transform_points(found, CORNERS) - transform_points(true, CORNERS)).max()


def test_tracking_is_subpixel_past_a_subject_and_a_change_of_light(scene):
    true = motion(1, 1.01, 2.3, -1.6)
    frame = cv2.convertScaleAbs(scene.frame(room=warp(scene.room, true, scene.size)), alpha=0.6)
    found = ReferenceView(scene.room).track(frame, np.eye(3))
    assert found.is_reliable
    assert miss(found.homography, true) < 0.5


def test_a_reference_out_of_focus_is_still_followed(scene):
    true = motion(0, 1, 6, -4)
    view = ReferenceView(cv2.GaussianBlur(scene.room, (0, 0), 3))
    assert miss(view.track(warp(scene.room, true, scene.size), np.eye(3)).homography, true) < 3


def test_a_still_camera_keeps_its_guess_exactly(scene):
    guess = np.eye(3)
    assert ReferenceView(scene.room).track(scene.frame(), guess).homography is guess


def test_excluded_motion_is_ignored_even_where_it_fills_most_of_the_frame(scene):
    frame, moved = scene.room.copy(), np.zeros(scene.room.shape[:2], bool)
    moved[:, 45:210] = True
    frame[moved] = np.roll(scene.room, 3, axis=1)[moved]
    view = ReferenceView(scene.room)
    assert miss(view.track(frame, np.eye(3), exclude=moved).homography, np.eye(3)) < 1
    assert miss(view.track(frame, np.eye(3)).homography, np.eye(3)) > 2


@pytest.mark.parametrize("true", [motion(12, 1, 30, 10), motion(0, 0.7, 0, 0)])
def test_search_needs_no_guess(scene, true):
    found = ReferenceView(scene.room).search(scene.frame(room=warp(scene.room, true, scene.size)))
    assert miss(found.homography, true) < 1


def test_another_scene_is_not_found(scene):
    view, other = ReferenceView(scene.room), Scene(seed=1).room
    assert view.search(other) is None
    assert not view.track(other, np.eye(3)).is_reliable


@given(st.integers(0, 1000))
def test_a_fit_recovers_a_homography_past_wrong_matches(seed):
    rng = np.random.default_rng(seed)
    true = np.eye(3) + rng.normal(0, [[3e-3, 3e-3, 3]] * 2 + [[3e-6, 3e-6, 0]])
    seen = (rng.random((150, 2)) * (320, 240)).astype(np.float32)
    wanted = transform_points(true, seen)
    wanted[:30] += rng.uniform(5, 20, (30, 2))
    found, explained = fit_homography(seen, wanted, 320, 240)
    assert explained == 120
    assert np.abs(transform_points(found, seen) - transform_points(true, seen)).max() < 0.02


def test_a_lost_camera_is_searched_for_on_schedule(scene):
    true = motion(0, 0.7, 40, 0)
    frame = warp(scene.room, true, scene.size)
    tracker = CameraTracker(scene.room, search_every=5, search_delay=1)
    assert tracker.locate(frame, np.eye(3), [None]) is None and tracker.frames_lost == 1
    assert miss(tracker.locate(frame, np.eye(3), [None]), true) < 1 and tracker.frames_lost == 0
