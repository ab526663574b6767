import io
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import av
import numpy as np
import pytest
import typer
from footage import BEEP_SECONDS, Scene, hear, iou, picture_times, write_clip

import figureground
from figureground import InputError, PlateError, UsageError
from figureground.cli import app
from figureground.media import open_clip

PLATE = "take_back.png"
PATIENCE = 60  # seconds


@pytest.fixture(autouse=True)
def here(take, monkeypatch):
    monkeypatch.chdir(take.parent)


def piped(source, output, **options):
    """`matte` with files for its standard input and output."""
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "stdin", stack.enter_context(Path(source).open("rb")))
        patch.setattr(sys, "stdout", stack.enter_context(Path("piped").open("wb")))
        return figureground.matte("-", output, plate=PLATE, **options)


def raw(frames, **options):
    return write_clip(Path("raw.nut"), frames, codec="rawvideo", **options)


@pytest.mark.parametrize("format", [None, "mkv", "webm"])
def test_a_pipe_keeps_frames_times_and_sound(scene, format):
    times = [0, 0.1, 0.233, 0.3, 0.7, 0.9]
    source = raw(scene.frames(6), times=times, sounds=["pcm_s16le"])
    assert piped(source, "-", format=format).frames == 6
    assert picture_times("piped") == pytest.approx(times, abs=0.01)
    assert hear("piped") == pytest.approx((BEEP_SECONDS, 1), abs=0.03)
    for index, frame in enumerate(open_clip("piped").timed(alpha=True)):
        assert iou(frame.pixels[..., 3] / 255, scene.alpha(index)) > 0.93


@pytest.mark.parametrize(("output", "sound"), [("a.mov", "a.mov"), ("a.png", "a/sound1.wav")])
def test_a_part_of_a_pipe_goes_to_a_file(scene, output, sound):
    source = write_clip(Path("a.ts"), scene.frames(10), sounds=["aac"])
    assert piped(source, output, start=0.3, end=0.8).frames == 5
    assert hear(sound)[0] == pytest.approx(BEEP_SECONDS - 0.3, abs=0.005)


def test_frames_come_out_while_more_come_in_until_the_reader_leaves(scene, monkeypatch):
    taken = threading.Semaphore(0)
    lead = 3  # frames that the camera may be ahead of the reader
    (source, camera), (screen, result) = os.pipe(), os.pipe()

    def film():
        with os.fdopen(camera, "wb", 0) as file, suppress(BrokenPipeError):
            output = av.open(file, "w", "nut", {"flush_packets": "1"})
            stream = output.add_stream("rawvideo", 10, width=256, height=192, pix_fmt="rgb24")
            stream.cctx.thread_count = 1
            for number in range(1000):
                assert number < lead or taken.acquire(timeout=PATIENCE)
                output.mux(stream.encode(av.VideoFrame.from_ndarray(scene.frame(number % 9))))

    def watch():
        try:
            with av.open(f"pipe:{screen}", container_options={"fpsprobesize": "0"}) as container:
                for _ in zip(range(8), container.demux(), strict=False):
                    taken.release()
        finally:
            os.close(screen)
            taken.release(1000)

    with (
        ThreadPoolExecutor() as pool,
        os.fdopen(source, "rb") as stdin,
        os.fdopen(result, "wb") as stdout,
    ):
        monkeypatch.setattr(sys, "stdin", stdin)
        monkeypatch.setattr(sys, "stdout", stdout)
        ends = pool.submit(film), pool.submit(watch)
        report = figureground.matte("-", "-", plate=PLATE)
    assert [end.exception() for end in ends] == [None, None]
    assert 8 <= report.frames < 12


def test_a_stream_may_open_in_black_and_break_off(scene, caplog):
    source = raw([np.zeros_like(scene.room)] * 2 + scene.frames(4))
    source.write_bytes(source.read_bytes()[:-9000])
    assert piped(source, "a.mkv").frames == 3
    assert "2 frames came before" in caplog.text and "ended within one" in caplog.text


def test_what_cannot_be_piped_is_refused(scene):
    with pytest.raises(PlateError, match="does not show the scene"):
        piped(raw(Scene(seed=1).frames(2)), "a.mkv")
    Path("text").write_text("no video")
    with pytest.raises(InputError, match="-f nut"):
        piped("text", "a.mkv")
    with pytest.raises(UsageError, match="`crop` reads the footage twice"):
        piped("text", "a.mkv", crop=True)
    with pytest.raises(UsageError, match="name a file"):
        piped("text", "folder/")
    with pytest.raises(UsageError, match="the only input"):
        figureground.run_batch("matte", ["-", "take.mp4"], "folder/")
    for flag in "--json", "--resume":
        with pytest.raises(typer.BadParameter, match=r"standard output|resumed"):
            app(["matte", "take.mp4", "-o", "-", flag], standalone_mode=False)


@pytest.mark.parametrize("end", ["stdin", "stdout"])
def test_a_terminal_is_no_pipe(monkeypatch, end):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, end, Terminal())
    with pytest.raises((InputError, UsageError), match=r"nothing is piped|a terminal cannot"):
        figureground.matte(*(["-", "a.mkv"] if end == "stdin" else ["take.mp4", "-"]))
