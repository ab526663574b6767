import cv2
import numpy as np
import pytest
from footage import sliding
from hypothesis import given
from hypothesis import strategies as st

from figureground import UsageError
from figureground.actions import Settings, extract_trajectories, farneback, stream_trajectories
from figureground.actions.histograms import integrate
from figureground.actions.motion import _best_in_cells, _subtract_camera
from figureground.actions.tracker import ScaleTracker
from figureground.actions.trajectories import classify_trajectories

seeds, presets = st.integers(0, 1000), pytest.mark.parametrize("preset", ["fast", "paper"])


def slow_histograms(gray, flow):
    def slopes(plane):
        padded = np.pad(plane.astype(float), 1, "reflect")
        return padded[1:-1, 2:] - padded[1:-1, :-2], padded[2:, 1:-1] - padded[:-2, 1:-1]

    fields = []
    for x, y in slopes(gray), flow.transpose(2, 0, 1), slopes(flow[..., 0]), slopes(flow[..., 1]):
        apart = np.abs((np.arctan2(y, x)[..., None] * 4 / np.pi - np.arange(8) + 4) % 8 - 4)
        fields.append(np.hypot(x, y)[..., None] * np.maximum(1 - apart, 0))
    still = np.hypot(*flow.transpose(2, 0, 1))[..., None] <= 0.4
    fields[1] *= ~still
    return np.dstack([*fields, still])


@given(seeds, st.sampled_from([1, 2, 4]))
def test_a_step_s_descriptor_is_that_of_its_patch(seed, block):
    rng = np.random.default_rng(seed)
    gray, flow = (
        rng.integers(0, 256, (41, 47), np.uint8),
        rng.normal(0, 0.6, (41, 47, 2)).astype(np.float32),
    )
    tracker, textured = (
        ScaleTracker(Settings(length=1, temporal_cells=1, patch=16, stride=8)),
        np.zeros((5, 5), bool),
    )
    textured[2, 3] = True
    tracker.sample(textured)
    ended = tracker.advance(flow, 2 * flow, integrate(gray, flow, block), block)
    points, steps = tracker.paths(ended)
    np.testing.assert_allclose(
        [*points[0], steps[0, 0]], [(28, 20), (28, 20) + flow[20, 28], 2 * flow[20, 28]], atol=1e-5
    )
    cells = slow_histograms(gray, flow)[12:28, 20:36].reshape(2, 8, 2, 8, 33).sum((1, 3)) + 0.05
    cells = cells.swapaxes(0, 1).reshape(4, 33)
    for bins in range(8), [*range(8, 16), 32], range(16, 24), range(24, 32):
        wanted = np.sqrt(cells[:, bins] / cells[:, bins].sum())
        np.testing.assert_allclose(tracker.histograms(ended)[0, 0][:, bins], wanted, atol=3e-3)


def test_the_flow_is_opencv_s_farneback_at_one_scale():
    one, other = (cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in sliding((1, 0.5), count=2))
    (ours,) = farneback.flow_between(
        *(farneback.expand(gray, [(160, 120)]) for gray in (one, other))
    )
    theirs = cv2.calcOpticalFlowFarneback(
        one, other, None, 0.5, 0, 10, 2, 7, 1.5, cv2.OPTFLOW_FARNEBACK_GAUSSIAN
    )
    assert np.abs(ours).max() > 0.8
    np.testing.assert_allclose(ours, cv2.medianBlur(theirs, 5), atol=0.02)


@given(seeds)
def test_the_small_kernels(seed):
    rng = np.random.default_rng(seed)
    flow, camera = (
        rng.normal(size=(5, 7, 2)).astype(np.float32),
        np.float32(np.eye(3) + rng.normal(0, 0.01, (3, 3))),
    )
    grid = np.dstack(np.meshgrid(np.arange(7.0), np.arange(5.0)))
    np.testing.assert_allclose(
        2 * _subtract_camera(flow, camera, np.full((5, 7), 0.5, np.float32)),
        flow + grid - cv2.perspectiveTransform(grid, camera),
        atol=1e-4,
    )

    strength = 1 + rng.random((4, 9), np.float32)
    wanted = [
        np.add(np.unravel_index(strength[:, x : x + 4].argmax(), (4, 4))[::-1], (x, 0))
        for x in (0, 4)
    ]
    np.testing.assert_array_equal(_best_in_cells(strength, 4), wanted)

    moves = np.float32(rng.standard_cauchy((50, 16, 2)) * rng.lognormal(-1, 2, (50, 1, 1)))
    points, steps = moves.cumsum(1), np.float32(rng.normal(0, 0.4, (50, 15, 2)))
    spread, lengths = points.std(1).max(1), np.linalg.norm(moves[:, 1:], axis=2)
    is_invalid = (
        (spread < 3**0.5) | (spread > 50) | (lengths.max(1) > np.maximum(20, 0.7 * lengths.sum(1)))
    )
    np.testing.assert_array_equal(
        classify_trajectories(points, steps),
        np.where(is_invalid, 1, 2 * (np.linalg.norm(steps, axis=2).max(1) <= 1)),
    )


