from pathlib import Path

import cv2
import numpy as np
import pytest
from footage import cut_short, difference, picture_times, write_clip
from PIL import Image

import figureground
from figureground import TruncatedError, UsageError
from figureground.media import open_clip, read_image, write_image
from figureground.workflows.frames.edges import reshape_alpha, reshape_edge, resize_rgba

RED = 200, 0, 0


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def disc(hidden=(0, 255, 0)):
    """A red disc of radius 40, over a colour that its alpha hides."""
    rgba = np.full((161, 203, 4), (*hidden, 0), np.uint8)
    return cv2.circle(rgba, (100, 80), 40, (*RED, 255), -1)


def rgba_frames(path):
    return np.array([frame.pixels for frame in open_clip(path).timed(alpha=True)])


@pytest.mark.parametrize("choke", [-20, -2.5, 0.5, 3, 20])
def test_a_choke_moves_the_outline_so_many_pixels(choke):
    alpha = reshape_edge(disc(), choke, 0)[..., 3]
    assert np.sqrt(alpha.sum() / 255 / np.pi) == pytest.approx(
        40 - choke, abs=0.2 + abs(choke) / 12
    )
    assert np.array_equal(alpha, reshape_alpha(disc()[..., 3].copy(), choke, 0))


@pytest.mark.parametrize("feather", [5, 15])
def test_a_feather_fades_to_each_side_but_not_at_the_frame_s_border(feather):
    rgba = np.zeros((40, 100, 4), np.uint8)
    rgba[:, :50] = 255
    alpha = reshape_edge(rgba, 0, feather)[..., 3]
    assert (alpha[:, : 50 - feather] == 255).all() and not alpha[:, 50 + feather :].any()
    gaussian = cv2.GaussianBlur(rgba[..., 3] / 1, (0, 0), feather / 2.5)
    assert np.abs(alpha - gaussian).max() < 12


@pytest.mark.parametrize(("choke", "feather"), [(0, 9), (-15, 0), (-30, 30), (3, 12)])
def test_a_finished_edge_has_only_the_subject_s_colour(choke, feather):
    rgba = disc()
    if choke > 0:
        cv2.circle(rgba, (100, 80), 40, (0, 255, 0, 255), 1)  # a fringe, to be choked away
    result = reshape_edge(rgba, choke, feather)
    assert not result[..., 1:3].any()
    assert (result[cv2.dilate(result[..., 3], np.ones((5, 5))) > 0][:, :3] == RED).all()


@pytest.mark.parametrize("size", [(67, 53), (406, 322)])
def test_scaling_neither_darkens_the_edge_nor_shows_what_is_hidden(size):
    result = resize_rgba(disc(), size)
    assert result.shape == (*size[::-1], 4) and not result[..., 1:3].any()
    assert result[result[..., 3] > 30][:, 0].min() > 190


def test_an_edge_stays_within_the_source_s_own_alpha(scene):
    photo = np.dstack([scene.frame(), np.full(scene.room.shape[:2], 255, np.uint8)])
    photo[:70, :, 3] = 0
    write_image("photo.png", photo)
    write_image("photo_back.png", scene.room)
    figureground.matte("photo.png", "grown.png", choke=-9, feather=4)
    alpha = read_image("grown.png", alpha=True)[..., 3]
    assert not alpha[:70].any() and alpha[98, 120 + 24 + 4] > 250


def test_a_crop_is_the_whole_result_less_what_is_always_clear(take):
    options = {"end": 0.5, "choke": -2, "feather": 2, "threads": 2}
    shares = []
    figureground.matte(take, "whole.mkv", **options)
    figureground.matte(
        take, "part.mkv", crop=True, progress=lambda _, share: shares.append(share), **options
    )
    whole, part = rgba_frames("whole.mkv"), rgba_frames("part.mkv")
    x, y, width, height = cv2.boundingRect(whole[..., 3].max(0))
    assert y + height == 192 and width < 100  # so an odd height is made even at the top
    assert np.array_equal(part, whole[:, y - height % 2 :, x : x + width + width % 2])
    assert shares == sorted(shares) and shares[-1] == pytest.approx(1)
    assert {path.name for path in Path().iterdir()} == {
        "take.mp4",
        "take_back.png",
        "whole.mkv",
        "part.mkv",
    }


def test_a_crop_of_footage_that_ends_early_has_what_there_was(take, scene):
    cut_short(source := write_clip(Path("take.mkv"), scene.frames(10), codec="ffv1"))
    with pytest.raises(TruncatedError, match="frames that it had"):
        figureground.matte(source, "part.mkv", crop=True)
    assert 2 < len(picture_times("part.mkv")) < 10


@pytest.mark.parametrize("height", [50, 400])
@pytest.mark.parametrize("options", [{}, {"alpha_only": True}, {"background": "red"}, {"blur": 4}])
def test_a_height_scales_every_kind_of_result(take, options, height):
    figureground.matte(take, "whole.mkv", end=0.05, **options)
    figureground.matte(take, "scaled.mkv", end=0.05, height=height, **options)
    (whole,), (scaled,) = open_clip("whole.mkv"), open_clip("scaled.mkv")
    assert scaled.shape == (height, 2 * round(height * 2 / 3), 3)
    assert (
        difference(scaled, cv2.resize(whole, scaled.shape[1::-1], interpolation=cv2.INTER_AREA)) < 1
    )


def test_a_report_counts_the_frames_at_the_new_rate(take):
    assert figureground.matte(take, "a.gif", end=0.4, rate=25).frames == 10
    assert picture_times("a.gif") == pytest.approx(np.arange(10) / 25)


def test_a_photo_goes_to_jpeg_or_a_still_webp(take, scene):
    write_image("take.png", scene.frame())
    figureground.matte("take.png", "a.jpg", background="white")
    figureground.matte("take.png", "a.webp", rate=60)
    figureground.cut("take.png", "cuts/", box=(80, 10, 80, 180), background="white", format="jpg")
    for name in "a.jpg", "cuts/take.jpg":
        with Image.open(name) as image:
            assert (image.format, image.getpixel((5, 5))) == ("JPEG", (255, 255, 255))
    assert read_image("a.webp", alpha=True)[[5, 98], [5, 120], 3].tolist() == [0, 255]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.webm", {"choke": float("nan")}, "`choke` must be"),
        ("a.webm", {"feather": -1}, "`feather` must be from 0"),
        ("a.webm", {"blur": "much"}, "`blur` must be"),
        ("a.webm", {"blur": 5, "background": "red"}, "leave out `background`"),
        ("a.webm", {"blur": 5, "alpha_only": True}, "leave out `blur`"),
        ("a.webm", {"height": 7.5}, "`height` must be"),
        ("a.webm", {"height": 50000}, "lower `height`"),
        ("a.webm", {"rate": 0}, "`rate` must be"),
        ("a.gif", {"sound": True}, "has no sound"),
        ("a.jpg", {"blur": 5}, "JPEG holds one photo"),
        ("-", {"format": "mp4"}, "in a pipe"),
    ],
)
def test_a_wrong_value_is_refused_before_any_work(take, name, options, message):
    with pytest.raises(UsageError, match=message):
        figureground.matte(take, name, model="never opened.npz", **options)
