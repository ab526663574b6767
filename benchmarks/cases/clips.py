"""1080p clips of a cut-out laid over a photo, so that the alpha is known.

tripod.mp4 and handheld.mp4 each come with a plate NAME_back.png and the truth NAME_alpha.mkv. In
both the subject sways and the exposure drifts; in the second the camera wanders too.
"""

from pathlib import Path

import av
import cv2
import numpy as np
from harness import needs
from numpy.typing import NDArray
from PIL import Image, ImageOps

from .caching import made_once
from .public import held_out_rooms

Pixels = NDArray[np.uint8]

NEEDS = (needs.FOREGROUNDS, needs.BACKGROUNDS)
WIDTH = 1920
HEIGHT = 1080
SIZE = (WIDTH, HEIGHT)
MARGIN = 96  # of scene around the frame, for the camera to move into
FRAMES = 300
RATE = 30
SHAKES = {"tripod": 0.0, "handheld": 1.0}
PLATE_SECONDS = -1  # when the plate is taken
NOISE_LEVEL = 2.5  # standard deviation
NOISE_OFFSETS = 64  # each frame cuts its noise from one field, at a random offset below this
BT709 = 1  # FFmpeg's number for it

# Amplitudes of the motions. Each is a sine, and their rates differ so that no pose repeats.
ZOOM = 0.01
WANDER_PIXELS = (24, 12)
TREMOR_PIXELS = 1.5
LEAN_DEGREES = 4
SWAY_PIXELS = 380
EXPOSURE_DRIFT = 0.08
SUNK_PIXELS = 50  # keeps the subject's lower edge out of the frame as it leans


def camera(scene: Pixels, time: float, shake: float) -> Pixels:
    """The view at `time` seconds; `shake` is 0 on a tripod and 1 in the hand."""
    centre = (scene.shape[1] / 2, scene.shape[0] / 2)
    degrees = shake * np.sin(0.9 * time)
    warp = cv2.getRotationMatrix2D(centre, degrees, 1 + shake * ZOOM * np.sin(time))
    wander = WANDER_PIXELS * np.array([np.sin(0.7 * time), np.sin(1.3 * time)])
    warp[:, 2] += shake * wander - MARGIN
    warp[:, 2] += shake * TREMOR_PIXELS * np.array([np.sin(23 * time), np.sin(31 * time)])
    return np.asarray(cv2.warpAffine(scene, warp, SIZE, flags=cv2.INTER_CUBIC), np.uint8)


def pose(subject: Pixels, time: float) -> Pixels:
    """The RGBA subject at `time` seconds."""
    height, width = subject.shape[:2]
    warp = cv2.getRotationMatrix2D((width / 2, height), LEAN_DEGREES * np.sin(2.1 * time), 1)
    warp[:, 2] += ((WIDTH - width) / 2 + SWAY_PIXELS * np.sin(0.8 * time), SUNK_PIXELS)
    return np.asarray(cv2.warpAffine(subject, warp, SIZE), np.uint8)


def write_clip(subject: Pixels, scene: Pixels, stem: Path, shake: float, frames: int) -> None:
    rng = np.random.default_rng(0)
    field_shape = (HEIGHT + NOISE_OFFSETS, WIDTH + NOISE_OFFSETS, 3)
    field = rng.normal(0, NOISE_LEVEL, field_shape).astype(np.int16)

    def expose(light: Pixels, gain: float) -> Pixels:
        y, x = rng.integers(0, NOISE_OFFSETS, 2)
        noise = field[y : y + HEIGHT, x : x + WIDTH]
        return np.asarray(cv2.addWeighted(light, gain, noise, 1, 0, dtype=cv2.CV_8U), np.uint8)

    Image.fromarray(expose(camera(scene, PLATE_SECONDS, shake), 1)).save(f"{stem}_back.png")
    with av.open(f"{stem}.mp4", "w") as video, av.open(f"{stem}_alpha.mkv", "w") as truth:
        colour = video.add_stream("libx264", RATE, {"crf": "20", "preset": "veryfast"})
        colour.width, colour.height = SIZE
        colour.pix_fmt = "yuv420p"
        colour.codec_context.colorspace = BT709
        matte = truth.add_stream("ffv1", RATE)
        matte.width, matte.height = SIZE
        matte.pix_fmt = "gray"
        for time in np.arange(frames) / RATE:
            rgba = pose(subject, time)
            alpha = np.ascontiguousarray(rgba[..., 3])
            weight = alpha.astype(np.float32) / 255
            front = np.ascontiguousarray(rgba[..., :3])
            light = cv2.blendLinear(front, camera(scene, time, shake), weight, 1 - weight)
            gain = 1 + EXPOSURE_DRIFT * np.sin(0.6 * time)
            frame = av.VideoFrame.from_ndarray(expose(light, gain), "rgb24")
            video.mux(colour.encode(frame.reformat(format="yuv420p", dst_colorspace="ITU709")))
            truth.mux(matte.encode(av.VideoFrame.from_ndarray(alpha, "gray")))
        video.mux(colour.encode())
        truth.mux(matte.encode())


def make(cutout: Path, background: Path, folder: Path, frames: int = FRAMES) -> None:
    """Fill `folder` with both clips of an RGBA cut-out before a photo."""
    folder.mkdir(parents=True, exist_ok=True)
    subject = ImageOps.contain(Image.open(cutout).convert("RGBA"), (WIDTH // 2, HEIGHT))
    standing = ImageOps.pad(subject, (subject.width, HEIGHT), centering=(0.5, 1))
    photo = Image.open(background).convert("RGB")
    scene = ImageOps.fit(photo, (WIDTH + 2 * MARGIN, HEIGHT + 2 * MARGIN))
    for name, shake in SHAKES.items():
        write_clip(np.asarray(standing), np.asarray(scene), folder / name, shake, frames)


def standard_clips(scratch: Path, source: str = "interfaces") -> Path:
    """The clips of a source's first subject, in a room that training holds out too."""
    cutout = min((needs.FOREGROUNDS.path / source).glob("*.webp"))
    return made_once(
        scratch / f"clips-{source}", lambda folder: make(cutout, held_out_rooms()[0], folder)
    )
