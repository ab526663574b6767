"""The command line that does what a job does."""

import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path

from figureground.batch.job import Job

SHELL = "PowerShell" if os.name == "nt" else "a terminal"


def command_for(job: Job) -> str:
    """For `SHELL`, in a folder that holds all of the job's files."""
    quote = quote_for_powershell if os.name == "nt" else shlex.quote
    return " ".join(map(quote, _words(job)))


def quote_for_powershell(word: str) -> str:
    """PowerShell takes typographic quotes for plain ones, and each is escaped by doubling it."""
    if re.fullmatch(r"-{0,2}\w[\w-]*|[A-Za-z_][\w.-]*", word, re.ASCII):
        return word
    return "'" + re.sub("(['\u2018-\u201b])", r"\1\1", word) + "'"


def _words(job: Job) -> Iterator[str]:
    yield from ("figureground", job.name, _word(job.path), "-o", _word(Path(job.output)))
    for option in fields(job):
        given = getattr(job, option.name)
        if not option.kw_only or given == option.default:
            continue
        for value in given if isinstance(given, tuple) else [given]:
            yield "--" + option.name.replace("_", "-")
            if value is not True:
                yield _word(value)


def _word(value: object) -> str:
    if isinstance(value, Path):
        # A bare name could be taken for an option or for a colour.
        is_plain = value.suffix and not value.name.startswith("-")
        return value.name if is_plain else f"./{value.name}"
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
