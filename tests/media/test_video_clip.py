import struct
import wave
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from footage import cut_short, difference, write_clip

from figureground import InputError, TruncatedError
from figureground.media import Excerpt, open_clip

TIMES = [0, 0.1, 0.45, 0.5, 1.3, 2.0, 2.1, 3.4]


def first_frame(path):
    return next(iter(open_clip(path)))


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts"])
@pytest.mark.parametrize("late", [0, 10])
def test_variable_times_are_kept_from_the_first_frame(tmp_path, scene, suffix, late):
    times = [late + time for time in TIMES]
    clip = open_clip(write_clip(tmp_path / f"a{suffix}", scene.frames(8), times=times))
    assert [float(frame.time) for frame in clip.timed()] == TIMES
    assert [float(frame.time) for frame in clip.timed(1.3, 2.1)] == [1.3, 2.0]
    assert all(difference(*pair) < 4 for pair in zip(clip, scene.frames(8), strict=True))


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_a_seek_gives_the_frames_of_a_plain_reading_around_open_key_frames(tmp_path, scene, suffix):
    groups = {"bf": "3", "x264-params": "open-gop=1:keyint=8:b-adapt=0:scenecut=0"}
    frames = [scene.frame(number / 4) for number in range(26)]
    clip = open_clip(write_clip(tmp_path / f"a{suffix}", frames, codec_options=groups))
    whole = list(clip)
    for number in range(len(whole)):
        np.testing.assert_array_equal(list(Excerpt(clip, number / 10)), whole[number:])


def test_a_clock_that_restarts_carries_on(tmp_path, scene):
    half = write_clip(tmp_path / "half.ts", scene.frames(15)).read_bytes()
    (tmp_path / "joined.ts").write_bytes(2 * half)
    times = [float(frame.time) for frame in open_clip(tmp_path / "joined.ts").timed()]
    assert times == pytest.approx(np.arange(30) / 10)


@pytest.mark.parametrize(
    ("matrix", "store"),
    [
        ((0, 1, -1, 0), np.rot90),
        ((0, -1, 1, 0), lambda image: np.rot90(image, 3)),
        ((-1, 0, 0, -1), lambda image: np.rot90(image, 2)),
        ((-1, 0, 0, 1), np.fliplr),
        ((0, 1, 1, 0), lambda image: image.transpose(1, 0, 2)),
    ],
)
def test_the_display_matrix_is_applied(tmp_path, scene, matrix, store):
    path = write_clip(tmp_path / "phone.mp4", [store(scene.room)])
    data, (a, b, c, d) = bytearray(path.read_bytes()), matrix
    struct.pack_into(">5i", data, data.rindex(b"tkhd") + 44, a << 16, b << 16, 0, c << 16, d << 16)
    path.write_bytes(data)
    assert (open_clip(path).width, open_clip(path).height) == scene.size
    assert difference(first_frame(path), scene.room) < 4


def setting(**values):
    def prepare(stream):
        for name, value in values.items():
            setattr(stream.cctx, name, value)

    return prepare


def test_pixels_are_made_square(tmp_path, scene):
    squeezed, wide = cv2.resize(scene.room, (192, 192)), setting(sample_aspect_ratio=Fraction(4, 3))
    path = write_clip(tmp_path / "a.mp4", [squeezed], prepare=wide)
    assert difference(first_frame(path), scene.room) < 4


@pytest.mark.parametrize(
    ("height", "options"),
    [
        (48, {"matrix": "ITU601"}),
        (48, {"prepare": setting(color_range=2)}),
        (48, {"pixel_format": "yuv420p10le"}),
        (48, {"matrix": "ITU601", "prepare": setting(colorspace=2)}),
        (720, {"prepare": setting(colorspace=2)}),
    ],
)
def test_colour_follows_tags_or_convention(tmp_path, height, options):
    green = np.full((height, 854, 3), (30, 200, 50), np.uint8)
    frame = first_frame(write_clip(tmp_path / "a.mp4", [green], **options))
    assert frame.flags.c_contiguous
    assert np.abs(frame.astype(int) - green).max() <= 4


def test_hlg_keeps_its_highlights_and_faces_stay_light(tmp_path):
    # A face, a white shirt, and highlights.
    ramp = np.repeat(np.round(255 * np.array([0.55, 0.75, 0.8, 0.9, 1])), 16).astype(np.uint8)
    signal = np.tile(ramp[:, None], (48, 1, 3))
    hlg = setting(color_trc=18, color_primaries=9, colorspace=9)
    path = write_clip(tmp_path / "a.mov", [signal], pixel_format="yuv420p10le", prepare=hlg)
    face, *lighter = first_frame(path)[24, 8::16, 1].astype(int)
    assert 145 < face < 175 and 212 < lighter[0] < 230 and (np.diff(lighter) > 3).all()


def test_ten_bit_white_is_white(tmp_path):
    white = np.full((48, 64, 3), 255, np.uint8)
    path = write_clip(tmp_path / "a.mov", [white], pixel_format="yuv420p10le")
    assert first_frame(path).min() >= 254


