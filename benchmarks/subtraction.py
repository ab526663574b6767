"""F-measure and time of each background subtractor beside OpenCV's MOG2, and memory at 1080p."""

import time
from pathlib import Path

import cv2
import numpy as np
from cases import clips
from cases.caching import ten_times_as_long
from cases.public import scored_frames
from harness import needs
from harness.arguments import parse_arguments
from harness.running import run

import figureground
from figureground.background import MixtureSubtractor, Subtractor
from figureground.media import open_clip
from figureground.metrics import MaskCounts, mask_counts

LIVE = {
    "MOG2": lambda: cv2.createBackgroundSubtractorMOG2().apply,
    "MixtureSubtractor": lambda: MixtureSubtractor(threads=1).update,
    "Subtractor": lambda: Subtractor().update,
}
WARM_UP_FRAMES = 30
LARGE_SECONDS = 4  # of the 1080p clip, held in memory


def live(make, frames, truths=(), first=0):
    """The F-measure from index `first` to the last of `truths`, and the seconds of all updates."""
    update = make()
    counts = MaskCounts()
    seconds = 0
    for index, frame in enumerate(frames):
        began = time.perf_counter()
        mask = update(frame)
        seconds += time.perf_counter() - began
        if first <= index < len(truths):
            counts += mask_counts(mask if mask.dtype == bool else mask == 255, truths[index])
    return counts.measures["f"], seconds


def sequences(scratch: Path) -> None:
    scores = []
    for folder in sorted(needs.MOTION.path.glob("*/")):
        clip = folder / "input.mp4"
        truth = folder / "truth.mkv"
        first, last = scored_frames(folder)
        frames = list(open_clip(clip))
        truths = [one[..., 0].copy() for one in open_clip(truth)]
        for make in LIVE.values():
            live(make, frames[:WARM_UP_FRAMES])
        results = {
            name: live(make, frames, truths[:last], first - 1) for name, make in LIVE.items()
        }
        masks = scratch / "masks.mkv"
        seconds = run("subtract", clip, "-o", masks, "--threads", 1, "--overwrite").seconds
        (report,) = figureground.score_masks(masks, truth, frames=(first, last))
        results["subtract"] = report.counts.measures["f"], seconds
        unit = results["MOG2"][1]
        cells = (f"{name} {f:.3f} in {spent / unit:.2f}" for name, (f, spent) in results.items())
        print(
            f"{folder.name}, {len(frames)} frames, MOG2 {1000 * unit / len(frames):.2f} ms:",
            *cells,
            sep="  ",
            flush=True,
        )
        scores.append([f for f, _ in results.values()])
    print("mean F:", dict(zip(results, np.mean(scores, 0).round(3).tolist(), strict=True)))


def large(scratch: Path) -> None:
    source = clips.standard_clips(scratch) / "tripod.mp4"
    frames = [frame.pixels for frame in open_clip(source).timed(0, LARGE_SECONDS)]
    print(
        "1080p, ms a frame:",
        {name: round(1000 * live(make, frames)[1] / len(frames), 1) for name, make in LIVE.items()},
    )
    del frames
    for clip in source, ten_times_as_long(source, scratch):
        for command, name in ("subtract", "masks.mkv"), ("plate", "plate.png"):
            done = run(command, clip, "-o", scratch / name, "--overwrite")
            print(
                f"{command} {clip.name}, all cores: {done.seconds:.1f} s, {done.megabytes:.0f} MB",
                flush=True,
            )


def main() -> None:
    scratch = parse_arguments(__doc__, [needs.MOTION, *clips.NEEDS, needs.FFMPEG]).scratch
    cv2.setNumThreads(1)
    sequences(scratch)
    large(scratch)


if __name__ == "__main__":
    main()
