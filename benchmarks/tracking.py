"""The tracker and the jobs on it. Run the timed cases on an idle machine.

ids       the frames of each id, to compare with `people --overlay`
hands     rows of `skin --tracks` that agree with MediaPipe Holistic's palms
signing   the speed of `skin --tracks` at 720p
events    time and finds beside DVR-Scan, on ten minutes of 1080p that are mostly quiet
"""

import csv
import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from cases.caching import derive
from harness import needs
from harness.arguments import parse_arguments
from harness.running import run

import figureground
from figureground._core.times import as_seconds
from figureground.media import open_clip

DVR_SCAN = needs.Program("dvr-scan")
ENCODING = "-s 1920x1080 -r 25 -pix_fmt yuv420p -preset veryfast -crf 23 -an"
SENSOR_NOISE = "noise=alls=4:allf=t"
QUIET_SECONDS = 15


def ids(_scratch: Path) -> None:
    sequences = (needs.MOTION.path / name / "input.mp4" for name in ("pedestrians", "CAVIAR1"))
    intel = sorted(needs.INTEL.path.glob("*.mp4"))
    for clip in needs.REAL.path / "two_at_a_webcam.mp4", *sequences, *intel:
        frames = defaultdict(list)
        for row in figureground.people(clip).rows:
            frames[row["person"]].append(row["frame"])
        spans = ", ".join(f"{person}: {own[0]} to {own[-1]}" for person, own in frames.items())
        print(f"{clip.parent.name}/{clip.stem}: {spans}", flush=True)


def agrees(track: dict | None, truth: dict[str, str]) -> bool:
    """With a row of hands.csv, in which no place means that the hand is out of the picture."""
    x, y = (track and track[f"{truth['side']}_hand_{axis}"] for axis in "xy")
    if x is None or not truth["x"]:
        return x is None and not truth["x"]
    return np.hypot(x - float(truth["x"]), y - float(truth["y"])) <= float(truth["tolerance"])


def hands(_scratch: Path) -> None:
    with (needs.PALMS.path / "hands.csv").open() as file:
        truths = list(csv.DictReader(file))
    tracks = {}
    for clip in *needs.SIGNING.path.glob("*.mp4"), *needs.REAL.path.glob("*.mp4"):
        if any(truth["clip"] == clip.stem for truth in truths):
            rows = figureground.skin(clip).rows
            tracks |= {(clip.stem, row["frame"]): row for row in rows if row["person"] == 1}
    wrong = Counter(
        truth["clip"]
        for truth in truths
        if not agrees(tracks.get((truth["clip"], int(truth["frame"]))), truth)
    )
    print(f"hands: {1 - wrong.total() / len(truths):.1%} of {len(truths)}; wrong: {dict(wrong)}")


def signing(scratch: Path) -> None:
    source = needs.SIGNING.path / "wlasl_sunday_55778.mp4"
    clip = derive(source, scratch / "signing.mp4", "-vf loop=9:65,setpts=N/30/TB -r 30 -s 1280x720")
    frames = sum(1 for _ in open_clip(clip))
    for label, more in ("alone", ()), ("with masks", ("-o", scratch / "skin.mkv")):
        done = run("skin", clip, "--tracks", scratch / "tracks.csv", *more, "--overwrite")
        print(f"--tracks {label}: {frames / done.seconds:.0f} fps, {done.megabytes:.0f} MB")


def quiet_day(scratch: Path) -> Path:
    """Three visits to an empty room, ten minutes in all."""
    day = scratch / "quiet-day.mp4"
    if day.exists():
        return day
    still = f"-vf loop=-1:1,scale=1920:1080,{SENSOR_NOISE} -t {QUIET_SECONDS} {ENCODING}"
    parts = []
    for name in "person1", "person3", "person4":
        plate = next(needs.INTEL.path.glob(f"{name}_back.*"))
        quiet = derive(plate, scratch / f"{name}-quiet.mp4", still)
        filters = f"-vf fps=25,scale=1920:1080,{SENSOR_NOISE} {ENCODING}"
        visit = derive(needs.INTEL.path / f"{name}.mp4", scratch / f"{name}-visit.mp4", filters)
        parts += [*[quiet] * 6, visit, *[quiet] * 6]
    listing = scratch / "quiet-day.txt"
    listing.write_text("".join(f"file {part.name}\n" for part in parts))
    run("-v", "error", "-f", "concat", "-i", listing, "-c", "copy", day, program=["ffmpeg"])
    return day


def events(scratch: Path) -> None:
    day = quiet_day(scratch)
    table = scratch / "events.csv"
    ours = run("events", day, "--table", table, "--overwrite")
    with table.open() as file:
        rows = [
            (row["kind"], float(row["start"]), float(row["end"])) for row in csv.DictReader(file)
        ]
    print(f"events: {ours.seconds:.0f} s, {ours.megabytes:.0f} MB: {rows}", flush=True)
    peer = run("-i", day, "--scan-only", program=["dvr-scan"])
    listed = re.findall(r"Event\s+\d+\s+\|\s+([\d:.]+)\s+\|[^|]+\|\s+([\d:.]+)", peer.messages)
    spans = [(as_seconds(start), as_seconds(end)) for start, end in listed]
    missed = [span for span in spans if not any(a < span[1] and span[0] < b for _, a, b in rows)]
    print(f"DVR-Scan: {peer.seconds:.0f} s: {spans}; we miss {missed}")
    floor = run("-v", "error", "-i", day, "-f", "null", "-", program=["ffmpeg"])
    print(f"decoding alone: {floor.seconds:.0f} s")


CASES = {
    ids: [needs.REAL, needs.MOTION, needs.INTEL],
    hands: [needs.PALMS, needs.SIGNING, needs.REAL],
    signing: [needs.SIGNING, needs.FFMPEG],
    events: [needs.INTEL, needs.FFMPEG, DVR_SCAN],
}


def main() -> None:
    arguments = parse_arguments(__doc__, cases={case.__name__: CASES[case] for case in CASES})
    for case in CASES:
        if arguments.wants(case.__name__):
            case(arguments.scratch)


if __name__ == "__main__":
    main()
