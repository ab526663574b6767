"""`figureground people`."""

from typing import Annotated

from typer import Option

from figureground.cli.jobs import BatchOptions, run_job
from figureground.cli.options import (
    Cluster,
    End,
    Format,
    Fps,
    Inputs,
    Jobs,
    Json,
    MaskOutput,
    Overlay,
    Overwrite,
    PersonModelFile,
    ReportFile,
    Resume,
    Sound,
    Start,
    Threads,
)


def people(
    inputs: Inputs,
    output: MaskOutput = None,
    overlay: Overlay = False,
    boxes: Annotated[
        str | None, Option(metavar="FILE", help="A .csv or .json of boxes and ids, or a folder.")
    ] = None,
    mot: Annotated[
        str | None, Option(metavar="FILE", help="A .txt of the same for MOTChallenge, or a folder.")
    ] = None,
    model: PersonModelFile = None,
    sound: Sound = None,
    start: Start = 0,
    end: End = None,
    format: Format = None,
    fps: Fps = 25,
    jobs: Jobs = None,
    cluster: Cluster = None,
    resume: Resume = False,
    report: ReportFile = None,
    threads: Threads = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Find the people in footage or photos: soft masks, boxes and ids."""
    from figureground.workflows.people import PeopleJob

    job = PeopleJob(
        inputs[0],
        output,
        overlay=overlay,
        boxes=boxes,
        mot=mot,
        model=model,
        sound=sound,
        start=start,
        end=end,
        format=format,
        fps=fps,
        overwrite=overwrite,
        threads=threads,
    )
    run_job(job, inputs, BatchOptions(jobs, cluster, resume, report, as_json))
