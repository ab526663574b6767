"""Nothing of the user's is lost, and nothing hidden comes back."""

from pathlib import Path

import av
import numpy as np
import pytest
from footage import write_clip

import figureground
from figureground.files.plates import find_plate
from figureground.media import Frame, open_clip, read_image, write_image
from figureground.media.sound import Sound
from figureground.media.video_writer import write_video


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_sequence_replaces_only_its_own_earlier_files(take, scene):
    for name in "20240101.png", "000099.png":
        write_image(f"shots/{name}", scene.room)
    Path("shots/sound7.wav").write_bytes(b"the user's")
    figureground.matte(take, "shots.png", end=0.35, overwrite=True)
    figureground.matte(take, "shots.png", end=0.15, overwrite=True, sound=False)
    names = "000001.png 000002.png 000099.png 20240101.png sound7.wav times.csv"
    assert sorted(path.name for path in Path("shots").iterdir()) == names.split()


def headless(scene):
    rgba = np.dstack([scene.frame(), np.full(scene.room.shape[:2], 255, np.uint8)])
    rgba[:70, :, 3] = 0
    return rgba


def test_an_erased_head_stays_erased_in_a_photo(scene):
    write_image("photo.png", headless(scene))
    write_image("photo_back.png", scene.room)
    figureground.matte("photo.png", "matte.png")
    figureground.cut("photo.png", "cut.png", box=(80, 10, 80, 180), soft=True)
    for name in "matte.png", "cut.png":
        result = read_image(name, alpha=True)
        assert not result[:70].any() and result[100, 120, 3] == 255
    for job, options in (figureground.matte, {"background": "blur"}), (figureground.skin, {}):
        result = job("photo.png", "other.png", overwrite=True, **options).output
        assert not read_image(result)[:40].any()


@pytest.mark.parametrize("suffix", [".mkv", ".mov", ".webm"])
def test_an_erased_head_stays_erased_in_a_video(take, scene, suffix):
    clip, source = open_clip(take), Path(f"clear{suffix}")
    frames = (Frame(headless(scene), *frame[1:]) for frame in clip.timed(0, 0.25))
    write_video(source, frames, clip, sound=Sound.NONE, threads=1)
    figureground.matte(source, "matte.mkv", plate="take_back.png")
    figureground.people(source, "look.mkv", overlay=True)
    for frame in open_clip("matte.mkv").timed(alpha=True):
        assert not frame.pixels[:60].any() and frame.pixels[100, 120, 3] > 250
    assert np.array(list(open_clip("look.mkv")))[:, :20, :60].max() < 3  # VP9's alpha is lossy


@pytest.mark.parametrize(
    ("job", "options", "tracks"),
    [
        ("matte", {"alpha_only": True}, 0),
        ("subtract", {"method": "mixture"}, 0),
        ("people", {}, 0),
        ("skin", {}, 0),
        ("subtract", {"method": "mixture", "sound": True}, 1),
        ("subtract", {"method": "mixture", "overlay": True}, 1),
        ("matte", {"sound": False}, 0),
    ],
)
def test_masks_are_silent_unless_sound_is_asked_for(take, job, options, tracks):
    getattr(figureground, job)(take, "result.mkv", end=0.15, **options)
    with av.open("result.mkv") as container:
        assert len(container.streams.audio) == tracks


def test_a_second_take_is_no_plate(real_frame, scene):
    frame = real_frame("portrait", 48)[0][::4, ::4]
    write_clip(Path("walk_back.mp4"), [frame] * 3)
    write_clip(Path("run_back.mp4"), [scene.room] * 3)
    assert find_plate(Path("walk.mp4")) is None
    assert find_plate(Path("run.mp4")) == Path("run_back.mp4")
