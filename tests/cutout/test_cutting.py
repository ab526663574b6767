import cv2
import numpy as np
import pytest
from footage import Scene, filmed, iou
from hypothesis import given
from hypothesis import strategies as st

from figureground import UsageError
from figureground.cutout import GrabCut, Stroke, grabCut, grabcut, soften

BOX = (85, 20, 70, 170)


@pytest.fixture(scope="module")
def photo(scene):
    return filmed([scene.frame()])[0]


def balls():
    """Two like balls on a noisy ground, and their masks."""
    masks = [cv2.circle(np.zeros((150, 300), np.uint8), (x, 75), 35, 1, -1) > 0 for x in (80, 220)]
    return filmed([np.where((masks[0] | masks[1])[..., None], (200, 40, 40), 120)], 6)[0], masks


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize(
    "box", [BOX, (155, 190, -70, -170), (85, -50, 70, 500), np.array(BOX) + 0.3]
)
def test_a_box_gives_the_object_however_it_is_dragged(photo, scene, box, exact):
    assert iou(grabcut(photo, box=box, exact=exact), scene.alpha()) > 0.93


@pytest.mark.parametrize("radius", [8, 20, 60])
@pytest.mark.parametrize("box", [(0, 0, 300, 200), (30, 20, 240, 160)])
def test_a_loose_box_or_the_whole_frame_does_not_swell_the_object(radius, box):
    ball = cv2.circle(np.zeros((200, 300), np.uint8), (140, 100), radius, 1, -1)
    image = filmed([np.where(ball[..., None], (200, 40, 40), 120)], 6)[0]
    assert iou(grabcut(image, box=box), ball) > 0.95


def test_a_large_photo_has_its_edge_at_full_resolution():
    scene = Scene(1600, 1200)
    mask = grabcut(scene.frame(), box=np.array(BOX) * 6.25)
    wrong = mask ^ (scene.alpha() > 0.5)
    assert not cv2.erode(wrong.view(np.uint8), np.ones((3, 3))).any()


@pytest.mark.parametrize("exact", [False, True])
def test_energy_falls_and_probability_follows_colour(photo, scene, exact):
    cut = GrabCut(photo, box=BOX, exact=exact)
    assert len(cut.energies) > 1 and (np.diff(cut.energies) < 1e-3 * cut.energies[0]).all()
    assert iou(cut.probability, scene.alpha()) > 0.85 and cut.probability[0, 0] == 0
    assert set(np.unique(cut.labels)) == {0, 2, 3}


def test_a_dab_removes_or_brings_back_a_whole_part_and_can_be_undone():
    image, (left, right) = balls()
    cut = GrabCut(image, box=(20, 20, 260, 110))
    both = cut.mask.copy()
    cut.add(Stroke([(210, 75), (230, 75)], keep=False))
    assert iou(both, left | right) > 0.97 and iou(cut.mask, left) > 0.97
    assert cut.undo().keep is False and cut.undo() is None
    np.testing.assert_array_equal(cut.mask, both)


def test_a_stroke_outside_the_box_widens_it():
    image, (left, right) = balls()
    mask = grabcut(image, box=(30, 25, 100, 100), strokes=[Stroke([(195, 75), (250, 75)], True)])
    assert iou(mask, left | right) > 0.95


@pytest.mark.parametrize("kinds", [(True, False), (True,)])
def test_strokes_need_no_box(photo, scene, kinds):
    lines = {True: [(120, 40), (120, 120), (108, 170)], False: [(20, 20), (30, 170), (60, 30)]}
    mask = grabcut(photo, strokes=[Stroke(lines[keep], keep) for keep in kinds])
    assert iou(mask, scene.alpha()) > 0.9


def test_strokes_that_only_remove_leave_what_stands_out():
    image, (left, right) = balls()
    assert (
        iou(grabcut(image, strokes=[Stroke([(150, 10), (150, 140)], False)]), left | right) > 0.95
    )


points = st.tuples(st.integers(-20, 270), st.integers(-20, 210))
strokes = st.builds(
    Stroke, st.lists(points, min_size=1, max_size=3), st.booleans(), st.floats(0.1, 40)
)


@given(st.lists(strokes, max_size=3), strokes, st.sampled_from([BOX, None]), st.booleans())
def test_sure_labels_hold_and_history_leaves_no_trace(photo, kept, undone, box, exact):
    cut, sure = GrabCut(photo, box=box, exact=exact), np.full(photo.shape[:2], 2, np.uint8)
    for stroke in kept:
        cut.add(undone)
        assert cut.mask.shape == sure.shape
        cut.undo()
        cut.add(stroke)
        stroke.draw(sure, int(stroke.keep))
    assert cut.mask[sure == 1].all() and not cut.mask[sure == 0].any()
    np.testing.assert_array_equal(cut.mask, grabcut(photo, box=box, strokes=kept, exact=exact))


