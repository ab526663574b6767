import csv
import json

import cv2
import numpy as np
import pytest
from footage import Scene, cut_short, difference, filmed, iou, picture_times, write_clip

import figureground
from figureground import PlateError, TruncatedError, UsageError
from figureground.media import Excerpt, open_clip, read_image, write_image

PLACES = range(-8, 20)


@pytest.fixture
def walk(tmp_path, scene):
    """Four empty frames, then a walk, at an uneven rate."""
    times = [index / 10 + 0.5 * (index > 2) for index in range(32)]
    return write_clip(
        tmp_path / "walk.mp4", [scene.room] * 4 + [*map(scene.frame, PLACES)], times=times
    )


def masks_of(path):
    return [frame[..., 0] > 127 for frame in open_clip(path)]


@pytest.mark.parametrize(
    ("method", "least"), [("auto", 0.92), ("reference", 0.8), ("mixture", 0.8)]
)
def test_each_frame_gets_a_mask_at_its_own_time(walk, scene, tmp_path, method, least):
    report = figureground.subtract(walk, f"{tmp_path}/out/", method=method)
    assert report.output == tmp_path / "out/walk.mkv"
    assert picture_times(report.output) == pytest.approx(picture_times(walk))
    masks = masks_of(report.output)
    assert not masks[2].any() and iou(masks[4], scene.alpha(-8)) > least


@pytest.mark.parametrize("suffix", [".csv", ".json"])
def test_events_have_the_footage_s_times_and_a_name_that_stays_text(
    walk, tmp_path, monkeypatch, suffix
):
    monkeypatch.chdir(tmp_path)
    source = walk.rename("=1+1.mp4")
    figureground.subtract(source, "masks.mkv", events="events" + suffix, start=0.1)
    with (tmp_path / f"events{suffix}").open() as file:
        (event,) = json.load(file) if suffix == ".json" else csv.DictReader(file)
    assert event["input"] == "./=1+1.mp4"
    assert [float(event[key]) for key in ("start", "end")] == pytest.approx([0.9, 3.7])
    assert [int(event[key]) for key in ("x", "width")] == pytest.approx([18, 210], abs=5)


@pytest.mark.parametrize("region", [(100, 0, 60, 500), "160, 192, -60, -192", "region.png"])
def test_a_region_limits_the_masks(walk, tmp_path, monkeypatch, region):
    monkeypatch.chdir(tmp_path)
    write_image("region.png", np.pad(np.full((192, 60), 255, np.uint8), ((0, 0), (100, 96))))
    figureground.subtract(walk, "masks.mkv", region=region)
    columns = np.flatnonzero(np.any(masks_of("masks.mkv"), (0, 1)))
    assert (columns[0], columns[-1]) == (100, 159)


def test_an_overlay_tints_the_figure_alone(walk, scene, tmp_path):
    figureground.subtract(walk, tmp_path / "seen.mkv", overlay=True)
    changed = [
        np.any(a != b, 2)
        for a, b in zip(open_clip(walk), open_clip(tmp_path / "seen.mkv"), strict=True)
    ]
    assert iou(changed[17], scene.alpha(5)) > 0.9


@pytest.mark.parametrize("method", ["auto", "reference", "mixture"])
@pytest.mark.parametrize("count", [1, 8])
def test_a_clip_in_which_nothing_moves_has_empty_masks(tmp_path, scene, method, count):
    clip = write_clip(tmp_path / "still.mp4", filmed([scene.room] * count))
    figureground.subtract(clip, tmp_path / "m.mkv", method=method, events=tmp_path / "e.json")
    assert np.shape(masks_of(tmp_path / "m.mkv"))[0] == count and not np.any(
        masks_of(tmp_path / "m.mkv")
    )
    assert json.loads((tmp_path / "e.json").read_text()) == []


def test_footage_that_ends_early_keeps_its_masks_and_events(tmp_path, scene):
    clip = write_clip(tmp_path / "short.mkv", filmed(map(scene.frame, PLACES)))
    cut_short(clip)
    with pytest.raises(TruncatedError, match="ends early"):
        figureground.subtract(clip, tmp_path / "m.mkv", events=tmp_path / "e.json")
    assert len(masks_of(tmp_path / "m.mkv")) > 8 and json.loads((tmp_path / "e.json").read_text())


