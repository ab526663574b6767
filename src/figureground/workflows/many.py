"""Checks on several inputs together, made before any of them is worked on."""

from pathlib import Path

from figureground._core.errors import UsageError
from figureground.media.formats import SUFFIXES
from figureground.workflows.backdrops import backdrop_file
from figureground.workflows.matte import matte_target
from figureground.workflows.plates import plates_beside
from figureground.workflows.targets import names_folder


def plan_mattes(
    inputs: list[Path],
    output: str,
    plate: Path | None,
    background: str | None,
    alpha_only: bool,
    format: str | None,
) -> tuple[list[Path], str]:
    """The inputs to matte and the output to give each, such that no result replaces another's.

    Plates that a wildcard swept in among the inputs are left out.
    """
    if background is not None:
        backdrop_file(background)
    if len(inputs) == 1:
        return inputs, output
    if not names_folder(output):
        if Path(output).suffix.lower() in SUFFIXES:
            raise UsageError(
                f"{output}: several inputs need a folder as output; use -o FOLDER/ and --format."
            )
        output += "/"
    plates = [plate] if plate else [found for one in inputs for found in plates_beside(one)]
    taken = {path.resolve(): path for path in plates}
    sources = [one for one in dict.fromkeys(inputs) if one.resolve() not in taken] or inputs[:1]
    taken |= {source.resolve(): source for source in sources}
    results: dict[str, Path] = {}
    for source in sources:
        path = matte_target(source, output, background, alpha_only, format).path
        if other := taken.get(path.resolve()):
            raise UsageError(f"{path}: would overwrite the input {other}; choose another folder.")
        # Most laptops' disks ignore letter case.
        if (other := results.setdefault(path.name.casefold(), source)) != source:
            raise UsageError(f"{other} and {source} would both be written to {path}; rename one.")
    return sources, output
