"""Error and time of GrabCut beside five iterations of OpenCV's, on one thread."""

import time
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from cases.public import msrc_photos
from harness import needs
from harness.arguments import parse_arguments
from harness.running import run
from scoring.masks import SUBJECT, UNSCORED, iou

from figureground.cutout import grabcut
from figureground.media import write_image

OPENCV_ITERATIONS = 5
FAILED_BELOW_IOU = 0.5
BOX_GROWTH = 0.15  # of a box's side, on each side
NOISE_LEVELS = 3  # the most that an enlarged photo's noise adds or takes
LARGE_PHOTO = 33  # its place in the order of names
LARGE_PIXELS = 12e6


class Case(NamedTuple):
    image: np.ndarray
    truth: np.ndarray
    box: tuple[int, int, int, int]


def opencv(image, box):
    cv2.setRNGSeed(0)
    # OpenCV needs some background.
    whole = box[2:] == image.shape[1::-1]
    inset = (1, 1, box[2] - 2, box[3] - 2) if whole else box
    labels, *_ = cv2.grabCut(
        image, None, inset, None, None, OPENCV_ITERATIONS, cv2.GC_INIT_WITH_RECT
    )
    return labels & 1 > 0


METHODS = {
    "OpenCV": opencv,
    "default": lambda image, box: grabcut(image, box=box),
    "exact": lambda image, box: grabcut(image, box=box, exact=True),
}


def with_grown_box(case: Case) -> Case:
    x, y, width, height = case.box
    left = max(0, round(x - BOX_GROWTH * width))
    top = max(0, round(y - BOX_GROWTH * height))
    right = min(case.truth.shape[1], round(x + (1 + BOX_GROWTH) * width))
    bottom = min(case.truth.shape[0], round(y + (1 + BOX_GROWTH) * height))
    return case._replace(box=(left, top, right - left, bottom - top))


def compare(label, cases, names=tuple(METHODS)) -> None:
    for name in names:
        errors = []
        overlaps = []
        wrong = 0
        seconds = 0
        for image, truth, box in cases:
            began = time.perf_counter()
            mask = METHODS[name](image, box)
            seconds += time.perf_counter() - began
            x, y, width, height = box
            scored = truth != UNSCORED
            missed = (mask != (truth == SUBJECT)) & scored
            inside = np.s_[y : y + height, x : x + width]
            errors.append(missed[inside].sum() / scored[inside].sum())
            overlaps.append(iou(mask, truth))
            wrong += missed.sum()
        failed = np.sum(np.array(overlaps) < FAILED_BELOW_IOU)
        print(
            f"{label}, {name}: {np.mean(errors):.2%} of the box, {wrong} wrong pixels, lowest IoU "
            f"{min(overlaps):.2f} ({failed} below {FAILED_BELOW_IOU}), "
            f"{1000 * seconds / len(cases):.1f} ms",
            flush=True,
        )


def enlarged(case: Case, pixels: float) -> Case:
    """A case at another size, with a sensor's noise."""
    image, truth, box = case
    scale = np.sqrt(pixels / truth.size)
    image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    noise = np.random.default_rng(0).integers(-NOISE_LEVELS, NOISE_LEVELS + 1, image.shape, np.int8)
    truth = cv2.resize(truth, image.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    box = tuple(int(scale * side) for side in box)
    return Case(cv2.add(image, noise, dtype=cv2.CV_8U), truth, box)


def large(scratch: Path, case: Case) -> None:
    compare("12 MP", [case], ["OpenCV", "default"])
    write_image(scratch / "large.jpg", case.image)
    line = "cut", scratch / "large.jpg", "-o", scratch / "cut.png", "--overwrite"
    for options in (), ("--soft",):
        done = run(*line, *options, "--box", ",".join(map(str, case.box)))
        print(f"the command at 12 MP {options}: {done.seconds:.1f} s, {done.megabytes:.0f} MB")


def main() -> None:
    scratch = parse_arguments(__doc__, [needs.MSRC]).scratch
    cv2.setNumThreads(1)
    cases = [Case(photo, truth, box) for _, photo, truth, box in msrc_photos()]
    compare("warm-up", cases[:1], ["exact", "default"])
    compare("MSRC", cases)
    compare("boxes grown", list(map(with_grown_box, cases)), ["OpenCV", "default"])
    large(scratch, enlarged(cases[LARGE_PHOTO], LARGE_PIXELS))


if __name__ == "__main__":
    main()
