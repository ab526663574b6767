"""Fit the shipped skin model again.

Usage: fit_skin.py UCI_TABLE BACKGROUNDS LONDON CCP INTERFACES

The table has a header, and columns of blue, green, red and 1 for skin. The rest are folders.
"""

import sys
from pathlib import Path

import numpy as np

from figureground.background.skin.model import SHIPPED_MODEL, face_colours
from figureground.media import is_image, read_image
from figureground.training.skin import fit_skin

HELD_OUT = 15


def pictures(folder: str) -> list[Path]:
    return sorted(filter(is_image, Path(folder).rglob("*")))


def faces(folder: str) -> np.ndarray:
    cutouts = (read_image(path, alpha=True) for path in pictures(folder)[HELD_OUT:])
    return np.concatenate([face_colours(rgba, rgba[..., 3] > 127) for rgba in cutouts])


table_path, backgrounds, london, ccp, interfaces = sys.argv[1:]
table = np.loadtxt(table_path, np.uint8, delimiter=",", skiprows=1)
colours, is_skin = table[:, 2::-1], table[:, 3] == 1
scenes = [read_image(path)[::9, ::9].reshape(-1, 3) for path in pictures(backgrounds)]
fit_skin(
    [
        (colours[is_skin], 3 / 8),
        (faces(london), 1 / 8),
        (faces(ccp), 1 / 4),
        (faces(interfaces), 1 / 4),
    ],
    [(colours[~is_skin], 1 / 4), (np.concatenate(scenes), 3 / 4)],
    SHIPPED_MODEL,
)
