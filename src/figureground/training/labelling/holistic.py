"""Joints and palms from MediaPipe Holistic, which runs in another Python environment."""

import pickle
import subprocess
from pathlib import Path

import numpy as np

from figureground._core.errors import UsageError
from figureground._core.types import Floats, Pixels

LANDMARKS = 35
FACE = slice(0, 11)
# The wrist, little finger and index finger of the pose model: left, then right.
HAND_JOINTS = [[15, 17, 19], [16, 18, 20]]
PALMS = [33, 34]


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
