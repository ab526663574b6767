"""The empty scene, from footage that never shows it empty."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import DTypeLike, NDArray

from figureground._core.checks import as_frame, check_reiterable, check_type
from figureground._core.jit import kernel
from figureground._core.threads import map_ahead, thread_budget
from figureground._core.types import Floats, Homography, Mask, Pixels
from figureground.background.model.change import ChangeModel, Cues, detect_change
from figureground.background.model.differences import difference, find_windows
from figureground.background.model.lighting import GainField
from figureground.background.model.running_average import FIRST_SPREAD
from figureground.background.model.samples import Sample, take_samples
from figureground.background.model.sizes import at_full_size, mask_at_full_size, working_ratio
from figureground.background.model.stabilising import Stabiliser, to_scene
from figureground.background.plate.unseen import never_seen, people_in, without_people
from figureground.background.plate.view_weights import UNRELIABLE, weigh_views
from figureground.vision.median import weighted_median
from figureground.vision.people.model import PersonModel
from figureground.vision.resample import at_scale

# Chosen by hand. A tolerance is so many levels, plus three times the pixel's spread.
_ROUNDS = 5  # at the most
_CONVERGED_TOLERANCE = 15
_CONVERGED_SHARE = 1 / 4000  # of the plate, that may still change in the last round
_EXPLAINED_TOLERANCE = 12
_FIDGETING = 0.1  # the share of the views that find a figure in the plate, where someone fidgets
_OTHER_SCENE = 0.5  # the share of a view that differs, if it shows another scene
_POSSIBLE_GHOST = 100  # a probability in 0..255
_SPREAD_PER_MEDIAN = 1.2  # a mean absolute difference over the median one
_MOST_SPREAD = 60  # levels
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
    light: GainField
    aligned: Pixels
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

    Returns
    -------
    The plate, with what is known of it. `Subtractor` and `Matter` take it as it is.

    Examples
    --------
    >>> frames = [frame[::4, ::4] for frame in Excerpt(open_clip("walk.mp4"), most=8)]
    >>> estimate_plate(frames).image.shape
    (135, 240, 3)
    """
    check_reiterable(frames)
    check_type(model, ChangeModel, "model", optional=True)
    check_type(people, PersonModel, "people", optional=True)
    model = model or ChangeModel()
    threads = thread_budget(threads)
    samples, shape = take_samples(frames)
    views = _align(samples)
    images = np.stack([view.aligned for view in views])
    weights = np.stack([view.covered * np.float32(np.sqrt(view.sample.count)) for view in views])
    small, figures, ghosts = _refine_median(views, images, weights, model, threads)
    unseen = never_seen(small, images, figures, ghosts, weights)
    people = people or PersonModel(threads=threads)
    moving = (weights * ghosts).sum(0) > _FIDGETING * weights.sum(0)
    if (stayed := people_in(small, moving, people)).any():
        small, figures, unseen = without_people(images, figures, stayed, weights, people, threads)
    spread = _spread(images, small, weights * ~figures)
    # Frames in which a shadow or glare lies on the scene count for little.
    blend = []
    for image, weight, figure in zip(images, weights, figures, strict=True):
        deviation = difference(image, small)[0] / (2 + 2 * spread)
        blend.append(weight * (~figure + np.float32(1e-3)) / (1 + np.square(np.square(deviation))))
    image = _average(frames, views, blend, at_full_size(small, shape))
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
    usual = weighted_median(thumbnails, [sample.count for sample in samples])
    typical = min(samples, key=lambda sample: cv2.norm(sample.thumbnail, usual, cv2.NORM_L1)).image
    stabiliser = Stabiliser(typical)
    views = []
    for sample in samples:
        light = GainField(*typical.shape[:2])
        image = sample.image
        stabiliser.homography = None
        stabiliser.frames_lost = 0
        if stabiliser.has_moved(image, typical):
            stabiliser.follow(image)
        if stabiliser.frames_lost:
            stabiliser.follow(image)  # the second failure in a row starts a search
        aligned = stabiliser.to_scene(image, typical)
        light.fit(aligned, typical)
        if not (stabiliser.frames_lost and light.unexplained > _OTHER_SCENE):
            covered = stabiliser.to_scene(np.ones_like(image[..., 0]), np.zeros_like(image[..., 0]))
            views.append(
                _View(sample, stabiliser.homography, light, light.remove(aligned), covered > 0)
            )
    return views


