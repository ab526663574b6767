"""Which inputs a batch works on, and where each one's results go, settled before any work."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from figureground._core.errors import FiguregroundError, UsageError
from figureground._core.files import real
from figureground.batch.discovery import clips_under
from figureground.batch.fingerprints import digest
from figureground.batch.job import Job, JobFiles
from figureground.batch.ledger import FOLDER
from figureground.files.tables import TABLE_SUFFIXES
from figureground.files.targets import STANDARD_OUTPUT, names_folder, stem_of
from figureground.media.formats import PIPE, SUFFIXES
from figureground.media.images import is_image, list_images

_FILE_SUFFIXES = (*SUFFIXES, *TABLE_SUFFIXES, ".npz", ".txt", ".eaf", ".edl")
_COMPANIONS = ("plate", "region", "strokes")  # a wildcard often sweeps them in among the inputs

_log = logging.getLogger(__name__)


class Entry(NamedTuple):
    """The job for one input, and its files; or why it has none."""

    job: Job
    files: JobFiles
    error: str | None = None


@dataclass(frozen=True)
class Plan:
    """The entries, the folder of their results if there is one, and a table that they share."""

    entries: list[Entry]
    folder: Path | None
    shared_table: Path | None

    def output_of(self, entry: Entry) -> Path:
        """Where a user finds an entry's main result; its part of a shared table is hidden."""
        output = entry.files.output
        return self.shared_table if self.shared_table and _is_hidden(output) else output


def plan_batch(job: Job, inputs: Sequence[Path]) -> Plan:
    """A plan in which no result replaces another, or an input."""
    options = vars(job)
    places = {
        role: os.fspath(options[role]) for role in job.result_options if options[role] is not None
    }
    if not places:
        names = " or ".join(f"`{role}`" for role in job.result_options)
        raise UsageError(f"nothing would be written; pass {names}.")
    main = next(iter(places.values()))
    subfolders = _sources(job, inputs, Path(main))
    if len(inputs) == 1 and list(subfolders) == list(inputs):
        folder = Path(main) if names_folder(main) else None
        return Plan([_entry(replace(job, source=inputs[0]))], folder, None)
    if main == STANDARD_OUTPUT:
        raise UsageError("several inputs need `output`; only one video can be printed.")
    if Path(PIPE) in inputs:
        raise UsageError(f"{PIPE}: a pipe must be the only input; run the others apart.")
    for role in job.single_input_options:
        if options[role] is not None:
            raise UsageError(f"{options[role]}: belongs to one input; run them one at a time.")
    shared = None
    if job.table_format and _is_table(places.get(job.table_format.role, "")):
        shared = Path(places.pop(job.table_format.role))
    for place in places.values():
        if not names_folder(place) and Path(place).suffix.lower() in _FILE_SUFFIXES:
            raise UsageError(f"{place}: several inputs need a folder as output; end the name in /.")
    folder = Path(next(iter(places.values()), Path(main).parent))

    def entry(source: Path, below: Path) -> Entry:
        own: dict[str, Any] = {
            role: f"{Path(place, below)}{os.sep}" for role, place in places.items()
        }
        if shared and job.table_format:
            name = digest((below.as_posix(), source.name, stem_of(source)))
            own[job.table_format.role] = str(folder / FOLDER / f"{name}.json")
        return _entry(replace(job, source=source, **own))

    entries = _without_companions([entry(*one) for one in subfolders.items()])
    errors = {one.error for one in entries}
    if len(errors) == 1 and (error := errors.pop()):
        raise UsageError(error)
    entries = _kept_apart(entries, subfolders, entry)
    _spare_inputs(entries)
    return Plan(entries, folder, shared)


def _is_hidden(result: Path) -> bool:
    return result.parent.name == FOLDER


def _is_table(place: str) -> bool:
    return not names_folder(place) and Path(place).suffix.lower() in TABLE_SUFFIXES


def _entry(job: Job) -> Entry:
    try:
        return Entry(job, job.files())
    except FiguregroundError as error:
        return Entry(job, JobFiles({}), str(error))
    except (OSError, ValueError) as error:  # a name that no file can have, or a closed folder
        return Entry(job, JobFiles({}), f"{job.path}: {error}.")


def _sources(job: Job, inputs: Sequence[Path], output: Path) -> dict[Path, Path]:
    """Each clip once, with its subfolder in the archive that it was found in."""
    found: dict[Path, tuple[Path, Path]] = {}
    for given in inputs:
        photos = list_images(given) if job.takes_photos and given.is_dir() else []
        for clip in photos or ([given] if job.takes_photos else clips_under(given, output)):
            below = Path() if clip == given else clip.parent.relative_to(given)
            found.setdefault(_absolute(clip), (clip, below))
    return dict(found.values())


def _absolute(path: Path) -> Path:
    """One name for all spellings of a path. A link keeps its own name, as its result will."""
    return real(path) if path.name in ("", "..") else real(path.parent) / path.name


def _without_companions(entries: list[Entry]) -> list[Entry]:
    used = {one.files.reads.get(role) for one in entries for role in _COMPANIONS}
    companions = {real(path) for path in used if path}
    for one in entries:
        if real(one.job.path) in companions and not is_image(one.job.path):
            _log.info("%s: serves another input as its plate, so it has no result.", one.job.path)
    return [one for one in entries if real(one.job.path) not in companions] or entries[:1]


def _clashing(entries: list[Entry]) -> list[Entry]:
    keys = [{target.key for target in one.files.results.values()} for one in entries]
    counts = Counter(key for own in keys for key in own)
    return [one for one, own in zip(entries, keys, strict=True) if any(counts[k] > 1 for k in own)]


def _kept_apart(
    entries: list[Entry], below: dict[Path, Path], entry: Callable[[Path, Path], Entry]
) -> list[Entry]:
    """Inputs of one stem keep their folders; those in one folder go by their extensions too."""
    if not (clashing := _clashing(entries)):
        return entries
    first = clashing[0]
    homes = {one.job.path: _absolute(one.job.path).parent for one in entries}
    if len({(homes[one.job.path], below[one.job.path]) for one in clashing}) > len(
        {below[one.job.path] for one in clashing}
    ):
        below = dict(zip(homes, _below_common(list(homes.values())), strict=True))
        entries = [entry(source, below[source]) for source in homes]
    twins = {one.job.path for one in _clashing(entries)}
    entries = [
        entry(one.job.path, below[one.job.path] / one.job.path.suffix[1:])
        if one.job.path in twins
        else one
        for one in entries
    ]
    if left := _clashing(entries):
        raise UsageError(
            f"{left[0].job.path}: only letter case sets its result apart from another input's, "
            "and many disks ignore that; rename one."
        )
    if not _is_hidden(first.files.output):
        _log.info("%s: another input has its name, so results go into subfolders.", first.job.path)
    return entries


def _below_common(folders: list[Path]) -> list[Path]:
    """Each folder's path from the deepest one that holds them all; drives count as folders."""
    parts = [(folder.drive.strip(":\\"), *folder.parts[1:]) for folder in folders]
    common = sum(
        1 for _ in takewhile(lambda level: len(set(level)) == 1, zip(*parts, strict=False))
    )
    return [Path(*own[common:]) for own in parts]


def _spare_inputs(entries: list[Entry]) -> None:
    used = {path for one in entries for path in (one.job.path, *one.files.reads.values())}
    inputs = {real(path): path for path in used}
    for one in entries:
        for target in one.files.results.values():
            if other := inputs.get(real(target.path)):
                raise UsageError(
                    f"{target.path}: would overwrite the input {other}; choose another folder."
                )
