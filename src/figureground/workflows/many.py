"""Checks on several inputs together, made before any of them is worked on."""

from collections.abc import Callable, Sequence
from pathlib import Path

from figureground._core.errors import UsageError
from figureground.media.formats import SUFFIXES
from figureground.workflows.targets import Target, names_folder


def plan(
    inputs: list[Path],
    output: str,
    target_of: Callable[[Path, str], Target],
    companions: Sequence[Path] = (),
) -> tuple[list[Path], str]:
    """The inputs to work on and the output to give each, such that no result replaces another's.

    `companions` are files that the job also reads, such as plates. Where a wildcard swept them in
    among the inputs, they are left out.
    """
    if len(inputs) == 1:
        return inputs, output
    if not names_folder(output):
        if Path(output).suffix.lower() in (*SUFFIXES, ".jpg", ".csv", ".json"):
            raise UsageError(
                f"{output}: several inputs need a folder as output; end the name in /."
            )
        output += "/"
    taken = {path.resolve(): path for path in companions}
    sources = [one for one in dict.fromkeys(inputs) if one.resolve() not in taken] or inputs[:1]
    taken |= {source.resolve(): source for source in sources}
    results: dict[str, Path] = {}
    for source in sources:
        path = target_of(source, output).path
        if other := taken.get(path.resolve()):
            raise UsageError(f"{path}: would overwrite the input {other}; choose another folder.")
        # Most laptops' disks ignore letter case.
        if (other := results.setdefault(path.name.casefold(), source)) != source:
            raise UsageError(f"{other} and {source} would both be written to {path}; rename one.")
    return sources, output
