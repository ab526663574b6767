"""Closed-form matting with true trimaps, beside ours. Needs pymatting, and matting_accuracy.py."""

import cv2
import numpy as np
from common import parse_folders
from pymatting import estimate_alpha_cf

from figureground.media import read_image


def main() -> None:
    work, errors = parse_folders(__doc__).work, []
    people = [path for path in sorted((work / "cases/truth").iterdir()) if "toys" not in path.name]
    for path in people[::3]:
        truth, name = read_image(path)[..., 0] / 255, f"tripod/{path.stem}_img.png"
        found = [read_image(work / "results" / name, alpha=True)[..., 3] / 255]
        for width in 10, 20:
            disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * width + 1,) * 2)
            solid = cv2.erode((truth > 0.98).view(np.uint8), disc)
            trimap = (solid + cv2.dilate((truth > 0.02).view(np.uint8), disc)) / 2
            found.append(estimate_alpha_cf(read_image(work / "cases" / name) / 255, trimap))
        errors.append([np.abs(alpha - truth).sum() / 1000 for alpha in found])
    print(
        len(errors),
        "cases; SAD of ours, and with trimaps of 10 and 20:",
        np.mean(errors, 0).round(2),
    )


if __name__ == "__main__":
    main()
