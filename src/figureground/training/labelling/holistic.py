"""Joints and palms from MediaPipe Holistic, which runs in another Python environment."""

import pickle
import subprocess
from pathlib import Path

import cv2
import numpy as np

from figureground._core.errors import UsageError
from figureground._core.types import Floats, Pixels
from figureground.vision.boxes import index_around

LANDMARKS = 35
FACE = slice(0, 11)
# The wrist, little finger and index finger of the pose model: left, then right.
HAND_JOINTS = [[15, 17, 19], [16, 18, 20]]
PALMS = [33, 34]
_MOST_POSES = 3  # of a picture; MediaPipe is slow
_SMALLEST_POSE = 100  # pixels; MediaPipe fails on fewer
_CONTEXT = 0.2  # of a person's length, on each side


class Holistic:
    """`holistic_worker`, running under `python`. Call `close` to end it."""

    def __init__(self, python: Path) -> None:
        self._failure = UsageError(
            f"{python}: cannot run MediaPipe; give `mediapipe` the Python of an environment "
            "that has mediapipe==0.10.21."
        )
        try:
            self._worker = subprocess.Popen(
                [python, "-I", Path(__file__).with_name("holistic_worker.py")],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        except OSError as error:
            raise self._failure from error

    def poses(self, picture: Pixels, people: Pixels, count: int) -> Floats:
        """`Label.landmarks` of the largest of the `count` who are numbered in `people`."""
        landmarks = np.full((count, LANDMARKS, 3), np.nan, np.float32)
        areas = np.bincount(people.ravel(), minlength=count + 1)[1 : count + 1]
        for index in np.argsort(-areas)[:_MOST_POSES]:
            person = people == index + 1
            length = max(cv2.boundingRect(person.view(np.uint8))[2:])
            if length < _SMALLEST_POSE:
                continue
            window = index_around(person, round(_CONTEXT * length))
            # MediaPipe reads one person a picture, so the others are painted out.
            others = (people != 0) & ~person
            alone = np.where(others[window][..., None], np.uint8(128), picture[window])
            landmarks[index] = self.landmarks(alone)
            landmarks[index, :, :2] += (window[1].start, window[0].start)
        return landmarks

    def landmarks(self, picture: Pixels) -> Floats:
        """float32 (35, 3) for the main person, in pixels, as `Label.landmarks` has them."""
        assert self._worker.stdin and self._worker.stdout
        try:
            pickle.dump((picture.shape, picture.tobytes()), self._worker.stdin)
            self._worker.stdin.flush()
            rows = pickle.load(self._worker.stdout)
        except (OSError, EOFError) as error:
            raise self._failure from error
        return (np.array(rows) * (*picture.shape[1::-1], 1)).astype(np.float32)

    def close(self) -> None:
        self._worker.communicate()
