"""`figureground train`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from figureground._core.errors import UsageError
from figureground.cli.options import Overwrite, Threads
from figureground.cli.output import progress_bar, say

app = typer.Typer(help="Train a network (needs the train extra).", rich_markup_mode=None)


@app.command()
def matting(
    foregrounds: Annotated[
        list[Path], Option(metavar="FOLDER", help="RGBA cut-outs; may be repeated.")
    ],
    backgrounds: Annotated[
        list[Path], Option(metavar="FOLDER", help="Photos without people; may be repeated.")
    ],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The model (.npz).")],
    steps: Annotated[int, Option(min=1, metavar="N", help="Steps in all.")] = 36000,
    batch: Annotated[int, Option(min=2, metavar="N", help="Composites a step.")] = 16,
    seed: Annotated[int, Option(min=0, metavar="N", help="Seed of weights and composites.")] = 0,
    hold_out: Annotated[
        int, Option(min=1, metavar="N", help="First cut-outs of each folder, kept to validate.")
    ] = 15,
    validate_every: Annotated[
        int, Option(min=1, metavar="N", help="Steps between validation pictures.")
    ] = 2000,
    device: Annotated[str, Option(metavar="NAME", help="cpu or cuda.")] = "cpu",
    threads: Threads = None,
    overwrite: Overwrite = False,
) -> None:
    """Train the matting network. Run the same command again to resume."""
    if not all(map(find_spec, ["torch", "onnx", "onnxscript"])):
        raise UsageError("training needs PyTorch; in the checkout, run: uv sync --extra train")
    from figureground.training.matting.run import train_matting

    with progress_bar() as bar:
        task = bar.add_task("training", total=steps, detail="")
        errors = train_matting(
            foregrounds,
            backgrounds,
            output,
            steps=steps,
            batch=batch,
            seed=seed,
            hold_out=hold_out,
            validate_every=validate_every,
            device=device,
            threads=threads,
            overwrite=overwrite,
            progress=lambda step, errors: bar.update(
                task, completed=step, detail=f"step {step} {_describe(errors)}"
            ),
        )
    say(f"Wrote {output} {_describe(errors)}")


def _describe(errors: dict[str, float]) -> str:
    listed = ", ".join(f"{name.replace('_', ' ')} {value:.4f}" for name, value in errors.items())
    return f"({listed})" if listed else ""
