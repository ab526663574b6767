"""`figureground cut`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from figureground.cli.jobs import BatchOptions, run_job
from figureground.cli.options import (
    Background,
    Cluster,
    Jobs,
    Json,
    Overwrite,
    ReportFile,
    Resume,
    Threads,
)


def cut(
    inputs: Annotated[list[Path], Argument(metavar="IMAGE...", help="Photos, or folders of them.")],
    output: Annotated[
        str,
        Option(
            "--output", "-o", metavar="OUT", help="A .png, .webp or .jpg, or a folder ending in /."
        ),
    ],
    box: Annotated[
        str | None, Option(metavar="X,Y,W,H", help="Around the object.  [default: find people]")
    ] = None,
    strokes: Annotated[
        Path | None,
        Option(metavar="FILE", help="JSON from the studio, or paint: green keeps, red removes."),
    ] = None,
    soft: Annotated[bool, Option("--soft", help="Give a soft edge, with hair.")] = False,
    background: Background = None,
    alpha_only: Annotated[
        bool, Option("--alpha-only", "--mask", help="Write the mask, in gray.")
    ] = False,
    exact: Annotated[bool, Option("--exact", help="Solve at full resolution throughout.")] = False,
    format: Annotated[
        str | None, Option(metavar="EXT", help="In a folder: png, webp or jpg.")
    ] = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    resume: Resume = False,
    report: ReportFile = None,
    threads: Threads = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Cut an object out of a photo, from a box and strokes."""
    from figureground.workflows.cut import CutJob

    job = CutJob(
        inputs[0],
        output,
        box=_box(box),
        strokes=strokes,
        soft=soft,
        background=background,
        alpha_only=alpha_only,
        exact=exact,
        format=format,
        overwrite=overwrite,
        threads=threads,
    )
    run_job(job, inputs, BatchOptions(jobs, cluster, resume, report, as_json))


def _box(text: str | None) -> list[float] | None:
    from figureground.files.regions import parse_box

    if text is None:
        return None
    if (box := parse_box(text)) is None:
        raise BadParameter(f"{text!r} is not a box such as 40,20,300,200 (x, y, width, height).")
    return box
