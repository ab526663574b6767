"""MediaPipe Holistic behind a pipe: pictures in, landmarks out, both pickled.

MediaPipe pins an old NumPy, so this runs in an environment of its own and imports nothing of ours.
"""

import pickle
import sys

import mediapipe
import numpy as np

_PALM_POINTS = (0, 5, 9, 13, 17)  # the wrist and the four knuckles
_MISSING = [float("nan")] * 3


def main() -> None:
    holistic = mediapipe.solutions.holistic.Holistic(static_image_mode=True)
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        shape, pixels = pickle.load(sys.stdin.buffer)
        found = holistic.process(np.frombuffer(pixels, np.uint8).reshape(shape))
        rows = [_MISSING] * 33
        if found.pose_landmarks:
            rows = [[p.x, p.y, p.visibility] for p in found.pose_landmarks.landmark]
        for hand in (found.left_hand_landmarks, found.right_hand_landmarks):
            if hand:
                points = [[hand.landmark[i].x, hand.landmark[i].y, 1] for i in _PALM_POINTS]
                rows.append(np.mean(points, axis=0).tolist())
            else:
                rows.append(_MISSING)
        pickle.dump(rows, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
