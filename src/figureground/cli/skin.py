"""`figureground skin`."""

from functools import partial
from typing import Annotated, Literal

from typer import Exit, Option

from figureground.cli.jobs import run_each
from figureground.cli.options import (
    End,
    Format,
    Fps,
    Inputs,
    Json,
    MaskOutput,
    Overwrite,
    Start,
    Threads,
)


def skin(
    inputs: Inputs,
    output: MaskOutput,
    method: Annotated[
        Literal["reference", "mixture"],
        Option(case_sensitive=False, help="How a video's background is removed."),
    ] = "reference",
    skin_only: Annotated[
        bool, Option("--skin-only", help="Write the footage with all else black, not masks.")
    ] = False,
    tracks: Annotated[
        str | None,
        Option(metavar="FILE", help="A .csv or .json of the head and hands, or a folder."),
    ] = None,
    start: Start = 0,
    end: End = None,
    format: Format = None,
    fps: Fps = 25,
    threads: Threads = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Keep a signer's hands and face, or the skin in a photo."""
    from figureground.workflows import skin as job
    from figureground.workflows.many import plan
    from figureground.workflows.tables import table_target
    from figureground.workflows.targets import Target

    sources, output = plan(
        inputs, output, partial(Target.for_masks, format=format, in_colour=skin_only)
    )
    if tracks is not None:
        tracks = plan(sources, tracks, table_target)[1]
    work = partial(
        job.skin,
        output=output,
        method=method,
        skin_only=skin_only,
        tracks=tracks,
        start=start,
        end=end,
        format=format,
        fps=fps,
        overwrite=overwrite,
        threads=threads,
    )
    raise Exit(run_each(sources, work, as_json))
