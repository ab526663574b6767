"""Accuracy of action recognition with the fast preset, and the paper's ablation."""

import json
import logging

from common import parse_folders, run

import figureground

ABLATION = {
    "no compensation": {"warp": False, "drop": False},
    "warped flow": {"drop": False},
    "warped flow, people not masked": {"drop": False, "people": False},
    "dropped trajectories": {"warp": False},
    "dropped trajectories, people not masked": {"warp": False, "people": False},
    "both, people not masked": {"people": False},
}

if __name__ == "__main__":
    logging.disable(logging.WARNING)
    data = parse_folders(__doc__).material / "data/actions"
    for table in "weizmann-fixed/clips.csv", "weizmann-shaky/clips.csv", "fights/splits.csv":
        done = run("actions", "evaluate", data / table, "--json")
        scores = json.loads(done.messages.splitlines()[-1])
        figures = [f"{scores[name]:.1%}" for name in ("accuracy", "mean_average_precision")]
        print(table, *figures, f"{done.seconds:.0f} s, {done.megabytes:.0f} MB", flush=True)
    for name, options in ABLATION.items():
        scores = figureground.evaluate_actions(data / "weizmann-shaky/clips.csv", **options)
        print(f"{name}: {scores.accuracy:.1%}", flush=True)
