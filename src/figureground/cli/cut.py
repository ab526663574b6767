"""`figureground cut`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Exit, Option

from figureground.cli.jobs import run_each
from figureground.cli.options import Background, Json, Overwrite, Threads


def cut(
    inputs: Annotated[list[Path], Argument(metavar="IMAGE...", help="Photos.")],
    output: Annotated[
        str,
        Option("--output", "-o", metavar="OUT", help="A .png, a .jpg, or a folder ending in /."),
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
    threads: Threads = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Cut an object out of a photo, from a box and strokes."""
    from figureground.workflows import cut as job
    from figureground.workflows.many import plan
    from figureground.workflows.regions import parse_box
    from figureground.workflows.targets import Target

    corners = None if box is None else parse_box(box)
    if box is not None and corners is None:
        raise BadParameter(f"{box!r} is not a box such as 40,20,300,200 (x, y, width, height).")
    companions = [strokes] if strokes else []
    sources, output = plan(inputs, output, partial(Target.file, suffixes=[".png"]), companions)
    work = partial(
        job.cut,
        output=output,
        box=corners,
        strokes=strokes,
        soft=soft,
        background=background,
        alpha_only=alpha_only,
        exact=exact,
        overwrite=overwrite,
        threads=threads,
    )
    raise Exit(run_each(sources, lambda source, progress: work(source), as_json))
