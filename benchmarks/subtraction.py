"""F-measure and time of each subtractor beside OpenCV's MOG2, on one thread. Needs ffmpeg."""

import json
import time

import cv2
import numpy as np
from common import Folders, derive, parse_folders, run

import figureground
from figureground.background import MixtureSubtractor, Subtractor
from figureground.media import open_clip
from figureground.metrics import MaskCounts, mask_counts

LIVE = {
    "MOG2": lambda: cv2.createBackgroundSubtractorMOG2().apply,
    "MixtureSubtractor": lambda: MixtureSubtractor(threads=1).update,
    "Subtractor": lambda: Subtractor().update,
}


def live(make, frames, truths=(), first=0):
    """The F-measure, and the seconds of all updates."""
    update, counts, seconds = make(), MaskCounts(), 0
    for index, frame in enumerate(frames):
        began = time.perf_counter()
        mask = update(frame)
        seconds += time.perf_counter() - began
        if first <= index < len(truths):
            counts += mask_counts(mask if mask.dtype == bool else mask == 255, truths[index])
    return counts.measures["f"], seconds


def sequences(folders: Folders) -> None:
    scores = []
    for folder in sorted((folders.material / "data/motion").glob("*/")):
        meta, clip, truth = (
            json.loads((folder / "meta.json").read_text()),
            folder / "input.mp4",
            folder / "truth.mkv",
        )
        frames, truths = list(open_clip(clip)), [one[..., 0].copy() for one in open_clip(truth)]
        for make in LIVE.values():
            live(make, frames[:30])
        results = {
            name: live(make, frames, truths[: meta["scored_last"] + 1], meta["scored_first"])
            for name, make in LIVE.items()
        }
        masks = folders.work / "masks.mkv"
        seconds = run("subtract", clip, "-o", masks, "--threads", 1, "--overwrite").seconds
        span = meta["scored_first"] + 1, meta["scored_last"] + 1
        results["subtract"] = (
            figureground.score_masks(masks, truth, frames=span)[0].counts.measures["f"],
            seconds,
        )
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


def large(folders: Folders) -> None:
    source = folders.clips() / "tripod.mp4"
    frames = [frame.pixels for frame in open_clip(source).timed(0, 4)]
    print(
        "1080p, ms a frame:",
        {name: round(1000 * live(make, frames)[1] / len(frames), 1) for name, make in LIVE.items()},
    )
    del frames
    long = derive(source, folders.work / "long.mp4", "-c copy", "-stream_loop 9")
    for clip in source, long:
        for command, name in ("subtract", "masks.mkv"), ("plate", "plate.png"):
            done = run(command, clip, "-o", folders.work / name, "--overwrite")
            print(
                f"{command} {clip.name}, all cores: {done.seconds:.1f} s, {done.megabytes:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    cv2.setNumThreads(1)
    given = parse_folders(__doc__)
    sequences(given)
    large(given)
