"""Time and peak memory of matting, start-up included. Run it on an idle machine."""

import shlex
import statistics
import tempfile
from pathlib import Path

from cases import clips
from cases.caching import derive, ten_times_as_long
from cases.clips import FRAMES
from harness import needs
from harness.arguments import parse_arguments
from harness.running import COMMAND, PYTHON, measure_yardstick, run

HELP_REPEATS = 7
GREEN = "--background", "#00b140"
FINISHES = (
    "--choke 2 --feather 3",
    "--choke -20 --feather 30",
    "--height 720",
    "--crop",
    "--crop --choke 2 --feather 3 --height 720",
)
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
print(f"{1000 * (time.perf_counter() - began) / len(frames):.1f} ms a frame")
"""


def report(label: str, frames: int, *arguments, repeats: int = 1, **options) -> float:
    yardstick = measure_yardstick()
    runs = [run(*arguments, **options) for _ in range(repeats)]
    times = sorted(one.seconds for one in runs)
    median = statistics.median(times)
    peak = max(one.megabytes for one in runs)
    print(
        f"{label}: {median:.1f} s ({times[0]:.1f} to {times[-1]:.1f}), {frames / median:.1f} fps, "
        f"{median / frames / yardstick:.2f} yardsticks of {1000 * yardstick:.0f} ms, {peak:.0f} MB",
        flush=True,
    )
    return median


def time_finishing(tripod: Path, scratch: Path) -> None:
    """What each option adds to the same job without it."""
    for name, base, finishes in [
        ("out.mp4", GREEN, FINISHES),
        ("out.webm", (), FINISHES),
        ("out.mp4", ("--background", "blur"), ("--blur 6", "--blur 60")),
    ]:
        line = "matte", tripod, "-o", scratch / name, "--overwrite", *base
        run(*line, *finishes[-1].split(), "--end", "0.1")  # compiles its kernels
        plain = report(" ".join([name, *base]), FRAMES, *line, repeats=3)
        for finish in finishes:
            seconds = report(f"  {finish}", FRAMES, *line, *finish.split(), repeats=3)
            print(f"    {seconds / plain - 1:+.0%}")


def time_pipe(tripod: Path, scratch: Path) -> None:
    """FFmpeg feeds uncompressed frames as fast as they are taken, and takes them out again."""
    small = derive(tripod, scratch / "720p.nut", "-s 1280x720 -an -c:v rawvideo")
    plate = "--plate", str(tripod.with_name("tripod_back.png"))
    for label, loops, options in [
        ("with a plate", 1, plate),
        ("ten times as long", 10, plate),
        ("no plate", 1, ()),
        ("no plate, blurred", 1, ("--blur", "12")),
    ]:
        feed = f"ffmpeg -v error -stream_loop {loops - 1} -i {shlex.quote(str(small))} -c copy"
        matte = shlex.join([*COMMAND, "matte", "-", "-o", "-", *options])
        line = f"{feed} -f nut - | {matte} | ffmpeg -v error -i - -f null -"
        shell = ["bash", "-o", "pipefail", "-c"]
        report(f"720p pipe, {label}", loops * FRAMES, line, program=shell)


def time_matting(tripod: Path, scratch: Path) -> None:
    plate = tripod.with_name("tripod_back.png")
    handheld = tripod.with_name("handheld.mp4")

    def matte(label: str, frames: int, source: Path, name: str, *options, repeats: int = 1) -> None:
        line = "matte", source, "-o", scratch / name, "--overwrite", *options
        report(label, frames, *line, repeats=repeats)

    print(f"--help: {statistics.median(run('--help').seconds for _ in range(HELP_REPEATS)):.2f} s")
    short = "matte", tripod, "-o", scratch / "out.mp4", *GREEN, "--end", "0.1", "--overwrite"
    with tempfile.TemporaryDirectory() as cache:
        cold, warm = (run(*short, NUMBA_CACHE_DIR=cache).seconds for _ in range(2))
    print(f"three frames: {cold:.1f} s on the first run, then {warm:.1f} s", flush=True)
    run(*short)

    matte("tripod to .mp4", FRAMES, tripod, "out.mp4", *GREEN, repeats=3)
    report("the same from Python", FRAMES, API_SCRIPT, tripod, scratch / "out.mp4", program=PYTHON)
    print(
        "Matter.matte on arrays:", run(ARRAY_SCRIPT, tripod, plate, program=PYTHON).messages.strip()
    )
    floor = "-v", "error", "-y", "-i", tripod, "-vf", "format=rgb24,format=yuv420p"
    encoder = "-preset", "superfast", "-crf", "18", scratch / "out.mp4"
    report("FFmpeg, no matting", FRAMES, *floor, *encoder, program=["ffmpeg"])
    matte("one thread", FRAMES, tripod, "out.mp4", *GREEN, "--threads", "1")
    matte("handheld to .mp4", FRAMES, handheld, "out.mp4", *GREEN)
    for source in "london", "ccp":
        other = clips.standard_clips(scratch, source) / "tripod.mp4"
        matte(f"{source} to .mp4", FRAMES, other, "out.mp4", *GREEN)
    alone = derive(tripod, scratch / "alone.mp4", "-c copy")
    matte("no plate given", FRAMES, alone, "out.mp4", *GREEN)
    alone = derive(handheld, scratch / "handheld-alone.mp4", "-c copy")
    matte("handheld, no plate given", FRAMES, alone, "out.mp4", *GREEN, repeats=3)
    matte("only people", FRAMES, tripod, "out.mp4", *GREEN, "--only-people")
    matte("blurred background", FRAMES, tripod, "out.mp4", "--background", "blur")
    for suffix in ".webm", ".mov", ".mkv", ".png":
        matte(f"tripod to {suffix}", FRAMES, tripod, f"out{suffix}")

    long = ten_times_as_long(tripod, scratch)
    matte("ten times as long", 10 * FRAMES, long, "out.mp4", *GREEN, "--plate", plate)
    for size in "320x180", "3840x2160":
        scaled = derive(tripod, scratch / f"{size}.mp4", f"-s {size} -preset veryfast -crf 20")
        matte(size, FRAMES, scaled, "out.mp4", *GREEN, "--plate", plate)
    for size in "4608x2592", "13440x7560":
        photo = derive(tripod, scratch / f"{size}.jpg", f"-s {size} -frames:v 1 -q:v 2")
        derive(plate, scratch / f"{size}_back.jpg", f"-s {size} -q:v 2")
        matte(f"a photo of {size}", 1, photo, "photo.png")


def main() -> None:
    cases = {"matting": time_matting, "finishing": time_finishing, "pipe": time_pipe}
    arguments = parse_arguments(__doc__, [*clips.NEEDS, needs.FFMPEG], dict.fromkeys(cases, ()))
    tripod = clips.standard_clips(arguments.scratch) / "tripod.mp4"
    for name, case in cases.items():
        if arguments.wants(name):
            case(tripod, arguments.scratch)


if __name__ == "__main__":
    main()
