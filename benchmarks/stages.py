"""The processor time of each stage of `matte`, and from that how many cores a run can keep busy.

The stages overlap, so the slowest sets the pace. The estimate takes it that a stage's network, or
the whole of refining, divides evenly among its threads; real threads do somewhat worse.
"""

import importlib
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

from cases import clips
from cases.caching import derive
from harness import needs
from harness.arguments import parse_arguments

import figureground
from figureground.matting import Matter, matter
from figureground.vision import PersonModel

JOB = importlib.import_module("figureground.workflows.matting.matte")
TIMED = {
    "observing": (JOB, "observe"),
    "person network": (PersonModel, "_segment"),
    "coarse steps": (JOB, "estimate_observed"),
    "coarse network": (matter, "run_coarse"),
    "refining": (Matter, "refine"),
}
CORES = 4, 8


def milliseconds_a_frame(clip: Path, result: Path) -> dict[str, float]:
    """On one thread. A network's time is part of its stage's too."""
    spent = Counter()

    def timed(label, function):
        def call(*arguments, **options):
            began = time.process_time()
            answer = function(*arguments, **options)
            spent[label] += time.process_time() - began
            return answer

        return call

    options = {"background": "#00b140", "threads": 1, "overwrite": True}
    figureground.matte(clip, result, end=0.1, **options)  # loads the models and kernels
    with ExitStack() as stack:
        for label, (owner, name) in TIMED.items():
            stack.enter_context(mock.patch.object(owner, name, timed(label, getattr(owner, name))))
        frames = timed("all", figureground.matte)(clip, result, **options).frames
    return {label: 1000 * seconds / frames for label, seconds in spent.items()}


def busy_cores(spent: dict[str, float], cores: int) -> float:
    share = JOB.network_threads(cores)
    person = min(spent["person network"], spent["observing"])
    stages = [
        spent["observing"] - person * (1 - 1 / cores),
        spent["coarse steps"] - spent["coarse network"] * (1 - 1 / share),
        spent["refining"] / share,
    ]
    return min(spent["all"] / max(stages), cores)


def main() -> None:
    scratch = parse_arguments(__doc__, [*clips.NEEDS, needs.FFMPEG]).scratch
    folder = clips.standard_clips(scratch)
    alone = derive(folder / "handheld.mp4", scratch / "handheld-alone.mp4", "-c copy")
    for label, clip in ("with a plate", folder / "tripod.mp4"), ("handheld, with none", alone):
        spent = milliseconds_a_frame(clip, scratch / "out.mp4")
        print(f"{label}, ms:", ", ".join(f"{name} {one:.0f}" for name, one in spent.items()))
        print(" ", ", ".join(f"{busy_cores(spent, n):.1f} of {n} cores busy" for n in CORES))


if __name__ == "__main__":
    main()
