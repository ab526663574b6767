from pathlib import Path

import numpy as np
import pytest

from figureground import UsageError
from figureground.background import (
    ChangeModel,
    EventFinder,
    MixtureSubtractor,
    ReferenceSubtractor,
    SignerSubtractor,
    SkinModel,
    Subtractor,
    estimate_plate,
)
from figureground.media import Excerpt, open_clip

FRAME = np.zeros((8, 8, 3), np.uint8)
WRONG_CALLS = [
    ("path", lambda: ChangeModel(3)),
    ("model", lambda: Subtractor(model="change.npz")),
    ("patience", lambda: Subtractor(patience="long")),
    ("rate", lambda: MixtureSubtractor(rate=None)),
    ("people", lambda: estimate_plate([FRAME], people=True)),
    ("frames", lambda: ReferenceSubtractor([])),
    ("method", lambda: SignerSubtractor([FRAME], method="best")),
    ("mask", lambda: EventFinder().update(FRAME, 0, 1)),
    ("time", lambda: EventFinder().update(FRAME[..., 0], "0:02", 1)),
    ("images", lambda: SkinModel.general().adapted(None)),
    ("examples", lambda: SkinModel.general().adapted([FRAME], examples="pink")),
]


@pytest.mark.parametrize(("name", "call"), WRONG_CALLS)
def test_a_wrong_argument_is_named(name, call):
    with pytest.raises(UsageError, match=f"`{name}`"):
        call()


def test_a_clip_stands_for_its_frames():
    clip = Excerpt(open_clip(Path(__file__).parents[2] / "examples/walk.mp4"), 2, 2.1)
    frames = list(clip)
    adapted = SkinModel.general().adapted
    np.testing.assert_array_equal(adapted(clip).odds, adapted(frames).odds)
    np.testing.assert_array_equal(
        ReferenceSubtractor(clip).reference, ReferenceSubtractor(frames).reference
    )
