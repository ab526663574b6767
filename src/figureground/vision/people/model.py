"""The person network's file, and running it on a picture."""

from numbers import Real
from pathlib import Path

import cv2
import numpy as np

from figureground._core.checks import as_frame, check_path
from figureground._core.errors import InputError, UsageError
from figureground._core.sessions import ModelFormat, load_onnx
from figureground._core.threads import thread_budget
from figureground._core.types import Box, Floats, PathLike, Pixels
from figureground.vision.people.framing import box_around, whole
from figureground.vision.people.segmentation import OTHER_SIDE, Person, Segmentation

SHIPPED_MODEL = Path(__file__).with_name("weights") / "people.npz"
FORMAT = ModelFormat("person model", 2, ("people",))
STRIDE = 16

# Chosen by hand.
POSSIBLE = 0.3  # the probability from which a place is segmented again, in a crop
_PHOTO_PIXELS = 400 * 288  # what the network is shown of a photo
_OTHER_VIEWS = (1.3, True), (0.75, True), (0.6, False)  # shares of the pixels, and mirroring
_SEGMENTER_STRIDE = 32  # of version 1, and of most published segmenters
_LONGEST_SIDE = 1280  # pixels
_WIDEST = 2.5  # times its height, for a picture to be seen whole
_OVERLAP = 2  # patches by which the halves of a wider one reach past its middle
_FEW_SHAPES = (288, 512), (384, 384), (512, 288)  # for a GPU


