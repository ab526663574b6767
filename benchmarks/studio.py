"""How soon the studio's page shows a stroke on a photo, and a frame of a clip, in Chromium."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
from harness import needs
from harness.arguments import parse_arguments
from harness.running import measure_yardstick
from playwright.sync_api import Page, sync_playwright

from figureground.media import open_clip, write_image
from figureground.studio.server import serving

CLIPS = "portrait", "home_walk", "two_at_a_webcam"
KEY_FRAME_EVERY = 30  # frames, as on a phone
TRIES = 8  # of each action on each clip
STROKE_LENGTH = 60  # pixels of the screen

# The page's own clock, from an event to each picture that it hands to the canvas.
STOPWATCH = """async () => {
    const { onShown } = await import("./preview.js");
    const start = () => (window.watch = { began: performance.now(), laps: [] });
    for (const event of ["pointerup", "input"]) addEventListener(event, start, true);
    onShown(() => window.watch?.laps.push(performance.now() - window.watch.began));
}"""


class Timer:
    """The milliseconds of each action, and the server's CPU time for it."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.shown: dict[str, list[float]] = defaultdict(list)
        self.cpu: dict[str, list[float]] = defaultdict(list)

    def wait(self) -> None:
        self.page.wait_for_selector("body[aria-busy=false]", timeout=0)

    def open(self, path: Path) -> None:
        with self.page.expect_navigation(timeout=0):
            self.page.set_input_files("#open", path)
        self.wait()
        self.page.evaluate(STOPWATCH)

    def time(self, name: str, action: Callable[..., object], *arguments: object) -> None:
        began = time.process_time()
        action(*arguments)
        self.wait()
        self.cpu[name].append(1000 * (time.process_time() - began))
        first, *later = self.page.evaluate("window.watch.laps")
        self.shown[name].append(first)
        if later:
            self.shown[f"{name}, after its draft"].append(later[-1])

    def stroke(self, x: float, y: float) -> None:
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + STROKE_LENGTH, y + STROKE_LENGTH / 2, steps=4)
        self.page.mouse.up()


def at_1080p(name: str, scratch: Path) -> Path:
    if not (path := scratch / f"{name}-1080p.mp4").exists():
        source = needs.REAL.path / f"{name}.mp4"
        options = f"-vf scale=1920:1080 -g {KEY_FRAME_EVERY} -preset veryfast -crf 20 -an".split()
        subprocess.run(["ffmpeg", "-v", "error", "-i", source, *options, path], check=True)
    return path


def time_photo(timer: Timer, photo: Path, rng: np.random.Generator) -> None:
    timer.open(photo)
    for background in "Transparent", "Blur":
        timer.page.get_by_label(background).check()
        for key in "kr" * (TRIES // 2):
            timer.page.keyboard.press(key)
            timer.wait()
            place = rng.uniform((450, 200), (850, 450))
            timer.time(f"a stroke at 2 MP, {background.lower()}", timer.stroke, *place)


def time_clip(timer: Timer, clip: Path, rng: np.random.Generator) -> None:
    timer.open(clip)
    slider = timer.page.get_by_label("Time")
    for seconds in rng.uniform(0, 3, TRIES):
        timer.time("a jump at 1080p", slider.fill, f"{seconds:.2f}".rstrip("0"))
    for _ in range(TRIES):
        timer.time("the next frame", timer.page.click, "#next")
    for choke in range(1, TRIES + 1):
        timer.time("a new choke", timer.page.get_by_label("Choke").fill, str(choke))


def main() -> None:
    scratch = parse_arguments(
        __doc__, [needs.REAL, needs.FFMPEG, needs.Program("chromium")]
    ).scratch
    rng = np.random.default_rng(0)
    with (
        tempfile.TemporaryDirectory(dir=scratch) as folder,
        serving(Path(folder)) as served,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        timer = Timer(browser.new_page(viewport={"width": 1366, "height": 641}))
        timer.page.goto(served.address)
        for name in CLIPS:
            clip = at_1080p(name, scratch)
            write_image(photo := scratch / f"{name}.png", next(iter(open_clip(clip))))
            time_photo(timer, photo, rng)
            time_clip(timer, clip, rng)
    for name, times in timer.shown.items():
        cpu = f"; CPU {statistics.median(timer.cpu[name]):.0f}" if name in timer.cpu else ""
        print(f"{name}, ms: median {statistics.median(times):.0f}, worst {max(times):.0f}{cpu}")
    print(f"a yardstick: {1000 * measure_yardstick():.0f} ms; load {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