def test_display_p3_video_is_converted(tmp_path):
    red = np.full((48, 64, 3), (200, 80, 60), np.uint8)
    p3 = setting(color_trc=1, color_primaries=12)
    found = first_frame(write_clip(tmp_path / "a.mp4", [red], prepare=p3))[24, 32].astype(int)
    assert found[0] > 208 and found[1] < 76


def test_a_container_s_crop_is_applied(tmp_path, scene):
    path = write_clip(tmp_path / "a.mov", [scene.frame()])
    data = path.read_bytes()
    clap = struct.pack(">I4s8i", 40, b"clap", 200, 1, 160, 1, 0, 1, 0, 1)
    at = data.rindex(b"avcC") - 4
    data = bytearray(data[:at] + clap + data[at:])
    for box in b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1":
        size = data.rindex(box, 0, at) - 4
        struct.pack_into(">I", data, size, struct.unpack_from(">I", data, size)[0] + len(clap))
    path.write_bytes(data)
    assert difference(first_frame(path), scene.frame()[16:176, 28:228]) < 3


def test_b_frames_that_were_copied_from_avi_have_even_times(tmp_path, scene):
    source = write_clip(tmp_path / "a.ts", [scene.frame()] * 20, codec_options={"bf": "3"})
    with av.open(source) as read, av.open(tmp_path / "a.mp4", "w") as written:
        stream = written.add_stream_from_template(read.streams.video[0])
        for number, packet in enumerate(one for one in read.demux(video=0) if one.size):
            packet.pts = packet.dts = 9000 * number
            packet.stream = stream
            written.mux(packet)
    times = [float(frame.time) for frame in open_clip(tmp_path / "a.mp4").timed()]
    assert np.diff(times) == pytest.approx([0.1] * (len(times) - 1)) and len(times) > 17


def test_footage_that_changes_shape_gets_bars(tmp_path):
    shapes = {"wide": (48, 96, 3), "tall": (96, 48, 3)}
    parts = [
        write_clip(tmp_path / f"{name}.ts", [np.full(shape, 200, np.uint8)] * 3).read_bytes()
        for name, shape in shapes.items()
    ]
    (tmp_path / "both.ts").write_bytes(b"".join(parts))
    row = list(Excerpt(open_clip(tmp_path / "both.ts")))[-1][24, :, 1]
    assert np.flatnonzero(row > 100).tolist() == list(range(36, 60))


def test_interlaced_frames_lose_their_comb(tmp_path, scene):
    woven = np.array(scene.frames(4))
    woven[:, 1::2] = np.array([scene.frame(index + 0.5) for index in range(4)])[:, 1::2]
    fields = {"x264-params": "interlaced=1:tff=1"}
    frames = list(open_clip(write_clip(tmp_path / "a.ts", woven, codec_options=fields)).timed())

    def comb(image):
        return (np.abs(np.diff(image.astype(int), axis=0)).max(2) > 50).sum()

    assert [float(frame.time) for frame in frames] == [0, 0.1, 0.2, 0.3]
    assert comb(frames[2].pixels) < comb(woven[2]) / 4


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4", "a.avi", "a.flv"])
def test_a_file_cut_short_gives_its_frames_and_then_says_so(tmp_path, name):
    noise = np.random.default_rng(0).integers(0, 256, (20, 48, 64, 3), np.uint8)
    options = {"movflags": "faststart"} if name == "a.mp4" else None
    path = write_clip(tmp_path / name, noise, options=options)
    assert len(list(open_clip(path))) == 20
    cut_short(path)
    frames = []
    with pytest.raises(TruncatedError, match=f"{name}: the file ends early"):
        frames.extend(open_clip(path))
    assert 5 < len(frames) < 20


def write_sound(path):
    with wave.open(str(path), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16000))


BROKEN = {
    "no such file": lambda path: None,
    "empty": lambda path: path.touch(),
    "not a video": lambda path: path.write_text("<html>Please sign in</html>"),
    "only sound": write_sound,
    "no images": lambda path: path.mkdir(),
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_file_is_named_with_its_cause(tmp_path, cause):
    BROKEN[cause](tmp_path / "a.mp4")
    with pytest.raises(InputError, match=f"a.mp4: .*{cause}"):
        open_clip(tmp_path / "a.mp4")


def test_a_huge_video_is_refused(tmp_path):
    with av.open(str(tmp_path / "a.mkv"), "w") as output:
        stream = output.add_stream("ffv1", 1, width=9000, height=5000, pix_fmt="gray")
        frame = av.VideoFrame.from_ndarray(np.zeros((5000, 9000), np.uint8), "gray")
        output.mux([*stream.encode(frame), *stream.encode()])
    with pytest.raises(InputError, match="9000x5000 is over the limit of 40 megapixels"):
        open_clip(tmp_path / "a.mkv")


def test_a_name_that_looks_like_a_protocol_is_a_name(tmp_path, scene, monkeypatch):
    write_clip(tmp_path / "concat:背景 100%d.mp4", [scene.room])
    monkeypatch.chdir(tmp_path)
    assert difference(first_frame("concat:背景 100%d.mp4"), scene.room) < 4
