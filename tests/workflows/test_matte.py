import shutil
import threading

import av
import numpy as np
import pytest
from footage import BEEP_SECONDS, Scene, cut_short, difference, hear, iou, write_clip

import figureground
from figureground import InputError, OutputError, PlateError, TruncatedError, UsageError
from figureground.media import open_clip, read_image, write_image


def alphas(path):
    return [frame.pixels[..., 3] / 255 for frame in open_clip(path).timed(alpha=True)]


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("name", ["cut.webm", "cut.MOV", "cut.mkv", "cut.png"])
def test_each_frame_gets_its_own_matte(take, scene, name):
    seen = []
    report = figureground.matte(take, take.with_name(name), progress=lambda *at: seen.append(at))
    found = alphas(report.output)
    assert report.frames == len(found) == 10
    assert min(iou(alpha, scene.alpha(index)) for index, alpha in enumerate(found)) > 0.93
    assert [frames for frames, _ in seen] == list(range(1, 11))
    assert seen[-1][1] > 0.9


def test_threads_do_not_change_the_result(take):
    one, four = (
        alphas(figureground.matte(take, take.with_name(f"{n}.mkv"), threads=n).output)
        for n in (1, 4)
    )
    assert np.array_equal(one, four)


def test_alpha_only_is_gray_and_trimmed(take, scene):
    result = figureground.matte(take, f"{take.parent}/out/", alpha_only=True, start=0.2, end=0.5)
    with av.open(str(take.parent / "out/take.mkv")) as container:
        frames = list(container.decode(video=0))
    assert (result.frames, frames[0].format.name) == (3, "gray")
    assert iou(frames[0].to_ndarray() / 255, scene.alpha(2)) > 0.93


def test_a_sequence_has_times_and_sound_and_replaces_only_itself(take):
    folder = take.parent / "shots"
    figureground.matte(take, folder / "f%03d.png")
    (folder / "other.png").touch()
    with pytest.raises(UsageError, match="`overwrite`"):
        figureground.matte(take, folder / "f%03d.png")
    figureground.matte(take, folder / "f%03d.png", start=0.4, end=0.6, overwrite=True)
    assert names(folder) == ["f001.png", "f002.png", "fsound1.wav", "ftimes.csv", "other.png"]
    assert (folder / "ftimes.csv").read_text().split() == [
        "frame,seconds",
        "1,0.000000",
        "2,0.100000",
    ]
    assert hear(folder / "fsound1.wav") == pytest.approx((BEEP_SECONDS - 0.4, 0.2), abs=0.011)


def behind(take, background):
    result = figureground.matte(take, take.with_name("new.mkv"), background=background)
    return list(open_clip(result.output))


def test_a_colour_goes_behind(take, scene):
    frame = behind(take, "#00B140")[5]
    assert frame[5, 5].tolist() == [0, 177, 64]
    assert difference(frame[98, 120], scene.colour[98, 120]) < 4


def test_an_image_is_cropped_to_fill_the_frame(take):
    wide = np.zeros((30, 100, 3), np.uint8)
    wide[:, 30:70] = 200
    write_image(take.with_name("wide.png"), wide)
    assert behind(take, take.with_name("wide.png"))[0][0].min() == 200


def test_a_video_loops_at_its_own_speed(take):
    for level in 0, 1:
        write_image(take.parent / f"loop/{level}.png", np.full((9, 12, 3), 100 * level, np.uint8))
    result = figureground.matte(take, take.with_name("a.mkv"), background=take.parent / "loop")
    # The loop's frames last 0.04 s and the footage's 0.1 s.
    assert [frame[0, 0, 0] for frame in open_clip(result.output)][:6] == [0, 0, 100, 100, 0, 0]


def test_blur_softens_the_room_without_a_glow_of_the_subject(take, scene):
    frame, rim = behind(take, "blur")[5].astype(int), (scene.alpha() > 0) & (scene.alpha() < 0.002)
    assert np.abs(np.diff(frame[:, :60], axis=0)).max() < 20
    assert difference(frame[rim].mean(0), scene.room[rim].mean(0)) < 8


