"""Separate people from the background of ordinary footage.

Each file-to-file job is one call from here; the subpackages work on arrays.
"""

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
    from figureground.workflows.matte import matte
    from figureground.workflows.score import score

__version__ = "0.1.0"
__all__ = [
    "FiguregroundError",
    "InputError",
    "OutputError",
    "PlateError",
    "TruncatedError",
    "UsageError",
    "matte",
    "score",
]


def __getattr__(name: str) -> object:
    # Jobs load on first use, so that `--help` imports nothing heavy.
    if name in __all__:
        return getattr(import_module(f"figureground.workflows.{name}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
