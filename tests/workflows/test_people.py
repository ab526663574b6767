import csv
from pathlib import Path

import numpy as np
import pytest
from footage import iou, write_clip

import figureground
from figureground import InputError
from figureground.matting import Matter
from figureground.media import open_clip, read_image, write_image


@pytest.fixture(autouse=True)
def photo(tmp_path, monkeypatch, walker):
    monkeypatch.chdir(tmp_path)
    write_image("photo.png", walker[0])


@pytest.fixture(scope="module")
def truth(walker):
    return Matter(walker[1]).matte(walker[0]).alpha


def test_people_writes_a_soft_mask_and_boxes(truth):
    figureground.people("photo.png", "mask.png", boxes="boxes.csv", mot="gt.txt")
    assert iou(read_image("mask.png")[..., 0] / 255, truth) > 0.45
    with Path("boxes.csv").open() as file:
        row = next(csv.DictReader(file))
    assert row["frame"] == "1" and int(row["x"]) < np.argwhere(truth > 0.5)[:, 1].mean()
    assert Path("gt.txt").read_text().startswith(f"1,1,{int(row['x']) + 1},{int(row['y']) + 1},")


def test_someone_who_never_leaves_their_place_is_matted_whole(tmp_path, scene):
    # Drawn figures half pass for people, so their masks are given.
    places = 5 + np.sin(np.arange(20) / 2)
    for number, place in enumerate(places):
        write_image(f"masks/{number}.png", 255 * (scene.alpha(place) > 0.5).view(np.uint8))
    clip = write_clip(tmp_path / "talk.mp4", [*map(scene.frame, places)])
    figureground.matte(clip, "alpha.mkv", masks="masks", alpha_only=True)
    for alpha, place in zip(open_clip("alpha.mkv"), places, strict=True):
        assert iou(alpha[..., 0] / 255, scene.alpha(place)) > 0.9


def test_footage_with_nobody_gives_an_empty_matte_and_says_so(tmp_path, walker, caplog):
    figureground.matte(
        write_clip(tmp_path / "room.mp4", [walker[1]] * 4), "alpha.mkv", alpha_only=True
    )
    assert not np.any(list(open_clip("alpha.mkv"))) and "nobody was found" in caplog.text


def test_a_user_s_masks_stand_in_for_the_person_model(tmp_path, scene):
    clip = write_clip(tmp_path / "still.mp4", [scene.frame()] * 3)
    for number in range(3):
        write_image(f"masks/{number}.png", (scene.alpha() > 0.5).view(np.uint8))
    figureground.matte(clip, "alpha.mkv", masks="masks", alpha_only=True, start=0.1)
    assert [iou(alpha[..., 0] / 255, scene.alpha()) > 0.93 for alpha in open_clip("alpha.mkv")] == [
        True
    ] * 2
    (tmp_path / "masks/2.png").unlink()
    with pytest.raises(InputError, match="has 2 masks"):
        figureground.matte(clip, "other.mkv", masks="masks")


def test_a_fast_figure_leaves_no_trail_and_a_still_one_does_not_flicker(scene):
    matter, rng = Matter(scene.room), np.random.default_rng(0)
    noisy = [
        (scene.frame(0) + rng.normal(0, 3, scene.room.shape)).clip(0, 255).astype(np.uint8)
        for _ in range(8)
    ]
    assert np.std([matter.matte(frame).alpha for frame in noisy][3:], 0).max() < 0.15
    assert matter.matte(scene.frame(12)).alpha[scene.alpha(12) < 1e-3].max() < 0.1
