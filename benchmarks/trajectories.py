"""Speed of the dense trajectory extractor, and its agreement with the authors' program."""

import time
from itertools import islice

import cv2
import numpy as np
from harness import needs
from harness.arguments import parse_arguments
from harness.running import measure_yardstick

from figureground.actions import extract_trajectories
from figureground.media import open_clip

# The columns of each descriptor in the authors' output.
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
# Two trajectories are the same if they end on one frame and are this close.
SCALE_TOLERANCE = 0.01
PLACE_TOLERANCE_PIXELS = 2
WARM_UP_FRAMES = 20


def find_partners(theirs, ours):
    """For each of their trajectories, the index of the same one of ours, or -1."""
    middles = ours.points.mean(1)
    partners = []
    for frame, place, scale in zip(
        theirs["end_frame"], theirs["mean_xy"], theirs["scale"], strict=True
    ):
        same_scale = np.abs(ours.scale - scale) < SCALE_TOLERANCE
        alike = np.flatnonzero((ours.frame == frame) & same_scale)
        apart = np.linalg.norm(middles[alike] - place, axis=1)
        is_near = len(alike) and apart.min() <= PLACE_TOLERANCE_PIXELS
        partners.append(alike[apart.argmin()] if is_near else -1)
    return np.array(partners)


def agreement() -> None:
    for name, clip in CLIPS.items():
        with np.load(needs.AUTHORS_TRAJECTORIES.path / f"{name}.npz") as file:
            theirs = dict(file)
        frames = islice(open_clip(needs.ACTION_SAMPLES.path / clip), int(theirs["last_frame"]) + 1)
        ours = extract_trajectories(frames, preset="paper")
        partners = find_partners(theirs, ours)
        sampled = partners[theirs["row_index"]]  # their descriptors are kept for some rows only
        cosines = {}
        for part, (first, end) in PARTS.items():
            one = getattr(ours, part)[sampled[sampled >= 0]]
            other = theirs["rows"][sampled >= 0, first:end].astype(float)
            lengths = np.linalg.norm(one, axis=1) * np.linalg.norm(other, axis=1)
            cosines[part] = round(float(np.mean((one * other).sum(1) / lengths)), 3)
        found = np.mean(partners >= 0)
        print(
            f"{name}: {len(ours)} against {theirs['count']}, {found:.1%} found;",
            cosines,
            flush=True,
        )


def speed() -> None:
    yardstick = measure_yardstick()
    diving = list(open_clip(needs.ACTION_SAMPLES.path / CLIPS["ucf_diving"]))
    for size in (320, 240), (160, 120), (640, 480):
        frames = [cv2.resize(frame, size, interpolation=cv2.INTER_CUBIC) for frame in diving]
        for preset, threads in ("fast", 1), ("fast", 2), ("paper", 1):
            extract_trajectories(frames[:WARM_UP_FRAMES], preset=preset, threads=threads)
            began = time.perf_counter()
            count = len(extract_trajectories(frames, preset=preset, threads=threads))
            cost = (time.perf_counter() - began) / len(frames) / yardstick
            print(
                f"{size}, {preset}, {threads} threads: {cost:.3f} yardsticks a frame, {count}",
                flush=True,
            )


def main() -> None:
    parse_arguments(__doc__, [needs.ACTION_SAMPLES, needs.AUTHORS_TRAJECTORIES])
    agreement()
    speed()


if __name__ == "__main__":
    main()
