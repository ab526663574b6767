from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from footage import BEEP_SECONDS, difference, hear, picture_times, write_clip
from PIL import Image, ImageSequence

from figureground import OutputError, UsageError
from figureground.media import Excerpt, open_clip, open_writer, read_image
from figureground.media.formats import ANIMATION_SUFFIXES
from figureground.media.rates import as_rate
from figureground.media.timecode import shift_timecode

TIMES = [0, 0.1, 0.23, 0.3, 0.7, 0.9]
NTSC = Fraction(30000, 1001)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def uneven(scene):
    return write_clip(Path("uneven.mp4"), scene.frames(6), times=TIMES, sounds=["aac"])


def save(path, frames, **options):
    with open_writer(path, threads=1, **options) as out:
        for frame in frames:
            out.write(frame)
    return out.path


def numbered(count):
    return [np.full((16, 16), number, np.uint8) for number in range(count)]


def test_arrays_take_the_source_s_times_and_sound(uneven, scene):
    rgba = np.zeros((30, 40, 4), np.uint8)

    def refilled():
        for number in range(6):
            rgba[:] = 40 * number
            yield rgba

    result = save("a.mkv", refilled(), like=uneven)
    assert picture_times(result) == pytest.approx(TIMES)
    assert hear(result)[0] == pytest.approx(BEEP_SECONDS, abs=0.005)
    alphas = [frame.pixels[0, 0, 3] for frame in open_clip(result).timed(alpha=True)]
    assert alphas == [0, 40, 80, 120, 160, 200]


def test_an_excerpt_s_times_start_at_zero_and_go_on_past_its_end(uneven):
    clip = open_clip(uneven)
    result = save("a.mkv", numbered(4), like=Excerpt(clip, 0.3), sound=True)
    assert picture_times(result) == pytest.approx([0, 0.4, 0.6, 0.7], abs=0.05)
    assert hear(result)[0] == pytest.approx(BEEP_SECONDS - 0.3, abs=0.005)


@pytest.mark.parametrize("suffix", [".mkv", ".mov", ".mp4", ".webm"])
def test_a_rate_makes_times_even_and_keeps_the_sound_in_step(uneven, suffix):
    result = save(f"a{suffix}", open_clip(uneven), like=uneven, rate=29.97)
    assert picture_times(result) == pytest.approx(np.arange(30) / float(NTSC), abs=1e-3)
    assert hear(result)[0] == pytest.approx(BEEP_SECONDS, abs=0.005)


@pytest.mark.parametrize(
    ("rate", "shown"), [(10, [0, 1, 2, 3, 3, 3, 3, 4, 4, 5]), (5, [0, 2, 3, 3, 4]), (0.1, [5])]
)
def test_a_rate_shows_the_nearest_frames(uneven, rate, shown):
    result = save("a.mkv", numbered(6), like=uneven, rate=rate)
    assert [frame[0, 0, 0] for frame in open_clip(result)] == shown


def test_rates_are_read_as_people_write_them():
    assert {as_rate(one) for one in (29.97, "29.97", "30000/1001", NTSC)} == {NTSC}
    assert (as_rate(23.98), as_rate(24), as_rate("12.5")) == (Fraction(24000, 1001), 24, 12.5)
    for wrong in 0, -5, "fast", "1/0", float("nan"), 5000:
        with pytest.raises(UsageError, match="`rate` must be"):
            as_rate(wrong)


@pytest.mark.parametrize("suffix", ANIMATION_SUFFIXES)
def test_an_animation_has_its_times_and_leaves_no_trail(uneven, scene, suffix):
    alphas = [
        np.rint(255 * scene.alpha(3 * number)[1:, 1:]).astype(np.uint8) for number in range(6)
    ]
    alphas[2][:] = 255
    alphas[4][:] = 0
    colour = scene.room[1:, 1:]
    result = save(f"a{suffix}", [np.dstack([colour, alpha]) for alpha in alphas], like=uneven)
    assert picture_times(result) == pytest.approx(TIMES)
    with av.open(result) as container:
        by_ffmpeg = [frame.to_ndarray(format="rgba") for frame in container.decode(video=0)]
    with Image.open(result) as image:
        by_pillow = [np.array(one.convert("RGBA")) for one in ImageSequence.Iterator(image)]
        assert (image.info["loop"], image.info["duration"]) == (0, 100)
    for frames in by_ffmpeg, by_pillow:
        for frame, alpha in zip(frames, alphas, strict=True):
            assert np.array_equal(frame[..., 3], 255 * (alpha > 127) if suffix == ".gif" else alpha)
        assert difference(frames[2][..., :3], colour) <= (0 if suffix == ".apng" else 5)


