"""Charts as PNG files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from figureground._core.files import staged


@contextmanager
def chart(path: Path, width: float, height: float) -> Iterator[Figure]:
    """Yield a figure of this size in inches, and write it. Labels are text, never formulas."""
    with rc_context(
        {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}
    ):
        figure = Figure((width, height), layout="constrained")
        yield figure
        with staged(path) as draft:
            figure.savefig(draft, format="png", dpi=110)
