"""`figureground matte`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from figureground.cli.jobs import BatchOptions, run_job
from figureground.cli.options import (
    Background,
    Cluster,
    Device,
    End,
    Format,
    Fps,
    Inputs,
    Jobs,
    Json,
    Overwrite,
    ReportFile,
    Resume,
    Sound,
    Start,
    Threads,
)


def matte(
    inputs: Inputs,
    output: Annotated[
        str,
        Option(
            "--output",
            "-o",
            metavar="OUT",
            help="A .webm, .mov, .mkv or .png (transparent), an .mp4, or a folder ending in /.",
        ),
    ],
    plate: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="A photo or clip of the empty scene.  [default: NAME_back.*, or none]",
        ),
    ] = None,
    background: Background = None,
    alpha_only: Annotated[bool, Option("--alpha-only", help="Write the matte, in gray.")] = False,
    only_people: Annotated[
        bool, Option("--only-people", help="Drop also what travels: cars and pets.")
    ] = False,
    people: Annotated[
        Path | None,
        Option(metavar="FILE", help="Your own person model: .onnx, or from `train people`."),
    ] = None,
    masks: Annotated[
        Path | None, Option(metavar="FILE", help="Your own person masks: a video, image or folder.")
    ] = None,
    sound: Sound = None,
    start: Start = 0,
    end: End = None,
    format: Format = None,
    fps: Fps = 25,
    model: Annotated[
        Path | None, Option(metavar="FILE", help="A model from `adapt` or `train matting`.")
    ] = None,
    device: Device = "cpu",
    jobs: Jobs = None,
    cluster: Cluster = None,
    resume: Resume = False,
    report: ReportFile = None,
    threads: Threads = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Cut the subject out of footage, best with a photo of the empty scene."""
    from figureground.workflows.matting.matte import MatteJob

    job = MatteJob(
        inputs[0],
        output,
        plate=plate,
        background=background,
        alpha_only=alpha_only,
        only_people=only_people,
        people=people,
        masks=masks,
        sound=sound,
        start=start,
        end=end,
        format=format,
        fps=fps,
        model=model,
        device=device,
        overwrite=overwrite,
        threads=threads,
    )
    run_job(job, inputs, BatchOptions(jobs, cluster, resume, report, as_json))
