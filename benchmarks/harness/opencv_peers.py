"""What people would stitch together from OpenCV for each job.

    opencv_peers.py JOB INPUT OUTPUT [BOX]

Each does far less than our job does, except `cut`, so these are floors rather than rivals.
"""

import itertools
import sys

import cv2
import numpy as np

MEDIAN_FRAMES = 25
SKIN_BOX = (0, 133, 77), (255, 173, 127)  # the textbook limits of Y, Cr and Cb
# Pyramid scale, levels, window, iterations, polynomial size and sigma, flags: OpenCV's example.
FARNEBACK = (0.5, 3, 15, 3, 5, 1.2, 0)
GRABCUT_ITERATIONS = 5


def frames(path):
    capture = cv2.VideoCapture(path)
    while (frame := capture.read()[1]) is not None:
        yield frame


def write(path, pictures):
    first = next(pictures)
    codec = cv2.VideoWriter_fourcc(*("mp4v" if first.ndim == 3 else "FFV1"))
    writer = cv2.VideoWriter(path, codec, 30, first.shape[1::-1], first.ndim == 3)
    for picture in itertools.chain([first], pictures):
        writer.write(picture)
    writer.release()


def copy(source, output):
    """Decoding and encoding, with nothing between."""
    if source.endswith(".jpg"):
        cv2.imwrite(output, cv2.imread(source))
    else:
        write(output, frames(source))


def mog2(source, output):
    write(output, map(cv2.createBackgroundSubtractorMOG2().apply, frames(source)))


def median(source, output):
    count = int(cv2.VideoCapture(source).get(cv2.CAP_PROP_FRAME_COUNT))
    some = itertools.islice(frames(source), 0, None, max(1, count // MEDIAN_FRAMES))
    cv2.imwrite(output, np.median(list(some), 0).astype(np.uint8))


def colour_box(source, output):
    def skin(frame):
        return cv2.inRange(cv2.cvtColor(frame, cv2.COLOR_BGR2YCrCb), *SKIN_BOX)

    if source.endswith(".jpg"):
        cv2.imwrite(output, skin(cv2.imread(source)))
    else:
        subtractor = cv2.createBackgroundSubtractorMOG2()
        write(output, (skin(frame) & subtractor.apply(frame) for frame in frames(source)))


def farneback(source, output):
    """One flow a frame; the authors' extractor computes two at each of up to eight scales."""
    grays = (cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) for frame in frames(source))
    for before, after in itertools.pairwise(grays):
        cv2.calcOpticalFlowFarneback(before, after, None, *FARNEBACK)


def grabcut(source, output, box):
    image = cv2.imread(source)
    mask = np.zeros(image.shape[:2], np.uint8)
    rectangle = [*map(int, box.split(","))]
    cv2.grabCut(image, mask, rectangle, None, None, GRABCUT_ITERATIONS, cv2.GC_INIT_WITH_RECT)
    cv2.imwrite(output, np.dstack([image, 255 * (mask & 1)]))


JOBS = {job.__name__: job for job in (copy, mog2, median, colour_box, farneback, grabcut)}

if __name__ == "__main__":
    JOBS[sys.argv[1]](*sys.argv[2:])
