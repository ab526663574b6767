import numpy as np
import pytest

from figureground import UsageError
from figureground.gait import Walk, Walker, find_walks, measure_walk

LIMP = [0.48, 0.6]
WAVERING = [0.5, 0.56, 0.58, 0.48, 0.5, 0.58, 0.56]


def walk_of(step_times, **options):
    masks = Walker(3).masks(step_times=step_times, frames=100, size=(480, 200), **options)
    return max(find_walks(masks), key=lambda walk: walk.size)


@pytest.fixture(scope="module")
def limp():
    return walk_of(LIMP)


def test_each_step_of_a_rough_outline_is_timed_within_a_frame():
    found = measure_walk(walk_of(WAVERING, view=270, rough=True))
    times = [step.end - step.start for step in found.steps]
    assert len(times) >= 5
    np.testing.assert_allclose(times, WAVERING[1 : 1 + len(times)], atol=1 / 25)
    assert 0.06 < found.variability < 0.12


def test_a_rough_outline_is_timed_within_a_frame_of_fast_video_too():
    options = {"frames": 230, "size": (480, 200), "rate": 60, "rough": True}
    (walk,) = find_walks(Walker(3).masks(step_times=WAVERING, **options))
    times = [step.end - step.start for step in measure_walk(walk, rate=60).steps]
    assert len(times) >= 5
    np.testing.assert_allclose(times, WAVERING[1 : 1 + len(times)], atol=1 / 60)


def test_a_steady_limp_is_asymmetry_and_not_variability(limp):
    found = measure_walk(limp)
    assert found.symmetry == pytest.approx(0.8, abs=0.04)
    assert found.variability < 0.01
    assert found.cadence == pytest.approx(120 / sum(LIMP), rel=0.01)


def test_lengths_are_in_body_heights_or_metres(limp):
    stride = Walker(3).stride()
    assert measure_walk(limp).stride == pytest.approx(stride, rel=0.02)
    found = measure_walk(limp, body_height=1.8)
    assert found.unit == "metres"
    assert found.speed == pytest.approx(1.8 * stride / sum(LIMP), rel=0.02)
    with pytest.raises(UsageError, match="`body_height` is in metres"):
        measure_walk(limp, body_height=180)


def test_steps_follow_the_clip_s_own_clock(limp):
    slowed = measure_walk(limp, times=10 + np.arange(100) / 12.5)
    assert slowed.steps[0].start == pytest.approx(10 + 2 * measure_walk(limp).steps[0].start)
    with pytest.raises(UsageError, match="`times`"):
        measure_walk(limp, times=[0, 1])


def test_the_feet_keep_their_turns_through_a_hidden_step():
    masks = list(Walker(3).masks(step_times=LIMP, frames=130, size=(640, 200)))
    masks[50:59] = [0 * masks[0]] * 9
    (walk,) = find_walks(masks)
    found = measure_walk(walk)
    assert len(found.steps) >= 5
    assert not any(step.start < 2.2 < step.end for step in found.steps)
    assert all((step.end - step.start > 0.54) == (step.foot == "A") for step in found.steps)


def test_what_a_view_does_not_show_is_none():
    oblique = measure_walk(walk_of([0.5], view=45))
    assert oblique.steps and oblique.stride is None
    frontal = measure_walk(walk_of([0.5], view=0))
    assert frontal.cadence == pytest.approx(120, rel=0.04)
    assert (frontal.steps, frontal.symmetry, frontal.speed) == ([], None, None)
    with pytest.raises(UsageError, match="energy image"):
        measure_walk(Walk(np.zeros((64, 48), np.float32)))
