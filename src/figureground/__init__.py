"""Separate people from the background of ordinary footage.

Each file-to-file job is one call from here; the subpackages work on arrays.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from figureground._core.errors import (
    FiguregroundError,
    InputError,
    OutputError,
    PlateError,
    TruncatedError,
    UsageError,
)

if TYPE_CHECKING:
    from figureground.batch.run import run_batch
    from figureground.training.adapting.adapt import adapt as adapt
    from figureground.workflows.actions.evaluation import evaluate_actions
    from figureground.workflows.actions.extract import extract
    from figureground.workflows.actions.recognition import predict_actions, train_actions
    from figureground.workflows.cut import cut
    from figureground.workflows.gait.recognition import enroll, identify
    from figureground.workflows.matting.matte import matte
    from figureground.workflows.people import people
    from figureground.workflows.plate import plate
    from figureground.workflows.scoring.masks import score_masks
    from figureground.workflows.scoring.mattes import score
    from figureground.workflows.skin import skin
    from figureground.workflows.subtract import subtract

# Unless told so before it loads, ONNX Runtime reports to its maker on every model that it runs.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__version__ = "0.1.0"
__all__ = [
    "FiguregroundError",
    "InputError",
    "OutputError",
    "PlateError",
    "TruncatedError",
    "UsageError",
    "cut",
    "enroll",
    "evaluate_actions",
    "extract",
    "identify",
    "matte",
    "people",
    "plate",
    "predict_actions",
    "run_batch",
    "score",
    "score_masks",
    "skin",
    "subtract",
    "train_actions",
]
_HOMES = {
    "run_batch": "batches",
    "enroll": "gait",
    "identify": "gait",
    "train_actions": "actions",
    "predict_actions": "actions",
    "evaluate_actions": "action_scores",
}


def __getattr__(name: str) -> object:
    # Jobs load on first use, so that `--help` imports nothing heavy.
    if name == "adapt":  # not in __all__, since it needs PyTorch
        return import_module("figureground.training.adapting.adapt").adapt
    if name in __all__:
        return getattr(import_module(f"figureground.workflows.{_HOMES.get(name, name)}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
