"""Pictures of what gait recognition sees."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from figureground._core.times import Time
from figureground.batch.job import Job, JobFiles
from figureground.files.charts import chart
from figureground.files.targets import Target
from figureground.gait import Walk, leg_region
from figureground.workflows.gait.walks import ClipWalks, read_walks

_MOST_ROWS = 12

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class EnergyJob(Job):
    """Draw each walk's energy image, leg region and cycle signal in a .png."""

    start: Time = 0
    end: Time | None = None
    fps: float = 25

    name = "energy"

    def files(self) -> JobFiles:
        picture = Target.file(self.path, self.output, [".png"])
        return JobFiles({"output": picture}, source=self.source)

    def write(self, files: JobFiles) -> int:
        found = read_walks(
            self.source, start=self.start, end=self.end, fps=self.fps, threads=self.cores
        )
        _draw(files.output, found)
        for walk in found.walks:
            _log.info("%s: %s", self.path, _caption(walk, found.rate))
        return 1


def _caption(walk: Walk, rate: float) -> str:
    return (
        f"walker {walk.walker}, {walk.cycles:g} cycles at {walk.cadence(rate):.0f} steps a minute"
    )


def _draw(path: Path, found: ClipWalks) -> None:
    walks = found.walks[:_MOST_ROWS]
    with chart(path, 10, 2.8 * len(walks)) as figure:
        rows = figure.subplots(len(walks), 3, squeeze=False, width_ratios=(1, 1, 3))
        for walk, (body, legs, signal) in zip(walks, rows, strict=True):
            for axes, image, title in (
                (body, walk.energy, "Gait energy image"),
                (legs, leg_region(walk.energy), "Leg region"),
            ):
                axes.imshow(image, "gray", vmin=0, vmax=1)
                axes.set(title=title, xticks=[], yticks=[])
            spread = np.empty(0) if walk.signal is None else walk.signal
            signal.plot(found.times[walk.first :][: len(spread)], spread)
            title = _caption(walk, found.rate).capitalize()
            signal.set(title=title, xlabel="seconds", ylabel="spread of the legs")
