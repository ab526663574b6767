"""Gait recognition: accuracy on CASIA and on generated walkers, strangers, and speed."""

import shutil
import time
from functools import partial
from itertools import combinations

import cv2
import numpy as np
from common import Folders, film_walks, parse_folders, run
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import euclidean_distances
from sklearn.pipeline import make_pipeline

from figureground.gait import Gallery, Walk, Walker, find_walks
from figureground.gait.paper import PaperMatcher, leg_region, whole
from figureground.gait.protocols import Take, evaluate
from figureground.gait.strips import StripMatcher
from figureground.media import open_clip
from figureground.workflows.gait.evaluation import read_casia


class Baseline:
    """The nearest walk as it is or after PCA, or the nearest mean after PCA and LDA."""

    def __init__(self, energies, owners, steps=0):
        flat, people = energies.reshape(len(energies), -1), owners.max() + 1
        models = [
            "passthrough",
            PCA(0.95),
            make_pipeline(PCA(len(flat) - people), LinearDiscriminantAnalysis()),
        ]
        self.project = (
            make_pipeline(models[steps]).fit(flat, owners).transform if steps else np.asarray
        )
        self.known = [self.project(flat[owners == person]) for person in range(people)]
        self.known = [one.mean(0, keepdims=True) if steps == 2 else one for one in self.known]

    def distances(self, energies):
        found = self.project(energies.reshape(len(energies), -1))
        return np.transpose([euclidean_distances(found, one).min(1) for one in self.known])


def between_legs(energies):
    """The other reading of the leg region: what the legs enclose."""
    legs = energies[..., 36:, :]
    from_left, from_right = (
        np.maximum.accumulate(legs, -1),
        np.maximum.accumulate(legs[..., ::-1], -1),
    )
    return np.minimum(from_left, from_right[..., ::-1]) - legs


METHODS = {
    "raw GEI": Baseline,
    "PCA": partial(Baseline, steps=1),
    "PCA, LDA": partial(Baseline, steps=2),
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
    names, rng = sorted({take.person for take in energies}), np.random.default_rng(0)
    for view, size, walks in ("00", 9, 2), ("45", 9, 2), ("90", 9, 2), ("00", 2, 2), ("00", 1, 1):
        accepted, named = [], []
        for numbers in list(combinations(range(1, 5), walks)) * 3:
            gallery, enrolled = Gallery(), rng.choice(names, size, replace=False)
            takes = {take: Walk(image) for take, image in energies.items() if take.view == view}
            for take in list(takes):
                if take.person in enrolled and take.number in numbers:
                    gallery.enroll(take.person, takes.pop(take))
            for take, walk in takes.items():
                name = gallery.identify(walk)
                named += [name == take.person] * (take.person in enrolled)
                accepted += [name is not None] * (take.person not in enrolled)
        print(
            f"view {view}, {size} enrolled with {walks}: "
            f"{np.mean(accepted):.1%} of strangers accepted, {np.mean(named):.1%} named",
            flush=True,
        )


def generated():
    takes = [("nm", n, "normal") for n in (1, 2, 5)] + [("bg", 1, "bag"), ("cl", 1, "coat")]
    energies = {
        Take(f"{person:03}", kind, number, "090"): max(
            find_walks(
                Walker(person).masks(
                    take, condition=condition, view=90 + 180 * (take % 2), rough=True
                )
            ),
            key=lambda walk: walk.size,
        ).energy
        for person in range(40)
        for take, (kind, number, condition) in enumerate(takes)
    }
    first, second = (
        np.stack([image for take, image in energies.items() if take[1:3] == ("nm", n)])
        for n in (1, 2)
    )
    apart = [
        np.delete(StripMatcher(one[None], np.zeros(1, int)).distances(second), at)
        for at, one in enumerate(first)
    ]
    print(f"3% of generated strangers come within {np.quantile(apart, 0.03):.3f} of one walk")
    return energies


def timed(job):
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def speed(folders: Folders, energies) -> None:
    yardstick, work = float(folders.tool("yardstick.py")), folders.work
    walks = [
        [one[..., 0].copy() for one in open_clip(path)]
        for path in sorted(work.glob("casia-a/fyc/*"))
    ]
    seconds = timed(lambda: [find_walks(masks) for masks in walks])
    print(
        f"silhouettes to energy image: "
        f"{sum(map(len, walks)) * yardstick / seconds:.0f} frames a yardstick"
    )
    gallery, images, rng = Gallery(), list(energies.values()), np.random.default_rng(0)
    for person in range(1000):
        mixed = np.mean([images[at] for at in rng.integers(len(images), size=3)], 0)
        gallery.enroll(
            str(person), [Walk(mixed * rng.uniform(0.9, 1, mixed.shape)) for _ in range(4)]
        )
    refit, once = (timed(lambda: gallery.rank(Walk(images[0]))) / yardstick for _ in range(2))
    gallery.save(work / "large.npz")
    done = run("gait", "identify", work / "large.npz", work / "casia-a/fyc/00_1")
    print(
        f"1,000 people: refit {refit:.0f}, identification {once:.2f} yardsticks; "
        f"the command {done.seconds:.1f} s, {done.megabytes:.0f} MB"
    )
    (work / "small.npz").unlink(missing_ok=True)
    for crossings in 1, 6:
        clip, frames = film_walks(folders, crossings), 100 * crossings
        run("gait", "enroll", work / "small.npz", "walker", clip)
        seconds = run("gait", "identify", work / "small.npz", clip).seconds
        print(
            f"{frames} frames of 720p to a name: {seconds:.1f} s, "
            f"{seconds / frames / yardstick:.2f} yardsticks a frame"
        )


def main() -> None:
    cv2.setNumThreads(1)
    folders = parse_folders(__doc__)
    for name in "casia-a", "casia-b-gei-sample":
        if not (folders.work / name).exists():
            shutil.unpack_archive(
                next((folders.material / "data/gait" / name).glob("casia*")), folders.work / name
            )
    casia, drawn = read_casia(folders.work / "casia-a", 2)[1], generated()
    table("CASIA A", "A", casia)
    table("CASIA B sample", *read_casia(folders.work / "casia-b-gei-sample", 2))
    table("generated", "B", drawn)
    strangers(casia)
    speed(folders, drawn)


if __name__ == "__main__":
    main()
