"""Kill a batch, an enrolment and two kinds of training at random moments, then run them again.

Each time, whatever is there after the kill must be whole, and the second run must end with the
very files of an undisturbed one and no others.
"""

import os
import random
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from cases.caching import derive
from cases.public import unpacked
from harness import needs
from harness.arguments import parse_arguments
from harness.running import COMMAND, run

KILLS = 20
MOMENTS = (0.15, 1)  # the range of a kill's time, as a share of an undisturbed run
BATCH_CLIPS = 8
TRAINING_CUTOUTS = 4


def files(folder: Path, *, hidden: bool) -> dict[Path, bytes]:
    """Less checkpoints, whose bytes depend on their pickling, and records, which hold times."""
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {
        path: (folder / path).read_bytes()
        for path in paths
        if path.suffix not in (".pt", ".record")
        and (hidden or not any(part.startswith(".") for part in path.parts))
    }


def trial(name: str, folder: Path, line: list, prepare=lambda: None) -> int:
    """The number of kills after which something was wrong."""

    def reset() -> dict[Path, bytes]:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        prepare()
        return files(folder, hidden=False)

    before = reset()
    seconds = run(*line).seconds
    expected = files(folder, hidden=True)
    rng = random.Random(0)
    faults = 0
    kills = 0
    while kills < KILLS:
        reset()
        words = [*COMMAND, *map(str, line)]
        with subprocess.Popen(words, stderr=subprocess.DEVNULL, start_new_session=True) as process:
            with suppress(subprocess.TimeoutExpired):
                process.wait(rng.uniform(*MOMENTS) * seconds)
                continue
            # By turns with its workers, and alone.
            (os.killpg if kills % 2 else os.kill)(process.pid, signal.SIGKILL)
        kills += 1
        left = files(folder, hidden=False)
        wrong = [path for path in before if path not in left] + [
            path
            for path, content in left.items()
            if content not in (expected.get(path), before.get(path))
            and not (path.suffix == ".jsonl" and expected[path].startswith(content))
        ]
        again = run(*line, check=False)
        found = files(folder, hidden=True)
        wrong += [path for path in found | expected if found.get(path) != expected.get(path)]
        if wrong or again.status:
            faults += 1
            print(f"{name}, kill {kills}: {wrong} {again.messages}", flush=True)
    print(f"{name}: {faults} faults in {KILLS} kills of a {seconds:.0f} s run", flush=True)
    return faults


def batch(name: str, scratch: Path, place: Path) -> int:
    clips = scratch / "few"
    clips.mkdir(exist_ok=True)
    source = needs.INTEL.path / "person3.mp4"
    for number in range(BATCH_CLIPS):
        derive(source, clips / f"{number}.mp4", "-frames:v 20", f"-ss {5 + number}")
    options = "--plate", source.with_name("person3_back.png"), "--jobs", 2, "--resume"
    return trial(name, place, ["matte", clips, "-o", place, *options])


def enrolment(name: str, scratch: Path, place: Path) -> int:
    walks = unpacked(needs.CASIA_A, scratch)
    enroll = "gait", "enroll", place / "team.npz"
    return trial(name, place, [*enroll, walks], lambda: run(*enroll, "first", walks / "fyc/00_1"))


def actions_training(name: str, scratch: Path, place: Path) -> int:
    moves = scratch / "moves"
    for label, action in ("a", "run"), ("b", "jump"):
        (moves / label).mkdir(parents=True, exist_ok=True)
        for clip in needs.WEIZMANN_FIXED.path.glob(f"{action}/*.mp4"):
            shutil.copy(clip, moves / label)
    return trial(name, place, ["actions", "train", moves, "-o", place / "m.npz", "--overwrite"])


def matting_training(name: str, scratch: Path, place: Path) -> int:
    cutouts = scratch / "cutouts"
    cutouts.mkdir(exist_ok=True)
    for cutout in sorted(needs.FOREGROUNDS.path.glob("ccp/*.webp"))[-TRAINING_CUTOUTS:]:
        shutil.copy(cutout, cutouts)
    sources = "--foregrounds", cutouts, "--backgrounds", needs.BACKGROUNDS.path / "kodak"
    options = "--steps", 30, "--batch", 2, "--hold-out", 1, "--validate-every", 10, "--threads", 1
    line = ["train", "matting", *sources, *options, "-o", place / "m.npz", "--overwrite"]
    return trial(name, place, line)


TRIALS = {
    "batch": (batch, [needs.INTEL, needs.FFMPEG]),
    "enrolment": (enrolment, [needs.CASIA_A]),
    "actions train": (actions_training, [needs.WEIZMANN_FIXED]),
    "train matting": (matting_training, [needs.FOREGROUNDS, needs.BACKGROUNDS, needs.TORCH]),
}


def main() -> None:
    arguments = parse_arguments(__doc__, cases={name: own for name, (_, own) in TRIALS.items()})
    faults = 0
    for name, (run_trial, _) in TRIALS.items():
        if arguments.wants(name):
            faults += run_trial(name, arguments.scratch, arguments.scratch / "killed")
    sys.exit(faults)


if __name__ == "__main__":
    main()
