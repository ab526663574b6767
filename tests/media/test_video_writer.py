from fractions import Fraction

import av
import numpy as np
import pytest
from footage import BEEP_SECONDS, difference, hear, picture_times, write_clip

from figureground.media import Frame, open_clip
from figureground.media.formats import VIDEO_FORMATS
from figureground.media.sound import Sound
from figureground.media.video_writer import write_video

TIMES = [0, 0.1, 0.233, 0.3, 0.7, 0.9]


def rewrite(source, path, start=0, end=None, change=lambda pixels: pixels):
    clip = open_clip(source)
    frames = (one._replace(pixels=change(one.pixels)) for one in clip.timed(start, end))
    write_video(
        path, frames, clip, sound=Sound.ALL if end is None else Sound.WITH_PICTURE, threads=2
    )
    return path


@pytest.mark.parametrize("suffix", VIDEO_FORMATS)
@pytest.mark.parametrize(
    ("name", "sounds", "layout"),
    [
        ("a.mp4", ["aac", "aac"], "mono"),
        ("a.mov", ["pcm_s16le"], "stereo"),
        ("a.mkv", ["libopus", "flac"], "stereo"),
        ("a.ts", ["ac3"], "5.1(side)"),
    ],
)
def test_times_and_every_sound_track_are_kept(tmp_path, scene, suffix, name, sounds, layout):
    source = write_clip(tmp_path / name, scene.frames(6), times=TIMES, sounds=sounds, layout=layout)
    result = rewrite(source, tmp_path / f"b{suffix}")
    assert picture_times(result) == pytest.approx(TIMES, abs=1e-3)
    for track in range(len(sounds)):
        assert hear(result, track) == pytest.approx((BEEP_SECONDS, 1), abs=0.035)
        assert hear(result, track)[0] == pytest.approx(BEEP_SECONDS, abs=0.005)


@pytest.mark.parametrize("suffix", VIDEO_FORMATS)
@pytest.mark.parametrize("sound_from", [4.5, 5.3])
def test_sound_that_starts_early_or_late_stays_in_step(tmp_path, scene, suffix, sound_from):
    times = [5 + time for time in TIMES]
    source = write_clip(
        tmp_path / "a.mkv", scene.frames(6), times=times, sounds=["flac"], sound_from=sound_from
    )
    result = rewrite(source, tmp_path / f"b{suffix}")
    assert picture_times(result)[0] == 0
    assert hear(result)[0] == pytest.approx(BEEP_SECONDS, abs=0.005)


@pytest.mark.parametrize("suffix", [".mp4", ".webm"])
def test_the_sound_of_joined_recordings_is_all_kept(tmp_path, scene, suffix):
    half = write_clip(tmp_path / "half.ts", scene.frames(15), sounds=["aac"]).read_bytes()
    (tmp_path / "joined.ts").write_bytes(2 * half)
    result = rewrite(tmp_path / "joined.ts", tmp_path / f"b{suffix}")
    assert hear(result) == pytest.approx((BEEP_SECONDS, 3), abs=0.06)


@pytest.mark.parametrize("suffix", VIDEO_FORMATS)
def test_sound_is_trimmed_with_the_picture(take, suffix):
    result = rewrite(take, take.with_name(f"b{suffix}"), 0.3, 0.8)
    assert picture_times(result) == pytest.approx([0, 0.1, 0.2, 0.3, 0.4])
    assert hear(result) == pytest.approx((BEEP_SECONDS - 0.3, 0.5), abs=0.03)


@pytest.mark.parametrize(("suffix", "loss"), [(".mkv", 0), (".mov", 1), (".webm", 4)])
def test_colour_and_alpha_come_back_at_an_odd_size(take, scene, suffix, loss):
    rgba = np.dstack([scene.room, np.rint(255 * scene.alpha()).astype(np.uint8)])[1:, 1:].copy()
    result = rewrite(take, take.with_name(f"b{suffix}"), change=lambda _: rgba)
    found = next(open_clip(result).timed(alpha=True)).pixels
    assert difference(found[..., :3], rgba[..., :3]) <= loss
    assert difference(found[..., 3], rgba[..., 3]) <= loss / 4
    assert found[[0, 98], [0, 120], 3].tolist() == pytest.approx((0, 255), abs=loss // 4)


@pytest.mark.parametrize("suffix", VIDEO_FORMATS)
def test_gray_keeps_its_full_range(take, suffix):
    ramp = np.tile(np.arange(256, dtype=np.uint8), (33, 1))
    found = next(
        iter(open_clip(rewrite(take, take.with_name(f"b{suffix}"), change=lambda _: ramp)))
    )
    assert difference(found[..., 1], ramp) <= (0 if suffix == ".mkv" else 3)
    assert found[16, [0, 255], 1].tolist() == pytest.approx((0, 255), abs=4)


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".webm"])
def test_colour_is_tagged_bt709(take, suffix):
    green = np.full((48, 64, 3), (30, 200, 50), np.uint8)
    result = rewrite(take, take.with_name(f"b{suffix}"), change=lambda _: green)
    with av.open(str(result)) as container:
        frame = next(container.decode(video=0))
    assert (frame.colorspace, frame.color_primaries, frame.color_trc) == (1, 1, 1)
    assert difference(frame.to_ndarray(format="rgb24"), green) < 2.5


def test_a_long_gap_between_joined_recordings_is_closed(tmp_path, scene, caplog):
    joined = tmp_path / "joined.ts"
    for start in 0, 7200:
        times = [start + index / 30 for index in range(30)]
        part = write_clip(
            tmp_path / "a.ts", [scene.room] * 30, times=times, sounds=["mp2"], sound_from=start
        )
        with joined.open("ab") as file:
            file.write(part.read_bytes())
    result = tmp_path / "b.mov"
    clip = open_clip(joined)
    write_video(result, clip.timed(), clip, sound=Sound.ALL, threads=1)
    np.testing.assert_allclose(picture_times(result), np.arange(60) / 30, atol=0.01)
    assert hear(result)[1] == pytest.approx(2.1, abs=0.15) and "jumps ahead" in caplog.text


def test_grain_does_not_run_away_with_the_rate_and_chroma_is_sited_truly(tmp_path):
    grain = np.random.default_rng(0).integers(60, 160, (40, 360, 640, 3), np.uint8)
    clip = open_clip(write_clip(tmp_path / "a.mp4", grain[:1]))
    frames = (Frame(one, Fraction(at, 10), Fraction(1, 10)) for at, one in enumerate(grain))
    write_video(result := tmp_path / "b.mp4", frames, clip, sound=Sound.NONE, threads=1)
    assert 8 * result.stat().st_size < 5 * 4_000_000  # four seconds at the cap, and its buffer
    with av.open(result) as container:
        assert next(container.decode(video=0)).chroma_location == 2
