"""`figureground train`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from figureground._core.errors import UsageError
from figureground._core.extras import require_extra
from figureground.cli.options import Overwrite, Threads, TrainingDevice
from figureground.cli.output import say, showing_progress

_ENCODER = "facebook/dinov2-small"

app = typer.Typer(help="Train a network (needs the train extra).", rich_markup_mode=None)

Foregrounds = Annotated[
    list[Path], Option(metavar="FOLDER", help="RGBA cut-outs; may be repeated.")
]
Backgrounds = Annotated[
    list[Path], Option(metavar="FOLDER", help="Photos without people; may be repeated.")
]
ModelOutput = Annotated[Path, Option("--output", "-o", metavar="FILE", help="The model (.npz).")]
Photos = Annotated[
    list[Path] | None,
    Option(metavar="FOLDER", help="Photos to label and learn from; may be repeated."),
]
Labels = Annotated[
    Path | None, Option(metavar="FOLDER", help="Where labels are kept.  [default: in FILE.run]")
]
MediaPipe = Annotated[
    Path | None,
    Option(metavar="PYTHON", help="For labelling: a Python that has mediapipe==0.10.21."),
]
StartFrom = Annotated[Path | None, Option(metavar="FILE", help="A model to train further.")]
Steps = Annotated[int, Option(min=1, metavar="N", help="Steps in all.")]
BatchSize = Annotated[int, Option(min=2, metavar="N", help="Examples a step.")]
Seed = Annotated[int, Option(min=0, metavar="N", help="Seed of weights and examples.")]
HoldOut = Annotated[
    int, Option(min=1, metavar="N", help="First cut-outs of each folder, kept to validate.")
]
ValidateEvery = Annotated[
    int, Option(min=1, metavar="N", help="Steps between validation pictures.")
]


@app.command()
def matting(
    foregrounds: Foregrounds,
    backgrounds: Backgrounds,
    output: ModelOutput,
    photos: Photos = None,
    labels: Labels = None,
    mediapipe: MediaPipe = None,
    start_from: StartFrom = None,
    without_plate: Annotated[
        bool, Option("--without-plate", help="With --start-from: train only what needs no plate.")
    ] = False,
    steps: Steps = 24000,
    batch: Annotated[int, Option(min=1, metavar="N", help="New takes of five frames a step.")] = 1,
    seed: Seed = 0,
    hold_out: HoldOut = 15,
    validate_every: ValidateEvery = 2000,
    device: TrainingDevice = "cpu",
    threads: Threads = None,
    overwrite: Overwrite = False,
) -> None:
    """Train the matting network. Run the same command again to resume."""
    require_extra("train", "training")
    if without_plate and not start_from:
        raise UsageError("--without-plate trains half of a model; name the rest with --start-from.")
    from figureground.training.composites.harvesting import harvest
    from figureground.training.matting.recipe import BARE_RECIPE, RECIPE
    from figureground.training.run import run_folder, train

    labelled = _labelled(photos, labels, mediapipe, output, threads)
    with showing_progress("cutting out", "photos") as progress:
        harvested = harvest(labelled, run_folder(output) / "cutouts", threads, progress)
    with showing_progress("training", "steps") as progress:
        train(
            BARE_RECIPE if without_plate else RECIPE,
            [*foregrounds, *harvested],
            backgrounds,
            output,
            photos=labelled,
            start_from=start_from,
            steps=steps,
            batch=batch,
            seed=seed,
            hold_out=hold_out,
            validate_every=validate_every,
            device=device,
            threads=threads,
            overwrite=overwrite,
            progress=progress,
            on_validation=_say_errors,
        )
    say(f"Wrote {output}")


@app.command()
def subtraction(
    foregrounds: Foregrounds,
    backgrounds: Backgrounds,
    output: ModelOutput,
    steps: Steps = 44000,
    batch: BatchSize = 16,
    seed: Seed = 0,
    hold_out: HoldOut = 15,
    validate_every: ValidateEvery = 2000,
    device: TrainingDevice = "cpu",
    threads: Threads = None,
    overwrite: Overwrite = False,
) -> None:
    """Train the network of `subtract` and `plate`. Run the same command again to resume."""
    require_extra("train", "training")
    from figureground.training.run import train
    from figureground.training.subtraction.recipe import RECIPE

    with showing_progress("training", "steps") as progress:
        train(
            RECIPE,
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
            progress=progress,
            on_validation=_say_errors,
        )
    say(f"Wrote {output}")


@app.command()
def people(
    foregrounds: Foregrounds,
    backgrounds: Backgrounds,
    output: ModelOutput,
    photos: Photos = None,
    labels: Labels = None,
    mediapipe: MediaPipe = None,
    encoder: Annotated[
        str,
        Option(metavar="NAME", help="A DINOv2 model: a Hugging Face name or a safetensors file."),
    ] = _ENCODER,
    start_from: StartFrom = None,
    only_parts: Annotated[
        bool, Option("--only-parts", help="With --start-from: train only heads and palms.")
    ] = False,
    steps: Steps = 8000,
    batch: BatchSize = 6,
    seed: Seed = 0,
    hold_out: HoldOut = 15,
    validate_every: ValidateEvery = 2000,
    device: TrainingDevice = "cpu",
    threads: Threads = None,
    overwrite: Overwrite = False,
) -> None:
    """Label photos, and train the person model. Run the same command again to resume."""
    require_extra("train", "training")
    from figureground.training.people.parts import parts_recipe
    from figureground.training.people.recipe import people_recipe
    from figureground.training.run import train

    if only_parts and not (start_from and photos):
        raise UsageError("--only-parts needs --start-from, and --photos of people.")
    if start_from and encoder != _ENCODER:
        raise UsageError("--start-from brings its own encoder; drop it or --encoder.")
    outliner = start_from if only_parts else None
    labelled = _labelled(photos, labels, mediapipe, output, threads, outliner)
    with showing_progress("training", "steps") as progress:
        train(
            parts_recipe(outliner) if outliner else people_recipe(encoder),
            foregrounds,
            backgrounds,
            output,
            photos=labelled,
            start_from=start_from,
            steps=steps,
            batch=batch,
            seed=seed,
            hold_out=hold_out,
            validate_every=validate_every,
            device=device,
            threads=threads,
            overwrite=overwrite,
            progress=progress,
            on_validation=_say_errors,
        )
    say(f"Wrote {output}")


def _labelled(
    photos: list[Path] | None,
    labels: Path | None,
    mediapipe: Path | None,
    output: Path,
    threads: int | None,
    outliner: Path | None = None,
) -> list[tuple[Path, Path]]:
    from figureground.training.labelling.folders import label_folders
    from figureground.training.run import run_folder

    with showing_progress("labelling", "photos") as progress:
        labels = labels or run_folder(output) / "labels"
        return label_folders(photos or [], labels, mediapipe, threads, progress, outliner)


def _say_errors(step: int, errors: dict[str, float]) -> None:
    listed = (f"{name.replace('_', ' ')} {value:.4f}" for name, value in errors.items())
    say(f"step {step}: {', '.join(listed)}")
