"""`figureground train`."""

from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from figureground._core.errors import UsageError
from figureground._core.extras import require_extra
from figureground.cli.options import Overwrite, Threads, TrainingDevice
from figureground.cli.output import progress_bar, say

app = typer.Typer(help="Train a network (needs the train extra).", rich_markup_mode=None)

_ENCODER = "timm/resnet18.a1_in1k"


def _add_command(name: str, default_steps: int, summary: str) -> None:
    is_people = name == "people"

    @app.command(name, help=f"{summary} Run the same command again to resume.")
    def command(
        foregrounds: Annotated[
            list[Path], Option(metavar="FOLDER", help="RGBA cut-outs; may be repeated.")
        ],
        backgrounds: Annotated[
            list[Path], Option(metavar="FOLDER", help="Photos without people; may be repeated.")
        ],
        output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The model (.npz).")],
        photos: Annotated[
            list[Path] | None,
            Option(
                metavar="FOLDER",
                hidden=not is_people,
                help="Photos, each with NAME_mask.png; may be repeated.",
            ),
        ] = None,
        encoder: Annotated[
            str,
            Option(
                metavar="NAME",
                hidden=not is_people,
                help="A ResNet-18: a Hugging Face name or a safetensors file.",
            ),
        ] = _ENCODER,
        start_from: Annotated[
            Path | None,
            Option(metavar="FILE", hidden=name != "matting", help="A model to train further."),
        ] = None,
        steps: Annotated[int, Option(min=1, metavar="N", help="Steps in all.")] = default_steps,
        batch: Annotated[int, Option(min=2, metavar="N", help="Composites a step.")] = 16,
        seed: Annotated[
            int, Option(min=0, metavar="N", help="Seed of weights and composites.")
        ] = 0,
        hold_out: Annotated[
            int, Option(min=1, metavar="N", help="First cut-outs of each folder, kept to validate.")
        ] = 15,
        validate_every: Annotated[
            int, Option(min=1, metavar="N", help="Steps between validation pictures.")
        ] = 2000,
        device: TrainingDevice = "cpu",
        threads: Threads = None,
        overwrite: Overwrite = False,
    ) -> None:
        require_extra("train", "training")
        if (photos or encoder != _ENCODER) and not is_people:
            raise UsageError("--photos and --encoder are for `train people`; leave them out.")
        from figureground.training.run import train

        recipes = import_module(f"figureground.training.{name}.recipe")
        with progress_bar() as bar:
            task = bar.add_task("training", total=steps, detail="")
            errors = train(
                recipes.people_recipe(encoder) if is_people else recipes.RECIPE,
                foregrounds,
                backgrounds,
                output,
                photos=photos or (),
                start_from=start_from,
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


_add_command("matting", 36000, "Train the matting network.")
_add_command("subtraction", 44000, "Train the network of `subtract` and `plate`.")
_add_command("people", 6000, "Train the person model.")


def _describe(errors: dict[str, float]) -> str:
    listed = ", ".join(f"{name.replace('_', ' ')} {value:.4f}" for name, value in errors.items())
    return f"({listed})" if listed else ""
