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


def studio(frame: np.ndarray) -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        write_image(photo := Path(folder, "walk.png"), frame)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        with serving(photo, 0, None) as address:
            page.goto(address)
            page.wait_for_selector("#photo-hint")
            drags = [
                ("b", 680, 195, 890, 630),
                ("k", 778, 320, 780, 400),
                ("k", 803, 252, 804, 272),
                ("k", 790, 242, 748, 258),
                ("k", 868, 404, 869, 405),
                ("r", 730, 229, 758, 227),
                ("r", 742, 296, 756, 294),
                ("r", 838, 222, 838, 303),
                ("r", 722, 217, 838, 217),
                ("r", 722, 306, 756, 306),
                ("r", 690, 519, 725, 519),
            ]
            for key, *ends in drags:
                page.keyboard.press(key)
                page.mouse.move(*ends[:2])
                page.mouse.down()
                page.mouse.move(*ends[2:], steps=5)
                page.mouse.up()
                page.wait_for_timeout(1000)
            page.screenshot(path=ROOT / "docs/studio.jpg", quality=85)


if __name__ == "__main__":
    walk = list(open_clip(ROOT / "examples/walk.mp4"))
    subtraction(walk)
    skin()
    studio(walk[60])
