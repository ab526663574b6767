"""Matting of real people. Each bound lies just beyond what the shipped weights reach."""

import cv2
import numpy as np
import pytest

import figureground
from figureground.media import open_clip, read_image, write_image


def alphas(path):
    return np.stack([frame[..., 0] for frame in open_clip(path)]) / np.float32(255)


def error_percent(alpha, truth):
    """Wrong alpha as a share of the subject's area, without the outline, which is not exact."""
    outline = cv2.morphologyEx(truth, cv2.MORPH_GRADIENT, np.ones((9, 9))) > 0
    scored = ~outline & (truth != 128)
    return 100 * np.abs(alpha - (truth == 255))[scored].sum() / (truth == 255).sum()


@pytest.mark.parametrize(
    ("number", "has_plate", "most_sad", "most_flicker"),
    [
        (0, True, 0.23, 0.17),
        (3, True, 0.245, 0.17),
        (0, False, 0.32, 0.22),
        (3, False, 0.25, 0.175),
    ],
)
def test_alpha_is_close_to_the_truth_and_steady(
    material, tmp_path, number, has_plate, most_sad, most_flicker
):
    folder = material / "matting/keyed"
    plate = folder / f"{number}_plate.png" if has_plate else None
    figureground.matte(folder / f"{number}.mp4", tmp_path / "a.mkv", plate=plate, alpha_only=True)
    errors = alphas(tmp_path / "a.mkv") - alphas(folder / f"{number}_alpha.mkv")
    sad = np.abs(errors).sum((1, 2)).mean() / 1000
    flicker = np.abs(np.diff(errors, axis=0)).sum((1, 2)).mean() / 1000
    assert sad < most_sad and flicker < most_flicker


@pytest.mark.parametrize(
    ("name", "number", "most_error"),
    [
        ("bare_shoulders", 48, 0.2),
        ("hair_flick", 14, 1.5),
        ("standing_still", 48, 0.4),
        ("two_at_a_webcam", 48, 0.9),
    ],
)
def test_ordinary_clips_need_no_plate(material, real_frame, tmp_path, name, number, most_error):
    clip = open_clip(material / f"real/{name}.mp4")
    start, end = ((number + offset) / float(clip.rate) for offset in (-5.5, 0.5))
    figureground.matte(clip, tmp_path / "a.mkv", alpha_only=True, start=start, end=end)
    error = error_percent(alphas(tmp_path / "a.mkv")[-1], real_frame(name, number)[1])
    assert error < most_error


@pytest.mark.parametrize("job", [figureground.matte, figureground.cut])
def test_a_photo_needs_no_plate_and_no_box(real_frame, tmp_path, job):
    frame, truth = real_frame("portrait", 48)
    write_image(tmp_path / "photo.png", frame)
    job(tmp_path / "photo.png", tmp_path / "alpha.png", alpha_only=True)
    assert error_percent(read_image(tmp_path / "alpha.png")[..., 0] / 255, truth) < 0.35
