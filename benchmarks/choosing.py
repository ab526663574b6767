"""What `matte --subject` keeps of the chosen person and of the other, and the time that it adds.

crossing, passing, returning   two keyed presenters, moved through a room
webcam                         two men side by side, in the frames that have model-labelled masks
speed                          at 1080p; run it on an idle machine
"""

import resource
import statistics
from functools import partial
from pathlib import Path

import numpy as np
from cases import clips, meetings
from cases.caching import derive
from harness import needs
from harness.arguments import parse_arguments
from harness.running import run

import figureground
from figureground.media import open_clip, read_image
from figureground.vision.shapes import middle_of

REPEATS = 3
BETWEEN_THE_MEN = 775  # the column that parts them in two_at_a_webcam


def kept(clip: Path, scratch: Path, **options: object) -> np.ndarray:
    """The alpha of every frame, in 0..1."""
    figureground.matte(clip, scratch / "alpha.mkv", alpha_only=True, overwrite=True, **options)
    return np.array([frame[..., 0] for frame in open_clip(scratch / "alpha.mkv")]) / np.float32(255)


def report(label: str, alpha: np.ndarray, chosen: np.ndarray, other: np.ndarray) -> None:
    worst = (alpha * other).sum((1, 2)).max() / other.sum((1, 2)).max()
    print(
        f"{label}: {alpha[chosen].mean():.1%} of them is kept, and {alpha[other].mean():.2%} of "
        f"the other ({worst:.1%} in the worst frame)",
        flush=True,
    )


def meeting(kind: str, scratch: Path) -> None:
    for clip in meetings.meetings(scratch):
        if clip.stem.startswith(kind):
            truth = np.load(clip.with_name(f"{clip.stem}_truth.npz"))
            for who, other in ("front", "behind"), ("behind", "front"):
                alpha = kept(clip, scratch, subject=middle_of(truth[who][0]))
                report(f"{clip.stem}, {who}", alpha, truth[who], truth[other])


def webcam(scratch: Path) -> None:
    clip = needs.REAL.path / "two_at_a_webcam.mp4"
    masks = {int(path.stem[-3:]): path for path in sorted(clip.parent.glob(f"{clip.stem}_*.png"))}
    both = np.array([read_image(path)[..., 0] == 255 for path in masks.values()])
    is_left = np.arange(both.shape[2]) < BETWEEN_THE_MEN
    for who, side in ("left", is_left), ("right", ~is_left):
        alpha = kept(clip, scratch, subject=middle_of(both[0] & side))[list(masks)]
        report(f"{clip.stem}, {who}", alpha, both & side, both & ~side)


def timed(*arguments: object) -> np.ndarray:
    """The seconds on the clock, and of CPU."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    seconds = run(*arguments).seconds
    return np.array([seconds, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before])


def speed(scratch: Path) -> None:
    def enlarged(source: Path, options: str = "-preset veryfast -crf 20") -> Path:
        return derive(source, scratch / f"1080p-{source.name}", f"-s 1920x1080 {options}")

    tripod = clips.standard_clips(scratch) / "tripod.mp4"
    truths = list(map(middle_of, true_masks(tripod, 0, clips.FRAMES - 1)))
    last = (clips.FRAMES - 1) / clips.RATE
    crossing = meetings.meetings(scratch)[0]
    plate = enlarged(crossing.with_name(f"{crossing.stem}_plate.png"), "")
    for label, clip, options, subject in [
        ("one person, a plate", tripod, (), "{},{}".format(*truths[0])),
        ("the same, chosen in the last frame", tripod, (), "{},{}@{}".format(*truths[1], last)),
        ("two at a webcam", enlarged(needs.REAL.path / "two_at_a_webcam.mp4"), (), "675,825"),
        ("crossing", enlarged(crossing), (), "384,700"),
        ("crossing, a plate", enlarged(crossing), ("--plate", plate), "384,700"),
    ]:
        line = "matte", clip, "-o", scratch / "out.mp4", "--background", "black", "--overwrite"
        run(*line, *options, "--end", "0.1")  # compiles its kernels
        ratios = [
            timed(*line, *options, "--subject", subject) / timed(*line, *options)
            for _ in range(REPEATS)
        ]
        clock, cpu = (statistics.median(one) - 1 for one in np.transpose(ratios))
        print(f"{label}: {clock:+.0%} time, {cpu:+.0%} CPU", flush=True)


def true_masks(clip: Path, *numbers: int) -> list[np.ndarray]:
    alphas = open_clip(clip.with_name(f"{clip.stem}_alpha.mkv"))
    return [alpha[..., 0] > 127 for number, alpha in enumerate(alphas) if number in numbers]


def main() -> None:
    cases = {kind: partial(meeting, kind) for kind in meetings.PATHS}
    cases |= {"webcam": webcam, "speed": speed}
    wanted = dict.fromkeys(meetings.PATHS, meetings.NEEDS) | {
        "webcam": [needs.REAL],
        "speed": [*meetings.NEEDS, *clips.NEEDS, needs.REAL, needs.FFMPEG],
    }
    arguments = parse_arguments(__doc__, cases=wanted)
    for name, case in cases.items():
        if arguments.wants(name):
            case(arguments.scratch)


if __name__ == "__main__":
    main()
