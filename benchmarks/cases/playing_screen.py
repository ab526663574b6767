"""A clip with a screen that plays pictures, and is dark in the plate. Training has no such thing.

frames/ is the clip, frames_back.png its plate, and truth/ the alpha from ADAPTED_SECONDS on.
"""

from pathlib import Path

import cv2
import numpy as np
from harness import needs

from figureground.media import read_image, write_image

from .public import held_out_rooms

SIZE = (960, 540)
FRAMES = 200
RATE = 25
ADAPTED_SECONDS = 6
SCREEN = np.s_[90:250, 560:840]
DARK_LEVEL = 20
FRAMES_PER_PICTURE = 15
SCROLL_PIXELS = 4  # a frame
SUBJECT_HEIGHT = 480
NOISE_LEVEL = 2  # standard deviation


def make(folder: Path, *, playing: bool) -> None:
    rng = np.random.default_rng(0)
    room, *pictures = (
        cv2.resize(read_image(path), SIZE, interpolation=cv2.INTER_AREA)
        for path in held_out_rooms()[1:]
    )
    person = read_image(sorted(needs.FOREGROUNDS.path.glob("ccp/*.webp"))[1], alpha=True)
    room[SCREEN] = DARK_LEVEL
    screen_height, screen_width = room[SCREEN].shape[:2]
    write_image(folder / "frames_back.png", room)
    for index in range(FRAMES):
        time = index / RATE
        scene = room.copy()
        if playing:
            picture = pictures[index // FRAMES_PER_PICTURE % len(pictures)][::3, ::3]
            scrolled = np.roll(picture, SCROLL_PIXELS * index, 1)
            scene[SCREEN] = scrolled[:screen_height, :screen_width]
        pose = cv2.getRotationMatrix2D((0, 0), 4 * np.sin(2.3 * time), SUBJECT_HEIGHT / len(person))
        pose[:, 2] = 400 + 330 * np.sin(1.9 * time), 40  # to and fro, across the screen
        rgba = cv2.warpAffine(person, pose, SIZE)
        alpha = rgba[..., 3:] / 255
        noise = rng.normal(0, NOISE_LEVEL, scene.shape)
        frame = alpha * rgba[..., :3] + (1 - alpha) * scene + noise
        write_image(folder / f"frames/{index:04}.png", frame.clip(0, 255).astype(np.uint8))
        if time >= ADAPTED_SECONDS:
            write_image(folder / f"truth/{index:04}.png", rgba[..., 3])
