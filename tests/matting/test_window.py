import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from figureground.matting.plate import FittedPlate
from figureground.matting.subjects import SubjectRule
from figureground.matting.window import cut_planes, find_window
from figureground.vision.windows import Window


@given(st.integers(1, 50), st.integers(1, 50), st.integers(0, 49))
def test_planes_are_an_edge_padded_crop(height, width, corner):
    rng = np.random.default_rng(corner)
    small, lit, as_shot = rng.integers(0, 256, (3, height, width, 3), np.uint8)
    covered = rng.random((height, width)) < 0.5
    window = Window.around(corner % width, corner % height, width, height, 16)
    others = list(rng.random((4, height, width), np.float32))
    whole = np.dstack([small / 255, lit / 255, covered, *others, as_shot / 255, covered])
    padded = np.pad(whole, ((0, -height % 16), (0, -width % 16), (0, 0)), "edge")
    cues, guide = cut_planes(
        small, FittedPlate(lit, as_shot, covered, np.eye(3), (width, height)), others, window
    )
    found = np.concatenate([cues, guide[6:]])
    np.testing.assert_allclose(found, padded[window.y :, window.x :].transpose(2, 0, 1), atol=1e-6)


def test_a_blob_that_looks_like_the_plate_is_cleared_but_not_such_a_part_of_the_subject(scene):
    frame, alpha = scene.frame(), scene.alpha()
    frame[70:120] = scene.room[70:120]
    alpha[10:30, 10:40] = 1
    plate = FittedPlate(scene.room, scene.room, np.ones(alpha.shape, bool), np.eye(3), scene.size)
    kept = SubjectRule(only_people=False, has_people=False).apply(alpha, frame, plate, None, None)
    np.testing.assert_allclose(kept, scene.alpha(), atol=0.03)


def test_the_window_holds_the_subject_and_little_else(scene):
    nobody = np.zeros(scene.room.shape[:2], bool)
    plate = FittedPlate(scene.room, scene.room, ~nobody, np.eye(3), scene.size)
    assert find_window(scene.room, plate, nobody, nobody) is None
    x, y, width, height = find_window(scene.frame(), plate, nobody, nobody)
    assert np.isclose(scene.alpha()[y : y + height, x : x + width].sum(), scene.alpha().sum())
    assert width <= scene.size[0] / 2