def test_mistakes_stop_the_job_before_it_writes(walk, tmp_path):
    (tmp_path / "old.csv").write_text("kept")
    for options, message in [
        ({"events": tmp_path / "old.csv"}, "already exists"),
        ({"events": tmp_path / "e.txt"}, r"must end in \.csv or \.json"),
        ({"region": "1,2,3"}, "neither"),
        ({"region": (300, 0, 10, 10)}, "holds no pixel"),
        ({"start": 9}, "no readable frame"),
        ({"start": 9, "method": "mixture"}, "no readable frame"),
    ]:
        with pytest.raises(UsageError, match=message):
            figureground.subtract(walk, tmp_path / "m.mkv", **options)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["old.csv", "walk.mp4"]


@pytest.mark.parametrize("name", ["plate.png", "plate.JPG"])
def test_a_plate_is_written_with_its_map(walk, scene, tmp_path, name):
    figureground.plate(walk, tmp_path / name, unseen=tmp_path / "unseen.png", start=0.9)
    assert difference(read_image(tmp_path / name), scene.room) < 3
    assert not read_image(tmp_path / "unseen.png").any()


def test_matte_needs_no_plate_if_the_subject_walks(walk, scene, tmp_path):
    figureground.matte(walk, tmp_path / "alpha.mkv", alpha_only=True, start=0.9)
    assert iou(masks_of(tmp_path / "alpha.mkv")[13], scene.alpha(5)) > 0.95


def test_matte_says_so_if_it_never_sees_behind_a_subject_that_is_no_person(scene, tmp_path, caplog):
    frames = np.array([scene.room] * 30)
    for step, frame in enumerate(frames):
        left = 80 + round(9 * np.sin(step / 3))
        frame[70:130, left : left + 70] = 20, 30, 90
    figureground.matte(write_clip(tmp_path / "box.mp4", frames), tmp_path / "box.webm")
    assert "nobody was found" in caplog.text and "never shows what is behind" in caplog.text


@pytest.mark.parametrize("method", ["auto", "mixture", "reference"])
def test_a_black_opening_and_a_cut_are_no_motion(scene, tmp_path, method):
    frames = [0 * scene.room] * 4 + [scene.room] * 6 + [Scene(seed=1).room] * 6
    figureground.subtract(write_clip(tmp_path / "a.mp4", frames), tmp_path / "m.mkv", method=method)
    assert np.mean(masks_of(tmp_path / "m.mkv"), (1, 2)).max() < 0.002


def test_a_dissolve_is_hardly_any_motion(scene, tmp_path):
    shares, other = np.clip((np.arange(45) - 15) / 15, 0, 1), Scene(seed=1).room
    frames = [(scene.room * (1 - share) + other * share).astype(np.uint8) for share in shares]
    figureground.subtract(write_clip(tmp_path / "a.mp4", frames), tmp_path / "m.mkv")
    assert np.mean(masks_of(tmp_path / "m.mkv"), (1, 2)).max() < 0.02


@pytest.mark.parametrize(("step", "name"), [(0.1, "a.mp4"), (3, "a.mp4"), (3, "a.ts")])
def test_an_excerpt_is_spread_over_the_clip(tmp_path, step, name):
    frames = [np.full((32, 32, 3), 6 * index, np.uint8) for index in range(40)]
    clip = open_clip(write_clip(tmp_path / name, frames, times=[step * i for i in range(40)]))
    indices = [frame.mean() / 6 for frame in Excerpt(clip, most=4)]
    assert indices == pytest.approx([0, 10, 20, 30], abs=1)


def test_a_plate_shows_what_never_moves_and_must_be_of_the_scene(tmp_path, scene):
    clip = write_clip(tmp_path / "still.mp4", [scene.frame()] * 3)
    write_image(tmp_path / "plate.png", cv2.resize(scene.room, None, fx=2, fy=2))
    figureground.subtract(clip, tmp_path / "masks.mkv", plate=tmp_path / "plate.png")
    assert iou(masks_of(tmp_path / "masks.mkv")[0], scene.alpha()) > 0.85
    write_image(tmp_path / "plate.png", Scene(seed=5).room)
    with pytest.raises(PlateError, match="does not show the scene"):
        figureground.subtract(clip, tmp_path / "other.mkv", plate=tmp_path / "plate.png")
