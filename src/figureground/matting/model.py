"""The trained networks: their file, and running them on ONNX Runtime."""

from pathlib import Path

import numpy as np

from figureground._core.checks import check_path
from figureground._core.errors import InputError
from figureground._core.sessions import ModelFormat, Session
from figureground._core.types import Floats, PathLike
from figureground.matting.tiles import TILE, is_bare

SHIPPED_MODEL = Path(__file__).with_name("weights") / "matting.npz"
STRIDE = 16  # the coarse network halves its input four times
CUES = 11
TILES_AT_ONCE = 32  # few enough for the refiner's features to stay in the cache
FRESH, STALE = 1.0, 0.5  # a segmentation of this frame, or of one a little earlier
COVERAGE = 6  # the cue that says where the plate shows the scene
# "Bare" networks serve where there is no plate; one that must also guess is less exact with it.
FORMAT = ModelFormat(
    "matting model",
    2,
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
        if [one.shape[1:2] for one in self._coarse.get_inputs()] != [[CUES]]:
            raise InputError(f"{path}: its network takes other cues; train or adapt it again.")


def run_coarse(model: MattingModel, cues: Floats) -> tuple[Floats, Floats]:
    """Alpha (H, W), and foreground and background (6, H, W), from cues (CUES, H, W).

    The cues, in 0..1, are the frame (3), the fitted plate (3) and its coverage; the probability of
    a person, and FRESH, STALE or 0 for none; and each of two earlier frames less this, in gray.
    """
    network = model._coarse if cues[COVERAGE].any() else model._bare_coarse
    alpha, colours = network.run(None, {"input": cues[None]})
    return alpha[0, 0], colours[0]


def run_refiner(model: MattingModel, features: Floats) -> Floats:
    """RGBA of the tiles that `tiles.describe` describes."""

    def run(refiner: Session, batch: Floats) -> Floats:
        count = len(batch)
        if not model.is_on_cpu:
            batch = np.pad(batch, [(0, -count % TILES_AT_ONCE), (0, 0), (0, 0), (0, 0)])
        return refiner.run(None, {"input": batch})[0][:count]

    bare = is_bare(features)
    answers = np.empty((len(features), 16, TILE // 2, TILE // 2), np.float32)
    for refiner, chosen in zip(model._refiners, (~bare, bare), strict=True):
        if chosen.all():
            return run(refiner, features)
        if chosen.any():
            answers[chosen] = run(refiner, features[chosen])
    return answers
