"""Gait: accuracy on CASIA and on generated walkers, strangers, measures and speed."""

import time
from collections import defaultdict
from functools import partial
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np
from cases.public import unpacked
from cases.walks import FRAMES_PER_CROSSING, SIDE_VIEWS, film_walks
from harness import needs
from harness.arguments import parse_arguments
from harness.running import measure_yardstick, run
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import euclidean_distances
from sklearn.pipeline import make_pipeline

from figureground import measure_gait
from figureground.gait import Gallery, Walk, Walker, find_walks, measure_walk
from figureground.gait.paper import PaperMatcher, leg_region, whole
from figureground.gait.protocols import Take, evaluate
from figureground.gait.strips import StripMatcher
from figureground.media import open_clip
from figureground.workflows.gait.evaluation import read_casia

LEGS_FROM_ROW = 36  # of an energy image: a little below the hips
PCA_VARIANCE = 0.95
# The view, the people enrolled, and the walks that each is enrolled with.
GALLERIES = ("00", 9, 2), ("45", 9, 2), ("90", 9, 2), ("00", 2, 2), ("00", 1, 1)
CASIA_A_WALKS = range(1, 5)
DRAWS = 3  # of people, for each choice of walks
GENERATED_PEOPLE = 40
# CASIA B's name for the condition, the walk's number there, and the condition to draw.
GENERATED_TAKES = [
    ("nm", 1, "normal"),
    ("nm", 2, "normal"),
    ("nm", 5, "normal"),
    ("bg", 1, "bag"),
    ("cl", 1, "coat"),
]
STRANGER_SHARE = 0.03
LARGE_GALLERY_PEOPLE = 1000
LARGE_GALLERY_WALKS = 4
MEASURED_PEOPLE = 20
MEASURED_SECONDS = 4.4
MOST_LIMP = 0.15  # of the mean step time, which one foot gains and the other loses
MOST_UNSTEADINESS = 0.06  # the standard deviation of step times, as a share
# Frames a second, whether the masks are rough, and the view.
MEASURED_CASES = (25, False, 90), (25, True, 270), (12, True, 90), (60, True, 90), (25, True, 45)


class Baseline:
    """The nearest walk as it is or after PCA, or the nearest mean after PCA and LDA."""

    def __init__(self, energies, owners, projection=None):
        flat = energies.reshape(len(energies), -1)
        people = owners.max() + 1
        if projection == "PCA":
            self.project = PCA(PCA_VARIANCE).fit(flat).transform
        elif projection == "LDA":
            model = make_pipeline(PCA(len(flat) - people), LinearDiscriminantAnalysis())
            self.project = model.fit(flat, owners).transform
        else:
            self.project = np.asarray
        self.known = [self.project(flat[owners == person]) for person in range(people)]
        if projection == "LDA":
            self.known = [one.mean(0, keepdims=True) for one in self.known]

    def distances(self, energies):
        found = self.project(energies.reshape(len(energies), -1))
        return np.transpose([euclidean_distances(found, one).min(1) for one in self.known])


def between_legs(energies):
    """The other reading of the leg region: what the legs enclose."""
    legs = energies[..., LEGS_FROM_ROW:, :]
    from_left = np.maximum.accumulate(legs, -1)
    from_right = np.maximum.accumulate(legs[..., ::-1], -1)[..., ::-1]
    return np.minimum(from_left, from_right) - legs


METHODS = {
    "raw GEI": Baseline,
    "PCA": partial(Baseline, projection="PCA"),
    "PCA, LDA": partial(Baseline, projection="LDA"),
    "paper, GEI": partial(PaperMatcher, parts=[whole]),
    "paper, knee down": partial(PaperMatcher, parts=[leg_region]),
    "paper, between legs": partial(PaperMatcher, parts=[between_legs]),
    "paper, both": PaperMatcher,
    "paper, GEI and between legs": partial(PaperMatcher, parts=[whole, between_legs]),
    "strips": StripMatcher,
}


def table(label, data_set, energies) -> None:
    for name, make in METHODS.items():
        rows = evaluate(data_set, energies, make)
        cells = (
            f"{row} {100 * one.within(1):.1f}" for row, one in rows.items() if ", view" not in row
        )
        print(f"{label}, {name}:", "; ".join(cells), flush=True)


