"""How 200 short clips gain from a second job, and what resuming costs. Needs ffmpeg."""

import shutil

from common import derive, parse_folders, run

COUNT = 200
JOBS = {
    "matte": ["matte", "--background", "#00b140"],
    "subtract": ["subtract"],
    "extract": ["actions", "extract"],
}


def main() -> None:
    folders = parse_folders(__doc__, "only these jobs")
    intel, clips, results = (
        folders.data / "captures/intel",
        folders.work / "short",
        folders.work / "many",
    )
    clips.mkdir(exist_ok=True)
    for number in range(COUNT):
        name, start = f"person{3 + number % 2}", 3 + number / 25
        derive(
            intel / f"{name}.mp4",
            clips / f"{number}.mp4",
            "-s 320x180 -frames:v 30",
            f"-ss {start}",
        )
        derive(intel / f"{name}_back.png", clips / f"{number}_back.png", "-s 320x180")
    for job in filter(folders.wants, JOBS):
        line, seconds = [*JOBS[job], clips, "-o", results], {}
        run(*JOBS[job], clips / "0.mp4", "-o", f"{results}/", "--overwrite")  # compiles
        for options in "--jobs 1 --threads 1", "--jobs 1", "--jobs 2":
            shutil.rmtree(results)
            seconds[options] = run(*line, *options.split()).seconds
        seconds["--resume"] = run(*line, "--resume").seconds
        gain = seconds["--jobs 1 --threads 1"] / seconds["--jobs 2"]
        times = (f"{options} {spent:.1f} s" for options, spent in seconds.items())
        print(job, *times, f"{gain:.2f} times as fast", sep="; ", flush=True)


if __name__ == "__main__":
    main()
