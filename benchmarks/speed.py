"""Time and peak memory of every job, by the command and from Python, beside OpenCV.

Run it on an idle machine. Each cell is a new process, so start-up is included.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from cases.caching import derive
from cases.walks import film_walks
from harness import needs
from harness.arguments import parse_arguments
from harness.running import OPENCV_PEERS, PYTHON, Run, measure_yardstick, run

NEEDS = [needs.INTEL, needs.SIGNING, needs.BACKGROUNDS, needs.WEIZMANN_FIXED, needs.FFMPEG]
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
FORMATS = ".webm", ".mov", ".mkv", ".png", ".webp", ".gif"
BOX = 0.3, 0.02, 0.4, 0.9  # around the person, in shares of the photo's width and height
# At 48 megapixels OpenCV's GrabCut would need a quarter of an hour.
WIDEST_FOR_OPENCV = 1920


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
        clip = derive(source, folder / f"{name}.mp4", options, f"-stream_loop -1 -r {rate}")
        yield label, clip, frames


def file_job(label, job, source, frames, output, peer, **keywords) -> Case:
    words = ["actions", job] if job == "extract" else [job]
    keywords = {"output": str(output), "overwrite": True, **keywords}
    return Case(f"{job}, {label}", source, frames, words, f"{job}(", keywords, peer)


def case_names() -> list[str]:
    """The labels of `all_cases`, without making their inputs."""
    clip_jobs = "matte", "subtract", "plate", "events", "skin", "people", "extract"
    clip_jobs += "identify", "measure", "predict"
    return [
        *(f"{job}, {label}" for job in clip_jobs for label in CLIPS),
        *(f"matte, no plate, {label}" for label in CLIPS),
        *(f"matte, 720p to {suffix}" for suffix in FORMATS),
        *(f"{job}, {label}" for label in PHOTOS for job in ("matte", "skin", "people", "cut")),
    ]


def all_cases(scratch: Path):
    plate = needs.INTEL.path / "person3_back.png"
    entered = derive(needs.INTEL.path / "person3.mp4", scratch / "room.mp4", "-ss 5 -t 9 -crf 10")
    rooms = list(clips(entered, scratch / "rooms", plate))
    signing = needs.SIGNING.path / "wlasl_sunday_55778.mp4"
    signs = list(clips(signing, scratch / "signs"))
    bare = [(f"no plate, {label}", clip, frames) for label, clip, frames in signs]
    for job, suffix, peer, keywords, inputs in [
        ("matte", ".mp4", "copy", {"background": "#00b140"}, rooms),
        ("matte", ".mp4", "copy", {"background": "#00b140"}, bare),
        ("subtract", ".mkv", "mog2", {}, rooms),
        ("plate", ".png", "median", {}, rooms),
        ("events", ".mp4", "mog2", {}, rooms),
        ("skin", ".mkv", "colour_box", {}, signs),
        ("people", ".mkv", "mog2", {}, rooms),
        ("extract", ".npz", "farneback", {}, rooms),
    ]:
        for label, clip, frames in inputs:
            line = [peer, clip, scratch / f"peer{PEER_SUFFIXES.get(peer, '.mkv')}"]
            yield file_job(label, job, clip, frames, scratch / f"out{suffix}", line, **keywords)
    _, clip, frames = rooms[1]
    for suffix in FORMATS:
        yield file_job(f"720p to {suffix}", "matte", clip, frames, scratch / f"out{suffix}", [])
    for label, (width, height) in PHOTOS.items():
        options = f"-s {width}x{height} -frames:v 1 -q:v 2"
        result = scratch / "photo.png"
        photo = derive(entered, scratch / f"{width}.jpg", f"-ss 3 {options}")
        derive(plate, scratch / f"{width}_back.jpg", options)
        for job, peer in ("matte", "copy"), ("skin", "colour_box"), ("people", "copy"):
            yield file_job(label, job, photo, 1, result, [peer, photo, result])
        box = [round(share * side) for share, side in zip(BOX, (width, height) * 2, strict=True)]
        peer = []
        if width <= WIDEST_FOR_OPENCV:
            peer = ["grabcut", photo, result, ",".join(map(str, box))]
        yield file_job(label, "cut", photo, 1, result, peer, box=box)

    gallery = scratch / "walkers.npz"
    model = scratch / "moves.npz"
    walker = film_walks(scratch, 1)
    run("gait", "enroll", gallery, "walker", walker)
    if not model.exists():
        run("actions", "train", needs.WEIZMANN_FIXED.path / "clips.csv", "-o", model)
    walks = list(clips(walker, scratch / "walks"))
    for words, call, peer, inputs in [
        (["gait", "identify", gallery], "identify", "mog2", walks),
        (["gait", "measure"], "measure_gait", "mog2", walks),
        (["actions", "predict", model], "predict_actions", "farneback", rooms),
    ]:
        for label, clip, frames in inputs:
            line = [peer, clip, scratch / "peer.mkv"]
            call_start = f"{call}(" + "".join(f"{str(word)!r}, " for word in words[2:])
            yield Case(f"{words[1]}, {label}", clip, frames, words, call_start, {}, line)


@cache
def run_peer(*line) -> Run:
    return run(*line, program=OPENCV_PEERS)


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
    arguments = parse_arguments(__doc__, NEEDS, dict.fromkeys(case_names(), ()))
    yardstick = measure_yardstick()
    warm = set()
    print(f"A yardstick is {1000 * yardstick:.0f} ms.\n")
    print("| Job, input | Frames | Command | Python | OpenCV |\n|---|---|---|---|---|")
    for case in all_cases(arguments.scratch):
        if arguments.wants(case.label):
            if (kind := (case.call, case.keywords.get("output"))) not in warm:
                measure(case._replace(peer=[]))  # compiles
                warm.add(kind)
            cells = case.label, str(case.frames), *map(cell, measure(case))
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
