"""The empty scene, from footage that never shows it empty."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import DTypeLike, NDArray

from figureground._core.checks import as_frame, check_reiterable
from figureground._core.jit import kernel
from figureground._core.threads import map_ahead, thread_budget
from figureground._core.types import Floats, Homography, Mask, Pixels
from figureground.background.model.change import ChangeModel, Cues
from figureground.background.model.differences import find_windows, measure
from figureground.background.model.lighting import Light
from figureground.background.model.running_average import FIRST_SPREAD
from figureground.background.model.samples import Sample, take_samples
from figureground.background.model.sizes import at_full_size, mask_at_full_size, working_ratio
from figureground.background.model.stabilising import Steadier, to_scene
from figureground.background.plate.unseen import never_seen, people_in, without_people
from figureground.background.plate.view_weights import weigh_views
from figureground.vision.median import weighted_median
from figureground.vision.people.model import PersonModel
from figureground.vision.resample import at_scale

_ROUNDS = 5
_STIRRING = 0.1  # the share of the views that find a figure in the plate, where someone fidgets
_MARGIN = np.ones((7, 7), np.uint8)


@dataclass(frozen=True, eq=False)
class Plate:
    """An estimate of the empty scene. Wherever an array is wanted, it stands for its `image`.

    Attributes
    ----------
    image
        RGB uint8 (H, W, 3).
    unseen
        bool (H, W): where a figure hid the scene in every frame. `image` is no guide there.
    visited
        bool (H, W): where a figure was at some time.
    spread
        float32: the levels by which the background strays from `image`, at the size that
        `Subtractor` works at.
    steadiness
        The share of the footage, figures aside, that `image` explains; low if the camera travels.
    """

    image: Pixels
    unseen: Mask
    visited: Mask
    spread: Floats
    steadiness: float

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.image, dtype, copy=copy)


class _View(NamedTuple):
    """A sample, how it was brought to the plate's viewpoint and light, and the result."""

    sample: Sample
    homography: Homography | None
    light: Light
    steady: Pixels
    covered: Mask


def estimate_plate(
    frames: Iterable[Pixels],
    *,
    model: ChangeModel | None = None,
    people: PersonModel | None = None,
    threads: int | None = None,
) -> Plate:
    """The scene without what moves through it or stays in it for a while.

    The start is the median of a few frames, aligned and lit alike. Where they disagree, the
    subtraction network says which side holds a figure, so the scene need not be in the majority.

    Parameters
    ----------
    frames
        RGB uint8 (H, W, 3) frames of a fixed camera, which may shake. They are read twice, so pass
        a list or a clip.
    model, people
        By default the shipped weights.
    threads
        Cores to use; by default all.
    """
    check_reiterable(frames)
    model = model or ChangeModel()
    threads = thread_budget(threads)
    samples, shape = take_samples(frames)
    views = _align(samples)
    images = np.stack([view.steady for view in views])
    votes = np.stack([view.covered * np.float32(np.sqrt(view.sample.count)) for view in views])
    small, figures, ghosts = _settle(views, images, votes, model, threads)
    unseen = never_seen(small, images, figures, ghosts, votes)
    people = people or PersonModel()
    stirring = (votes * ghosts).sum(0) > _STIRRING * votes.sum(0)
    if (stayed := people_in(small, stirring, people)).any():
        small, figures, unseen = without_people(images, figures, stayed, votes, people, threads)
    spread = _spread(images, small, votes * ~figures)
    # Frames in which a shadow or glare lies on the scene count for little.
    weights = [
        vote
        * (~figure + np.float32(1e-3))
        / (1 + np.square(np.square(measure(image, small)[0] / (2 + 2 * spread))))
        for image, vote, figure in zip(images, votes, figures, strict=True)
    ]
    image = _average(frames, views, weights, at_full_size(small, shape))
    visited = np.logical_or.reduce(figures)
    fitting = sum(
        view.sample.count * _share_explained(view, one, small, figure, spread)
        for view, one, figure in zip(views, images, figures, strict=True)
    )
    steadiness = fitting / sum(sample.count for sample in samples)
    return Plate(
        image,
        mask_at_full_size(unseen, shape),
        mask_at_full_size(visited, shape),
        spread,
        steadiness,
    )


def _align(samples: list[Sample]) -> list[_View]:
    """The samples that show the usual scene, from the viewpoint of the most typical of them."""
    thumbnails = np.stack([sample.thumbnail for sample in samples])
    counts = np.array([sample.count for sample in samples], np.float32)
    usual = weighted_median(
        thumbnails, counts[:, None, None] * np.ones(thumbnails.shape[:3], np.float32)
    )
    typical = min(samples, key=lambda sample: cv2.norm(sample.thumbnail, usual, cv2.NORM_L1)).image
    steadier, views = Steadier(typical), []
    for sample in samples:
        light, image = Light(*typical.shape[:2]), sample.image
        steadier.homography, steadier.frames_lost = None, 0
        if steadier.has_moved(image, typical):
            steadier.follow(image)
        if steadier.frames_lost:
            steadier.follow(image)  # the second failure in a row starts a search
        steady = steadier.to_scene(image, typical)
        light.fit(steady, typical)
        if not (steadier.frames_lost and light.unexplained > 0.5):
            covered = steadier.to_scene(np.ones_like(image[..., 0]), np.zeros_like(image[..., 0]))
            views.append(
                _View(sample, steadier.homography, light, light.remove(steady), covered > 0)
            )
    return views


