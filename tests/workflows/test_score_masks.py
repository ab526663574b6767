import numpy as np
import pytest

import figureground
from figureground import InputError
from figureground.media import write_image
from figureground.metrics import MaskCounts, mask_counts

LABELS = np.array([[0, 50, 85, 170, 255, 255, 255, 0]], np.uint8)
FOUND = np.array([[0, 255, 255, 255, 255, 255, 0, 0]], np.uint8)


def write_video_folder(root, results, name, roi="2 3"):
    for number in 1, 2, 3:
        write_image(root / name / f"groundtruth/gt{number:06}.png", LABELS)
        write_image(root / name / f"input/in{number:06}.jpg", FOUND)
        write_image(results / name / f"bin{number:06}.png", FOUND * (number > 1))
    (root / name / "temporalROI.txt").write_text(roi)


def test_shadows_are_background_and_two_labels_are_not_scored():
    counts = mask_counts(FOUND > 0, LABELS)
    assert counts == MaskCounts(2, 1, 1, 2)
    assert counts.measures["f"] == pytest.approx(2 / 3)
    assert counts.measures["pwc"] == pytest.approx(100 / 3)
    assert MaskCounts(true_negatives=5).measures["f"] is None


@pytest.mark.parametrize("roi", ["2 3", "\ufeff2\t3\r\n\r\n", "first, last\n2,3"])
def test_a_data_set_is_scored_video_by_video_in_its_own_range(tmp_path, roi):
    for name in "baseline/office", "shadow/hall":
        write_video_folder(tmp_path / "data", tmp_path / "results", name, roi)
    reports = figureground.score_masks(tmp_path / "results", tmp_path / "data")
    assert [report.result.name for report in reports] == ["office", "hall"]
    assert [(one.frames, one.counts) for one in reports] == [(2, MaskCounts(4, 2, 2, 4))] * 2


def test_a_video_s_folder_can_be_subtracted_and_scored(tmp_path):
    write_video_folder(tmp_path, tmp_path / "other", "office")
    masks = figureground.subtract(tmp_path / "office", f"{tmp_path}/results/").output
    (report,) = figureground.score_masks(masks, tmp_path / "office", frames=(1, 3))
    assert masks.name == "office.mkv" and report.counts == MaskCounts(0, 0, 9, 9)


@pytest.mark.parametrize(("roi", "message"), [("2", "first and last"), ("2 9", "has 3 frames")])
def test_a_range_that_cannot_be_scored_is_named(tmp_path, roi, message):
    write_video_folder(tmp_path, tmp_path / "results", "office", roi)
    with pytest.raises(InputError, match=message):
        figureground.score_masks(tmp_path / "results/office", tmp_path / "office")
