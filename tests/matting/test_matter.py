import cv2
import numpy as np
import pytest
from footage import Scene, difference, iou

from figureground import PlateError, UsageError
from figureground.matting import Matter, merge_plate
from figureground.matting.refining import overruled
from figureground.matting.scales import working_ratios


def moved(image, x, y, degrees=0):
    turn = cv2.getRotationMatrix2D((128, 96), degrees, 1) + np.array([[0, 0, x], [0, 0, y]])
    return cv2.warpAffine(image, turn, image.shape[1::-1], borderMode=cv2.BORDER_REFLECT)


@pytest.mark.parametrize("size", [(161, 121), (640, 480), (1279, 719), (1920, 1080), (3000, 2000)])
def test_edges_are_sharp_at_every_size(model, size):
    scene = Scene(*size)
    matte, truth = Matter(scene.room, model=model).matte(scene.frame()), scene.alpha()
    assert (matte.alpha.dtype, matte.foreground.shape) == (np.float32, (*size[::-1], 3))
    outline = np.count_nonzero(cv2.Canny((255 * truth).astype(np.uint8), 100, 200))
    assert np.abs(matte.alpha - truth).sum() / outline < 0.5


def test_what_is_cut_from_the_coarse_matte_does_not_come_back_in_tiles(model):
    scene = Scene(640, 480)
    matter = Matter(scene.room, model=model)
    estimate = matter.estimate_coarse(scene.frame())
    alpha = estimate.coarse.alpha.copy()
    waist = round(np.nonzero(alpha > 0.5)[0].mean()) // 8 * 8 + 2  # just inside a row of tiles
    alpha[waist:] = 0
    refined = matter.refine(estimate._replace(coarse=overruled(estimate.coarse, alpha))).alpha
    below = slice(2 * waist + 2, 2 * waist + 12)
    assert refined[below].sum() < 0.02 * scene.alpha()[below].sum()


def test_the_old_background_is_taken_out_of_soft_edges(scene):
    matte, truth = Matter(scene.room).matte(scene.frame()), scene.alpha()
    soft = (truth > 0.2) & (truth < 0.8)
    unmixed = difference(matte.foreground[soft], scene.colour[soft])
    assert unmixed < 0.35 * difference(scene.frame()[soft], scene.colour[soft])


PLATES = {
    "larger": lambda room: cv2.resize(room, None, fx=3, fy=3),
    "taller": lambda room: cv2.copyMakeBorder(room, 40, 40, 0, 0, cv2.BORDER_REFLECT),
    "wider view": lambda room: cv2.copyMakeBorder(room, 10, 50, 70, 5, cv2.BORDER_CONSTANT),
    "stretched": lambda room: cv2.resize(room, (400, 192)),
    "turned, leaving borders": lambda room: moved(room, 12, -9, 3),
    "dark and warm": lambda room: (room * [0.7, 0.6, 0.5]).astype(np.uint8),
}


@pytest.mark.parametrize("plate", PLATES)
def test_a_casual_plate_serves(model, scene, plate):
    matte = Matter(PLATES[plate](scene.room), model=model).matte(scene.frame())
    assert iou(matte.alpha, scene.alpha()) > 0.95


def test_a_shadow_is_dropped_and_a_prop_is_kept(model, scene):
    shade = 1 - 0.35 * cv2.GaussianBlur(scene.alpha(10), (0, 0), 4)
    frame = scene.frame(room=(scene.room * shade[..., None]).astype(np.uint8))
    truth = cv2.circle(scene.alpha(), (30, 150), 14, 1, -1)
    cv2.circle(frame, (30, 150), 14, (240, 220, 20), -1)
    assert iou(Matter(scene.room, model=model).matte(frame).alpha, truth) > 0.95


def test_a_bare_wall_is_a_plate(model, scene):
    rng = np.random.default_rng(0)
    wall, later = (rng.normal(level, 2, scene.room.shape).astype(np.uint8) for level in (200, 180))
    assert iou(Matter(wall, model=model).matte(scene.frame(room=later)).alpha, scene.alpha()) > 0.95


def test_an_empty_scene_gives_nothing(model, scene):
    matter = Matter(scene.room, model=model)
    assert [matter.matte(scene.room).rgba.max() for _ in range(2)] == [0, 0]


def test_the_matte_survives_a_jolt_a_covered_lens_and_a_jump_in_exposure(model, scene):
    matter = Matter(scene.room, model=model)
    for room in scene.room, moved(scene.room, 3, 2), moved(scene.room, 28, 6, 5), scene.room // 2:
        assert iou(matter.matte(scene.frame(room=room)).alpha, scene.alpha()) > 0.9
    matter.matte(np.full_like(scene.room, (120, 60, 40)))
    assert iou(matter.matte(scene.frame()).alpha, scene.alpha()) > 0.95


@pytest.mark.parametrize("plate", [Scene(seed=1).room, np.zeros((1, 90000, 3), np.uint8)])
def test_a_plate_of_another_scene_is_refused(model, scene, plate):
    with pytest.raises(PlateError):
        Matter(plate, model=model).matte(scene.frame())


def test_strided_and_read_only_frames_give_the_same_matte(model, scene):
    view = np.ascontiguousarray(scene.frame()[..., ::-1])[..., ::-1]
    view.flags.writeable = False
    first, second = (Matter(scene.room, model=model).matte(one) for one in (view, scene.frame()))
    assert np.array_equal(first.rgba, second.rgba)


@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (300, 3), (17, 17)])
def test_tiny_frames_work(model, shape):
    plate = np.full((*shape, 3), 128, np.uint8)
    assert Matter(plate, model=model).matte(plate).alpha.shape == shape


@pytest.mark.parametrize(
    "frame",
    ["a.png", np.zeros((9, 9), np.uint8), np.zeros((9, 9, 3)), np.zeros((0, 9, 3), np.uint8)],
)
def test_what_is_not_an_rgb_array_is_refused(model, scene, frame):
    with pytest.raises(UsageError, match=r"frame`? must be .*RGB uint8"):
        Matter(scene.room, model=model).matte(frame)


def test_no_round_of_refinement_enlarges_more_than_four_times():
    for side in range(100, 15000, 100):
        ratios = np.array(working_ratios(side, side))
        assert ratios[-1] == 1
        assert set(ratios[:-1] / ratios[1:]) <= {1, 2, 3, 4}


def test_merging_a_shaky_clip_leaves_a_sharp_plate_without_passers_by(scene):
    frames = [moved(scene.room, 2 * index - 4, 0) for index in range(5)]
    frames[2] = scene.frame()
    assert difference(merge_plate(frames), scene.room) < 0.5


def test_a_segmentation_may_be_bool_or_run_to_255(scene):
    mask = scene.alpha() > 0.5
    one, other = (Matter().matte(scene.frame(), person=m) for m in (mask, mask * np.uint8(255)))
    np.testing.assert_array_equal(one.rgba, other.rgba)


def test_wrong_arguments_are_named(scene):
    for name, call in {
        "model": lambda: Matter(model="matting.npz"),
        "people": lambda: Matter(people=True),
        "person": lambda: Matter().matte(scene.room, person=np.ones((3, 3))),
        "estimate": lambda: Matter().refine(scene.room),
        "frames": lambda: merge_plate(None),
    }.items():
        with pytest.raises(UsageError, match=f"`{name}`"):
            call()
