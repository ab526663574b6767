"""Subtraction, plates and skin on real footage. Each bound lies just beyond today's figure."""

import pytest
from footage import write_clip

import figureground
from figureground.background import skin_mask
from figureground.media import open_clip, read_image
from figureground.metrics import MaskCounts, mask_counts


@pytest.mark.parametrize(
    ("name", "frames", "least_f"),
    [("CAVIAR1", (26, 610), 0.965), ("traffic_excerpt", (1, 101), 0.875)],
)
def test_what_moves_is_found(material, tmp_path, name, frames, least_f):
    folder = material / "motion" / name
    figureground.subtract(folder / "input.mp4", tmp_path / "masks.mkv")
    (report,) = figureground.score_masks(
        tmp_path / "masks.mkv", folder / "truth.mkv", frames=frames
    )
    assert report.counts.measures["f"] > least_f


def test_someone_who_sits_still_is_foreground_throughout(material, tmp_path):
    clip = material / "matting/captures/intel/person1.mp4"
    figureground.subtract(clip, tmp_path / "masks.mkv", start=7, end=16)
    assert min((frame > 127).mean() for frame in open_clip(tmp_path / "masks.mkv")) > 0.03


def test_a_plate_says_where_someone_never_moved(real_frame, tmp_path, caplog):
    frame, truth = (one[::4, ::4] for one in real_frame("standing_still", 48))
    clip = write_clip(tmp_path / "still.mp4", [frame] * 5)
    figureground.plate(clip, tmp_path / "plate.png", unseen=tmp_path / "unseen.png")
    assert read_image(tmp_path / "unseen.png")[truth == 255].mean() > 245
    assert "never seen" in caplog.text


@pytest.mark.parametrize(("source", "least_f"), [("hgr", 0.92), ("pratheepan", 0.735)])
def test_skin_is_found_in_photos(material, source, least_f):
    counts = MaskCounts()
    for path in material.glob(f"skin/images/{source}_*"):
        truth = read_image(material / f"skin/truth/{path.stem}.png")[..., 0] > 127
        counts += mask_counts(skin_mask(read_image(path)), truth)
    assert counts.measures["f"] > least_f
