"""Choosing among real people, with the shipped weights."""

from itertools import islice

import numpy as np
from footage import write_clip

import figureground
from figureground.media import open_clip, read_image


def test_someone_who_passes_behind_is_kept_apart(material, tmp_path):
    folder = material / "matting/keyed"

    def moved(name, pace):
        """Every second frame of a presenter, who is in the middle at the 15th."""
        frames = islice(open_clip(folder / name), 0, None, 2)
        return np.array([np.roll(one, pace * (n - 15), 1) for n, one in enumerate(frames)])

    near, far = moved("2_alpha.mkv", 12) > 127, moved("3_alpha.mkv", -12) > 127
    behind = np.where(far, moved("3.mp4", -12), read_image(folder / "0_plate.png"))
    clip = write_clip(tmp_path / "pass.mp4", np.where(near, moved("2.mp4", 12), behind))
    far &= ~near
    rows, columns = np.nonzero(far[-1, ..., 0])
    subject = columns.mean(), rows.mean(), 2.9
    figureground.matte(clip, tmp_path / "a.mkv", alpha_only=True, subject=subject)
    alpha = np.array(list(open_clip(tmp_path / "a.mkv"))) / np.float32(255)
    assert alpha[far].mean() > 0.92 and alpha[near].mean() < 0.006
