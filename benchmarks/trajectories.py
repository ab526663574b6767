"""The extractor's speed, and its agreement with the authors' program."""

import time
from itertools import islice

import cv2
import numpy as np
from common import parse_folders

from figureground.actions import extract_trajectories
from figureground.media import open_clip

PARTS = {
    "shape": (10, 40),
    "hog": (40, 136),
    "hof": (136, 244),
    "mbhx": (244, 340),
    "mbhy": (340, 436),
}
CLIPS = {
    "kth_boxing_authors": "boxing/person01_boxing_d1_uncomp.avi",
    "ucf_diving": "Diving/v_Diving_g01_c01.mp4",
    "ucf_biking": "biking/v_biking_01_01.mp4",
}


def agreement(data) -> None:
    for name, clip in CLIPS.items():
        with np.load(data / f"reference/{name}.npz") as file:
            theirs = dict(file)
        frames = islice(open_clip(data / "samples" / clip), int(theirs["last_frame"]) + 1)
        ours = extract_trajectories(frames, preset="paper")
        middles, partners = ours.points.mean(1), []
        for frame, place, scale in zip(
            theirs["end_frame"], theirs["mean_xy"], theirs["scale"], strict=True
        ):
            alike = np.flatnonzero((ours.frame == frame) & (np.abs(ours.scale - scale) < 0.01))
            apart = np.linalg.norm(middles[alike] - place, axis=1)
            partners.append(alike[apart.argmin()] if len(alike) and apart.min() <= 2 else -1)
        sampled, cosines = np.array(partners)[theirs["row_index"]], {}
        for part, (first, end) in PARTS.items():
            one, other = (
                getattr(ours, part)[sampled[sampled >= 0]],
                theirs["rows"][sampled >= 0, first:end].astype(float),
            )
            lengths = np.linalg.norm(one, axis=1) * np.linalg.norm(other, axis=1)
            cosines[part] = round(float(np.mean((one * other).sum(1) / lengths)), 3)
        found = np.mean(np.array(partners) >= 0)
        print(
            f"{name}: {len(ours)} against {theirs['count']}, {found:.1%} found;",
            cosines,
            flush=True,
        )


def speed(data, yardstick: float) -> None:
    diving = list(open_clip(data / "samples" / CLIPS["ucf_diving"]))
    for size in (320, 240), (160, 120), (640, 480):
        frames = [cv2.resize(frame, size, interpolation=cv2.INTER_CUBIC) for frame in diving]
        for preset, threads in ("fast", 1), ("fast", 2), ("paper", 1):
            extract_trajectories(frames[:20], preset=preset, threads=threads)
            began = time.perf_counter()
            count = len(extract_trajectories(frames, preset=preset, threads=threads))
            cost = (time.perf_counter() - began) / len(frames) / yardstick
            print(
                f"{size}, {preset}, {threads} threads: {cost:.3f} yardsticks a frame, {count}",
                flush=True,
            )


if __name__ == "__main__":
    folders = parse_folders(__doc__)
    agreement(folders.material / "data/actions")
    speed(folders.material / "data/actions", float(folders.tool("yardstick.py")))
