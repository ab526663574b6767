"""Exports, each on a thread of its own."""

import threading
import time
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from figureground._core.errors import TruncatedError
from figureground.batch.job import Job
from figureground.studio.documents import Document, Export, Missing, Record, new_key
from figureground.studio.messages import Refusal, explain, warnings_about
from figureground.studio.settings import Settings


class _Cancelled(Exception):
    """Raised inside a job, which then removes what it had written."""


class Run:
    """An export that is under way. Its end is written into the document's record."""

    def __init__(self, document: Document, export: Export, job: Job, frames: int) -> None:
        self.document = document
        self._export = export
        self._job = replace(job, progress=self._advance)
        self._progress: dict[str, float] = {"frames": 0, "total": frames, "share": 0}
        self._first_frame: tuple[float, float] | None = None  # when it came, and the share then
        self._unwanted = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def progress(self) -> dict[str, float]:
        """The frames done, their total, the share done and, once known, the seconds left."""
        return self._progress

    def cancel(self) -> None:
        """The job stops after its next frame, and leaves its record as it is."""
        self._unwanted.set()

    @property
    def has_ended(self) -> bool:
        return not self._thread.is_alive()

    def wait(self) -> None:
        self._thread.join()

    def _run(self) -> None:
        export = self._export
        output = Path(self._job.output)
        with warnings_about(self.document) as messages:
            try:
                self._job.run()
                export.state = "done"
            except _Cancelled:
                pass
            except Exception as error:
                # Footage that ends early has been written; a plate that does has stopped the job.
                is_written = isinstance(error, TruncatedError) and output.exists()
                export.state = "done" if is_written else "failed"
                messages.append(explain(error, [*self.document.files(), output]))
        export.messages = list(dict.fromkeys(messages))
        if export.state != "done" or self._unwanted.is_set():
            self.document.discard(export.key)
        if not self._unwanted.is_set():
            with suppress(Missing), self.document.editing() as record:
                record.exports = [
                    export if one.key == export.key else one for one in record.exports
                ]

    def _advance(self, frames: int, share: float | None) -> None:
        if self._unwanted.is_set():
            raise _Cancelled
        if not share:
            return
        now = time.monotonic()
        began, first_share = self._first_frame = self._first_frame or (now, share)
        progress = {"frames": frames, "total": round(frames / share), "share": share}
        if share > first_share:
            progress["left"] = (now - began) * (1 - share) / (share - first_share)
        self._progress = progress


class Exports:
    """Those of all documents."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._runs: dict[str, Run] = {}

    def start(self, document: Document, settings: Settings, job: Job) -> Export:
        """Run `job`, with a file of its own in the document for an output."""
        with document.editing() as record:
            if any(one.state == "running" for one in record.exports):
                raise Refusal("An export of this document is running; wait, or press “Cancel”.")
            name = result_name(record, settings)
            export = Export(key=new_key(), name=name, holds=settings.summary())
            job = replace(job, output=document.place_for(export.key, name), threads=self._threads)
            frames = round(((settings.end or record.seconds) - settings.start) * record.rate)
            record.exports.append(export)
            self._runs = {key: run for key, run in self._runs.items() if not run.has_ended}
            self._runs[export.key] = Run(document, export.model_copy(), job, frames)
        return export

    def of(self, document: Document) -> list[dict[str, object]]:
        """The document's exports, with the progress of any that is running."""
        listed = []
        for export in document.read().exports:
            run = self._runs.get(export.key)
            listed.append(export.model_dump() | {"progress": run and run.progress()})
        return listed

    def remove(self, document: Document, key: str) -> None:
        """Cancel an export, or delete its result."""
        run = self._runs.get(key)
        if run:
            run.cancel()
        with document.editing() as record:
            is_listed = any(one.key == key for one in record.exports)
            record.exports = [one for one in record.exports if one.key != key]
        if is_listed:
            document.discard(key)

    def stop(self, document: Document | None = None) -> None:
        """Cancel those of one document or of all, and wait for them to let go of their files."""
        runs = [
            run
            for run in [*self._runs.values()]
            if not document or run.document.key == document.key
        ]
        for run in runs:
            run.cancel()
        for run in runs:
            run.wait()


def result_name(record: Record, settings: Settings) -> str:
    """A name that none of the document's exports has."""
    kind = "cutout" if record.kind == "photo" else "matte"
    stem = f"{Path(record.name).stem}-{'mask' if settings.background == 'mask' else kind}"
    names = (f"{stem}{f'-{number}' * (number > 1)}.{settings.format}" for number in count(1))
    taken = {export.name for export in record.exports}
    return next(name for name in names if name not in taken)
