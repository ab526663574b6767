"""The command line that all benchmarks share."""

import argparse
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from .needs import DATA_VARIABLE, DataSet, Need


class Arguments(NamedTuple):
    """A folder that keeps generated cases between runs, and words that pick the cases to run."""

    scratch: Path
    words: Sequence[str]

    def wants(self, case: str) -> bool:
        return not self.words or any(word in case for word in self.words)


def parse_arguments(
    description: str | None,
    needs: Sequence[Need] = (),
    cases: Mapping[str, Sequence[Need]] | None = None,
) -> Arguments:
    """Read the command line, and stop if something that the chosen cases need is missing.

    `cases` has the names that can be picked, each with what it needs besides `needs`.
    """
    cases = cases or {}
    parser = argparse.ArgumentParser(
        description=description,
        epilog=_describe(needs, cases),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("scratch", type=Path, help="a folder for generated cases and results")
    parser.set_defaults(words=[])
    if cases:
        parser.add_argument(
            "words",
            nargs="*",
            default=[],
            metavar="word",
            help="run only the cases whose names hold one of these",
        )
    parsed = parser.parse_args()
    arguments = Arguments(parsed.scratch.absolute(), parsed.words)

    chosen = list(filter(arguments.wants, cases))
    if cases and not chosen:
        sys.exit(f"{parser.prog}: no case holds {' or '.join(arguments.words)}; see --help")
    for need in [*needs, *(need for case in chosen for need in cases[case])]:
        if problem := need.problem():
            sys.exit(f"{parser.prog}: {problem}")
    arguments.scratch.mkdir(parents=True, exist_ok=True)
    return arguments


def _describe(needs: Sequence[Need], cases: Mapping[str, Sequence[Need]]) -> str:
    lines = ["needs:", *(f"  {need}" for need in needs), ""] if needs else []
    if cases:
        lines.append("cases:")
        for case, own_needs in cases.items():
            lines += [f"  {case}", *(f"    needs {need}" for need in own_needs)]
        lines.append("")
    if any(isinstance(need, DataSet) for group in (needs, *cases.values()) for need in group):
        lines.append(f"Data sets are folders under ${DATA_VARIABLE}; see benchmarks/README.md.")
    else:
        lines.append("It needs no data set.")
    return "\n".join(lines)
