"""Time and peak memory of every job, by the command and from Python, beside OpenCV. Needs ffmpeg.

Run it on an idle machine. Each cell is a new process, so start-up is included.
"""

import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

from common import Folders, Run, derive, film_walks, parse_folders, run

PYTHON = [sys.executable, "-c"]
PEERS = [sys.executable, str(Path(__file__).with_name("peers.py"))]
# Each is the filter that makes it, its frames a second, and its length in frames.
CLIPS = {
    "160x120": ("scale=160:120", 30, 90),
    "720p": ("scale=1280:720", 30, 90),
    "portrait": ("scale=720:1280", 30, 90),
    "60 fps": ("scale=1280:720", 60, 180),
    "4K": ("scale=3840:2160", 30, 45),
    "ten times as long": ("scale=1280:720", 30, 900),
}
PHOTOS = {"0.3 megapixels": (736, 414), "2 megapixels": (1920, 1080), "48 megapixels": (9248, 5202)}
PEER_SUFFIXES = {"copy": ".mp4", "median": ".png"}
FORMATS = ".webm", ".mov", ".mkv", ".png"


class Case(NamedTuple):
    """`words` and `call` lead up to the input. The keywords are options of the command too."""

    label: str
    source: Path
    frames: int
    words: list
    call: str
    keywords: dict
    peer: list


def clips(source: Path, folder: Path, plate: Path | None = None):
    """The source in every shape, with its own frames as they are, looped if need be."""
    folder.mkdir(exist_ok=True)
    for label, (shape, rate, frames) in CLIPS.items():
        name = label.replace(" ", "-")
        options = f"-vf {shape} -frames:v {frames} -an -preset veryfast -crf 20 -pix_fmt yuv420p"
        if plate:
            derive(plate, folder / f"{name}_back.png", f"-vf {shape}")
        yield (
            label,
            derive(source, folder / f"{name}.mp4", options, f"-stream_loop -1 -r {rate}"),
            frames,
        )


def file_job(label, job, source, frames, output, peer, **keywords) -> Case:
    words = ["actions", job] if job == "extract" else [job]
    keywords = {"output": str(output), "overwrite": True, **keywords}
    return Case(f"{job}, {label}", source, frames, words, f"{job}(", keywords, peer)


def cases(folders: Folders):
    work, intel = folders.work, folders.data / "captures/intel"
    plate = intel / "person3_back.png"
    entered = derive(intel / "person3.mp4", work / "room.mp4", "-ss 5 -t 9 -crf 10")
    rooms = list(clips(entered, work / "rooms", plate))
    signing = folders.material / "data/skin/clips/wlasl_sunday_55778.mp4"
    for job, suffix, peer, keywords, inputs in [
        ("matte", ".mp4", "copy", {"background": "#00b140"}, rooms),
        ("subtract", ".mkv", "mog2", {}, rooms),
        ("plate", ".png", "median", {}, rooms),
        ("skin", ".mkv", "colour_box", {}, list(clips(signing, work / "signs"))),
        ("people", ".mkv", "mog2", {}, rooms),
        ("extract", ".npz", "farneback", {}, rooms),
    ]:
        for label, clip, frames in inputs:
            line = [peer, clip, work / f"peer{PEER_SUFFIXES.get(peer, '.mkv')}"]
            yield file_job(label, job, clip, frames, work / f"out{suffix}", line, **keywords)
    _, clip, frames = rooms[1]
    for suffix in FORMATS:
        yield file_job(f"720p to {suffix}", "matte", clip, frames, work / f"out{suffix}", [])
    for label, (width, height) in PHOTOS.items():
        options, result = f"-s {width}x{height} -frames:v 1 -q:v 2", work / "photo.png"
        photo = derive(entered, work / f"{width}.jpg", f"-ss 3 {options}")
        derive(plate, work / f"{width}_back.jpg", options)
        for job, peer in ("matte", "copy"), ("skin", "colour_box"), ("people", "copy"):
            yield file_job(label, job, photo, 1, result, [peer, photo, result])
        box = [round(part) for part in (0.3 * width, 0.02 * height, 0.4 * width, 0.9 * height)]
        # At 48 megapixels OpenCV would need a quarter of an hour.
        peer = ["grabcut", photo, result, ",".join(map(str, box))] if width < 2000 else []
        yield file_job(label, "cut", photo, 1, result, peer, box=box)

    gallery, model = work / "walkers.npz", work / "moves.npz"
    walker = film_walks(folders, 1)
    run("gait", "enroll", gallery, "walker", walker)
    if not model.exists():
        run(
            "actions",
            "train",
            folders.material / "data/actions/weizmann-fixed/clips.csv",
            "-o",
            model,
        )
    for words, call, peer, inputs in [
        (["gait", "identify", gallery], "identify", "mog2", clips(walker, work / "walks")),
        (["actions", "predict", model], "predict_actions", "farneback", rooms),
    ]:
        for label, clip, frames in inputs:
            line, call_start = [peer, clip, work / "peer.mkv"], f"{call}({str(words[-1])!r}, "
            yield Case(f"{words[1]}, {label}", clip, frames, words, call_start, {}, line)


@cache
def run_peer(*line) -> Run:
    return run(*line, program=PEERS)


def measure(case: Case) -> list[Run | None]:
    options = []
    for name, value in case.keywords.items():
        text = ",".join(map(str, value)) if isinstance(value, list) else value
        options += [f"--{name}"] if value is True else [f"--{name}", text]
    script = (
        f"import figureground; figureground.{case.call}{str(case.source)!r}, **{case.keywords})"
    )
    return [
        run(*case.words, case.source, *options, check=False),
        run(script, program=PYTHON, check=False),
        run_peer(*case.peer) if case.peer else None,
    ]


def cell(done: Run | None) -> str:
    if done and done.status:
        return f"failed: {done.messages.splitlines()[-1]}"
    return f"{done.seconds:.1f} s, {done.megabytes:.0f} MB" if done else ""


def main() -> None:
    folders = parse_folders(__doc__, "only the cases whose names hold one of these")
    yardstick, warm = float(folders.tool("yardstick.py")), set()
    print(f"A yardstick is {1000 * yardstick:.0f} ms.\n")
    print("| Job, input | Frames | Command | Python | OpenCV |\n|---|---|---|---|---|")
    for case in cases(folders):
        if folders.wants(case.label):
            if (kind := (case.call, case.keywords.get("output"))) not in warm:
                measure(case._replace(peer=[]))  # compiles
                warm.add(kind)
            cells = case.label, str(case.frames), *map(cell, measure(case))
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
