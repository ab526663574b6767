"""`figureground events`."""

from typing import Annotated

from typer import Option

from figureground.cli.jobs import BatchOptions, run_job
from figureground.cli.options import (
    Cluster,
    End,
    Fps,
    Jobs,
    Json,
    Overwrite,
    ReportFile,
    Resume,
    Sound,
    Start,
    Threads,
    Videos,
    seconds,
)


def events(
    inputs: Videos,
    output: Annotated[
        str | None,
        Option(
            "--output",
            "-o",
            metavar="OUT",
            help="A video for one reel, or a folder ending in / for clips. A table needs none.",
        ),
    ] = None,
    table: Annotated[
        str | None,
        Option(metavar="FILE", help="A .csv or .json of each person and thing, or a folder."),
    ] = None,
    edl: Annotated[
        str | None, Option(metavar="FILE", help="An .edl of the reel for an editor, or a folder.")
    ] = None,
    people: Annotated[bool, Option("--people", help="Ignore cars, shadows and leaves.")] = False,
    region: Annotated[
        str | None, Option(metavar="X,Y,W,H|FILE", help="A box or a mask image to keep to.")
    ] = None,
    line: Annotated[
        str | None, Option(metavar="X1,Y1,X2,Y2", help="Count crossings of it, by direction.")
    ] = None,
    pad: Annotated[
        float, Option(parser=seconds, metavar="TIME", help="Footage before and after an event.")
    ] = 1,
    shortest: Annotated[
        float, Option(parser=seconds, metavar="TIME", help="Leave out what is seen for less.")
    ] = 0.3,
    gap: Annotated[
        float, Option(parser=seconds, metavar="TIME", help="Bridge pauses up to this long.")
    ] = 2,
    sound: Sound = None,
    start: Start = 0,
    end: End = None,
    format: Annotated[
        str | None, Option(metavar="EXT", help="Of clips: mp4, webm, mov or mkv.")
    ] = None,
    fps: Fps = 25,
    jobs: Jobs = None,
    cluster: Cluster = None,
    resume: Resume = False,
    report: ReportFile = None,
    threads: Threads = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Keep only the moments when something happens before a fixed camera."""
    from figureground.workflows.events.events import EventsJob

    job = EventsJob(
        inputs[0],
        output,
        table=table,
        edl=edl,
        people=people,
        region=region,
        line=line,
        pad=pad,
        shortest=shortest,
        gap=gap,
        sound=sound,
        start=start,
        end=end,
        format=format,
        fps=fps,
        overwrite=overwrite,
        threads=threads,
    )
    run_job(job, inputs, BatchOptions(jobs, cluster, resume, report, as_json))
