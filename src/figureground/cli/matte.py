"""`figureground matte`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from figureground._core.errors import UsageError
from figureground.cli.jobs import run_each
from figureground.cli.options import (
    Background,
    End,
    Format,
    Fps,
    Inputs,
    Json,
    Overwrite,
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
            help="A photo or clip of the empty scene.  [default: NAME_back.*, or an estimate]",
        ),
    ] = None,
    background: Background = None,
    alpha_only: Annotated[bool, Option("--alpha-only", help="Write the matte, in gray.")] = False,
    only_people: Annotated[
        bool, Option("--only-people", help="Drop cars, trees, pets and props.")
    ] = False,
    people: Annotated[
        Path | None,
        Option(metavar="FILE", help="Your own person model: .onnx, or from `train people`."),
    ] = None,
    masks: Annotated[
        Path | None, Option(metavar="FILE", help="Your own person masks: a video, image or folder.")
    ] = None,
    start: Start = 0,
    end: End = None,
    format: Format = None,
    fps: Fps = 25,
    model: Annotated[
        Path | None, Option(metavar="FILE", help="A model from `adapt` or `train matting`.")
    ] = None,
    device: Annotated[
        str, Option(metavar="NAME", help="ONNX Runtime provider: cpu, cuda, coreml, dml.")
    ] = "cpu",
    threads: Threads = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Cut the subject out of footage, best with a photo of the empty scene."""
    from figureground.workflows import matte as job
    from figureground.workflows.backdrops import backdrop_file
    from figureground.workflows.many import plan
    from figureground.workflows.plates import plates_beside

    if masks and len(inputs) > 1:
        raise UsageError("--masks belong to one input; matte the inputs one at a time.")
    if background is not None:
        backdrop_file(background)
    sources, output = plan(
        inputs,
        output,
        lambda source, place: job.matte_target(source, place, background, alpha_only, format),
        [plate] if plate else [found for one in inputs for found in plates_beside(one)],
    )
    work = partial(
        job.matte,
        output=output,
        plate=plate,
        background=background,
        alpha_only=alpha_only,
        only_people=only_people,
        people=job.load_people(people, device, threads),
        masks=masks,
        start=start,
        end=end,
        format=format,
        fps=fps,
        overwrite=overwrite,
        model=job.load_model(model, device, threads),
        threads=threads,
    )
    raise Exit(run_each(sources, work, as_json))
