"""The trained networks: their file, and running them on ONNX Runtime."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from figureground._core.archive import read_archive, write_archive
from figureground._core.errors import InputError, UsageError
from figureground._core.sessions import open_session
from figureground._core.types import Floats, PathLike

SHIPPED_MODEL = Path(__file__).with_name("weights") / "matting.npz"
STRIDE = 16  # the coarse network halves its input four times

_KIND, _VERSION = "matting model", 1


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
    """

    def __init__(
        self, path: PathLike | None = None, *, device: str = "cpu", threads: int = 1
    ) -> None:
        path = Path(path or SHIPPED_MODEL)
        self.settings, graphs = read_archive(path, _KIND, _VERSION)
        try:
            self._coarse = open_session(graphs["coarse"].tobytes(), device, threads)
            self._refiner = open_session(graphs["refiner"].tobytes(), device, threads)
        except UsageError:
            raise
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise InputError(f"{path}: its networks do not load; export it again.") from error

    def estimate(self, cues: Floats) -> tuple[Floats, Floats]:
        """Alpha (H, W) and foreground and background (6, H, W) from cues (7, H, W)."""
        alpha, colours = self._coarse.run(None, {"input": cues[None]})
        return alpha[0, 0], colours[0]

    def refine(self, features: Floats) -> Floats:
        """RGBA of the tiles that `tiles.describe` describes."""
        answers: Floats = self._refiner.run(None, {"input": features})[0]
        return answers


def save_model(path: Path, coarse: bytes, refiner: bytes, settings: Mapping[str, object]) -> None:
    """Store two ONNX graphs as one model file."""
    graphs = {
        "coarse": np.frombuffer(coarse, np.uint8),
        "refiner": np.frombuffer(refiner, np.uint8),
    }
    write_archive(path, _KIND, _VERSION, settings, graphs)
