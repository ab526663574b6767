from pathlib import Path

import cv2
import numpy as np
import pytest
from footage import Scene, iou, write_clip
from stand_ins import ColourPeople

import figureground
from figureground import FiguregroundError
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


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"subject": (5, 5)}, r"nobody is at 5,5 at 0 s; people are then at \d+,\d+ and \d+,\d+"),
        ({"subject": (900, 5)}, "outside its 512x192"),
        ({"subject": "120,90@9"}, "at 9 s is outside"),
        ({"subject": "left"}, "is X,Y or X,Y@TIME"),
        ({"keep": "1,2,3"}, "neither a box"),
        ({"drop": (600, 0, 9, 9)}, "holds no pixel"),
    ],
)
def test_a_wrong_choice_gets_one_clear_line(pair, options, message):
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
