"""`figureground matte`."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from figureground._core.errors import FiguregroundError
from figureground.cli.options import Json, Overwrite, Threads, seconds
from figureground.cli.output import complain, printable, progress_bar, say


def matte(
    inputs: Annotated[
        list[Path], Argument(metavar="INPUT...", help="Videos, photos or folders of frames.")
    ],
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
        Option(metavar="FILE", help="A photo or clip of the empty scene.  [default: NAME_back.*]"),
    ] = None,
    background: Annotated[
        str | None,
        Option(metavar="FILE|#rrggbb|blur", help="What to put behind the subject."),
    ] = None,
    alpha_only: Annotated[bool, Option("--alpha-only", help="Write the matte, in gray.")] = False,
    start: Annotated[
        float, Option(parser=seconds, metavar="TIME", help="Where to begin: 12.5 or 1:30.")
    ] = 0,
    end: Annotated[
        float | None, Option(parser=seconds, metavar="TIME", help="Where to stop.")
    ] = None,
    format: Annotated[
        str | None, Option(metavar="EXT", help="In a folder: webm, mov, mkv, mp4 or png.")
    ] = None,
    fps: Annotated[float, Option(metavar="N", help="The rate of a folder of frames.")] = 25,
    model: Annotated[
        Path | None, Option(metavar="FILE", help="A model from `train matting`.")
    ] = None,
    device: Annotated[
        str, Option(metavar="NAME", help="ONNX Runtime provider: cpu, cuda, coreml, dml.")
    ] = "cpu",
    threads: Threads = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Cut the subject out of footage, given a photo of the empty scene."""
    from figureground.workflows import matte as job
    from figureground.workflows.many import plan_mattes

    sources, output = plan_mattes(inputs, output, plate, background, alpha_only, format)
    loaded, failed = job.load_model(model, device, threads), False
    for source in sources:
        try:
            with _frame_progress(source) as progress:
                report = job.matte(
                    source,
                    output,
                    plate=plate,
                    background=background,
                    alpha_only=alpha_only,
                    start=start,
                    end=end,
                    format=format,
                    fps=fps,
                    overwrite=overwrite,
                    model=loaded,
                    threads=threads,
                    progress=progress,
                )
        except FiguregroundError as error:
            complain(str(error))
            outcome: dict[str, object] = {"error": str(error)}
            failed = True
        else:
            rate = f"{report.frames} frames, {report.frames / report.seconds:.1f} frames a second"
            say(f"Wrote {report.output}" + (f" ({rate})" if report.frames > 1 else ""))
            outcome = {**vars(report), "output": str(report.output)}
        if as_json:
            print(json.dumps({"input": str(source), **outcome}), flush=True)
    raise typer.Exit(failed)


@contextmanager
def _frame_progress(source: Path) -> Iterator[Callable[[int, float | None], None]]:
    with progress_bar() as bar:
        task, began = bar.add_task(printable(source.name), total=None, detail=""), time.monotonic()

        def update(frames: int, share: float | None) -> None:
            detail = f"{frames} frames, {frames / (time.monotonic() - began):.1f} a second"
            bar.update(task, total=None if share is None else 1, completed=share, detail=detail)

        yield update
