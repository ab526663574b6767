"""Matting error (SAD) of closed-form matting, given trimaps made from the truth, beside ours.

It takes every third of the tripod stills, toys included.
"""

import cv2
import numpy as np
from cases import stills
from harness import needs
from harness.arguments import parse_arguments
from harness.running import run

from figureground.media import read_image

EVERY = 3
TRIMAP_WIDTHS = (10, 20)  # pixels of unknown on each side of the soft edge
SOLID_ABOVE = 0.98
CLEAR_BELOW = 0.02


def trimap(alpha, width: int):
    """1 for sure foreground, 0 for sure background, and 0.5 between."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * width + 1,) * 2)
    sure = cv2.erode((alpha > SOLID_ABOVE).view(np.uint8), disc)
    possible = cv2.dilate((alpha > CLEAR_BELOW).view(np.uint8), disc)
    return (sure + possible) / 2


def main() -> None:
    scratch = parse_arguments(__doc__, [*stills.NEEDS, needs.PYMATTING]).scratch
    from pymatting import estimate_alpha_cf  # late: it is optional, and compiles on import

    cases = stills.standard_stills(scratch)
    results = scratch / "closed-form"
    truths = sorted((cases / "truth").iterdir())[::EVERY]
    photos = [cases / f"tripod/{path.stem}_img.png" for path in truths]
    run("matte", *photos, "-o", f"{results}/", "--overwrite")
    errors = []
    for path, photo in zip(truths, photos, strict=True):
        truth = read_image(path)[..., 0] / 255
        found = [read_image(results / photo.name, alpha=True)[..., 3] / 255]
        for width in TRIMAP_WIDTHS:
            found.append(estimate_alpha_cf(read_image(photo) / 255, trimap(truth, width)))
        errors.append([np.abs(alpha - truth).sum() / 1000 for alpha in found])
    widths = " and ".join(map(str, TRIMAP_WIDTHS))
    means = np.mean(errors, 0).round(2)
    print(f"{len(errors)} cases; SAD of ours, and with trimaps of {widths}: {means}")


if __name__ == "__main__":
    main()