def _refine_median(
    views: list[_View], images: Pixels, weights: Floats, model: ChangeModel, threads: int
) -> tuple[Pixels, Mask, Mask]:
    """The small plate, and where each view has a figure or finds one in it. Relights `images`."""
    plate = weighted_median(images, weights)
    figures = np.zeros(weights.shape, bool)
    reliability = np.ones(weights.shape, np.float32)

    def examine(index: int) -> Pixels:
        view = views[index]
        shot = to_scene(view.sample.image, view.homography, plate)
        view.light.fit(shot, plate, figures[index] | ~view.covered)
        images[index] = cv2.copyTo(
            view.light.remove(shot), view.covered.view(np.uint8), plate.copy()
        )
        return _compare(images[index], plate, spread, figures[index], model)

    for _ in range(_ROUNDS):
        spread = _spread(images, plate, weights * ~figures)
        probabilities = np.stack(list(map_ahead(examine, range(len(views)), threads)))
        figures = probabilities[:, 0] > 127
        weigh_views(probabilities, weights, reliability)
        plate, before = weighted_median(images, weights * reliability), plate
        changed = difference(plate, before)[0] > _CONVERGED_TOLERANCE + 3 * spread
        if np.count_nonzero(changed) < _CONVERGED_SHARE * spread.size:
            break
    return plate, figures | (reliability < UNRELIABLE), probabilities[:, 1] > 127


def _compare(
    image: Pixels, plate: Pixels, spread: Floats, figures: Mask, model: ChangeModel
) -> Pixels:
    """The probabilities of a figure in the image and in the plate, with a margin."""
    still = np.zeros_like(spread)
    windows = find_windows(difference(image, plate)[0], spread, figures)
    probabilities = detect_change(model, Cues(image, plate, spread, still), windows)
    # The network also calls a stale patch a ghost. Only a figure is one with the sides swapped.
    with_ghosts = [one for one in windows if one.of(probabilities[1]).max() > _POSSIBLE_GHOST]
    swapped = detect_change(model, Cues(plate, image, spread, still), with_ghosts)
    probabilities[1] = np.minimum(probabilities[1], swapped[0])
    return np.stack([cv2.dilate(plane, _MARGIN) for plane in probabilities])


def _spread(images: Pixels, plate: Pixels, weights: Floats) -> Floats:
    """The typical distance from the plate: a median, since not every figure is known."""
    distances = np.stack([difference(image, plate)[0] for image in images])
    typical = weighted_median(distances[..., None], weights)[..., 0].astype(np.float32)
    prior = FIRST_SPREAD / np.sqrt(len(images), dtype=np.float32)
    return np.minimum(_SPREAD_PER_MEDIAN * cv2.blur(typical, (3, 3)) + prior, _MOST_SPREAD)


def _share_explained(
    view: _View, image: Pixels, plate: Pixels, figure: Mask, spread: Floats
) -> float:
    tolerance = _EXPLAINED_TOLERANCE + 3 * np.minimum(spread, 6)
    alike = view.covered & (difference(image, plate)[0] < tolerance)
    # A frame that is mostly figure is more likely out of place.
    return min(1, float((alike & ~figure).mean()) / max(1 - float(figure.mean()), 0.5))


def _average(
    frames: Iterable[Pixels], views: list[_View], weights: list[Floats], rough: Pixels
) -> Pixels:
    """The weighted mean of the views at full size."""
    ratio = working_ratio(rough.shape)
    total = rough * np.float32(1e-9)
    amount = np.full(rough.shape[:2], 1e-9, np.float32)
    wanted = {
        view.sample.index: (view, weight) for view, weight in zip(views, weights, strict=True)
    }
    again = enumerate(frames) if ratio > 1 else ((v.sample.index, v.sample.image) for v in views)
    for index, frame in again:
        if index in wanted:
            view, weight = wanted.pop(index)
            to_plate = None if view.homography is None else at_scale(view.homography, ratio)
            aligned = view.light.remove(to_scene(as_frame(frame, "frames"), to_plate, rough))
            _accumulate(
                aligned, np.ascontiguousarray(at_full_size(weight, rough.shape)), total, amount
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
