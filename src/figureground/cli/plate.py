"""`figureground plate`."""

from functools import partial
from typing import Annotated

from typer import Exit, Option

from figureground.cli.jobs import run_each
from figureground.cli.options import End, Fps, Json, Overwrite, Start, Threads, Videos


def plate(
    inputs: Videos,
    output: Annotated[
        str,
        Option("--output", "-o", metavar="OUT", help="A .png or .jpg, or a folder ending in /."),
    ],
    unseen: Annotated[
        str | None,
        Option(metavar="FILE", help="A .png of where the scene is never seen, or a folder."),
    ] = None,
    start: Start = 0,
    end: End = None,
    fps: Fps = 25,
    threads: Threads = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Make a picture of the empty scene from footage that never shows it empty."""
    from figureground.workflows import plate as job
    from figureground.workflows.many import plan
    from figureground.workflows.targets import Target

    target_of = partial(Target.file, suffixes=job.PLATE_SUFFIXES)
    sources, output = plan(inputs, output, target_of)
    work = partial(
        job.plate,
        output=output,
        unseen=unseen and plan(sources, unseen, target_of)[1],
        start=start,
        end=end,
        fps=fps,
        overwrite=overwrite,
        threads=threads,
    )
    raise Exit(run_each(sources, lambda source, progress: work(source), as_json))
