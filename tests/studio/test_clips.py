import re
import threading

import av
import numpy as np
import pytest
from footage import cut_short, difference, hear, iou, picture_times, write_clip
from playwright.sync_api import expect

from figureground.media import open_clip, write_image
from figureground.studio.exports import Run
from figureground.studio.server import serving

pytestmark = pytest.mark.usefixtures("drawn_people")


@pytest.fixture
def clips(tmp_path, scene):
    """Two clips, of 4 and 6 frames."""
    return [
        write_clip(tmp_path / f"{name}.mp4", scene.frames(n)) for name, n in (("a", 4), ("b", 6))
    ]


@pytest.fixture
def gate(monkeypatch):
    """An event that, while it is clear, holds an export after its third frame."""
    gate = threading.Event()
    advance = Run._advance

    def held(run, frames, share):
        advance(run, frames, share)
        assert frames < 3 or gate.wait(60)

    monkeypatch.setattr(Run, "_advance", held)
    yield gate
    gate.set()


def frames_of(path):
    return [frame.pixels for frame in open_clip(path).timed(alpha=True)]


def test_each_clip_has_its_own_exports(user, new_tab, clips):
    user.open(clips[0])
    second = new_tab()
    second.open(clips[1])
    second.press("Export")
    user.export()
    address = user.page.url
    user.open(clips[1])
    expect(user.exports.locator("b")).to_have_text(["b-matte.webm"])
    user.go_to(address)
    exported = [one.fetch(one.exports.first) for one in (user, second)]
    assert [path.name for path in exported] == ["a-matte.webm", "b-matte.webm"]
    assert [len(picture_times(path)) for path in exported] == [4, 6]


def test_a_plate_that_is_cut_short_is_a_failure(user, clips, scene, tmp_path):
    user.open(clips[1])
    user.export()
    user.open(clips[0])
    noisy = np.random.default_rng(0).integers(0, 20, (10, *scene.room.shape), np.uint8)
    plate = write_clip(tmp_path / "empty.mkv", list(scene.room + noisy))
    cut_short(plate)
    user.give("plate-file", plate)
    expect(user.warnings).to_contain_text("empty.mkv: the file ends early")
    entry = user.export()
    expect(entry).to_contain_text("Failed. empty.mkv: the file ends early")
    expect(user.page.get_by_text("Download")).to_be_hidden()
    user.press("Remove the plate")
    expect(user.warnings).to_be_empty()


def test_finished_exports_stay_listed_with_what_they_hold(user, take, gate):
    user.open(take)
    gate.set()
    user.export()
    user.choose("Blur")
    user.export()
    gate.clear()
    user.press("Export")
    expect(user.exports.first).to_contain_text(re.compile(r"3 of 10 frames, \d+ s left"))
    for control in "progress", "button":
        expect(user.exports.first.locator(control)).to_be_in_viewport(ratio=1)
    user.press("Cancel")
    gate.set()
    user.reload()
    expect(user.exports.locator(".holds")).to_have_text(["blurred background", "transparent"])
    expect(user.exports.first.get_by_text("Download")).to_be_in_viewport(ratio=1)
    blurred, transparent = map(user.fetch, user.exports.all())
    assert frames_of(blurred)[0][0, 0, 3] == 255 and frames_of(transparent)[0][0, 0, 3] < 5
    assert hear(blurred)[0] == pytest.approx(0.5, abs=0.03)


def test_settings_outlast_a_reload_and_stay_with_their_clip(user, take, clips):
    user.open(take)
    user.give("plate-file", take.with_name("take_back.png"))
    user.choose("Colour")
    user.set("Background colour", "#102030")
    user.page.select_option("#format", "mkv")
    user.wait()
    user.reload()
    entry = user.export()
    expect(entry).to_contain_text("on #102030, plate take_back.png")
    exported = user.fetch(entry)
    assert exported.suffix == ".mkv" and frames_of(exported)[5][5, 5].tolist() == [16, 32, 48, 255]
    user.open(clips[0])
    expect(user.page.locator("#plate-name")).to_contain_text("Optional")
    assert user.command() == "figureground matte a.mp4 -o a-matte.webm"


def test_a_plate_beside_the_clip_is_shown_and_can_be_removed(new_tab, take, scene, tmp_path):
    write_image(take.with_name("take_back.png"), np.zeros_like(scene.room))
    with serving(tmp_path / "kept", take) as served:
        user = new_tab(served.address)
        expect(user.page.locator("#plate-name")).to_have_text("take_back.png")
        expect(user.warnings).to_contain_text("take_back.png: does not show the scene of take.mp4")
        expect(user.warnings).to_contain_text("use “Background”")
        user.press("Remove the plate")
        assert len(picture_times(user.fetch(user.export()))) == 10


def test_a_video_behind_plays_in_the_preview_as_in_the_export(user, take, tmp_path):
    shades = [np.full((48, 64, 3), 60 * n, np.uint8) for n in range(4)]
    user.open(take)
    user.give("backdrop-file", write_clip(tmp_path / "shades.mp4", shades))
    user.page.select_option("#format", "mkv")
    user.set("Time", 0.1)
    user.press("Start here")
    exported = frames_of(user.fetch(user.export()))
    for number in 2, 7, 4:
        user.set("Time", (number + 1.5) / 10)
        shown = user.preview()
        assert (
            shown[5, 5, 0] == exported[number][5, 5, 0] == pytest.approx(60 * (number % 4), abs=3)
        )
        assert difference(shown, exported[number]) < 1


