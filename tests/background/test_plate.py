import numpy as np
import pytest
from footage import Scene, difference, filmed

from figureground import UsageError
from figureground.background import estimate_plate


def worst_patch(image, room):
    return (
        np.abs(image.astype(float) - room)
        .reshape(-1, 8, room.shape[1] // 8, 8, 3)
        .mean((1, 3, 4))
        .max()
    )


@pytest.mark.parametrize("stay", [0, 60, 300])
def test_the_scene_is_found_behind_someone_who_stays(scene, stay):
    places = [*range(-6, 5), *[5] * stay, *range(6, 17)]
    plate = estimate_plate(filmed(map(scene.frame, places)))
    assert worst_patch(plate.image, scene.room) < 6
    assert not plate.unseen.any() and plate.visited[98, 120]
    assert np.array_equal(np.asarray(plate), plate.image)


def test_large_frames_give_a_sharp_plate():
    scene = Scene(1024, 768)
    plate = estimate_plate([scene.frame(index) for index in range(-6, 17, 2)])
    assert difference(plate.image, scene.room) < 0.5


def test_shake_and_flicker_do_not_blur_the_plate(scene):
    rng, frames = np.random.default_rng(0), []
    for index in range(-6, 17):
        y, x = rng.integers(0, 7, 2) * (index % 3 > 0)
        frames.append(scene.frame(index)[y : y + 184, x : x + 248] * rng.uniform(0.9, 1.1))
    found = estimate_plate(filmed(frames)).image[8:-8, 8:-8].astype(float)
    views = [scene.room[8 + y : 176 + y, 8 + x : 240 + x] for y in range(7) for x in range(7)]
    assert min(difference(found * view.mean() / found.mean(), view) for view in views) < 1.5


def test_what_is_always_hidden_is_marked(scene):
    plate = estimate_plate(filmed(scene.frame(5 + np.sin(step / 3)) for step in range(40)))
    assert plate.unseen[scene.alpha() > 0.5].mean() > 0.4
    assert not plate.unseen[:, :70].any()


@pytest.mark.parametrize("count", [1, 10])
def test_footage_in_which_nothing_moves_is_its_own_plate(scene, count):
    plate = estimate_plate([scene.room] * count)
    assert difference(plate.image, scene.room) < 0.1 and not plate.visited.any()


def test_frames_must_be_readable_twice(scene):
    with pytest.raises(UsageError, match="read more than once"):
        estimate_plate(iter([scene.room]))
    with pytest.raises(UsageError, match="no frames"):
        estimate_plate([])
