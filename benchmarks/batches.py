"""How 200 short clips gain from a second job, and what resuming costs."""

import shutil
from pathlib import Path

from cases.caching import derive
from harness import needs
from harness.arguments import parse_arguments
from harness.running import run

COUNT = 200
SIZE = "320x180"
FRAMES = 30
JOBS = {
    "matte": ["matte", "--background", "#00b140"],
    "subtract": ["subtract"],
    "extract": ["actions", "extract"],
}


def short_clips(folder: Path) -> Path:
    """Excerpts of two clips by turns, each a little later, with their plates."""
    folder.mkdir(exist_ok=True)
    for number in range(COUNT):
        source = needs.INTEL.path / f"person{3 + number % 2}"
        start = 3 + number / 25
        options = f"-s {SIZE} -frames:v {FRAMES}"
        derive(Path(f"{source}.mp4"), folder / f"{number}.mp4", options, f"-ss {start}")
        derive(Path(f"{source}_back.png"), folder / f"{number}_back.png", f"-s {SIZE}")
    return folder


def main() -> None:
    arguments = parse_arguments(__doc__, [needs.INTEL, needs.FFMPEG], dict.fromkeys(JOBS, ()))
    clips = short_clips(arguments.scratch / "short")
    results = arguments.scratch / "many"
    for job in filter(arguments.wants, JOBS):
        run(*JOBS[job], clips / "0.mp4", "-o", f"{results}/", "--overwrite")  # compiles
        line = [*JOBS[job], clips, "-o", results]
        seconds = {}
        for options in "--jobs 1 --threads 1", "--jobs 1", "--jobs 2":
            shutil.rmtree(results)
            seconds[options] = run(*line, *options.split()).seconds
        seconds["--resume"] = run(*line, "--resume").seconds
        gain = seconds["--jobs 1 --threads 1"] / seconds["--jobs 2"]
        times = (f"{options} {spent:.1f} s" for options, spent in seconds.items())
        print(job, *times, f"{gain:.2f} times as fast", sep="; ", flush=True)


if __name__ == "__main__":
    main()
