import cv2
import numpy as np
import pytest

from figureground import InputError, UsageError
from figureground.gait import Walk, Walker, find_walks, leg_region
from figureground.gait.walks import main_walks


@pytest.fixture(scope="module")
def masks():
    return list(Walker(0).masks())


def apart(one, other):
    return np.abs(one.energy - other.energy).mean()


@pytest.mark.parametrize("view", [90, 270, 45, 0, 180])
@pytest.mark.parametrize("rate", [12, 25, 60])
def test_the_cadence_is_the_same_from_any_side_at_any_rate(masks, view, rate):
    (walk,) = find_walks(Walker(0).masks(view=view, rate=rate, frames=round(2.8 * rate)))
    assert walk.cadence(rate) == pytest.approx(find_walks(masks)[0].cadence(25), rel=0.04)
    assert 80 < walk.cadence(rate) < 140 and 2 <= walk.cycles <= 3


@pytest.mark.parametrize("form", ["bool", "0 and 1", "jpeg", "inverted", "mirrored", "float"])
def test_how_masks_are_stored_changes_nothing(masks, form):
    def jpeg(mask):
        return cv2.imdecode(cv2.imencode(".jpg", mask, [cv2.IMWRITE_JPEG_QUALITY, 60])[1], 0)

    change = {
        "bool": lambda mask: mask > 0,
        "0 and 1": lambda mask: mask // 255,
        "jpeg": jpeg,
        "inverted": lambda mask: 255 - mask,
        "mirrored": np.fliplr,
        "float": lambda mask: mask / 255,
    }[form]
    assert apart(find_walks(map(change, masks))[0], find_walks(masks)[0]) < 1e-3


def test_gray_rgb_frames_are_masks_but_colour_frames_are_refused(masks):
    (walk,) = find_walks(np.dstack([mask] * 3) for mask in masks)
    assert apart(walk, find_walks(masks)[0]) == 0
    with pytest.raises(UsageError, match=r"`masks` holds colour frames.*Subtractor"):
        find_walks(np.dstack([mask, ~mask, mask]) for mask in masks)
    with pytest.raises(UsageError, match="open_clip"):
        find_walks("walk.mp4")


def test_an_energy_image_may_be_float_but_must_have_its_size(masks):
    (walk,) = find_walks(masks)
    assert apart(Walk.from_energy(walk.energy), walk) < 0.02
    with pytest.raises(UsageError, match="`energies`"):
        leg_region(masks[0])


def test_frames_that_the_border_cuts_are_dropped(masks):
    (walk,) = find_walks(mask[:, 70:] for mask in masks)
    assert walk.last < 52 and apart(walk, find_walks(masks)[0]) < 0.01


def test_a_turn_and_a_pause_split_a_track_into_like_walks(masks):
    back = list(Walker(0).masks(view=270))
    there, again = find_walks(masks + masks[-1:] * 20 + back)
    assert there.walker == again.walker and there.last < 63 and again.first > 76
    assert apart(there, again) < 0.01


def test_two_walkers_who_cross_keep_their_own_tracks():
    options = {"frames": 100, "size": (520, 240)}
    one, other = list(Walker(0).masks(**options)), list(Walker(1).masks(view=270, **options))
    walks = find_walks(map(np.maximum, one, other, strict=True))
    assert len(walks) == 2 and all(walk.last - walk.first > 85 for walk in walks)
    for alone in one, other:
        assert min(apart(walk, find_walks(alone)[0]) for walk in walks) < 0.006
    with pytest.raises(InputError, match="several walkers"):
        main_walks(walks)


def test_no_walker_and_too_short_a_walk_are_told_apart(masks):
    with pytest.raises(InputError, match="no walker"):
        find_walks(np.zeros((30, 50, 50), bool))
    for footage in masks[:18], masks[:1] * 60:
        with pytest.raises(InputError, match="less than one gait cycle"):
            find_walks(footage)
