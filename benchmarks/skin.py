"""F1 of skin masks on photos, by source and tone, and how much the signers' methods remove."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from cases.public import skin_photos
from harness import needs
from harness.arguments import parse_arguments
from harness.running import run
from scoring.masks import skin_tone

from figureground.background import SignerSubtractor, skin_mask
from figureground.media import open_clip
from figureground.metrics import MaskCounts, mask_counts
from figureground.vision import person_probability
from figureground.vision.shapes import grow

NEAR_SKIN = 0.01  # of the side of a square with the frame's area
LABEL_EVERY = 6  # frames
SETTLED_F = 0.95


def photos() -> None:
    pooled = defaultdict(list)
    for source, photo, truth in skin_photos():
        counts = mask_counts(skin_mask(photo), truth)
        for group in source, skin_tone(photo, truth):
            pooled[group].append(counts)
    for group, counts in pooled.items():
        measures = sum(counts, MaskCounts()).measures
        shown = {name: round(measures[name], 3) for name in ("f", "precision", "recall")}
        print(group, len(counts), shown)


def clips(scratch: Path) -> None:
    for path in sorted(needs.SIGNING.path.glob("*.mp4")):
        frames = list(open_clip(path))
        reach = round(NEAR_SKIN * np.sqrt(frames[0][..., 0].size))
        for method in "reference", "mixture":
            subtractor = SignerSubtractor(frames, method=method)
            masks = [subtractor.update(frame) for frame in frames]
            # A second pass stands for a model that has settled.
            agreement = [
                mask_counts(mask, subtractor.update(frame)).measures["f"]
                for mask, frame in zip(masks, frames, strict=True)
            ]
            removed = []
            for mask, frame in zip(masks[::LABEL_EVERY], frames[::LABEL_EVERY], strict=True):
                own = grow(subtractor.skin.mask(frame) & (person_probability(frame) > 0.5), reach)
                removed.append(1 - mask[~own].mean())
            done = run("skin", path, "-o", scratch / "skin.mkv", "--method", method, "--overwrite")
            print(
                f"{path.stem}, {method}: removed {1 - np.mean(masks):.1%} of the picture, "
                f"{np.mean(removed):.1%} outside the signer's skin; settled after "
                f"{np.argmax(np.array(agreement) > SETTLED_F)} frames; "
                f"{len(frames)} frames in {done.seconds:.1f} s",
                flush=True,
            )


def main() -> None:
    scratch = parse_arguments(__doc__, [needs.SKIN_PHOTOS, needs.SIGNING]).scratch
    photos()
    clips(scratch)


if __name__ == "__main__":
    main()
