"""One input of a batch as a task: what is sent to a worker, and what it does there."""

import inspect
import json
import os
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from figureground._core.errors import UsageError
from figureground._core.files import remove_drafts, taking_turns
from figureground._core.types import Progress
from figureground.batch.job import Job
from figureground.batch.ledger import Ledger, Provenance
from figureground.batch.plan import Entry
from figureground.batch.runner import Runner
from figureground.files.targets import names_folder
from figureground.workflows.frames.writing import Report

_MODULES = {"energy": "gait_pictures"} | {
    name: name for name in ("cut", "extract", "matte", "people", "plate", "skin", "subtract")
}
_NOT_SETTINGS = ("source", "overwrite", "threads", "progress")


def job_named(name: str) -> Job:
    """The job of the function of this name."""
    if name not in _MODULES:
        raise UsageError(f"the job is one of {', '.join(sorted(_MODULES))}, not {name!r}.")
    return import_module(f"figureground.workflows.{_MODULES[name]}").JOB


def _defaults(job: Job) -> dict[str, Any]:
    parameters = inspect.signature(job.run).parameters.values()
    return {one.name: one.default for one in parameters if one.default is not one.empty}


def keywords_for(job: Job, **options: Any) -> dict[str, Any]:
    """All of the job's own keywords, which must be fit to send to a worker and to record."""
    inspect.signature(job.run).bind("source", **options)
    for name, value in options.items():
        try:
            json.dumps(value, default=_plain)
        except TypeError as error:
            raise UsageError(
                f"in a batch, {name} must be a path or a plain value, not a {type(value).__name__}."
            ) from error
    return {
        name: one for name, one in (_defaults(job) | options).items() if name not in _NOT_SETTINGS
    }


def _plain(value: Any) -> object:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else os.fspath(value)


def is_ours(ledger: Ledger | None, path: Path, resume: bool) -> bool:
    """Whether this run may replace `path` without --overwrite."""
    return ledger is not None and ledger.owns(path, this_run=not resume)


def provenance_of(job: str, entry: Entry) -> Provenance:
    """All that an entry's results depend on."""
    files, defaults = entry.files, _defaults(job_named(job))
    # Defaults are left out, so that a new option in a later release outdates no result.
    settings = {
        name: value
        for name, value in entry.options.items()
        if name not in (*files.reads, *files.results, "format")  # that shows in the result's name
        and (name not in defaults or value != defaults[name])
    }
    results = [target.path for target in files.results.values()]
    return Provenance(job, results, files.reads, json.dumps(settings, default=_plain))


def located(entry: Entry, runner: Runner) -> Entry:
    """The entry with paths that hold wherever it is run."""
    if runner.cluster is None:
        return entry
    options = entry.options | {
        role: runner.locate(path) for role, path in entry.files.reads.items() if role != "source"
    }
    for role in entry.files.results:
        options[role] = f"{runner.locate(options[role])}{os.sep * names_folder(options[role])}"
    return entry._replace(source=runner.locate(entry.source), options=options)


def make(
    job: str,
    entry: Entry,
    ledger: Ledger | None,
    resume: bool,
    overwrite: bool,
    *,
    threads: int,
    progress: Progress | None,
) -> int:
    """A worker's part: make one input's results, and say how many frames they have."""
    spec = job_named(job)
    run = partial(spec.run, entry.source, threads=threads, **entry.options)
    if "progress" in _defaults(spec):
        run = partial(run, progress=progress)
    entry = entry._replace(files=spec.files(entry.source, **entry.options))
    results = [target.path for target in entry.files.results.values()]
    with taking_turns(results):
        if resume:
            for path in results:
                remove_drafts(path)
        if ledger is None:
            return run(overwrite=overwrite).frames
        return _make_on_record(job, entry, ledger, resume, overwrite, run)


def _make_on_record(
    job: str,
    entry: Entry,
    ledger: Ledger,
    resume: bool,
    overwrite: bool,
    run: Callable[..., Report],
) -> int:
    began = time.perf_counter()
    provenance = provenance_of(job, entry)
    # A worker may have died between finishing and saying so.
    if ledger.owns(provenance.results[0], this_run=True) and (notes := ledger.find(provenance)):
        return notes["frames"]
    for path in provenance.results:
        if not (overwrite or is_ours(ledger, path, resume)) and ledger.owns(path) and path.exists():
            raise UsageError(
                f"{path}: already exists; pass --resume, or --overwrite to replace it."
            )
    entry.files.check(lambda path: overwrite or ledger.owns(path))
    with ledger.making(provenance, overwrite=overwrite) as notes:
        notes.update(frames=run(overwrite=True).frames, seconds=time.perf_counter() - began)
    return notes["frames"]
