"""`figureground plate`."""

from typing import Annotated

from typer import Option

from figureground.cli.jobs import BatchOptions, run_job
from figureground.cli.options import (
    ChangeModelFile,
    Cluster,
    End,
    Fps,
    Jobs,
    Json,
    Overwrite,
    ReportFile,
    Resume,
    Start,
    Threads,
    Videos,
)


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
    model: ChangeModelFile = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    resume: Resume = False,
    report: ReportFile = None,
    threads: Threads = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Make a picture of the empty scene from footage that never shows it empty."""
    from figureground.workflows.plate import PlateJob

    job = PlateJob(
        inputs[0],
        output,
        unseen=unseen,
        start=start,
        end=end,
        fps=fps,
        model=model,
        overwrite=overwrite,
        threads=threads,
    )
    run_job(job, inputs, BatchOptions(jobs, cluster, resume, report, as_json))
