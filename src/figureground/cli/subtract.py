"""`figureground subtract`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from figureground.cli.jobs import BatchOptions, run_job
from figureground.cli.options import (
    ChangeModelFile,
    Cluster,
    End,
    Format,
    Fps,
    Jobs,
    Json,
    MaskOutput,
    Overlay,
    Overwrite,
    ReportFile,
    Resume,
    Sound,
    Start,
    Threads,
    Videos,
)


def subtract(
    inputs: Videos,
    output: MaskOutput = None,
    method: Annotated[
        Literal["auto", "mixture", "reference"],
        Option(case_sensitive=False, help="auto is the most accurate, and mixture the fastest."),
    ] = "auto",
    plate: Annotated[
        Path | None,
        Option(metavar="FILE", help="A photo or clip of the empty scene.  [default: estimated]"),
    ] = None,
    region: Annotated[
        str | None, Option(metavar="X,Y,W,H|FILE", help="A box or a mask image to keep to.")
    ] = None,
    events: Annotated[
        str | None,
        Option(metavar="FILE", help="A .csv or .json of when and where things moved, or a folder."),
    ] = None,
    overlay: Overlay = False,
    sound: Sound = None,
    start: Start = 0,
    end: End = None,
    format: Format = None,
    fps: Fps = 25,
    model: ChangeModelFile = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    resume: Resume = False,
    report: ReportFile = None,
    threads: Threads = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Write masks of what moves before a fixed camera."""
    from figureground.workflows.subtract import SubtractJob

    job = SubtractJob(
        inputs[0],
        output,
        method=method,
        plate=plate,
        region=region,
        events=events,
        overlay=overlay,
        sound=sound,
        start=start,
        end=end,
        format=format,
        fps=fps,
        model=model,
        overwrite=overwrite,
        threads=threads,
    )
    run_job(job, inputs, BatchOptions(jobs, cluster, resume, report, as_json))
