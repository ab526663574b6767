"""Time and peak memory of matting, start-up included. Run it on an idle machine; needs ffmpeg."""

import statistics
import sys
import tempfile
from pathlib import Path

from common import Folders, derive, parse_folders, run

FRAMES = 300
GREEN = "--background", "#00b140"
API_SCRIPT = """
import sys, figureground
figureground.matte(sys.argv[1], sys.argv[2], background="#00b140", overwrite=True)
"""
ARRAY_SCRIPT = """
import itertools, sys, time
from figureground.matting import Matter
from figureground.media import open_clip, read_image
first, *frames = itertools.islice(open_clip(sys.argv[1]), 101)
matter = Matter(read_image(sys.argv[2]))
matter.matte(first)
began = time.perf_counter()
for frame in frames:
    matter.matte(frame).alpha
print(f"{10 * (time.perf_counter() - began):.1f} ms a frame")
"""


def report(folders: Folders, label: str, frames: int, *arguments, repeats: int = 1, **options):
    yardstick = float(folders.tool("yardstick.py"))
    runs = [run(*arguments, **options) for _ in range(repeats)]
    times = sorted(one.seconds for one in runs)
    median, peak = statistics.median(times), max(one.megabytes for one in runs)
    print(
        f"{label}: {median:.1f} s ({times[0]:.1f} to {times[-1]:.1f}), {frames / median:.1f} fps, "
        f"{median / frames / yardstick:.2f} yardsticks of {1000 * yardstick:.0f} ms, {peak:.0f} MB",
        flush=True,
    )


def main() -> None:
    folders = parse_folders(__doc__)
    clips, work = folders.clips(), folders.work
    tripod, plate = clips / "tripod.mp4", clips / "tripod_back.png"

    def matte(label: str, frames: int, source: Path, name: str, *options, repeats: int = 1) -> None:
        line = "matte", source, "-o", work / name, "--overwrite", *options
        report(folders, label, frames, *line, repeats=repeats)

    print(f"--help: {statistics.median(run('--help').seconds for _ in range(7)):.2f} s")
    short = "matte", tripod, "-o", work / "out.mp4", *GREEN, "--end", "0.1", "--overwrite"
    with tempfile.TemporaryDirectory() as cache:
        cold, warm = (run(*short, NUMBA_CACHE_DIR=cache).seconds for _ in range(2))
    print(f"three frames: {cold:.1f} s on the first run, then {warm:.1f} s", flush=True)
    run(*short)

    matte("tripod to .mp4", FRAMES, tripod, "out.mp4", *GREEN, repeats=3)
    python = {"program": [sys.executable, "-c"]}
    report(folders, "the same from Python", FRAMES, API_SCRIPT, tripod, work / "out.mp4", **python)
    print("Matter.matte on arrays:", run(ARRAY_SCRIPT, tripod, plate, **python).messages.strip())
    floor = "-v", "error", "-y", "-i", tripod, "-vf", "format=rgb24,format=yuv420p"
    encoder = "-preset", "superfast", "-crf", "18", work / "out.mp4"
    report(folders, "FFmpeg, no matting", FRAMES, *floor, *encoder, program=["ffmpeg"])
    matte("one thread", FRAMES, tripod, "out.mp4", *GREEN, "--threads", "1")
    matte("handheld to .mp4", FRAMES, clips / "handheld.mp4", "out.mp4", *GREEN)
    for source in "london", "ccp":
        matte(f"{source} to .mp4", FRAMES, folders.clips(source) / "tripod.mp4", "out.mp4", *GREEN)
    alone = derive(tripod, work / "alone.mp4", "-c copy")
    matte("no plate given", FRAMES, alone, "out.mp4", *GREEN)
    alone = derive(clips / "handheld.mp4", work / "handheld-alone.mp4", "-c copy")
    matte("handheld, no plate given", FRAMES, alone, "out.mp4", *GREEN, repeats=3)
    matte("only people", FRAMES, tripod, "out.mp4", *GREEN, "--only-people")
    matte("blurred background", FRAMES, tripod, "out.mp4", "--background", "blur")
    for suffix in ".webm", ".mov", ".mkv", ".png":
        matte(f"tripod to {suffix}", FRAMES, tripod, f"out{suffix}")

    long = derive(tripod, work / "long.mp4", "-c copy", "-stream_loop 9")
    matte("ten times as long", 10 * FRAMES, long, "out.mp4", *GREEN, "--plate", plate)
    for size in "320x180", "3840x2160":
        scaled = derive(tripod, work / f"{size}.mp4", f"-s {size} -preset veryfast -crf 20")
        matte(size, FRAMES, scaled, "out.mp4", *GREEN, "--plate", plate)
    for size in "4608x2592", "13440x7560":
        photo = derive(tripod, work / f"{size}.jpg", f"-s {size} -frames:v 1 -q:v 2")
        derive(plate, work / f"{size}_back.jpg", f"-s {size} -q:v 2")
        matte(f"a photo of {size}", 1, photo, "photo.png")


if __name__ == "__main__":
    main()
