"""`figureground subtract`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Exit, Option

from figureground.cli.jobs import run_each
from figureground.cli.options import (
    End,
    Format,
    Fps,
    Json,
    MaskOutput,
    Overlay,
    Overwrite,
    Start,
    Threads,
    Videos,
)

if TYPE_CHECKING:
    from figureground.background import Event
    from figureground.workflows.running import Progress, Report


def subtract(
    inputs: Videos,
    output: MaskOutput,
    method: Annotated[
        Literal["auto", "mixture", "reference"],
        Option(case_sensitive=False, help="auto is the most accurate, and mixture the fastest."),
    ] = "auto",
    region: Annotated[
        str | None, Option(metavar="X,Y,W,H|FILE", help="A box or a mask image to keep to.")
    ] = None,
    events: Annotated[
        str | None,
        Option(metavar="FILE", help="A .csv or .json of when and where things moved, or a folder."),
    ] = None,
    overlay: Overlay = False,
    start: Start = 0,
    end: End = None,
    format: Format = None,
    fps: Fps = 25,
    model: Annotated[
        Path | None, Option(metavar="FILE", help="A model from `train subtraction`.")
    ] = None,
    threads: Threads = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Write masks of what moves before a fixed camera."""
    from figureground.workflows import subtract as job
    from figureground.workflows.many import plan
    from figureground.workflows.regions import region_file
    from figureground.workflows.tables import table_target
    from figureground.workflows.targets import Target, names_folder

    sources, output = plan(
        inputs,
        output,
        partial(Target.for_masks, format=format, in_colour=overlay),
        list(filter(None, [region_file(region)])),
    )
    pooled: dict[Path, list[Event]] = {}
    table = None
    if events and len(sources) > 1 and not names_folder(events):
        table = table_target(sources[0], events)
        table.check(sources, overwrite)

    def work(source: Path, progress: "Progress") -> "Report":
        return job.subtract(
            source,
            output,
            method=method,
            region=region,
            events=pooled.setdefault(source, []).extend if table else events,
            overlay=overlay,
            start=start,
            end=end,
            format=format,
            fps=fps,
            overwrite=overwrite,
            model=model,
            threads=threads,
            progress=progress,
        )

    failed = run_each(sources, work, as_json)
    if table:
        job.write_events(table.path, pooled)
    raise Exit(failed)