def _settle(
    views: list[_View], images: Pixels, votes: Floats, model: ChangeModel, threads: int
) -> tuple[Pixels, Mask, Mask]:
    """The small plate, and where each view has a figure or finds one in it. Relights `images`."""
    plate, figures = weighted_median(images, votes), np.zeros(votes.shape, bool)
    standing = np.ones(votes.shape, np.float32)

    def examine(index: int) -> Pixels:
        view = views[index]
        shot = to_scene(view.sample.image, view.homography, plate)
        view.light.fit(shot, plate, figures[index] | ~view.covered)
        images[index] = cv2.copyTo(
            view.light.remove(shot), view.covered.view(np.uint8), plate.copy()
        )
        return _compare(images[index], plate, spread, figures[index], model)

    for _ in range(_ROUNDS):
        spread = _spread(images, plate, votes * ~figures)
        probabilities = np.stack(list(map_ahead(examine, range(len(views)), threads)))
        figures = probabilities[:, 0] > 127
        weigh_views(probabilities, votes, standing)
        plate, before = weighted_median(images, votes * standing), plate
        if np.count_nonzero(measure(plate, before)[0] > 15 + 3 * spread) < spread.size / 4000:
            break
    return plate, figures | (standing < 0.02), probabilities[:, 1] > 127


def _compare(
    image: Pixels, plate: Pixels, spread: Floats, figures: Mask, model: ChangeModel
) -> Pixels:
    """The probabilities of a figure in the image and in the plate, with a margin."""
    still = np.zeros_like(spread)
    windows = find_windows(measure(image, plate)[0], spread, figures)
    probabilities = model.compare(Cues(image, plate, spread, still), windows)
    # The network also calls a stale patch a ghost. Only a figure is one with the sides swapped.
    haunted = [one for one in windows if one.of(probabilities[1]).max() > 100]
    np.minimum(
        probabilities[1],
        model.compare(Cues(plate, image, spread, still), haunted)[0],
        out=probabilities[1],
    )
    return np.stack([cv2.dilate(plane, _MARGIN) for plane in probabilities])


def _spread(images: Pixels, plate: Pixels, votes: Floats) -> Floats:
    """The typical miss: a median, since not every figure is known."""
    misses = np.stack([measure(image, plate)[0] for image in images])
    typical = weighted_median(misses[..., None], votes)[..., 0].astype(np.float32)
    return np.minimum(
        1.2 * cv2.blur(typical, (3, 3)) + FIRST_SPREAD / np.sqrt(len(images), dtype=np.float32), 60
    )


def _share_explained(
    view: _View, image: Pixels, plate: Pixels, figure: Mask, spread: Floats
) -> float:
    alike = view.covered & (measure(image, plate)[0] < 12 + 3 * np.minimum(spread, 6))
    # A frame that is mostly figure is more likely out of place.
    return min(1, float((alike & ~figure).mean()) / max(1 - float(figure.mean()), 0.5))


def _average(
    frames: Iterable[Pixels], views: list[_View], weights: list[Floats], rough: Pixels
) -> Pixels:
    """The weighted mean of the views at full size."""
    ratio = working_ratio(rough.shape)
    total, amount = rough * np.float32(1e-9), np.full(rough.shape[:2], 1e-9, np.float32)
    wanted = {
        view.sample.index: (view, weight) for view, weight in zip(views, weights, strict=True)
    }
    again = enumerate(frames) if ratio > 1 else ((v.sample.index, v.sample.image) for v in views)
    for index, frame in again:
        if index in wanted:
            view, weight = wanted.pop(index)
            to_plate = None if view.homography is None else at_scale(view.homography, ratio)
            steady = view.light.remove(to_scene(as_frame(frame, "each frame"), to_plate, rough))
            _accumulate(
                steady, np.ascontiguousarray(at_full_size(weight, rough.shape)), total, amount
            )
        if not wanted:
            break
    total /= amount[..., None]
    return cv2.convertScaleAbs(total)


@kernel
def _accumulate(image: Pixels, weights: Floats, total: Floats, amount: Floats) -> None:
    for y in range(len(image)):
        for x in range(image.shape[1]):
            amount[y, x] += weights[y, x]
            for c in range(3):
                total[y, x, c] += weights[y, x] * np.float32(image[y, x, c])
