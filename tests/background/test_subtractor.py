import cv2
import numpy as np
import pytest
from footage import Scene, difference, filmed, iou

from figureground import UsageError
from figureground.background import Subtractor, estimate_plate


def last_mask(frames, **options):
    subtractor = Subtractor(**options)
    return [subtractor.update(frame) for frame in filmed(frames)][-1]


def shifted(image, x, y):
    move = np.float32([[1, 0, x], [0, 1, y]])
    return cv2.warpAffine(image, move, image.shape[1::-1], borderMode=cv2.BORDER_REFLECT)


def test_someone_who_stops_stays_until_patience_runs_out(scene):
    frames = [scene.room] * 5 + [scene.frame()] * 200
    assert iou(last_mask(frames), scene.alpha()) > 0.93
    assert not last_mask(frames, patience=30).any()


def test_someone_in_the_first_frame_leaves_no_ghost(scene):
    frames = [scene.frame(index / 2 - 8) for index in range(50)]
    assert iou(last_mask(frames), scene.alpha(16.5)) > 0.9


@pytest.mark.parametrize("gain", [0.5, 1.3, (1.2, 1, 0.7)])
def test_a_sudden_change_of_light_is_not_foreground(scene, gain):
    frames = [scene.room] * 5 + [scene.frame() * np.array(gain)] * 2
    assert iou(last_mask(frames), scene.alpha()) > 0.9


def test_a_shadow_is_not_foreground(scene):
    shaded = scene.room * (1 - 0.35 * cv2.GaussianBlur(scene.alpha(-4), (0, 0), 3))[..., None]
    frames = [scene.room] * 5 + [scene.frame(room=shaded.astype(np.uint8))]
    assert iou(last_mask(frames), scene.alpha()) > 0.9


@pytest.mark.parametrize("path", ["shake", "knock", "drift"])
def test_a_camera_that_moves_a_little_is_followed(scene, path):
    steps = {
        "shake": np.random.default_rng(0).normal(0, 3, (45, 2)),
        "knock": np.repeat([[0, 0], [9, -6]], [5, 40], axis=0),
        "drift": np.arange(45)[:, None] * [0.8, 0.1],
    }[path]
    frames = [scene.room] * 40 + [scene.frame()] * 5
    found = last_mask([shifted(frame, *step) for frame, step in zip(frames, steps, strict=True)])
    assert iou(found, shifted(scene.alpha(), *steps[-1])) > 0.88


def test_rippling_water_is_background(scene):
    rng, rooms = np.random.default_rng(0), []
    for _ in range(60):
        ripples = cv2.resize(rng.normal(0, 25, (30, 24)), (256, 92), interpolation=cv2.INTER_CUBIC)
        rooms.append(scene.room.copy())
        rooms[-1][100:] = np.clip(ripples[..., None] + (110, 140, 170), 0, 255)
    assert iou(last_mask([*rooms, scene.frame(room=rooms[7])]), scene.alpha()) > 0.88


@pytest.mark.parametrize("opening", ["black", "fade", "another room"])
def test_footage_may_open_on_something_else(scene, opening):
    first = {
        "black": [0 * scene.room] * 5,
        "fade": [scene.room * share for share in np.linspace(0, 1, 15)],
        "another room": [255 - Scene(seed=5).room // 4 * 5] * 30,
    }[opening]
    assert iou(last_mask(first + [scene.room] * 40 + [scene.frame()]), scene.alpha()) > 0.9


def test_a_plate_finds_the_figure_in_the_first_frame(scene):
    estimate = estimate_plate([scene.frame(index) for index in range(-8, 20)])
    for plate in scene.room, estimate:
        subtractor = Subtractor(plate)
        assert iou(subtractor.update(scene.frame()), scene.alpha()) > 0.93
        assert difference(subtractor.background, scene.room) < 2


@pytest.mark.parametrize("size", [(1, 1), (7, 3), (33, 65), (1001, 603)])
def test_any_size_works(size):
    room = cv2.resize(Scene().room, size)
    mask = last_mask([room] * 3)
    assert mask.shape == size[::-1] and mask.dtype == bool and not mask.any()


def test_large_frames_get_masks_at_their_own_size():
    scene = Scene(1024, 770)
    assert iou(last_mask([scene.room, scene.room, scene.frame()]), scene.alpha()) > 0.95


def test_a_frame_of_another_size_is_refused(scene):
    with pytest.raises(UsageError, match="is 100x192 but those before it were 256x192"):
        Subtractor(scene.room).update(scene.room[:, :100])


def test_a_cut_starts_afresh_and_black_frames_spoil_nothing(scene):
    subtractor = Subtractor(scene.room)
    assert not any(subtractor.update(0 * scene.room).any() for _ in range(20))
    assert iou(subtractor.update(scene.frame()), scene.alpha()) > 0.9
    assert not any(subtractor.update(Scene(seed=1).room).any() for _ in range(3))
