"""Action recognition: accuracy, segments, what removing camera motion adds, and memory."""

import json
import logging
import sys
from collections import defaultdict
from functools import cache
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
from cases.caching import derive
from cases.public import held_out_rooms
from harness import needs
from harness.arguments import parse_arguments
from harness.running import run

import figureground
from figureground.actions import ActionClassifier, Settings
from figureground.actions.sizes import WORKING_SIDE
from figureground.batch.runner import Runner
from figureground.files.lists import read_list
from figureground.media import open_clip, read_image
from figureground.workflows.actions.store import extract_all

WEIZMANN = [needs.WEIZMANN_FIXED, needs.WEIZMANN_SHAKY]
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
SEEDS = range(6)
RATE = 25
GAP_FRAMES = (25, 75)  # the least and the most between two actions
SENSOR_NOISE = 2  # levels


@cache
def extracted(folder: Path, scratch: Path):
    """A Weizmann set's clips and their trajectories, which are kept between runs."""
    clips = read_list(folder / "clips.csv")
    return clips, extract_all(clips, Settings(), scratch / folder.name, Runner(), None)


@cache
def model_without(actor: str, seed: int, folder: Path, scratch: Path) -> ActionClassifier:
    clips, found = extracted(folder, scratch)
    others = [clip for clip in clips if clip.group != actor]
    model = ActionClassifier(random_state=seed, least_side=WORKING_SIDE)
    return model.fit([found[clip.part] for clip in others], [clip.label for clip in others])


def seeds(scratch: Path) -> None:
    for data_set in WEIZMANN:
        clips, found = extracted(data_set.path, scratch)
        shares = []
        for seed in SEEDS:
            missed = []
            for clip in clips:
                model = model_without(clip.group, seed, data_set.path, scratch)
                if model.predict([found[clip.part]])[0] != clip.label:
                    missed.append(clip.path.stem)
            shares.append(1 - len(missed) / len(clips))
            print(f"{data_set.path.name}, seed {seed}: {shares[-1]:.1%}", *missed, flush=True)
        print(f"{data_set.path.name}, mean: {np.mean(shares):.1%}", flush=True)


def join_with_gaps(clips, path: Path, rng) -> list[str | None]:
    """Write the clips in a random order between views of empty rooms; give each frame's label."""
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from footage import write_clip

    frames = []
    labels = []
    for at, room in zip(rng.permutation(len(clips)), cycle(held_out_rooms()), strict=False):
        action = list(open_clip(clips[at].path))
        empty = cv2.resize(read_image(room), action[0].shape[1::-1], interpolation=cv2.INTER_AREA)
        noise = rng.normal(0, SENSOR_NOISE, (rng.integers(*GAP_FRAMES), *empty.shape))
        frames += [*(empty + noise).clip(0, 255).astype(np.uint8), *action]
        labels += [None] * len(noise) + [clips[at].label] * len(action)
    times = [index / RATE for index in range(len(frames))]
    write_clip(path, frames, times=times, codec_options={"crf": "18", "preset": "veryfast"})
    return labels


def segments(scratch: Path) -> None:
    folder = needs.WEIZMANN_FIXED.path
    clips, _ = extracted(folder, scratch)
    rng = np.random.default_rng(0)
    right = defaultdict(list)
    count = 0
    for actor in sorted({clip.group for clip in clips}):
        video = scratch / f"{actor}.mp4"
        truth = join_with_gaps([clip for clip in clips if clip.group == actor], video, rng)
        model = model_without(actor, 0, folder, scratch)
        table = video.with_suffix(".csv")
        found = figureground.predict_actions(model, video, table=table, overwrite=True)
        count += sum(one.label is not None for one in found)
        for frame, label in enumerate(truth):
            segment = next(one for one in found if (frame + 0.5) / RATE < one.end)
            for kind in "all frames", "actions" if label else "gaps":
                right[kind].append(segment.label == label)
    shares = (f"{kind} {np.mean(one):.1%} of {len(one)}" for kind, one in right.items())
    print(f"{count} segments for {len(clips)} actions; right:", ", ".join(shares), flush=True)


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
        for data_set in WEIZMANN
        for path in sorted(data_set.path.glob("*/*.mp4"))
    ]
    table = scratch / "thousand.csv"
    table.write_text("\n".join(["path,label", *islice(cycle(rows), LONG_LIST_ROWS)]))
    done = run("actions", "train", table, "-o", scratch / "m.npz", "--overwrite", check=False)
    cost = f"{done.seconds:.0f} s, {done.megabytes:.0f} MB"
    print(f"{LONG_LIST_ROWS:,} rows of {len(rows)} clips: {cost}", flush=True)


def main() -> None:
    cases = {
        "accuracy": [data_set for data_set, _ in TABLES],
        "seeds": WEIZMANN,
        "segments": [needs.WEIZMANN_FIXED, needs.BACKGROUNDS],
        "ablation": [needs.WEIZMANN_SHAKY],
        "memory": [*WEIZMANN, needs.ACTION_SAMPLES, needs.FFMPEG],
    }
    arguments = parse_arguments(__doc__, cases=cases)
    logging.disable(logging.WARNING)
    if arguments.wants("accuracy"):
        accuracy()
    if arguments.wants("seeds"):
        seeds(arguments.scratch)
    if arguments.wants("segments"):
        segments(arguments.scratch)
    if arguments.wants("ablation"):
        ablation()
    if arguments.wants("memory"):
        memory(arguments.scratch)


if __name__ == "__main__":
    main()
