"""A training run: seeded, checkpointed, and resumed by running it again."""

import json
import pickle
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from figureground._core.errors import InputError, UsageError
from figureground._core.files import remove_drafts, staged
from figureground._core.threads import opencv_threads, thread_budget
from figureground._core.types import Progress
from figureground.batch.fingerprints import Fingerprint
from figureground.files.targets import Target
from figureground.training.composites.library import Library, check_library, split_library
from figureground.training.hosting import own_torch_state
from figureground.training.optimiser import Optimiser

_LEARNING_RATE = 3e-3
_CHECKPOINT_SECONDS = 60


class Recipe(NamedTuple):
    """What is particular to one kind of model. `feed` finishes its batches on the device."""

    network: Callable[[], nn.Module]
    batches: Callable[[Library, int, int], Dataset[Any]]  # from a library, a seed and a size
    loss: Callable[[Any, Any], Tensor]
    validate: Callable[[Any, Any, Path], dict[str, float]]  # also draws a picture
    export: Callable[[Any, Path, Mapping[str, object]], None]
    start_from: Callable[[Path, Any], nn.Module] | None = None  # a model file, and batches
    origin: str = ""  # the weights that `network` starts from, if they are not random
    further_rate: float = _LEARNING_RATE / 2  # from a model file
    feed: Callable[[Iterable[Any], torch.device], Iterable[Any]] = lambda batches, _: batches
    steps_recalled: Callable[[Any], int] = lambda batches: 0  # which `feed` draws on again


@own_torch_state()
def train(
    recipe: Recipe,
    foregrounds: Sequence[Path],
    backgrounds: Sequence[Path],
    output: Path,
    *,
    steps: int,
    photos: Sequence[tuple[Path, Path]] = (),
    start_from: Path | None = None,
    batch: int = 16,
    seed: int = 0,
    hold_out: int = 15,
    validate_every: int = 2000,
    device: str = "cpu",
    threads: int | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
    on_validation: Callable[[int, dict[str, float]], None] = lambda step, errors: None,
) -> dict[str, float]:
    """Train a model, write it to `output`, and return its validation errors.

    The folder `output` + ".run" gets the checkpoint, validation pictures and a log. `progress`
    counts steps, and `on_validation` gets the step and its errors.
    """
    if output.suffix.lower() != ".npz":
        raise UsageError(f"{output}: a model is an .npz file; end the name in .npz.")
    Target(output, None).check(filter(None, [start_from]), overwrite)
    place = torch_device(device)
    threads = thread_budget(threads)
    torch.set_num_threads(threads)
    trained, held = split_library(foregrounds, backgrounds, hold_out, photos)
    for library in trained, held:
        check_library(library, threads)
    settings = {
        "seed": seed,
        "batch": batch,
        "cutouts": len(trained.cutouts),
        "backgrounds": len(trained.backgrounds),
    } | ({"photos": len(trained.photos)} if photos else {})
    torch.manual_seed(seed)
    batches = recipe.batches(trained, seed, batch)
    fresh = (
        recipe.start_from(start_from, batches)
        if start_from and recipe.start_from
        else recipe.network()
    )
    network = fresh.to(place, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = Optimiser(network, recipe.further_rate if start_from else _LEARNING_RATE)
    origin = Fingerprint.of(start_from).content if start_from else recipe.origin
    folder = run_folder(output)
    checkpoint = folder / "checkpoint.pt"
    state: dict[str, Any] = {"settings": settings, "origin": origin, "step": 0, "errors": {}}
    remove_drafts(output)
    remove_drafts(folder)
    if checkpoint.exists():
        state = _resume(checkpoint, settings, origin, steps, network, optimiser)
    done: int = state["step"]
    errors: dict[str, float] = state["errors"]

    # Making a batch costs about a third of what learning from it costs a CPU.
    workers = threads - 1 if place.type == "cuda" else min(threads - 1, max(1, threads // 4))
    torch.set_num_threads(threads - workers)
    recalled = min(done, recipe.steps_recalled(batches)) if done < steps else 0
    loader: DataLoader[Any] = DataLoader(
        batches,
        batch_size=None,
        sampler=range(done - recalled, steps),
        num_workers=workers,
        pin_memory=place.type == "cuda",
        worker_init_fn=_start_worker,
        multiprocessing_context="spawn" if workers else None,
    )
    checks = recipe.batches(held, 0, batch)
    saved_at = time.monotonic()
    with opencv_threads(1):
        lessons = islice(recipe.feed(loader, place), recalled, None)
        for step, examples in enumerate(lessons, done + 1):
            torch.manual_seed(hash((seed, step)))  # so that a resumed run skips the same layers
            with torch.autocast(place.type, torch.bfloat16, enabled=has_bfloat16(place)):
                loss = recipe.loss(network, examples)
            optimiser.descend(loss, step - 1, steps)
            due = step % validate_every == 0 or step == steps
            if due:
                picture = folder / f"step-{step:06}.png"
                with torch.no_grad():
                    errors = recipe.validate(network.eval(), checks, picture)
                network.train()
                _log_errors(folder / "log.jsonl", step, errors)
                on_validation(step, errors)
            if due or time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                learned = {"network": network.state_dict(), "optimiser": optimiser.state()}
                with staged(checkpoint) as draft, draft.open("wb") as file:
                    torch.save({**state, **learned, "step": step, "errors": errors}, file)
                saved_at = time.monotonic()
            if progress:
                progress(step, step / steps)
    recipe.export(network, output, {**settings, "steps": steps, **errors})
    return errors


def run_folder(output: Path) -> Path:
    """Where the run that makes `output` keeps its state."""
    return output.with_name(output.name + ".run")


def _log_errors(log: Path, step: int, errors: dict[str, float]) -> None:
    """A run that was killed after validating will pass the same step again."""
    lines = log.read_text().splitlines() if log.exists() else []
    earlier = [line for line in lines if line.endswith("}") and json.loads(line)["step"] < step]
    with staged(log) as draft:
        draft.write_text("\n".join([*earlier, json.dumps({"step": step, **errors}), ""]))


def _resume(
    checkpoint: Path,
    settings: dict[str, int],
    origin: str,
    steps: int,
    network: nn.Module,
    optimiser: Optimiser,
) -> dict[str, Any]:
    cure = f"delete {checkpoint.parent} to start afresh"
    try:
        state: dict[str, Any] = torch.load(checkpoint, map_location="cpu", weights_only=True)
        network.load_state_dict(state["network"])
        optimiser.restore(state["optimiser"])
    except (RuntimeError, OSError, EOFError, KeyError, pickle.UnpicklingError) as error:
        raise InputError(f"{checkpoint}: is damaged or of another network; {cure}.") from error
    if state["settings"] != settings or state["step"] > steps:
        raise UsageError(
            f"{checkpoint}: is at step {state['step']} of a run with {state['settings']}; "
            f"repeat those settings with as many steps or more, or {cure}."
        )
    if state.get("origin", origin) != origin:
        raise UsageError(
            f"{checkpoint}: began from another `start_from` or `encoder`; repeat that, or {cure}."
        )
    return state


def torch_device(name: str) -> torch.device:
    """The device of this name, if there is one."""
    usable = ["cpu"]
    if torch.cuda.is_available():
        usable += ["cuda", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
    if name not in usable:
        raise UsageError(f"device {name!r} is not available; PyTorch has {', '.join(usable)}.")
    return torch.device(name)


def has_bfloat16(device: torch.device) -> bool:
    """Without hardware for it, bfloat16 is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _start_worker(_index: int) -> None:
    cv2.setNumThreads(1)
