import numpy as np
import pytest

import figureground
from figureground import InputError
from figureground.media import write_image


def save(folder, levels, *, rgba=False, width=100):
    for name, level in levels.items():
        gray = np.full((10, width), level, np.uint8)
        write_image(folder / f"{name}.png", np.dstack([~gray, gray, gray, gray]) if rgba else gray)
    return folder


def test_alpha_channels_are_paired_with_gray_mattes_by_name(tmp_path):
    result = save(tmp_path / "result", {"a_img": 51, "B_img": 204}, rgba=True)
    report = figureground.score(result, save(tmp_path / "truth", {"a": 0, "b": 204}))
    assert (report.frames, report.sad, report.mse) == pytest.approx((2, 0.1, 0.02))


@pytest.mark.parametrize("score", [figureground.score, figureground.score_masks])
def test_arrays_are_sent_to_the_metrics(score):
    with pytest.raises(figureground.UsageError, match="takes arrays"):
        score(np.eye(3), np.eye(3))


@pytest.mark.parametrize(
    ("levels", "options", "message"),
    [
        ({"a": 0}, {}, r"b\.png: has no partner"),
        ({"1": 0}, {}, "has 1 frames but"),
        ({"a": 0, "b": 0}, {"width": 50}, "is 50x10 but"),
        ({"a": 255, "b": 255}, {"rgba": True}, "not a matte"),
    ],
)
def test_what_cannot_be_compared_is_explained(tmp_path, levels, options, message):
    truth = save(tmp_path / "truth", {"a": 0, "b": 0})
    with pytest.raises(InputError, match=message):
        figureground.score(save(tmp_path / "result", levels, **options), truth)
