"""Matting error (SAD) before and after `adapt`, on frames that it did not use.

One clip has a screen that plays behind the subject; the other has no such fault.
"""

import shutil
from functools import partial
from pathlib import Path

from cases import playing_screen
from cases.caching import made_once
from cases.playing_screen import ADAPTED_SECONDS
from harness import needs
from harness.arguments import parse_arguments
from harness.running import run

import figureground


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


def main() -> None:
    scratch = parse_arguments(__doc__, [needs.FOREGROUNDS, needs.BACKGROUNDS, needs.TORCH]).scratch
    compare(scratch, [(), ("--afresh",)], playing=True)
    compare(scratch, [()], playing=False)


if __name__ == "__main__":
    main()
