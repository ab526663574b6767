"""Actions along a video, lists with times, and the size at which a model sees footage."""

import csv
from pathlib import Path

import numpy as np
import pytest
from footage import sliding, write_clip

import figureground
from figureground import UsageError
from figureground.actions import ActionClassifier, load_trajectories
from figureground.actions.sizes import scaled
from figureground.cli import app

VERSION_1 = Path(__file__).parent / "stored/actions-v1.npz"


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    """Right for 2.4 s, black until 4.4 s, and down until 6.8 s."""
    right = sliding((2, 0), seed=1)
    frames = right + [0 * right[0]] * 20 + sliding((0, 1.5), seed=2)
    return write_clip(tmp_path_factory.mktemp("long") / "long.mp4", frames)


@pytest.fixture(scope="module")
def model(video):
    listed = video.with_name("parts.csv")
    listed.write_text("path;label;Start;End\nlong.mp4;=right;;2,4\nlong.mp4;down;0:04.4;\n")
    done = figureground.train_actions(listed, video.with_name("model.npz"), jobs=1)
    assert done.clips == 2
    return done.output


def test_a_long_video_becomes_a_table_of_segments(video, model, tmp_path):
    line = ["actions", "predict", model, video, "--window", 2, "--table", tmp_path / "found.csv"]
    assert not app(list(map(str, line)), standalone_mode=False)
    rows = list(csv.DictReader((tmp_path / "found.csv").read_text().splitlines()))
    assert [row["label"] for row in rows] == ["'=right", "none", "down"]
    assert [row["start"] for row in rows[1:]] == [row["end"] for row in rows[:-1]]
    assert [float(row["end"]) for row in rows] == pytest.approx([2.4, 4.4, 6.8], abs=0.21)


def test_stillness_is_one_segment_of_none_and_is_named(video, model, caplog):
    (found,) = figureground.predict_actions(model, video, step=0.2, start=2.5, end=4.4)
    assert (found.start, found.end, found.label) == (2.5, 4.4, None)
    assert "long.mp4: shows no action" in caplog.text


def test_far_less_motion_than_in_training_is_no_action(model, tmp_path):
    speck = write_clip(tmp_path / "speck.mp4", sliding((2, 0), side=(9, 9), count=20))
    (found,) = figureground.predict_actions(model, speck)
    assert found.label is None and "has only" in found.reason
    lenient = ActionClassifier.load(model)
    lenient.least_activity_ = 0
    assert figureground.predict_actions(lenient, speck)[0].label is not None


def test_a_model_of_version_1_scores_as_it_did(model, tmp_path):
    clip = write_clip(tmp_path / "right.mp4", sliding((2, 0), seed=7))
    (found,) = figureground.predict_actions(VERSION_1, clip)
    assert found.scores == pytest.approx({"right": 0.703, "down": -0.703}, abs=0.02)
    assert [ActionClassifier.load(one).least_side_ for one in (VERSION_1, model)] == [0, 240]


@pytest.mark.parametrize(("side", "wanted"), [(40, 120), (144, 240), (240, 240), (720, 240)])
def test_frames_are_brought_to_the_working_size(side, wanted):
    frame = np.zeros((side, 2 * side, 3), np.uint8)
    assert scaled(frame, 240, 240).shape == (wanted, 2 * wanted, 3)


@pytest.mark.parametrize("step", [0, 3, float("nan")])
def test_a_step_must_suit_the_window(video, step):
    with pytest.raises(UsageError, match="`step` must be"):
        figureground.predict_actions(VERSION_1, video, window=2, step=step)


def test_extracting_by_time_keeps_the_file_s_frame_numbers(video, tmp_path):
    assert figureground.extract(video, tmp_path / "a.npz", start=4.4, end="0:06.2").frames == 18
    frames = load_trajectories(tmp_path / "a.npz").frame
    assert (frames.min(), frames.max()) == (59, 61)