def strangers(energies) -> None:
    names = sorted({take.person for take in energies})
    rng = np.random.default_rng(0)
    for view, size, walks in GALLERIES:
        accepted = []
        named = []
        for numbers in list(combinations(CASIA_A_WALKS, walks)) * DRAWS:
            gallery = Gallery()
            enrolled = rng.choice(names, size, replace=False)
            takes = {take: Walk(image) for take, image in energies.items() if take.view == view}
            for take in list(takes):
                if take.person in enrolled and take.number in numbers:
                    gallery.enroll(take.person, takes.pop(take))
            for take, walk in takes.items():
                name = gallery.identify(walk)
                if take.person in enrolled:
                    named.append(name == take.person)
                else:
                    accepted.append(name is not None)
        print(
            f"view {view}, {size} enrolled with {walks}: "
            f"{np.mean(accepted):.1%} of strangers accepted, {np.mean(named):.1%} named",
            flush=True,
        )


def generated():
    """The energy images of generated walkers, named as CASIA B names its own."""
    energies = {}
    for person in range(GENERATED_PEOPLE):
        for take, (kind, number, condition) in enumerate(GENERATED_TAKES):
            view = SIDE_VIEWS[take % 2]
            masks = Walker(person).masks(take, condition=condition, view=view, rough=True)
            largest = max(find_walks(masks), key=lambda walk: walk.size)
            energies[Take(f"{person:03}", kind, number, "090")] = largest.energy
    first, second = (
        np.stack([image for take, image in energies.items() if take[1:3] == ("nm", number)])
        for number in (1, 2)
    )
    apart = [
        np.delete(StripMatcher(one[None], np.zeros(1, int)).distances(second), at)
        for at, one in enumerate(first)
    ]
    distance = np.quantile(apart, STRANGER_SHARE)
    print(f"{STRANGER_SHARE:.0%} of generated strangers come within {distance:.3f} of one walk")
    return energies


def generated_steps(rate: int, rough: bool, view: int) -> None:
    """Errors in measuring walkers who limp and waver by known amounts."""
    rng = np.random.default_rng(0)
    errors = defaultdict(list)
    for person in range(MEASURED_PEOPLE):
        limp = rng.uniform(0, MOST_LIMP) * np.resize([1, -1], 20)
        wavering = rng.normal(0, rng.uniform(0, MOST_UNSTEADINESS), len(limp))
        step_times = rng.uniform(0.45, 0.65) * (1 + limp + wavering)
        frames = round(MEASURED_SECONDS * rate)
        options = {"view": view, "frames": frames, "size": (640, 240), "rate": rate, "rough": rough}
        masks = Walker(person).masks(step_times=step_times, **options)
        found = measure_walk(max(find_walks(masks), key=lambda walk: walk.size), rate=rate)
        strikes = np.cumsum([0, *step_times])
        numbers = np.array([np.abs(strikes - step.start).argmin() for step in found.steps], int)
        for step, number in zip(found.steps, numbers, strict=True):
            errors["step time, frames"].append(rate * (step.end - step.start - step_times[number]))
            errors["heel strike, frames"].append(rate * (step.start - strikes[number]))
        if found.variability is None:
            continue
        feet = [step_times[numbers[numbers % 2 == foot]] for foot in (0, 1)]
        quicker, slower = sorted(own.mean() for own in feet)
        usual = (quicker + slower) / 2
        deviation = np.concatenate([own - own.mean() for own in feet]).std(ddof=2)
        errors["cadence, %"].append(100 * (found.cadence * usual / 60 - 1))
        errors["symmetry"].append(found.symmetry - quicker / slower)
        errors["variability, points"].append(100 * (found.variability - deviation / usual))
        if found.stride:
            stride = Walker(person).stride()
            errors["stride, %"].append(100 * (found.stride / stride - 1))
            errors["speed, %"].append(100 * (found.speed * 2 * usual / stride - 1))
    within = np.mean(np.abs(errors["step time, frames"]) <= 1)
    print(f"view {view} at {rate} a second, rough {rough}: {within:.1%} of steps within a frame")
    for name, own in errors.items():
        print(
            f"  {name}: mean {np.abs(own).mean():.2f}, most {np.abs(own).max():.2f} of {len(own)}"
        )