def recorded_in_a_browser(path, frames):
    times = [0, 0.03, 0.04, 0.2, 0.23, 1.9]
    write_clip(path, frames, times=times, codec="libvpx", options={"live": "1"})
    assert open_clip(path).duration is None


def with_longer_sound(path, frames):
    write_clip(whole := path.with_stem("whole"), frames * 8, codec="libvpx", sounds=["libopus"])
    with av.open(whole) as source, av.open(path, "w") as output:
        streams = [output.add_stream_from_template(stream) for stream in source.streams]
        for packet in source.demux():
            if packet.size and (packet.stream.type == "audio" or packet.pts < 100 * len(frames)):
                packet.stream = streams[packet.stream.index]
                output.mux(packet)
    assert open_clip(path).duration > 4


@pytest.mark.parametrize("write", [recorded_in_a_browser, with_longer_sound])
def test_every_frame_is_previewed_whatever_length_a_file_states(user, scene, tmp_path, gate, write):
    write(tmp_path / "odd.webm", scene.frames(6))
    user.open(tmp_path / "odd.webm")
    slider = user.page.get_by_label("Time")
    assert float(slider.get_attribute("max")) < picture_times(tmp_path / "odd.webm")[-1] + 0.2

    def shown_frame():
        alpha = user.preview()[..., 3] / 255
        return np.argmax([iou(alpha, scene.alpha(index)) for index in range(6)])

    slider.press("End")
    user.wait()
    seen = [shown_frame()]
    for button in ["Previous frame"] * 5 + ["Next frame"] * 2:
        user.press(button)
        seen.append(shown_frame())
    assert seen == [5, 4, 3, 2, 1, 0, 1, 2]
    user.press("Export")
    expect(user.exports.first).to_contain_text("3 of ")
    assert 0 < float(user.exports.first.locator("progress").get_attribute("value")) < 1
    gate.set()


def test_a_clip_with_nobody_in_it_is_told_in_the_page(user, scene, tmp_path):
    user.open(write_clip(tmp_path / "room.mp4", [scene.room] * 3))
    expect(user.warnings).to_contain_text("Nothing is kept in this frame")
    expect(user.export()).to_contain_text("room.mp4: nobody was found in it")


def test_subjects_regions_edge_and_trim_are_previewed_exported_and_replayed(
    user, scene, tmp_path, run_command
):
    wide = [np.hstack([scene.frame(n), scene.frame(9 - n)[:, ::-1]]) for n in range(10)]
    panning = [frame[:, 4 * n : 4 * n + 440] for n, frame in enumerate(wide)]
    user.open(clip := write_clip(tmp_path / "two & 'more'.mp4", panning))
    user.set("Time", 0)
    user.drag((90, 98))
    user.set("Time", 0.6)
    user.press("End here")
    user.choose("Keep K")
    user.drag((200, 20), (230, 20))
    user.choose("Drop")
    user.drag((102, 80))
    user.set("Time", 0.2)
    user.press("Start here")
    sharp = user.preview()[..., 3]
    user.set("Choke", 2)
    user.set("Feather", 1.5)
    assert 0.7 * sharp.sum() < user.preview()[..., 3].sum() < 0.95 * sharp.sum()
    user.page.select_option("#format", "mkv")
    user.set("Time", 0.6)

    exported = frames_of(user.fetch(user.export()))
    assert len(exported) == 5
    for alpha in user.preview()[..., 3], exported[-1][..., 3]:
        assert alpha[115, 102] == 255 and not alpha[:, 270:].any()
        assert alpha[20, 201] > 127 and not alpha[20, 238] and alpha[80, 102] < 20
    assert exported[0][20, 244, 3] > 127  # where the camera had it then
    assert difference(user.preview()[..., 3], exported[-1][..., 3]) < 1
    np.testing.assert_array_equal(frames_of(run_command(user.command(), clip)), exported)
    user.press("Keep everyone")
    assert user.preview()[:, 270:, 3].any()


def test_the_result_plays_and_is_compared_with_the_original(user, clips, scene):
    user.open(clips[1])
    user.choose("Mask")
    user.choose("Compare")
    user.set("Split", 0.25)
    screen = user.page.evaluate("""async () => {
        await new Promise(requestAnimationFrame);
        const canvas = document.getElementById("canvas");
        return [...canvas.getContext("2d").getImageData(0, 30, canvas.width, 1).data];
    }""")
    row = np.reshape(screen, (-1, 4))
    row = row[row[:, 3] == 255, :3]
    assert row[: len(row) // 5].min() > 50 and not row[len(row) // 3 :].any()
    user.press("Play")
    times = set()
    while len(times) < 6:
        times.add(clock := user.page.locator("#time-text").text_content())
        expect(user.page.locator("#time-text")).not_to_have_text(clock)
    user.press("Stop")
    stopped_at = round(10 * float(user.page.get_by_label("Time").input_value()))
    assert iou(user.preview()[..., 0] / 255, scene.alpha(stopped_at)) > 0.85


def test_a_phone_s_width_holds_every_control(user, clips):
    user.page.set_viewport_size({"width": 390, "height": 740})
    user.open(clips[0])
    user.export()
    for control in user.page.locator("#editor :is(button, label, select, a):visible").all():
        box = control.bounding_box()
        assert 0 <= box["x"] <= box["x"] + box["width"] <= 390
    assert user.fetch(user.exports.first).name == "a-matte.webm"
    expect(user.page.locator("#canvas")).to_be_in_viewport(ratio=1)
    assert user.page.locator("#canvas").bounding_box()["height"] > 220
