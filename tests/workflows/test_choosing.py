from pathlib import Path

import cv2
import numpy as np
import pytest
from footage import Scene, cut_short, filmed, iou, picture_times, write_clip
from stand_ins import ColourPeople

import figureground
from figureground import FiguregroundError, TruncatedError
from figureground.media import open_clip, write_image


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def alphas(source, **options):
    figureground.matte(source, "a.mkv", alpha_only=True, people=ColourPeople(), **options)
    return [frame[..., 0] / 255 for frame in open_clip("a.mkv")]


@pytest.fixture
def pair(scene):
    frames = [np.hstack([scene.frame(n), scene.frame(n)[:, ::-1]]) for n in range(5)]
    return write_clip(Path("pair.mp4"), frames)


@pytest.mark.parametrize("subject", ["125,90@0:00.3", (125, 90, 0.3), [(120, 90)]])
def test_only_the_person_pointed_at_is_kept_before_and_after(pair, scene, subject):
    for number, alpha in enumerate(alphas(pair, subject=subject)):
        assert iou(alpha[:, :256], scene.alpha(number)) > 0.85 and not alpha[:, 256:].any()


@pytest.fixture
def visit(scene):
    """Four seconds; the figure on the left is away from the 10th frame to the 24th."""
    right = scene.frame()[:, ::-1]
    lefts = [scene.room if 10 <= n < 25 else scene.frame() for n in range(40)]
    return write_clip(Path("visit.mp4"), [np.hstack([left, right]) for left in lefts])


def test_someone_who_returns_is_kept_and_a_late_point_costs_no_more_runs(visit, scene):
    runs = []
    for time in 0, 0.5, 3.9:
        people = ColourPeople()
        options = {"subject": (120, 90, time), "people": people}
        figureground.matte(visit, "a.mkv", alpha_only=True, overwrite=True, **options)
        found = [frame[..., 0] / 255 for frame in open_clip("a.mkv")]
        assert len(found) == 40 and not any(alpha[:, 256:].any() for alpha in found)
        for number in 0, 9, 25, 39:
            assert iou(found[number][:, :256], scene.alpha()) > 0.85
        runs.append(people.runs)
    assert len(set(runs)) == 1


def test_a_wrong_point_late_in_a_clip_is_told_without_tracking_up_to_it(scene):
    clip = write_clip(Path("long.mp4"), [scene.frame()] * 150)
    people = ColourPeople()
    with pytest.raises(FiguregroundError, match="nobody is at 5,5 at 14 s; people are then at"):
        figureground.matte(clip, "a.webm", subject="5,5@14", people=people)
    assert people.runs < 15


def test_footage_that_ends_early_keeps_its_frames_with_a_subject_too(scene):
    clip = write_clip(Path("short.mkv"), filmed([scene.frame()] * 30, 8))
    cut_short(clip)
    counts = []
    for subject in (), (120, 90):
        with pytest.raises(TruncatedError):
            alphas(clip, subject=subject, overwrite=True)
        counts.append(len(picture_times("a.mkv")))
    assert counts[0] == counts[1] > 10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"subject": (5, 5)}, r"nobody is at 5,5 at 0 s; people are then at \d+,\d+ and \d+,\d+"),
        ({"subject": (900, 5)}, "outside its 512x192"),
        ({"subject": "120,90@9"}, "at 9 s is outside"),
        ({"subject": "left"}, "is X,Y or X,Y@TIME"),
        ({"keep": "1,2,3"}, "neither a box"),
        ({"drop": (600, 0, 9, 9)}, "holds no pixel"),
        ({"keep": "black.png"}, "black.png: marks nothing"),
        ({"drop": "small.png"}, "small.png: is 9x9 but the footage is 512x192"),
    ],
)
def test_a_wrong_choice_gets_one_clear_line(pair, options, message):
    write_image("black.png", np.zeros((192, 512), np.uint8))
    write_image("small.png", np.full((9, 9), 255, np.uint8))
    with pytest.raises(FiguregroundError, match=message):
        alphas(pair, **options)
    assert not Path("a.mkv").exists()


@pytest.mark.parametrize("keep", [(150, 20, 30, 30), "painted.png"])
def test_kept_and_dropped_parts_follow_the_camera(keep):
    wide = Scene(400, 192).frame()
    frames = [np.ascontiguousarray(wide[:, 5 * n : 5 * n + 256]) for n in range(10)]
    write_image(
        "painted.png", cv2.rectangle(frames[0].copy(), (150, 20, 30, 30), (255, 0, 255), -1)
    )
    clip = write_clip(Path("pan.mp4"), frames)
    for number, alpha in enumerate(alphas(clip, keep=keep, drop=[(150, 35, 30, 15)])):
        left = 150 - 5 * number
        assert alpha[23:32, left + 3 : left + 27].min() == 1
        assert not alpha[38:47, left + 3 : left + 27].any()


def test_one_image_is_the_mask_of_every_frame(scene):
    write_image("mask.png", scene.alpha() > 0.5)
    found = alphas(write_clip(Path("still.mp4"), [scene.frame()] * 3), masks="mask.png")
    assert [iou(alpha, scene.alpha()) > 0.93 for alpha in found] == [True] * 3
