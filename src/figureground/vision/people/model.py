"""The person network's file, and running it on a picture."""

from pathlib import Path

import cv2
import numpy as np

from figureground._core.checks import as_frame
from figureground._core.errors import InputError
from figureground._core.sessions import ModelFormat, load_onnx
from figureground._core.threads import thread_budget
from figureground._core.types import Box, Floats, PathLike, Pixels
from figureground.vision.people.framing import box_around, whole
from figureground.vision.people.segmentation import OTHER_SIDE, Person, Segmentation

SHIPPED_MODEL = Path(__file__).with_name("weights") / "people.npz"
FORMAT = ModelFormat("person model", 2, ("people",))
STRIDE = 16
POSSIBLE = 0.3  # the probability from which a place deserves a closer look

_PHOTO_PIXELS = 400 * 288
_OTHER_VIEWS = (1.3, True), (0.75, True), (0.6, False)  # shares of the pixels, and mirroring
_SEGMENTER_STRIDE = 32  # of version 1, and of most published segmenters
_LONGEST_SIDE = 1280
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
    """

    def __init__(
        self, path: PathLike | None = None, *, device: str = "cpu", threads: int = 1
    ) -> None:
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
        """float32 (H, W) in 0..1, from RGB uint8 (H, W, 3).

        The network sees the whole picture, and then the people more closely. With `pixels` it
        sees the whole picture once, at about that size.
        """
        image = as_frame(image, "image")
        segmentation = self.look(image, pixels) if pixels else self.look_twice(image)
        return segmentation.spread(segmentation.probability, image.shape)

    def find(self, image: Pixels) -> list[Person]:
        """Each person in an RGB uint8 (H, W, 3) image, largest first, with head and palms."""
        image = as_frame(image, "image")
        return self.look_twice(image).people(image.shape)

    def look(self, image: Pixels, pixels: float, box: Box | None = None) -> Segmentation:
        """Run the network once, on a box of the image brought to about so many `pixels`."""
        x, y, width, height = box = box or whole(image.shape)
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
            first, *others = self._session.run(None, {self._name: batch})
            if self._only_segments:
                return Segmentation(box, _as_probability(first), None, None)
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise InputError(
                f"{self._path}: does not turn a float32 image into a map of one or two planes."
            ) from error
        parts, embeddings = (one[0].transpose(1, 2, 0) for one in others)
        return Segmentation(box, first[0, 0], parts, embeddings)

    def look_mirrored(self, image: Pixels, pixels: float) -> Segmentation:
        """As `look`, by way of a mirror, in which the network makes other mistakes."""
        box, probability, parts, embeddings = self.look(cv2.flip(image, 1), pixels)
        if parts is not None and embeddings is not None:
            parts, embeddings = parts[:, ::-1, OTHER_SIDE], cv2.flip(embeddings, 1)
        return Segmentation(box, cv2.flip(probability, 1), parts, embeddings)

    def look_closely(self, image: Pixels, pixels: float) -> Segmentation:
        """As `look`, but the probability is a mean over several sizes, half of them mirrored."""
        first = self.look(image, pixels)
        others = [
            (self.look_mirrored if is_mirrored else self.look)(image, share * pixels).probability
            for share, is_mirrored in _OTHER_VIEWS
        ]
        size = first.probability.shape[::-1]
        probabilities = [
            first.probability,
            *(cv2.resize(probability, size) for probability in others),
        ]
        return first._replace(probability=np.mean(probabilities, 0))

    def look_twice(self, image: Pixels) -> Segmentation:
        """Run the network on the whole image, and then closely around whoever is in it."""
        first = self.look(image, _PHOTO_PIXELS)
        if first.probability.max() <= POSSIBLE:
            return first
        x, y, width, height = box = box_around(first.probability > POSSIBLE, image.shape)
        crop = image[y : y + height, x : x + width]
        return self.look_closely(crop, _PHOTO_PIXELS)._replace(box=box)


def person_probability(image: Pixels) -> Floats:
    """The probability, as float32 (H, W), that each pixel of an RGB uint8 (H, W, 3) image is a person's.

    What people wear and hold counts as theirs. Those less than a tenth of the picture tall are
    often missed.
    """
    return PersonModel(threads=thread_budget(None)).probability(image)


def _resized(image: Pixels, width: int, height: int) -> Pixels:
    """Halving is several times faster than OpenCV's general area filter."""
    while image.shape[1] > 1.5 * width and image.shape[0] > 1.5 * height:
        size = max(width, image.shape[1] // 2), max(height, image.shape[0] // 2)
        image = cv2.resize(image, size)
    return cv2.resize(image, (width, height))


def _as_probability(output: np.ndarray) -> Floats:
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
