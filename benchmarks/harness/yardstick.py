"""Print the seconds that a fixed job takes here. Times in this unit compare across machines."""

import statistics
import timeit

import cv2
import numpy as np

SHAPE = (480, 640)
REPEATS = 15
# Pyramid scale, levels, window, iterations, polynomial size and sigma, flags: OpenCV's example.
FARNEBACK = (0.5, 3, 15, 3, 5, 1.2, 0)


def yardstick() -> float:
    """Median wall time of one Farneback flow at 640x480 on one thread."""
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    noise = np.random.default_rng(0).integers(0, 256, SHAPE, np.uint8)
    first = cv2.GaussianBlur(noise, (0, 0), 2)
    second = np.roll(first, 2, axis=1)
    times = timeit.repeat(
        lambda: cv2.calcOpticalFlowFarneback(first, second, None, *FARNEBACK),
        number=1,
        repeat=REPEATS,
    )
    cv2.setNumThreads(threads)
    return statistics.median(times)


if __name__ == "__main__":
    print(f"{yardstick():.4f}")
