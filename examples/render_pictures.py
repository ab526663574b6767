"""Draw the pictures of the docs from generated footage. The studio's needs Chromium."""

import shutil
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
from playwright.sync_api import sync_playwright

from figureground.background import (
    MixtureSubtractor,
    SignerSubtractor,
    Subtractor,
    estimate_plate,
)
from figureground.media import open_clip, write_image
from figureground.studio.server import serving

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))


def write_row(name: str, pictures: list[np.ndarray], width: int) -> None:
    shown = [one if one.ndim == 3 else np.dstack([one] * 3) for one in pictures]
    row = np.hstack(shown)
    scale = width / row.shape[1]
    write_image(
        ROOT / "docs" / name,
        cv2.resize(row, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA),
    )


def subtraction(frames: list[np.ndarray]) -> None:
    plate = estimate_plate(frames)
    subtractor, mixture = Subtractor(plate), MixtureSubtractor()
    for frame in frames[:70]:
        mask = subtractor.update(frame)
        mixture.update(frame)
    write_row(
        "subtraction.jpg", [frame, plate.image, mask * np.uint8(255), mixture.age_picture], 1280
    )


def skin() -> None:
    from footage import Signer
    from stand_ins import DrawnSigner

    frames = Signer().frames()
    subtractor = SignerSubtractor(frames, people=DrawnSigner())
    mask = subtractor.update(frames[3])
    kept = frames[3] * mask[..., None]
    write_row("skin.jpg", [frames[3], kept], 640)


def studio() -> None:
    from browsing import User

    with (
        tempfile.TemporaryDirectory() as folder,
        serving(Path(folder), ROOT / "examples/walk.mp4") as served,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        user = User(browser.new_page(viewport={"width": 1280, "height": 660}), Path(folder))
        user.page.set_default_timeout(0)
        user.go_to(served.address)
        user.give("plate-file", ROOT / "examples/plate.jpg")
        user.set("Time", 1.5)
        user.press("Start here")
        user.set("Time", 2)
        user.press("End here")
        user.export()
        user.choose("Compare")
        user.set("Split", 0.3)
        user.page.screenshot(path=ROOT / "docs/studio.jpg", quality=85)


if __name__ == "__main__":
    walk = list(open_clip(ROOT / "examples/walk.mp4"))
    subtraction(walk)
    skin()
    studio()
