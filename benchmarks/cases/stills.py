"""Cut-outs laid over photos, so that the alpha is known.

tripod/ and casual/ hold NAME_img.png and its plate NAME_back.png at 1280x720; truth/ holds the
alphas. A tripod plate differs from the scene by sensor noise and a little exposure. A casual plate
is also shifted, turned, scaled, sheared and gamma-shifted, and the subject casts a shadow.
"""

import zlib
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from harness import needs
from numpy.typing import NDArray
from PIL import Image, ImageOps

from .caching import made_once

Floats = NDArray[np.float32]

NEEDS = (needs.FOREGROUNDS, needs.BACKGROUNDS)
CONDITIONS = ("tripod", "casual")
WIDTH = 1280
HEIGHT = 720
MARGIN = 64  # of scene around the frame, for the camera to move into
SUBJECTS_PER_SOURCE = 15  # the first of each source, which training holds out

# Standard deviations of a casual plate, after the tests of Sengupta et al. (2020).
TURN_DEGREES = 1.3
SCALE = 0.01
SHEAR = 0.005
SHIFT_PIXELS = 3
GAMMA = 0.12

EXPOSURE = 0.01  # standard deviation of any plate's gain
NOISE_LEVELS = (2, 4)  # range of the sensor noise's standard deviation
JPEG_QUALITY = 92
SUBJECT_PLACES = (0.2, 0.8)  # range, as a share of the free width
SHADOW_RIGHT_PIXELS = (-120, 120)
SHADOW_DOWN_PIXELS = (0, 50)
SHADOW_BLUR_PIXELS = 14
SHADOW_DEPTHS = (0.1, 0.35)


def pictures(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*/*") if path.suffix in {".png", ".jpg", ".webp"})


def place_subject(path: Path, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Colour and alpha of a cut-out standing on the bottom edge, somewhere along it."""
    subject = ImageOps.contain(Image.open(path).convert("RGBA"), (WIDTH, HEIGHT))
    canvas = Image.new("RGBA", (WIDTH, HEIGHT))
    left = round((WIDTH - subject.width) * rng.uniform(*SUBJECT_PLACES))
    canvas.paste(subject, (left, HEIGHT - subject.height))
    rgba = np.asarray(canvas, np.float32) / 255
    return rgba[..., :3], rgba[..., 3]


def view(scene: Floats, rng: np.random.Generator, *, handheld: bool) -> Floats:
    """What the camera sees of a scene that is MARGIN larger than the frame on each side."""
    centre = (scene.shape[1] / 2, scene.shape[0] / 2)
    warp = cv2.getRotationMatrix2D(centre, 0, 1)
    if handheld:
        warp = cv2.getRotationMatrix2D(centre, rng.normal(0, TURN_DEGREES), rng.normal(1, SCALE))
        warp[0, 1] += rng.normal(0, SHEAR)
        warp[:, 2] += rng.normal(0, SHIFT_PIXELS, 2)
    warp[:, 2] -= MARGIN
    seen = cv2.warpAffine(
        scene, warp, (WIDTH, HEIGHT), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT
    )
    return np.clip(seen, 0, 1).astype(np.float32)


def shadow(alpha: Floats, rng: np.random.Generator) -> Floats:
    """The share of light left where the subject's soft shadow falls."""
    right = rng.uniform(*SHADOW_RIGHT_PIXELS)
    down = rng.uniform(*SHADOW_DOWN_PIXELS)
    moved = cv2.warpAffine(alpha, np.array([[1, 0, right], [0, 1, down]]), (WIDTH, HEIGHT))
    cast = cv2.GaussianBlur(moved, (0, 0), SHADOW_BLUR_PIXELS)
    return (1 - rng.uniform(*SHADOW_DEPTHS) * cast[..., None]).astype(np.float32)


def save_photo(light: Floats, path: Path, rng: np.random.Generator) -> None:
    """Add sensor noise and JPEG loss, then store the result without further loss."""
    noisy = light * 255 + rng.normal(0, rng.uniform(*NOISE_LEVELS), light.shape)
    pixels = np.clip(np.rint(noisy[..., ::-1]), 0, 255).astype(np.uint8)
    jpeg = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1]
    cv2.imwrite(str(path), cv2.imdecode(jpeg, cv2.IMREAD_COLOR))


def write_subject(subject: Path, backgrounds: list[Path], folder: Path) -> None:
    """One subject in both conditions. Its name seeds all that is random."""
    name = f"{subject.parent.name}-{subject.stem}"
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    colour, alpha = place_subject(subject, rng)
    photo = Image.open(backgrounds[rng.integers(len(backgrounds))]).convert("RGB")
    size = (WIDTH + 2 * MARGIN, HEIGHT + 2 * MARGIN)
    scene = np.asarray(ImageOps.fit(photo, size), np.float32) / 255
    cv2.imwrite(str(folder / f"truth/{name}.png"), np.rint(alpha * 255).astype(np.uint8))
    for condition in CONDITIONS:
        casual = condition == "casual"
        behind = view(scene, rng, handheld=False)
        plate = view(scene, rng, handheld=casual)
        if casual:
            behind = behind * shadow(alpha, rng)
            plate = plate ** rng.normal(1, GAMMA)
        frame = colour * alpha[..., None] + behind * (1 - alpha[..., None])
        save_photo(frame, folder / f"{condition}/{name}_img.png", rng)
        save_photo(plate * rng.normal(1, EXPOSURE), folder / f"{condition}/{name}_back.png", rng)


def make(
    foregrounds: Path, backgrounds: Path, folder: Path, per_source: int = SUBJECTS_PER_SOURCE
) -> None:
    """Fill `folder`. The other two hold a folder of pictures for each source."""
    for name in (*CONDITIONS, "truth"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    photos = pictures(backgrounds)
    by_source = defaultdict(list)
    for path in pictures(foregrounds):
        by_source[path.parent.name].append(path)
    for subjects in by_source.values():
        for subject in subjects[:per_source]:
            write_subject(subject, photos, folder)


def standard_stills(scratch: Path) -> Path:
    """The stills of the published figures."""
    return made_once(
        scratch / "cases",
        lambda folder: make(needs.FOREGROUNDS.path, needs.BACKGROUNDS.path, folder),
    )