def test_a_plate_clip_is_found_beside_a_photo_in_any_case(tmp_path, scene):
    write_image(tmp_path / "a_img.png", scene.frame())
    write_clip(tmp_path / "A_Back.MOV", [scene.room] * 3)
    figureground.matte(tmp_path / "a_img.png", f"{tmp_path}/out/")
    assert (
        iou(read_image(tmp_path / "out/a_img.png", alpha=True)[..., 3] / 255, scene.alpha()) > 0.93
    )


def test_two_possible_plates_are_both_named(take):
    shutil.copy(take.with_name("take_back.png"), take.with_name("take_back.jpg"))
    with pytest.raises(UsageError, match=r"take_back\.jpg and take_back\.png"):
        figureground.matte(take, take.with_name("a.webm"))


def test_a_clip_may_open_in_black(take, scene):
    write_clip(take, [0 * scene.room] * 3 + scene.frames(4))
    found = alphas(figureground.matte(take, take.with_name("a.mkv")).output)
    assert len(found) == 7
    assert iou(found[3], scene.alpha(0)) > 0.93


def test_a_plate_of_another_scene_suggests_background(take):
    write_image(take.with_name("take_back.png"), Scene(seed=1).room)
    with pytest.raises(PlateError, match=r"take_back\.png: .*`background`"):
        figureground.matte(take, take.with_name("a.webm"))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.mp4", {}, r"transparency; use \.webm, \.mov, \.mkv, \.png"),
        ("a.avi", {}, "not an output format"),
        ("a.webm", {"start": 5}, "no readable frame from 5 s"),
        ("a.webm", {"start": 0.5, "end": 0.2}, "before `end`"),
        ("a.webm", {"background": "#12"}, "none of them"),
        ("a.webm", {"background": "red", "alpha_only": True}, "leave out `background`"),
        ("a.webm", {"format": "mov"}, "`format` is for a folder"),
        ("take.mp4", {"background": "red", "overwrite": True}, "overwrite the input"),
    ],
)
def test_a_mistake_is_explained_and_writes_nothing(take, name, options, message):
    before = take.read_bytes()
    with pytest.raises(UsageError, match=message):
        figureground.matte(take, take.with_name(name), **options)
    assert (names(take.parent), take.read_bytes()) == (["take.mp4", "take_back.png"], before)


def test_no_input_is_overwritten_under_another_name(take, scene):
    take.with_name("link.mp4").hardlink_to(take)
    frames, plate = take.parent / "frames", take.with_name("take_back.png")
    write_image(frames / "000001.png", scene.frame())
    for source, output in [
        (take, take.with_name("link.mp4")),
        (frames / "000001.png", plate),
        (frames, take.with_name("frames.png")),
    ]:
        with pytest.raises(UsageError, match="the input"):
            figureground.matte(source, output, plate=plate, alpha_only=True, overwrite=True)


def test_an_unwritable_target_is_named(take):
    with pytest.raises(OutputError, match=r"a\.webm: cannot be written"):
        figureground.matte(take, take / "a.webm")


def test_a_clip_cut_short_keeps_its_frames(take, scene):
    short = write_clip(take.with_suffix(".mkv"), scene.frames(10), codec_options={"g": "1"})
    cut_short(short)
    with pytest.raises(TruncatedError, match="ends early") as raised:
        figureground.matte(short, take.with_name("a.webm"))
    assert f"The {len(alphas(take.with_name('a.webm')))} frames" in str(raised.value)
    with pytest.raises(InputError, match="ends early"):
        figureground.matte(take, take.with_name("b.webm"), background=short)
    assert not take.with_name("b.webm").exists()


def test_an_interruption_leaves_no_file_and_no_thread(take):
    def interrupt(frames, share):
        raise KeyboardInterrupt

    before = threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        figureground.matte(take, take.with_name("a.webm"), progress=interrupt, threads=2)
    assert names(take.parent) == ["take.mp4", "take_back.png"]
    assert threading.active_count() == before
