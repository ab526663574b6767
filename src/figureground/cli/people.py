"""`figureground people`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from figureground.cli.jobs import run_each
from figureground.cli.options import (
    End,
    Format,
    Fps,
    Inputs,
    Json,
    MaskOutput,
    Overlay,
    Overwrite,
    Start,
    Threads,
)


def people(
    inputs: Inputs,
    output: MaskOutput,
    overlay: Overlay = False,
    boxes: Annotated[
        str | None, Option(metavar="FILE", help="A .csv or .json of person boxes, or a folder.")
    ] = None,
    model: Annotated[
        Path | None, Option(metavar="FILE", help="Your own: .onnx, or from `train people`.")
    ] = None,
    start: Start = 0,
    end: End = None,
    format: Format = None,
    fps: Fps = 25,
    threads: Threads = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Write soft masks of the people in footage or photos."""
    from figureground.vision import PersonModel
    from figureground.workflows import people as job
    from figureground.workflows.many import plan
    from figureground.workflows.tables import table_target
    from figureground.workflows.targets import Target

    sources, output = plan(
        inputs, output, partial(Target.for_masks, format=format, in_colour=overlay)
    )
    work = partial(
        job.people,
        output=output,
        overlay=overlay,
        boxes=boxes and plan(sources, boxes, table_target)[1],
        model=PersonModel(model),
        start=start,
        end=end,
        format=format,
        fps=fps,
        overwrite=overwrite,
        threads=threads,
    )
    raise Exit(run_each(sources, work, as_json))
