"""Matting error (SAD) before and after `adapt`, the paper's second stage.

scene     on later frames of a clip that has a screen behind its subject, and of one with none
general   on the keyed clips, after learning from two other, real ones; with no discriminator too
"""

import shutil
from functools import partial
from pathlib import Path
from unittest import mock

from cases import playing_screen
from cases.caching import made_once
from cases.playing_screen import ADAPTED_SECONDS
from harness import needs
from harness.arguments import parse_arguments
from harness.running import run
from scoring.mattes import score_keyed

import figureground
from figureground.matting import MattingModel


def sad(clip: Path, result: Path, **options) -> float:
    figureground.matte(
        clip / "frames", result, alpha_only=True, start=ADAPTED_SECONDS, overwrite=True, **options
    )
    return figureground.score(result, clip / "truth").sad


def compare(scratch: Path, students: list[tuple[str, ...]], *, playing: bool) -> None:
    """The shipped network, then a student of it for each tuple of `adapt`'s options."""
    name = "adapting-screen" if playing else "adapting-clean"
    clip = made_once(scratch / name, partial(playing_screen.make, playing=playing))
    model = scratch / "student.npz"
    result = scratch / "adapted.mkv"
    print(f"{name}: teacher {sad(clip, result):.2f}", flush=True)
    line = "adapt", clip / "frames", "-o", model, "--end", ADAPTED_SECONDS, "--overwrite"
    for options in students:
        done = run(*line, *options, check=False)
        outcome = "refused" if done.status else f"{sad(clip, result, model=model):.2f}"
        print(
            f"  student {options}: {outcome} after {done.seconds:.0f} s;",
            done.messages.strip(),
            flush=True,
        )
        shutil.copy(f"{model}.png", clip / f"student{''.join(options)}.png")


def scene(scratch: Path) -> None:
    compare(scratch, [(), ("--afresh",)], playing=True)
    compare(scratch, [()], playing=False)


def general(scratch: Path) -> None:
    from figureground.training.adapting import student  # late, so that --help needs no PyTorch

    def report(label: str, path: Path | None) -> None:
        model = MattingModel(path)
        model.leans_on_people = False  # as the shipped model is run
        scores = score_keyed(needs.KEYED.path, scratch, has_plate=True, model=model)
        print(f"{label}: {scores}", flush=True)

    report("shipped", None)
    clips = [needs.INTEL.path / f"person{number}.mp4" for number in (1, 2)]
    for label, weight in ("discriminator", student._ADVERSARY), ("no discriminator", 0):
        with mock.patch.object(student, "_ADVERSARY", weight):
            adapted = figureground.adapt(clips, scratch / "general.npz", overwrite=True)
        report(f"{label} (held out: {adapted.before:.5f} to {adapted.after:.5f})", adapted.output)


CASES = {scene: [needs.FOREGROUNDS, needs.BACKGROUNDS], general: [needs.INTEL, needs.KEYED]}


def main() -> None:
    cases = {case.__name__: CASES[case] for case in CASES}
    arguments = parse_arguments(__doc__, [needs.TORCH], cases)
    for case in CASES:
        if arguments.wants(case.__name__):
            case(arguments.scratch)


if __name__ == "__main__":
    main()
