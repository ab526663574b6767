"""Accuracy of action recognition with the fast preset, and the paper's ablation, and memory."""

import json
import logging

from common import derive, parse_folders, run

import figureground

ABLATION = {
    "no compensation": {"warp": False, "drop": False},
    "warped flow": {"drop": False},
    "warped flow, people not masked": {"drop": False, "people": False},
    "dropped trajectories": {"warp": False},
    "dropped trajectories, people not masked": {"warp": False, "people": False},
    "both, people not masked": {"people": False},
}


def memory(folders) -> None:
    data, work = folders.material / "data/actions", folders.work
    boxing = data / "samples/boxing/person01_boxing_d1_uncomp.avi"
    long = derive(boxing, work / "ten-minutes.mp4", "-t 600 -preset ultrafast", "-stream_loop 50")
    done = run("actions", "extract", long, "-o", work / "long.npz", "--overwrite")
    print(f"ten minutes at 160x120: {done.seconds:.0f} s, {done.megabytes:.0f} MB", flush=True)
    rows = [f"{path},{path.parent.name}" for path in sorted(data.glob("weizmann-*/*/*.mp4"))]
    (work / "thousand.csv").write_text("\n".join(["path,label", *(rows * 10)[:1000]]))
    done = run(
        "actions", "train", work / "thousand.csv", "-o", work / "m.npz", "--overwrite", check=False
    )
    print(f"1,000 rows of 106 clips: {done.seconds:.0f} s, {done.megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    folders = parse_folders(__doc__)
    data = folders.material / "data/actions"
    for table in "weizmann-fixed/clips.csv", "weizmann-shaky/clips.csv", "fights/splits.csv":
        done = run("actions", "evaluate", data / table, "--json")
        scores = json.loads(done.messages.splitlines()[-1])
        figures = [f"{scores[name]:.1%}" for name in ("accuracy", "mean_average_precision")]
        print(table, *figures, f"{done.seconds:.0f} s, {done.megabytes:.0f} MB", flush=True)
    for name, options in ABLATION.items():
        scores = figureground.evaluate_actions(data / "weizmann-shaky/clips.csv", **options)
        print(f"{name}: {scores.accuracy:.1%}", flush=True)
    memory(folders)
