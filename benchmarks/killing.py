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

from common import COMMAND, Folders, derive, parse_folders, run

KILLS = 20


def files(folder: Path, *, hidden: bool) -> dict[Path, bytes]:
    """A checkpoint's bytes depend on how it was pickled, and records hold times."""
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

    before, seconds, expected = reset(), run(*line).seconds, files(folder, hidden=True)
    rng, faults, kills = random.Random(0), 0, 0
    while kills < KILLS:
        reset()
        words = [*COMMAND, *map(str, line)]
        with subprocess.Popen(words, stderr=subprocess.DEVNULL, start_new_session=True) as process:
            with suppress(subprocess.TimeoutExpired):
                process.wait(rng.uniform(0.15, 1) * seconds)
                continue
            # By turns with its workers, and alone.
            (os.killpg if kills % 2 else os.kill)(process.pid, signal.SIGKILL)
        kills, left = kills + 1, files(folder, hidden=False)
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


def trials(folders: Folders):
    work, place, intel = folders.work, folders.work / "killed", folders.data / "captures/intel"
    for folder in "few", "cutouts", "moves/a", "moves/b":
        (work / folder).mkdir(parents=True, exist_ok=True)
    for number in range(8):
        derive(
            intel / "person3.mp4", work / f"few/{number}.mp4", "-frames:v 20", f"-ss {5 + number}"
        )
    options = "--plate", intel / "person3_back.png", "--jobs", 2, "--resume"
    yield "batch", place, ["matte", work / "few", "-o", place, *options]

    if not (work / "casia-a").exists():
        shutil.unpack_archive(
            next(folders.material.glob("data/gait/casia-a/casia*")), work / "casia-a"
        )
    first = "gait", "enroll", place / "team.npz", "first", work / "casia-a/fyc/00_1"
    yield (
        "enrolment",
        place,
        ["gait", "enroll", place / "team.npz", work / "casia-a"],
        lambda: run(*first),
    )

    for label, action in ("a", "run"), ("b", "jump"):
        for clip in folders.material.glob(f"data/actions/weizmann-fixed/{action}/*.mp4"):
            shutil.copy(clip, work / "moves" / label)
    yield (
        "actions train",
        place,
        ["actions", "train", work / "moves", "-o", place / "m.npz", "--overwrite"],
    )

    for cutout in sorted(folders.data.glob("foregrounds/ccp/*.webp"))[-4:]:
        shutil.copy(cutout, work / "cutouts")
    sources = "--foregrounds", work / "cutouts", "--backgrounds", folders.data / "backgrounds/kodak"
    options = "--steps", 30, "--batch", 2, "--hold-out", 1, "--validate-every", 10, "--threads", 1
    yield (
        "train matting",
        place,
        ["train", "matting", *sources, *options, "-o", place / "m.npz", "--overwrite"],
    )


if __name__ == "__main__":
    given = parse_folders(__doc__, "only the trials whose names hold one of these")
    sys.exit(sum(trial(*one) for one in trials(given) if given.wants(one[0])))
