"""`figureground adapt`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from figureground._core.extras import require_extra
from figureground.cli.options import (
    End,
    Fps,
    Json,
    Overwrite,
    Start,
    Threads,
    TrainingDevice,
    Videos,
)
from figureground.cli.output import say, showing_progress


def adapt(
    inputs: Videos,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The model (.npz).")],
    plate: Annotated[
        Path | None, Option(metavar="FILE", help="The empty scene; found as for `matte`.")
    ] = None,
    model: Annotated[
        Path | None, Option(metavar="FILE", help="The teacher.  [default: the shipped model]")
    ] = None,
    afresh: Annotated[
        bool, Option("--afresh", help="Start the student from nothing, as the paper does.")
    ] = False,
    steps: Annotated[int, Option(min=1, metavar="N", help="Steps in all.")] = 1000,
    seed: Annotated[int, Option(min=0, metavar="N", help="Seed of the examples.")] = 0,
    start: Start = 0,
    end: End = None,
    fps: Fps = 25,
    device: TrainingDevice = "cpu",
    threads: Threads = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Adapt the matting model to your own footage of people (needs the train extra)."""
    require_extra("train", "adapting")
    from figureground.training.adapting import adapt as job

    with showing_progress("adapting", "steps") as progress:
        done = job.adapt(
            inputs,
            output,
            plate=plate,
            model=model,
            afresh=afresh,
            steps=steps,
            seed=seed,
            start=start,
            end=end,
            fps=fps,
            device=device,
            threads=threads,
            overwrite=overwrite,
            progress=progress,
        )
    say(
        f"Wrote {done.output}: error {done.before:.5f} before, {done.after:.5f} after. "
        f"Look at {done.picture}."
    )
    if as_json:
        print(json.dumps(vars(done), default=str))