@pytest.mark.parametrize("suffix", ANIMATION_SUFFIXES)
def test_an_animation_keeps_gray_exactly_and_no_delay_that_browsers_stretch(suffix):
    with Image.open(save(f"a{suffix}", numbered(120), rate=120)) as image:
        frames = [
            (one.convert("L").getextrema(), one.info["duration"])
            for one in ImageSequence.Iterator(image)
        ]
    delays = [delay for _, delay in frames]
    assert min(delays) > 10 and sum(delays) == pytest.approx(1000, abs=10)
    assert all(least == most for (least, most), _ in frames) and frames[-1][0][0] >= 118


def test_a_png_name_gives_a_sequence():
    assert (read_image(save("shots.png", numbered(3)) / "000003.png") == 2).all()


@pytest.mark.parametrize(
    ("timecode", "rate", "frames", "new_rate", "shifted"),
    [
        ("10:00:00:24", 25, 1, 25, "10:00:01:00"),
        ("23:59:59:24", 25, 1, 25, "00:00:00:00"),
        ("01:00:59:29", NTSC, 1, NTSC, "01:01:00:00"),
        ("01:00:59;29", NTSC, 1, NTSC, "01:01:00;02"),
        ("01:09:59;29", NTSC, 1, NTSC, "01:10:00;00"),
        ("00:00:00;00", NTSC, 107892, NTSC, "01:00:00;00"),
        ("01:01:00;04", 2 * NTSC, 0, NTSC, "01:01:00;02"),
        ("01:00:00;15", NTSC, 0, 24, "01:00:00:12"),
        ("noon", 25, 0, 25, None),
        ("01:00:00:00", 25, 0, 500, None),
    ],
)
def test_timecode_counts_as_smpte_says(timecode, rate, frames, new_rate, shifted):
    rate = Fraction(rate)
    assert shift_timecode(timecode, rate, frames / rate, Fraction(new_rate)) == shifted


def test_a_mov_has_the_timecode_of_its_first_frame(scene):
    def stamp(stream):
        stream.metadata["timecode"] = "10:20:30:08"

    clip = open_clip(write_clip(Path("a.mov"), scene.frames(6), prepare=stamp))
    part = Excerpt(clip, 0.3)
    assert open_clip(save("b.mov", part, like=part, rate=30)).timecode == "10:20:31:03"


@pytest.mark.parametrize(
    ("name", "frames", "options", "message"),
    [
        ("a.jpg", numbered(1), {}, "not a format for footage"),
        ("a.mp4", [np.zeros((8, 8, 4), np.uint8)], {}, "cannot hold transparency"),
        ("a.mkv", [*numbered(3), np.zeros((8, 8), np.uint8)], {}, "one shape"),
        ("a.mkv", [], {}, "no frame"),
        ("uneven.mp4", numbered(1), {}, "already exists"),
        ("uneven.mp4", numbered(1), {"like": "uneven.mp4", "overwrite": True}, "the input"),
        ("uneven.mp4/a.mkv", numbered(9), {}, "cannot be written"),
        ("a.webp", [np.zeros((1, 20000), np.uint8)], {}, "at most 16383"),
    ],
)
def test_a_mistake_is_explained_and_leaves_nothing(uneven, name, frames, options, message):
    before = uneven.read_bytes()
    with pytest.raises((UsageError, OutputError), match=message):
        save(name, frames, **options)
    assert (list(Path().iterdir()), uneven.read_bytes()) == ([uneven], before)
