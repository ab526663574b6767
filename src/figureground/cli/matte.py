"""`figureground matte`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from figureground.cli.jobs import BatchOptions, run_job
from figureground.cli.options import (
    Background,
    Cluster,
    Device,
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
)


def matte(
    inputs: Annotated[
        list[Path],
        Argument(
            metavar="INPUT...", help="Videos, photos, folders of frames or of clips; - for a pipe."
        ),
    ],
    output: Annotated[
        str,
        Option(
            "--output",
            "-o",
            metavar="OUT",
            help="A .webm, .mov, .mkv, .png, .webp, .apng or .gif (transparent), an .mp4 or .jpg, "
            "a folder ending in /, or - for a pipe.",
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
    subject: Annotated[
        list[str] | None,
        Option(metavar="X,Y[@TIME]", help="Keep only the person there; may be repeated."),
    ] = None,
    keep: Annotated[
        list[str] | None,
        Option(metavar="X,Y,W,H|FILE", help="A box or painted still to keep; may be repeated."),
    ] = None,
    drop: Annotated[
        list[str] | None, Option(metavar="X,Y,W,H|FILE", help="The same, to drop.")
    ] = None,
    choke: Annotated[
        float, Option(metavar="PX", help="Move the outline in, or out if negative.")
    ] = 0,
    feather: Annotated[float, Option(metavar="PX", help="Soften the outline.")] = 0,
    blur: Annotated[
        float | None, Option(metavar="PX", help="Keep the background, blurred this much.")
    ] = None,
    crop: Annotated[
        bool, Option("--crop", help="Keep only the box that the subject ever covers.")
    ] = False,
    height: Annotated[int | None, Option(metavar="N", help="Scale the result to N rows.")] = None,
    rate: Annotated[
        str | None, Option(metavar="FPS", help="A constant frame rate, such as 25 or 29.97.")
    ] = None,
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
    format: Annotated[
        str | None,
        Option(metavar="EXT", help="In a folder: any of OUT's. In a pipe: nut, mkv or webm."),
    ] = None,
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
        subject=subject or (),
        keep=keep or (),
        drop=drop or (),
        choke=choke,
        feather=feather,
        blur=blur,
        crop=crop,
        height=height,
        rate=rate,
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
    if job.writes_pipe and as_json:
        raise BadParameter("--json and -o - both need standard output; use --report.")
    if (job.reads_pipe or job.writes_pipe) and (resume or cluster):
        raise BadParameter("a pipe cannot be resumed or sent to a cluster; name files.")
    run_job(job, inputs, BatchOptions(jobs, cluster, resume, report, as_json))