@presets
@pytest.mark.parametrize("pan", [(0, 0), (-1, 1.5)])
def test_trajectories_follow_the_thing_and_not_the_camera(preset, pan):
    found = extract_trajectories(sliding((2, 0), pan), preset=preset, threads=1)
    assert len(found) > 40 and found.frame.min() == 15 and found.points.shape[1:] == (16, 2)
    assert found.table(160, 120, 0, 24).shape[1] == 436
    np.testing.assert_allclose(
        np.median(np.diff(found.points, axis=1), (0, 1)), np.add((2, 0), pan), atol=0.5
    )
    np.testing.assert_allclose(np.median(found.shape, 0), [1 / 15, 0] * 15, atol=0.015)
    again = extract_trajectories(iter(sliding((2, 0), pan)), preset=preset, threads=2)
    np.testing.assert_equal(vars(again), vars(found))


@presets
def test_a_pan_alone_gives_trajectories_only_without_compensation(preset):
    frames = sliding((0, 0), (2, 0))
    raw = extract_trajectories(frames, preset=preset, warp=False, drop=False)
    assert len(raw) > 500 and len(extract_trajectories(frames, preset=preset)) < 0.1 * len(raw)


def test_boxes_keep_a_large_thing_from_passing_for_the_camera():
    frames = sliding((1.5, 0), side=(100, 112), count=18)
    boxes = [[(18 + 1.5 * index, 0, 124 + 1.5 * index, 120)] for index in range(18)]
    masked, fooled = (
        extract_trajectories(frames, boxes=one, people=False) for one in (boxes, None)
    )
    assert np.median(masked.shape[:, ::2]) > 0.05 and len(masked) > 2 * len(fooled)


@pytest.mark.parametrize(
    ("frames", "reason"),
    [
        (sliding((2, 0), count=15), "takes 16 frames"),
        (sliding((0, 0)), "nothing in it moves"),
        (np.zeros((20, 9, 9, 3), np.uint8), "smaller than a `patch`"),
        ([], "it has 0"),
    ],
)
def test_a_clip_without_trajectories_says_why(frames, reason, caplog):
    assert len(extract_trajectories(frames)) == 0 and reason in caplog.text


@presets
def test_other_settings_give_other_columns_and_odd_frames_work(preset):
    options = {"length": 7, "cells": 3, "temporal_cells": 2, "refresh": 4, "patch": 20, "scales": 2}
    found = extract_trajectories(sliding((2, 0)), preset=preset, **options)
    assert found.table(160, 120, 0, 24).shape[1] == 10 + 14 + 33 * 18 and set(found.frame) == {
        7,
        11,
        15,
        19,
        23,
    }
    for height, width in (32, 32), (33, 200), (200, 32):
        assert not len(
            extract_trajectories(np.zeros((17, height, width, 3), np.uint8), preset=preset)
        )
    with pytest.raises(UsageError, match="`temporal_cells`"):
        Settings(length=2)
    with pytest.raises(UsageError, match="`settings`"):
        next(stream_trajectories([], preset))


def test_mirrored_descriptors_are_those_of_the_mirrored_clip():
    frames = [cv2.blur(frame, (7, 1)) for frame in sliding((2, 1))]
    turned = extract_trajectories(frames).mirrored()
    true = extract_trajectories([frame[:, ::-1] for frame in frames])
    for name in "shape", "hog", "hof", "mbhx", "mbhy":
        np.testing.assert_allclose(
            getattr(turned, name).mean(0), getattr(true, name).mean(0), atol=0.035
        )
