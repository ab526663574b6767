"""Action recognition: accuracy, what each way of removing camera motion adds, and memory."""

import json
import logging
from itertools import cycle, islice
from pathlib import Path

from cases.caching import derive
from harness import needs
from harness.arguments import parse_arguments
from harness.running import run

import figureground

TABLES = [
    (needs.WEIZMANN_FIXED, "clips.csv"),
    (needs.WEIZMANN_SHAKY, "clips.csv"),
    (needs.FIGHTS, "splits.csv"),
]
ABLATION = {
    "no compensation": {"warp": False, "drop": False},
    "warped flow": {"drop": False},
    "warped flow, people not masked": {"drop": False, "people": False},
    "dropped trajectories": {"warp": False},
    "dropped trajectories, people not masked": {"warp": False, "people": False},
    "both, people not masked": {"people": False},
}
LONG_LIST_ROWS = 1000


def accuracy() -> None:
    for data_set, table in TABLES:
        done = run("actions", "evaluate", data_set.path / table, "--json")
        scores = json.loads(done.messages.splitlines()[-1])
        figures = [f"{scores[name]:.1%}" for name in ("accuracy", "mean_average_precision")]
        cost = f"{done.seconds:.0f} s, {done.megabytes:.0f} MB"
        print(f"{data_set.path.name}/{table}", *figures, cost, flush=True)


def ablation() -> None:
    for name, options in ABLATION.items():
        scores = figureground.evaluate_actions(needs.WEIZMANN_SHAKY.path / "clips.csv", **options)
        print(f"{name}: {scores.accuracy:.1%}", flush=True)


def memory(scratch: Path) -> None:
    boxing = needs.ACTION_SAMPLES.path / "boxing/person01_boxing_d1_uncomp.avi"
    options = "-t 600 -preset ultrafast"
    long = derive(boxing, scratch / "ten-minutes.mp4", options, "-stream_loop 50")
    done = run("actions", "extract", long, "-o", scratch / "long.npz", "--overwrite")
    print(f"ten minutes at 160x120: {done.seconds:.0f} s, {done.megabytes:.0f} MB", flush=True)

    rows = [
        f"{path},{path.parent.name}"
        for data_set in (needs.WEIZMANN_FIXED, needs.WEIZMANN_SHAKY)
        for path in sorted(data_set.path.glob("*/*.mp4"))
    ]
    table = scratch / "thousand.csv"
    table.write_text("\n".join(["path,label", *islice(cycle(rows), LONG_LIST_ROWS)]))
    done = run("actions", "train", table, "-o", scratch / "m.npz", "--overwrite", check=False)
    cost = f"{done.seconds:.0f} s, {done.megabytes:.0f} MB"
    print(f"{LONG_LIST_ROWS:,} rows of {len(rows)} clips: {cost}", flush=True)


def main() -> None:
    data_sets = [data_set for data_set, _ in TABLES]
    scratch = parse_arguments(__doc__, [*data_sets, needs.ACTION_SAMPLES, needs.FFMPEG]).scratch
    logging.disable(logging.WARNING)
    accuracy()
    ablation()
    memory(scratch)


if __name__ == "__main__":
    main()
