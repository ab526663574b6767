"""One input of a batch as a task: what is sent to a worker, and what it does there."""

import json
import os
import time
from dataclasses import MISSING, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from figureground._core.errors import UsageError
from figureground._core.files import remove_drafts, taking_turns
from figureground._core.types import Progress
from figureground.batch.job import Job, JobFiles
from figureground.batch.ledger import Ledger, Provenance
from figureground.batch.plan import Entry
from figureground.batch.runner import Runner
from figureground.files.targets import names_folder

# The format shows in a result's name, and the others do not change it.
_NOT_SETTINGS = ("format", "overwrite", "threads", "progress")


def check_plain(job: Job) -> None:
    """Refuse options that cannot be sent to a worker or recorded."""
    for name, value in vars(job).items():
        try:
            _as_json(value)
        except TypeError as error:
            raise UsageError(
                f"in a batch, `{name}` must be a path or a plain value, "
                f"not a {type(value).__name__}."
            ) from error


def _as_json(value: object) -> Any:
    def plain(other: Any) -> object:
        return other.tolist() if isinstance(other, np.ndarray | np.generic) else os.fspath(other)

    return json.loads(json.dumps(value, default=plain))


def is_ours(ledger: Ledger | None, path: Path, resume: bool) -> bool:
    """Whether this run may replace `path` without `overwrite`."""
    return ledger is not None and ledger.owns(path, this_run=not resume)


def provenance_of(job: Job, files: JobFiles) -> Provenance:
    """All that a job's results depend on."""
    left_out = {*files.reads, *files.results, *_NOT_SETTINGS}
    settings = {name: value for name, value in vars(job).items() if name not in left_out}
    defaults = {one.name: one.default for one in fields(job) if one.default is not MISSING}
    results = [target.path for target in files.results.values()]
    return Provenance(job.name, results, files.reads, _as_json(settings), _as_json(defaults))


def located(entry: Entry, runner: Runner) -> Job:
    """The entry's job with paths that hold wherever it is run."""
    job = entry.job
    if runner.cluster is None:
        return job
    paths: dict[str, Any] = {}
    for role, path in entry.files.reads.items():
        option, _, index = role.partition(" ")  # one that is repeated has an index
        if index:
            paths.setdefault(option, list(getattr(job, option)))[int(index)] = runner.locate(path)
        else:
            paths[option] = runner.locate(path)
    paths["source"] = runner.locate(job.source)
    for role in entry.files.results:
        place = getattr(job, role)
        paths[role] = f"{runner.locate(place)}{os.sep * names_folder(place)}"
    return replace(job, **paths)


def make(
    job: Job, ledger: Ledger | None, resume: bool, *, threads: int, progress: Progress | None
) -> int:
    """A worker's part: make one input's results, and say how many frames they have."""
    job = replace(job, threads=threads, progress=progress)
    files = job.files()
    results = [target.path for target in files.results.values()]
    with taking_turns(results):
        if resume:
            for path in results:
                remove_drafts(path)
        return _make_on_record(job, files, ledger, resume) if ledger else job.run().frames


def _make_on_record(job: Job, files: JobFiles, ledger: Ledger, resume: bool) -> int:
    began = time.perf_counter()
    provenance = provenance_of(job, files)
    # A worker may have died between finishing and saying so.
    if ledger.owns(provenance.results[0], this_run=True) and (notes := ledger.find(provenance)):
        return notes["frames"]
    for path in provenance.results:
        may_replace = job.overwrite or is_ours(ledger, path, resume)
        if not may_replace and ledger.owns(path) and path.exists():
            raise UsageError(
                f"{path}: already exists; pass `resume`, or `overwrite` to replace it."
            )
    files.check(lambda path: job.overwrite or ledger.owns(path))
    with ledger.making(provenance, overwrite=job.overwrite) as notes:
        notes["frames"] = replace(job, overwrite=True).run().frames
        notes["seconds"] = time.perf_counter() - began
    return notes["frames"]
