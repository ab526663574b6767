"""Lists and galleries in which a walk or a clip would get the wrong name."""

import numpy as np
import pytest
from footage import write_clip

import figureground
from figureground import InputError
from figureground.batch.discovery import labelled_clips
from figureground.gait import Gallery, Walker
from figureground.media import write_image
from figureground.metrics import MaskCounts
from figureground.workflows.scoring.masks import MaskReport, mean_measures


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("path,name\np0.mkv,Lane, Ada\n", "line 2: has more cells"),
        ("name,file,person\nFirst walk,p0.mkv,Ada\n", "name and person could be the label"),
    ],
)
def test_an_ambiguous_list_is_refused(tmp_path, text, cause):
    (tmp_path / "p0.mkv").touch()
    (tmp_path / "list.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        labelled_clips(tmp_path / "list.csv")


def test_one_walk_cannot_be_two_people_s(tmp_path):
    frames = [
        255 * mask[..., None].repeat(3, 2).astype(bool).view("u1") for mask in Walker(0).masks()
    ]
    clip = write_clip(tmp_path / "walk.mp4", frames)
    ada, bo = (
        figureground.enroll(tmp_path / "g.npz", clip, name=name)[0] for name in ("Ada", "Bo")
    )
    assert ada.error is None and "enrolled already, as Ada" in bo.error
    assert list(Gallery.load(tmp_path / "g.npz").people) == ["Ada"]


def test_cdnet_s_mean_is_over_categories(tmp_path):
    right, half = MaskCounts(2, 0, 0, 0), MaskCounts(1, 1, 1, 1)
    videos = [(right, "baseline"), (right, "baseline"), (half, "shadow")]
    reports = [MaskReport(tmp_path, 1, counts, category) for counts, category in videos]
    assert mean_measures(reports)["f"] == pytest.approx(0.75)


def test_an_outline_of_another_size_is_passed_over(tmp_path):
    mask = np.full((24, 32), 255, np.uint8)
    for name in "traffic/groundtruth/1.png", "masks/1.png":
        write_image(tmp_path / name, mask)
    write_image(tmp_path / "traffic/ROI.bmp", np.full((24, 35), 255, np.uint8))
    (report,) = figureground.score_masks(tmp_path / "masks", tmp_path / "traffic")
    assert report.counts.true_positives == mask.size
