"""`figureground skin`."""

from typing import Annotated, Literal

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


def skin(
    inputs: Inputs,
    output: MaskOutput = None,
    method: Annotated[
        Literal["reference", "mixture"],
        Option(case_sensitive=False, help="How a video's background is removed."),
    ] = "reference",
    skin_only: Annotated[
        bool, Option("--skin-only", help="Write the footage with all else black, not masks.")
    ] = False,
    overlay: Overlay = False,
    tracks: Annotated[
        str | None,
        Option(metavar="FILE", help="A .csv or .json of the head and hands, or a folder."),
    ] = None,
    elan: Annotated[
        str | None, Option(metavar="FILE", help="An .eaf of when each hand moves, or a folder.")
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
    """Find signers' hands and faces, or the skin in a photo."""
    from figureground.workflows.skin import SkinJob

    job = SkinJob(
        inputs[0],
        output,
        method=method,
        skin_only=skin_only,
        overlay=overlay,
        tracks=tracks,
        elan=elan,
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