def real_steps(casia_a: Path) -> None:
    """There is no truth for these, so each person's four side views are compared."""
    measured = {
        person: [
            max(measure_gait(take, threads=1), key=lambda walk: len(walk.steps))
            for take in sorted(person.glob("00_*"))
        ]
        for person in sorted(casia_a.iterdir())
    }
    for name in "cadence", "stride", "speed", "symmetry":
        values = np.array([[getattr(one, name) for one in own] for own in measured.values()], float)
        within = np.sqrt(np.nanmean(np.nanvar(values, 1, ddof=1)))
        between = np.nanstd(np.nanmean(values, 1), ddof=1)
        print(
            f"CASIA A, {name}: median {np.nanmedian(values):.3f} of {np.isfinite(values).sum()}, "
            f"deviation {within:.3f} within a person and {between:.3f} between people"
        )


def timed(job):
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def energy_speed(casia_a: Path, yardstick: float) -> None:
    walks = [
        [one[..., 0].copy() for one in open_clip(path)] for path in sorted(casia_a.glob("fyc/*"))
    ]
    seconds = timed(lambda: [find_walks(masks) for masks in walks])
    print(
        f"silhouettes to energy image: "
        f"{sum(map(len, walks)) * yardstick / seconds:.0f} frames a yardstick"
    )


def large_gallery_speed(scratch: Path, energies, probe: Path, yardstick: float) -> None:
    """Each person of the gallery is a blend of three of `energies`."""
    gallery = Gallery()
    images = list(energies.values())
    rng = np.random.default_rng(0)
    for person in range(LARGE_GALLERY_PEOPLE):
        mixed = np.mean([images[at] for at in rng.integers(len(images), size=3)], 0)
        walks = [Walk(mixed * rng.uniform(0.9, 1, mixed.shape)) for _ in range(LARGE_GALLERY_WALKS)]
        gallery.enroll(str(person), walks)
    # The first ranking fits the matcher.
    refit, once = (timed(lambda: gallery.rank(Walk(images[0]))) / yardstick for _ in range(2))
    gallery.save(scratch / "large.npz")
    done = run("gait", "identify", scratch / "large.npz", probe)
    print(
        f"{LARGE_GALLERY_PEOPLE:,} people: refit {refit:.0f}, identification {once:.2f} "
        f"yardsticks; the command {done.seconds:.1f} s, {done.megabytes:.0f} MB"
    )


def video_speed(scratch: Path, yardstick: float) -> None:
    gallery = scratch / "small.npz"
    gallery.unlink(missing_ok=True)
    for crossings in 1, 6:
        clip = film_walks(scratch, crossings)
        frames = FRAMES_PER_CROSSING * crossings
        run("gait", "enroll", gallery, "walker", clip)
        seconds = run("gait", "identify", gallery, clip).seconds
        print(
            f"{frames} frames of 720p to a name: {seconds:.1f} s, "
            f"{seconds / frames / yardstick:.2f} yardsticks a frame"
        )


def main() -> None:
    cases = {
        "recognition": [needs.CASIA_A, needs.CASIA_B, needs.BACKGROUNDS],
        "generated-steps": [],
        "real-steps": [needs.CASIA_A],
    }
    arguments = parse_arguments(__doc__, cases=cases)
    cv2.setNumThreads(1)
    if arguments.wants("generated-steps"):
        for case in MEASURED_CASES:
            generated_steps(*case)
    if arguments.wants("real-steps"):
        real_steps(unpacked(needs.CASIA_A, arguments.scratch))
    if arguments.wants("recognition"):
        recognition(arguments.scratch)


def recognition(scratch: Path) -> None:
    casia_a = unpacked(needs.CASIA_A, scratch)
    casia_b = unpacked(needs.CASIA_B, scratch)
    _, real = read_casia(casia_a, threads=2)
    drawn = generated()
    table("CASIA A", "A", real)
    table("CASIA B sample", *read_casia(casia_b, threads=2))
    table("generated", "B", drawn)
    strangers(real)
    yardstick = measure_yardstick()
    energy_speed(casia_a, yardstick)
    large_gallery_speed(scratch, drawn, casia_a / "fyc/00_1", yardstick)
    video_speed(scratch, yardstick)


if __name__ == "__main__":
    main()
