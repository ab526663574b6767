"""Where the people are in a picture."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from figureground._core.checks import as_frame
from figureground._core.errors import InputError
from figureground._core.sessions import ModelFormat, load_onnx
from figureground._core.threads import thread_budget
from figureground._core.types import Box, Floats, PathLike, Pixels

SHIPPED_MODEL = Path(__file__).with_name("weights") / "people.npz"
FORMAT = ModelFormat("person model", 1, ("people",))
STRIDE = 32
_WORKING_PIXELS = 320 * 240
_SMALLEST_PERSON = 1 / 1000  # of the picture


class PersonBox(NamedTuple):
    """A box (x, y, w, h) around a person, or several who touch, and their mean probability."""

    box: Box
    score: float


class PersonModel:
    """A loaded person segmenter, which any number of threads may share.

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
        if self._path.suffix.lower() == ".onnx":
            self._session = load_onnx(self._path, device, threads)
        else:
            (self._session,) = FORMAT.load(self._path, device, threads)[1]
        inputs = self._session.get_inputs()
        shape = inputs[0].shape if len(inputs) == 1 else []
        if len(shape) != 4 or 3 not in (shape[1], shape[3]):
            raise InputError(f"{self._path}: is not a segmenter; it must take one RGB image.")
        self._name, self._channels_last = inputs[0].name, shape[1] != 3
        self._sides = shape[1:3] if self._channels_last else shape[2:]

    def probability(self, image: Pixels, *, pixels: int = _WORKING_PIXELS) -> Floats:
        """float32 (H, W) in 0..1, from RGB uint8 (H, W, 3), seen at about so many `pixels`."""
        image = as_frame(image, "image")
        scale = np.sqrt(pixels * 3 / image.size)
        down, across = (
            fixed
            if isinstance(fixed, int)
            else STRIDE * min(max(1, round(scale * side / STRIDE)), 40)
            for fixed, side in zip(self._sides, image.shape, strict=False)
        )
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        planes = cv2.dnn.blobFromImage(
            cv2.resize(image, (across, down), interpolation=method), 1 / 255
        )
        try:
            batch = planes.transpose(0, 2, 3, 1) if self._channels_last else planes
            chance = _as_probability(self._session.run(None, {self._name: batch})[0])
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise InputError(
                f"{self._path}: does not turn a float32 image into a map of one or two planes."
            ) from error
        return cv2.resize(chance, image.shape[1::-1])


def person_probability(image: Pixels) -> Floats:
    """The chance, as float32 (H, W), that each pixel of an RGB uint8 (H, W, 3) image is a person's.

    The network sees the image at about 320x240, so outlines are soft, and people less than a tenth
    of the picture tall are often missed.
    """
    return PersonModel(threads=thread_budget(None)).probability(image)


def person_boxes(probability: Floats) -> list[PersonBox]:
    """The people in a result of `person_probability`, largest first."""
    _, parts, stats, _ = cv2.connectedComponentsWithStats((probability > 0.5).view(np.uint8))
    found = []
    for part in 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA], stable=True):
        x, y, width, height, area = stats[part].tolist()
        if area < _SMALLEST_PERSON * probability.size:
            break
        inside = np.s_[y : y + height, x : x + width]
        score = float(probability[inside][parts[inside] == part].mean())
        found.append(PersonBox((x, y, width, height), score))
    return found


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
