"""The trained networks: their file, and running them on ONNX Runtime."""

from pathlib import Path

import numpy as np

from figureground._core.checks import check_path
from figureground._core.errors import InputError
from figureground._core.sessions import ModelFormat, Session
from figureground._core.types import Floats, Mask, PathLike, Pixels
from figureground.matting.tiles import is_bare

SHIPPED_MODEL = Path(__file__).with_name("weights") / "matting.npz"
STRIDE = 16  # the coarse network halves its input four times
CUES = 11
TILES_AT_ONCE = 32  # few enough for the refiner's features to stay in the cache
FRESH, STALE = 1.0, 0.5  # a segmentation of this frame, or of one a little earlier
_LOST = 30  # levels
# The channels of each state of the coarse network, and how many times it is shrunk.
STATES = {"deep": (32, 8), "near": (16, 4), "alpha": (4, 2)}
COVERAGE = 6  # the cue that says where the plate shows the scene
PERSON = 7  # the cue that is the probability of a person
# "Bare" networks serve where there is no plate; one that must also guess is less exact with it.
FORMAT = ModelFormat(
    "matting model",
    3,
    ("coarse", "bare_coarse", "refiner", "bare_refiner"),
    stand_ins=(("bare_coarse", "coarse"),),
)


class MattingModel:
    """Loaded networks, which any number of `Matter` objects and threads may share.

    Parameters
    ----------
    path
        A file from ``figureground train matting``; by default the shipped weights.
    device
        An ONNX Runtime provider: cpu, cuda, coreml, dml, ...
    threads
        Threads that one network call may use.

    Examples
    --------
    >>> model = MattingModel(threads=2)
    >>> left, right = Matter(model=model), Matter(model=model)
    """

    def __init__(
        self, path: PathLike | None = None, *, device: str = "cpu", threads: int = 1
    ) -> None:
        check_path(path)
        path = Path(path or SHIPPED_MODEL)
        self.settings, sessions = FORMAT.load(path, device, threads)
        self._coarse, self._bare_coarse, *self._refiners = sessions
        self.is_on_cpu = self._coarse.is_on_cpu
        # An adapted model tells a scene's faults from people by the person cue.
        self.leans_on_people = "adapted_steps" in self.settings
        self.threads = threads
        cues, *states = self._coarse.get_inputs()
        self.has_memory = bool(states)  # since version 3
        if cues.shape[1:2] != [CUES]:
            raise InputError(f"{path}: its network takes other cues; train or adapt it again.")


def freshness(mismatch: Pixels) -> Floats:
    """From FRESH to STALE, by the levels that flow has missed in carrying a segmentation."""
    return FRESH + (STALE - FRESH) * np.minimum(mismatch * np.float32(1 / _LOST), 1)


def run_coarse(
    model: MattingModel, cues: Floats, states: list[Floats] | None = None
) -> tuple[Floats, Floats, list[Floats]]:
    """Alpha (H, W), foreground and background (6, H, W), and new states, from cues (CUES, H, W).

    The cues, in 0..1, are the frame (3), the fitted plate (3) and its coverage; the probability of
    a person, and its `freshness` or 0 for none; and each of two earlier frames less this, in gray.
    """
    network = model._coarse if cues[COVERAGE].any() else model._bare_coarse
    _, height, width = cues.shape
    blanks = (
        np.zeros((1, depth, height // by, width // by), np.float32) for depth, by in STATES.values()
    )
    feeds = dict(zip(STATES, states or blanks, strict=True)) if model.has_memory else {}
    alpha, colours, *states = network.run(None, {"input": cues[None], **feeds})
    return alpha[0, 0], colours[0], states


def run_refiner(model: MattingModel, features: Floats, last: Floats) -> tuple[Floats, Floats]:
    """RGBA of the tiles that `tiles.describe` describes, and their memory, given the `last`."""

    def run(refiner: Session, chosen: Mask | slice) -> tuple[Floats, Floats]:
        feeds = {"input": features[chosen]} | ({"last": last[chosen]} if model.has_memory else {})
        count = len(feeds["input"])
        if not model.is_on_cpu:
            padding = [(0, -count % TILES_AT_ONCE), (0, 0), (0, 0), (0, 0)]
            feeds = {name: np.pad(batch, padding) for name, batch in feeds.items()}
        rgba, *memory = (one[:count] for one in refiner.run(None, feeds))
        return rgba, memory[0] if memory else last[chosen]

    bare = is_bare(features)
    answers = np.empty((2, *last.shape), np.float32)
    for refiner, chosen in zip(model._refiners, (~bare, bare), strict=True):
        if chosen.all():
            return run(refiner, slice(None))
        if chosen.any():
            answers[:, chosen] = run(refiner, chosen)
    return answers[0], answers[1]