class PersonModel:
    """A loaded person network, which any number of threads may share.

    Parameters
    ----------
    path
        A file from ``figureground train people``, by default the shipped one; or your own `.onnx`
        with one float32 RGB input in 0..1, (1, 3, H, W) or (1, H, W, 3), of a fixed or free size.
        Its first output is a person's probability or logit, or scores for background and person.
    device, threads
        The ONNX Runtime provider, and the threads that one call may use.

    References
    ----------
    M. Oquab et al., "DINOv2: Learning Robust Visual Features without Supervision", 2023.

    Examples
    --------
    >>> PersonModel().probability(read_image("plate.jpg"), pixels=128 * 128).shape
    (540, 960)
    """

    def __init__(
        self, path: PathLike | None = None, *, device: str = "cpu", threads: int = 1
    ) -> None:
        check_path(path)
        self._path = Path(path or SHIPPED_MODEL)
        is_archive = self._path.suffix.lower() != ".onnx"
        if is_archive:
            (self._session,) = FORMAT.load(self._path, device, threads)[1]
        else:
            self._session = load_onnx(self._path, device, threads)
        inputs = self._session.get_inputs()
        shape = inputs[0].shape if len(inputs) == 1 else []
        if len(shape) != 4 or 3 not in (shape[1], shape[3]):
            raise InputError(f"{self._path}: is not a segmenter; it must take one RGB image.")
        self._name = inputs[0].name
        self._channels_last = shape[1] != 3
        self._sides = shape[1:3] if self._channels_last else shape[2:]
        self._only_segments = not is_archive or len(self._session.get_outputs()) == 1

    def probability(self, image: Pixels, *, pixels: int | None = None) -> Floats:
        """The probability that each pixel is a person's.

        Parameters
        ----------
        image
            RGB uint8 (H, W, 3).
        pixels
            Run the network once, on the whole picture scaled to about so many pixels. By default
            it sees the whole picture, and then a crop around the people at four sizes.

        Returns
        -------
        float32 (H, W) in 0..1.
        """
        image = as_frame(image, "image")
        if pixels is not None and not (isinstance(pixels, Real) and 0 <= pixels < np.inf):
            raise UsageError(f"`pixels` must be a positive number, not {pixels!r}.")
        found = segment(self, image, pixels) if pixels else segment_photo(self, image)
        return found.probability_map(image.shape)

    def find(self, image: Pixels) -> list[Person]:
        """Each person in an RGB uint8 (H, W, 3) image, largest first, with head and palms."""
        image = as_frame(image, "image")
        return segment_photo(self, image).people(image.shape)

    def _segment(self, image: Pixels, pixels: float, box: Box) -> Segmentation:
        x, y, width, height = box
        scale = np.sqrt(pixels / (width * height))
        sides = scale * height, scale * width
        if not self._session.is_on_cpu:
            sides = min(_FEW_SHAPES, key=lambda s: abs(np.log(s[0] / s[1] * width / height)))
        stride = _SEGMENTER_STRIDE if self._only_segments else STRIDE
        down, across = (
            fixed
            if isinstance(fixed, int)
            else min(stride * max(1, round(side / stride)), _LONGEST_SIDE)
            for fixed, side in zip(self._sides, sides, strict=True)
        )
        crop = _resized(image[y : y + height, x : x + width], across, down)
        planes = cv2.dnn.blobFromImage(crop, 1 / 255)
        try:
            batch = planes.transpose(0, 2, 3, 1) if self._channels_last else planes
            is_wide = across > _WIDEST * down and not self._only_segments
            first, *others = self._run_in_halves(batch) if is_wide else self._run(batch)
            if self._only_segments:
                return Segmentation(box, _output_as_probability(first), None, None)
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise InputError(
                f"{self._path}: does not turn a float32 image into a map of one or two planes."
            ) from error
        parts, embeddings = (one[0].transpose(1, 2, 0) for one in others)
        return Segmentation(box, first[0, 0], parts, embeddings)

    def _run(self, batch: Floats) -> list[Floats]:
        return self._session.run(None, {self._name: batch})

    def _run_in_halves(self, batch: Floats) -> list[Floats]:
        """The network was not trained on such wide pictures, and can miss everyone in them."""
        width = batch.shape[3]
        part = STRIDE * (width // STRIDE // 2 + _OVERLAP)
        halves = self._run(batch[..., :part].copy()), self._run(batch[..., -part:].copy())
        joined = []
        for left, right in zip(*halves, strict=True):
            half = left.shape[3] * width // part // 2
            joined.append(np.concatenate([left[..., :half], right[..., -half:]], 3))
        return joined


def segment(
    model: PersonModel, image: Pixels, pixels: float, box: Box | None = None
) -> Segmentation:
    """Run the network once, on a box of the image scaled to about so many `pixels`."""
    return model._segment(image, pixels, box or whole(image.shape))


def segment_mirrored(model: PersonModel, image: Pixels, pixels: float) -> Segmentation:
    """As `segment`, by way of the mirror image, in which the network makes other mistakes."""
    box, probability, parts, embeddings = segment(model, cv2.flip(image, 1), pixels)
    if parts is not None and embeddings is not None:
        parts = parts[:, ::-1, OTHER_SIDE]
        embeddings = cv2.flip(embeddings, 1)
    return Segmentation(box, cv2.flip(probability, 1), parts, embeddings)


def segment_multiscale(model: PersonModel, image: Pixels, pixels: float) -> Segmentation:
    """As `segment`, but the probability is a mean over several sizes, half of them mirrored."""
    first = segment(model, image, pixels)
    probabilities = [first.probability]
    for share, is_mirrored in _OTHER_VIEWS:
        other = (segment_mirrored if is_mirrored else segment)(model, image, share * pixels)
        probabilities.append(cv2.resize(other.probability, first.probability.shape[::-1]))
    return first._replace(probability=np.mean(probabilities, 0))


def segment_photo(model: PersonModel, image: Pixels) -> Segmentation:
    """Run the network on the whole image, and then at several sizes around whoever is in it."""
    first = segment(model, image, _PHOTO_PIXELS)
    if first.probability.max() <= POSSIBLE:
        return first
    x, y, width, height = box = box_around(first.probability > POSSIBLE, image.shape)
    crop = image[y : y + height, x : x + width]
    return segment_multiscale(model, crop, _PHOTO_PIXELS)._replace(box=box)


def default_people() -> PersonModel:
    """The shipped model on all cores, for a caller who names none."""
    return PersonModel(threads=thread_budget(None))


def person_probability(image: Pixels) -> Floats:
    """The probability that each pixel is a person's, by the shipped `PersonModel`.

    What people wear and hold counts as theirs. Those less than a tenth of the picture tall are
    often missed.

    Parameters
    ----------
    image
        RGB uint8 (H, W, 3).

    Returns
    -------
    float32 (H, W) in 0..1.

    Examples
    --------
    >>> mask = person_probability(read_image("plate.jpg")) > 0.5
    >>> mask.shape
    (540, 960)
    """
    return default_people().probability(image)


def _resized(image: Pixels, width: int, height: int) -> Pixels:
    """Halving is several times faster than OpenCV's general area filter."""
    while image.shape[1] > 1.5 * width and image.shape[0] > 1.5 * height:
        size = max(width, image.shape[1] // 2), max(height, image.shape[0] // 2)
        image = cv2.resize(image, size)
    return cv2.resize(image, (width, height))


def _output_as_probability(output: np.ndarray) -> Floats:
    scores = np.squeeze(output).astype(np.float32)
    are_logits = scores.min() < -1e-3 or scores.max() > 1.001
    if scores.ndim == 3:
        background, person = np.moveaxis(scores, int(np.argmin(scores.shape)), 0)
        scores = person - background if are_logits else person
    if scores.ndim != 2:
        raise ValueError("not a map")
    return np.clip(
        0.5 + 0.5 * np.tanh(scores / 2) if are_logits else scores, 0, 1, dtype=np.float32
    )
