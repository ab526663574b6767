"""Arguments of another type work where their meaning is plain, and are refused where it is not."""

import pickle
from datetime import timedelta

import numpy as np
import pytest

import figureground
from figureground import UsageError
from figureground.media import open_clip, read_image, write_image


@pytest.mark.parametrize(
    "background",
    [(0, 177, 64), [0, 177 / 255, 64 / 255], np.full((9, 7, 3), (0, 177, 64), np.uint8)],
)
def test_a_background_may_be_a_colour_or_an_array(take, background):
    report = figureground.matte(take, take.with_name("a.png"), background=background, end=0.1)
    assert next(iter(open_clip(report.output)))[0, 0].tolist() == [0, 177, 64]


@pytest.mark.parametrize("background", [(0, 300, 0), (1, 2), 7, np.zeros((4, 4))])
def test_any_other_background_is_refused(take, background):
    with pytest.raises(UsageError, match="`background`"):
        figureground.matte(take, take.with_name("a.mp4"), background=background)


@pytest.mark.parametrize("start", ["0:00.5", "0.5", timedelta(seconds=0.5), np.float32(0.5)])
def test_a_time_may_be_written_in_any_usual_way(take, start):
    report = figureground.subtract(take, take.with_name("a.mkv"), method="mixture", start=start)
    assert report.frames == 5


@pytest.mark.parametrize("start", ["soon", "", "1:2:3:4", None, [1]])
def test_any_other_time_is_refused(take, start):
    with pytest.raises(UsageError, match="not a time"):
        figureground.subtract(take, take.with_name("a.mkv"), start=start)


def test_a_clip_is_a_source_and_keeps_its_rate(tmp_path, scene):
    for number, frame in enumerate(scene.frames(4)):
        write_image(tmp_path / f"frames/{number}.png", frame)
    clip = open_clip(tmp_path / "frames", fps=10)
    report = figureground.subtract(clip, tmp_path / "a.mkv", method="mixture")
    assert open_clip(report.output).rate == 10


def test_images_may_be_floats_or_bools(tmp_path):
    path = tmp_path / "a.png"
    for pixels, level in (np.full((2, 3), 0.25), 64), (np.ones((2, 3, 3), bool), 255):
        write_image(path, pixels)
        assert (read_image(path) == level).all()
    for pixels in np.full((2, 3), 200.0), np.zeros((2, 3, 2), np.uint8), np.zeros((2, 3), int):
        with pytest.raises(UsageError, match="`pixels` must be"):
            write_image(path, pixels)
    with pytest.raises(UsageError, match="cannot hold transparency"):
        write_image(tmp_path / "a.jpg", np.zeros((2, 3, 4), np.uint8))


def test_a_job_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(figureground.matte)) is figureground.matte
