"""From unlabelled footage to a model that suits it, with proof that it does."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from figureground._core.checks import as_paths
from figureground._core.errors import InputError, UsageError
from figureground._core.threads import opencv_threads, thread_budget
from figureground._core.times import Time
from figureground._core.types import PathLike, Progress
from figureground.batch.discovery import all_clips
from figureground.files.plates import find_plate
from figureground.files.targets import Target
from figureground.matting.model import COVERAGE, PERSON, SHIPPED_MODEL
from figureground.media import Excerpt, open_clip
from figureground.training.adapting.examples import (
    ALPHA,
    CUES,
    IMAGE,
    WEIGHT,
    Example,
    bursts,
    collect_examples,
    practice,
)
from figureground.training.adapting.student import square_side, teach
from figureground.training.hosting import own_torch_state
from figureground.training.matting.network import CoarseNetwork
from figureground.training.matting.storing import export_model, load_network
from figureground.training.run import torch_device
from figureground.training.sheets import write_sheet
from figureground.vision import PersonModel
from figureground.workflows.matting.matte import load_model
from figureground.workflows.matting.preparation import matter_for

_FRAMES = 120  # in all; each takes up to 4 MB
_HELD_OUT_EVERY = 5
_CHECKS = 160  # composites on which the student must beat the teacher
_RATE = 1e-4  # learning rates, chosen by hand
_FRESH_RATE = 2e-3


@dataclass(frozen=True)
class Adaptation:
    """The model, the picture of before and after, and mean alpha errors on held-out frames."""

    output: Path
    picture: Path
    before: float
    after: float


@own_torch_state()
def adapt(
    sources: PathLike | Sequence[PathLike],
    output: PathLike,
    *,
    plate: PathLike | None = None,
    model: PathLike | None = None,
    afresh: bool = False,
    steps: int = 1000,
    seed: int = 0,
    start: Time = 0,
    end: Time | None = None,
    fps: float = 25,
    device: str = "cpu",
    threads: int | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Adaptation:
    """Adapt a matting model to clips of people, and write it if it has become better.

    Parameters
    ----------
    sources
        Clips of one scene, or folders of them. They need no labels.
    output
        An .npz. A picture of held-out frames goes beside it: frame, matte before, matte after.
    model, afresh
        The teacher, by default the shipped model. The student starts from it, unless `afresh`.
    steps, seed
        The length of training, and the seed of its examples.
    device
        PyTorch's: cpu or cuda.
    plate, start, end, fps, threads, overwrite
        As for `matte`.
    progress
        Called with the steps done and the share done.

    Returns
    -------
    Adaptation

    Raises
    ------
    InputError
        If the footage shows nobody, or the student is no better. Only the picture is written then.

    References
    ----------
    S. Sengupta et al., "Background Matting: The World is Your Green Screen", CVPR 2020.
    """
    paths = all_clips(as_paths(sources))
    threads = thread_budget(threads)
    place = torch_device(device)
    target = Target.file(paths[0], output, [".npz"])
    picture = Target(target.path.with_name(target.path.name + ".png"), None)
    plates = [Path(plate) if plate else find_plate(path) for path in paths]
    for result in target, picture:
        result.check(filter(None, [*paths, *plates, Path(model) if model else None]), overwrite)
    if steps < 1:
        raise UsageError(f"`steps` must be 1 or more, not {steps}.")
    teacher = load_model(model, "cpu", threads)
    people = PersonModel(threads=threads)
    teacher.leans_on_people = True  # so that the examples hold the cues that the student will get
    examples = []
    with opencv_threads(1):
        for path, known in zip(paths, plates, strict=True):
            excerpt = Excerpt.between(open_clip(path, fps=fps), start, end)
            matter = matter_for(
                excerpt, known, threads, keeps_faults=True, model=teacher, people=people
            )
            examples += collect_examples(
                bursts(excerpt, max(5, _FRAMES // len(paths))), matter, teacher, people
            )
        if sum((one[PERSON] > 0.5).mean() > 0.002 for one in examples) < 2 * _HELD_OUT_EVERY:
            raise InputError(
                f"{paths[0]}: shows a person in too few frames to learn from; add footage."
            )
        held = examples[_HELD_OUT_EVERY // 2 :: _HELD_OUT_EVERY]
        del examples[_HELD_OUT_EVERY // 2 :: _HELD_OUT_EVERY]

        torch.manual_seed(seed)
        torch.set_num_threads(threads)
        network = load_network(Path(model) if model and teacher.has_memory else SHIPPED_MODEL)
        is_bare = not any(example[COVERAGE].any() for example in examples)
        original = network.pair_for(is_bare=is_bare)[0]
        if afresh:
            student = CoarseNetwork(has_plate=not is_bare).without_memory()
        else:
            student = copy.deepcopy(original)
        student.to(place, memory_format=torch.channels_last)  # type: ignore[call-overload]
        teach(student, examples, steps, _FRESH_RATE if afresh else _RATE, seed, progress)
        before, after = _compare([original, student.cpu().eval()], held, picture.path)
        original.load_state_dict(student.state_dict())
    if not after < before:
        raise InputError(
            f"{target.path}: was not written, since adapting did not help (error {before:.5f} "
            f"before, {after:.5f} after; see {picture.path}). Keep the present model, or try "
            "more `steps`."
        )
    export_model(
        network,
        target.path,
        {"adapted_steps": steps, "afresh": afresh, "seed": seed, "before": before, "after": after},
    )
    return Adaptation(target.path, picture.path, before, after)


@torch.no_grad()
def _compare(networks: list[CoarseNetwork], held: list[Example], picture: Path) -> list[float]:
    """Each network's error on people pasted into held-out frames, whose alpha is thus known."""
    rng = np.random.default_rng(0)
    size = square_side(held)
    errors = torch.zeros(len(networks))
    for _ in range(_CHECKS):
        square = torch.from_numpy(practice(held, size, rng, pasted=True))
        for index, network in enumerate(networks):
            found = network(square[None, CUES]).alpha[0, 0]
            errors[index] += (square[WEIGHT] * (found - square[ALPHA]).abs()).mean() / _CHECKS
    alike = [one for one in held if one.shape == held[0].shape]
    shown = torch.from_numpy(np.stack(alike[:: -(-len(alike) // 4)])).float()
    rows = [shown[:, IMAGE], *(network(shown[:, CUES]).alpha for network in networks)]
    write_sheet(picture, [row.permute(0, 2, 3, 1) for row in rows])
    return errors.tolist()