@given(
    st.integers(0, 1000),
    st.integers(1, 200),
    st.integers(1, 200),
    st.sets(st.integers(0, 3), min_size=1),
)
def test_any_labels_on_any_picture_give_a_cut_that_keeps_the_sure_ones(seed, height, width, used):
    rng = np.random.default_rng(seed)
    image = rng.integers(0, 1 + 255 * (seed % 2), (height, width, 3), np.uint8)
    labels = rng.choice(sorted(used), (height, width)).astype(np.uint8)
    cut = GrabCut(image, mask=labels)
    np.testing.assert_array_equal(cut.labels[labels < 2], labels[labels < 2])
    assert np.isfinite(cut.probability).all() and soften(image, cut.mask).shape == (
        height,
        width,
        4,
    )


def test_mistakes_are_named(photo):
    for options, message in [
        ({"box": (10, 10, 0, 5)}, "holds no pixel"),
        ({"box": (300, 0, 10, 10)}, "holds no pixel"),
        ({"box": (1, 2, 3)}, "four numbers"),
        ({"box": (1, 2, 3, np.nan)}, "four numbers"),
        ({"mask": np.full((192, 256), 255, np.uint8)}, "labels 0 to 3"),
        ({"strokes": [Stroke([], True)]}, "needs a point"),
        ({"strokes": [[(1, 2), (3, 4)]]}, "a Stroke or a Patch"),
    ]:
        with pytest.raises(UsageError, match=message):
            grabcut(photo, **options)


def test_a_soft_edge_has_the_true_alpha_and_no_halo(scene):
    alpha = cv2.GaussianBlur(scene.alpha(), (0, 0), 0.8)
    rgba = soften(cv2.blendLinear(scene.colour, scene.room, alpha, 1 - alpha), alpha > 0.5)
    assert np.abs(rgba[..., 3] / 255 - alpha).sum() < 0.5 * np.abs((alpha > 0.5) - alpha).sum()
    rim = (alpha > 0.3) & (alpha < 0.7)
    assert np.abs(rgba[rim, :3].astype(int) - scene.colour[rim]).mean() < 15
    assert not rgba[rgba[..., 3] == 0].any()


@pytest.mark.parametrize(("first", "second"), [(grabCut, cv2.grabCut), (cv2.grabCut, grabCut)])
@pytest.mark.parametrize("mode", [cv2.GC_EVAL, cv2.GC_EVAL_FREEZE_MODEL, cv2.GC_INIT_WITH_MASK])
def test_the_stand_in_hands_masks_and_models_to_and_from_opencv(photo, scene, first, second, mode):
    mask, back, front = np.zeros((192, 256), np.uint8), np.zeros((1, 65)), np.zeros((1, 65))
    returned = first(photo, mask, BOX, back, front, 3, cv2.GC_INIT_WITH_RECT)
    assert returned[0] is mask and front[0, :5].sum() == pytest.approx(1)
    mask[95:100, 118:122], before = cv2.GC_BGD, front.copy()
    second(photo, mask, None, back, front, 2, mode)
    assert iou(mask & 1, scene.alpha()) > 0.9 and not mask[95:100, 118:122].any()
    assert np.array_equal(front, before) == (mode == cv2.GC_EVAL_FREEZE_MODEL)


def test_the_stand_in_with_no_iterations_or_no_arrays_starts_as_opencv_does(photo):
    ours, theirs = (
        f(photo, None, BOX, None, None, 0, cv2.GC_INIT_WITH_RECT) for f in (grabCut, cv2.grabCut)
    )
    np.testing.assert_array_equal(ours[0], theirs[0])
    assert ours[1].shape == theirs[1].shape
    with pytest.raises(UsageError, match="earlier call"):
        grabCut(
            photo, ours[0], None, np.zeros((1, 65)), np.zeros((1, 65)), 1, cv2.GC_EVAL_FREEZE_MODEL
        )


def test_the_stand_in_s_default_mode_cuts_from_a_mask_and_empty_models(photo, scene):
    mask = grabCut(photo, None, BOX, None, None, 0, cv2.GC_INIT_WITH_RECT)[0]
    grabCut(photo, mask, None, np.zeros((1, 65)), np.zeros((1, 65)), 3)
    assert iou(mask & 1, scene.alpha()) > 0.9
