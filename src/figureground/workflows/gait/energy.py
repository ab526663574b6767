"""Pictures of what gait recognition sees."""

import logging
import time
from pathlib import Path

import numpy as np

from figureground._core.threads import thread_budget
from figureground._core.types import PathLike
from figureground.batch.job import Files, Job
from figureground.files.charts import chart
from figureground.files.targets import Target
from figureground.gait import leg_region
from figureground.workflows.frames.writing import Report
from figureground.workflows.gait.walks import read_walks

_MOST_ROWS = 12

_log = logging.getLogger(__name__)


def energy(
    source: PathLike,
    output: PathLike,
    *,
    fps: float = 25,
    overwrite: bool = False,
    threads: int | None = None,
) -> Report:
    """Draw each walk's energy image, leg region and cycle signal in a .png."""
    began = time.perf_counter()
    files = _files(Path(source), output=output)
    files.check(overwrite)
    target = files.results["output"]
    walks, rate = read_walks(Path(source), fps=fps, threads=thread_budget(threads))
    shown = walks[:_MOST_ROWS]
    with chart(target.path, 10, 2.8 * len(shown)) as figure:
        rows = figure.subplots(len(shown), 3, squeeze=False, width_ratios=(1, 1, 3))
        for walk, (body, legs, signal) in zip(shown, rows, strict=True):
            for axes, image, title in (
                (body, walk.energy, "Gait energy image"),
                (legs, leg_region(walk.energy), "Leg region"),
            ):
                axes.imshow(image, "gray", vmin=0, vmax=1)
                axes.set(title=title, xticks=[], yticks=[])
            spread = np.empty(0) if walk.signal is None else walk.signal
            signal.plot((walk.first + np.arange(len(spread))) / rate, spread)
            pace = f"{walk.cycles:g} cycles, {walk.cadence(rate):.0f} steps a minute"
            signal.set(
                title=f"Walker {walk.walker}: {pace}", xlabel="seconds", ylabel="spread of the legs"
            )
    for walk in walks:
        _log.info(
            "%s: walker %d, %g cycles at %.0f steps a minute",
            source,
            walk.walker,
            walk.cycles,
            walk.cadence(rate),
        )
    return Report(target.path, 1, time.perf_counter() - began)


def _files(source: Path, *, output: PathLike, **_: object) -> Files:
    return Files({"output": Target.file(source, output, [".png"])}, source=source)


JOB = Job(energy, _files)
