"""Evaluating gait recognition on CASIA A, B or C, in their published layouts."""

import logging
from pathlib import Path

import numpy as np

from figureground._core.errors import InputError
from figureground._core.threads import map_ahead, thread_budget
from figureground._core.types import Floats, PathLike, Progress
from figureground.files.charts import chart
from figureground.files.datasets.casia import find_takes
from figureground.files.targets import Target
from figureground.gait.gallery import MATCHERS, Method
from figureground.gait.protocols import ProbeResults, Take, evaluate
from figureground.workflows.gait.walks import read_walks

_log = logging.getLogger(__name__)


def evaluate_casia(
    folder: PathLike,
    *,
    method: Method = "strips",
    plot: PathLike | None = None,
    overwrite: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
) -> tuple[str, dict[str, ProbeResults]]:
    """The letter of the data set in `folder`, and the results for each row of its table.

    `plot` names a .png for the match and ROC curves.
    """
    target = None if plot is None else Target.file(Path(folder), plot, [".png"])
    if target:
        target.check([], overwrite)
    data_set, energies = read_casia(Path(folder), thread_budget(threads), progress)
    rows = evaluate(data_set, energies, MATCHERS[method])
    if not rows:
        raise InputError(
            f"{folder}: lacks the gallery or probe walks of CASIA {data_set}'s protocol."
        )
    if target:
        _plot(target.path, {name: row for name, row in rows.items() if ", view " not in name})
    return data_set, rows


def read_casia(
    folder: Path, threads: int, progress: Progress | None = None
) -> tuple[str, dict[Take, Floats | None]]:
    """The letter of the set, and each take's energy image or None."""
    data_set, sources = find_takes(folder)

    def read(source: Path) -> Floats | None:
        try:
            walks = read_walks(source, fps=25, threads=1).walks
            return max(walks, key=lambda walk: walk.size).energy
        except InputError:
            return None

    energies = {}
    for take, energy in zip(sources, map_ahead(read, sources.values(), threads), strict=True):
        energies[take] = energy
        if progress:
            progress(len(energies), len(energies) / len(sources))
    if failed := [sources[take] for take, energy in energies.items() if energy is None]:
        _log.warning(
            "%d takes, such as %s, show no walk; as probes they count as wrong.",
            len(failed),
            failed[0],
        )
    return data_set, energies


def _plot(path: Path, rows: dict[str, ProbeResults]) -> None:
    with chart(path, 11, 4.5) as figure:
        match, roc = figure.subplots(1, 2)
        for name, row in rows.items():
            ranks = range(1, 11)
            match.plot(ranks, [100 * row.within(rank) for rank in ranks], ".-", label=name)
            limits = np.sort(row.impostor)
            accepted = np.searchsorted(np.sort(row.genuine), limits) / len(row.ranks)
            roc.plot(100 * np.arange(len(limits)) / len(limits), 100 * accepted)
        match.set(title="Cumulative match", xlabel="rank", ylabel="% of probes")
        roc.set(title="ROC", xlabel="% of wrong pairs accepted", ylabel="% of right pairs accepted")
        match.legend()
