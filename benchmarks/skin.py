"""Skin masks of photos by tone, and the two signers' methods on the signing clips."""

import cv2
import numpy as np
from common import parse_folders, run

from figureground.background import SignerSubtractor, skin_mask
from figureground.media import open_clip, read_image
from figureground.metrics import MaskCounts, mask_counts
from figureground.vision import person_probability
from figureground.vision.shapes import grow


def photos(folder) -> None:
    pooled = {}
    for path in sorted((folder / "images").iterdir()):
        image, truth = read_image(path), read_image(folder / f"truth/{path.stem}.png")[..., 0] > 127
        lightness = np.median(cv2.cvtColor(image, cv2.COLOR_RGB2Lab)[truth, 0]) / 2.55
        tone = "dark" if lightness < 45 else "medium" if lightness < 60 else "light"
        counts = mask_counts(skin_mask(image), truth)
        for group in path.stem.split("_")[0], tone:
            pooled.setdefault(group, []).append(counts)
    for group, counts in pooled.items():
        measures = sum(counts, MaskCounts()).measures
        print(
            group,
            len(counts),
            {name: round(measures[name], 3) for name in ("f", "precision", "recall")},
        )


def clips(folder, work) -> None:
    for path in sorted((folder / "clips").iterdir()):
        frames = list(open_clip(path))
        reach = round(np.sqrt(frames[0].size / 3) / 100)
        for method in "reference", "mixture":
            subtractor = SignerSubtractor(frames, method=method)
            masks = [subtractor.update(frame) for frame in frames]
            # A second pass stands for a model that has settled.
            settled = [
                mask_counts(mask, subtractor.update(frame)).measures["f"]
                for mask, frame in zip(masks, frames, strict=True)
            ]
            removed = []
            for mask, frame in list(zip(masks, frames, strict=True))[::6]:
                own = grow(subtractor.skin.mask(frame) & (person_probability(frame) > 0.5), reach)
                removed.append(1 - mask[~own].mean())
            done = run("skin", path, "-o", work / "skin.mkv", "--method", method, "--overwrite")
            print(
                f"{path.stem}, {method}: removed {1 - np.mean(masks):.1%} of the picture, "
                f"{np.mean(removed):.1%} outside the signer's skin; settled after "
                f"{np.argmax(np.array(settled) > 0.95)} frames; "
                f"{len(frames)} frames in {done.seconds:.1f} s",
                flush=True,
            )


if __name__ == "__main__":
    given = parse_folders(__doc__)
    photos(given.material / "data/skin")
    clips(given.material / "data/skin", given.work)
