"""One photo in, its label out."""

from pathlib import Path

import cv2
import numpy as np
import torch

from figureground._core.types import Floats, Mask, Pixels
from figureground.training.labelling.holistic import HAND_JOINTS, LANDMARKS, Holistic
from figureground.training.labelling.labels import UNSURE, Label
from figureground.training.labelling.published import Classifier, Detection, Detector, Segmenter

# DETR's probability: below the first a box is passed over, and below the second it is unsure.
_POSSIBLE = 0.35
_CERTAIN = 0.9
_GOOD_OUTLINE = 0.78  # the mean of SAM's predicted IoU and of how well the mask fills its box
_WEAK_LOGIT = 1.5  # SAM's, below which it is undecided
_MOST_PEOPLE = 8  # outlined in a photo; the rest are marked unsure
_SMALLEST_PERSON = 28  # pixels; SAM's outlines of smaller ones are blobs
_REACH = 0.12  # how near a held thing is to a hand, in square roots of the person's area

_WORN = {"tie", "backpack", "handbag"}
_HELD = {
    *("umbrella", "frisbee", "sports ball", "baseball bat", "baseball glove", "tennis racket"),
    *("bottle", "wine glass", "cup", "fork", "knife", "spoon", "banana", "apple", "sandwich"),
    *("hot dog", "donut", "remote", "cell phone", "book", "scissors", "teddy bear"),
    *("hair drier", "toothbrush", "suitcase"),
}
# Held things that COCO has no class for, by their ImageNet names.
_INSTRUMENTS = {
    *("accordion", "acoustic guitar", "banjo", "bassoon", "cello", "cornet", "electric guitar"),
    *("flute", "harmonica", "oboe", "sax", "trombone", "violin", "microphone", "binoculars"),
    *("reflex camera", "dumbbell"),
}
_INSTRUMENT_SEEN = 0.3  # the classifier's probability, chosen by hand


class Labeller:
    """The loaded models. `mediapipe` is the Python of an environment that has MediaPipe."""

    def __init__(self, mediapipe: Path) -> None:
        self._detector = Detector()
        self._segmenter = Segmenter()
        self._classifier = Classifier(_INSTRUMENTS)
        self._holistic = Holistic(mediapipe)

    def close(self) -> None:
        self._holistic.close()

    @torch.inference_mode()
    def label(self, photo: Pixels) -> Label:
        detections = self._detector.detect(photo, _POSSIBLE)
        found = [detection for detection in detections if detection.name == "person"]
        large = [person for person in found if _length(person.corners) >= _SMALLEST_PERSON]
        outlined = sorted(large, key=lambda person: -_length(person.corners))[:_MOST_PEOPLE]
        people = np.zeros(photo.shape[:2], np.uint8)
        things = np.zeros(photo.shape[:2], bool)
        for person in found:
            if not any(person is other for other in outlined):
                people[_window(person.corners, 0.1)] = UNSURE
        if not outlined:
            return Label(people, things, np.zeros((0, LANDMARKS, 3), np.float32))

        # SAM's masks have a fixed size, which is best spent on the people alone.
        corners = np.array([person.corners for person in outlined])
        window = _window(np.hstack([corners[:, :2].min(0), corners[:, 2:].max(0)]), 0.12)
        origin = np.array([window[1].start, window[0].start])
        crop = Label(people[window], things[window], np.zeros(0, np.float32))
        self._segmenter.show(photo[window])
        count = self._outline_people([_shifted(p, origin) for p in outlined], crop.people)
        landmarks = self._holistic.poses(photo[window], crop.people, count)
        crop = crop._replace(landmarks=landmarks)
        self._add_detected_things([_shifted(d, origin) for d in detections], crop)
        self._add_instrument(photo[window], crop)
        landmarks[..., :2] += origin
        return Label(people, things, landmarks)

    def _outline(self, corners: Floats) -> tuple[Floats, float]:
        """SAM's best reading of a box. One of hair or a shirt alone does not fill it."""
        readings = [
            (logits, (quality + _box_overlap(logits > 0, corners)) / 2)
            for logits, quality in self._segmenter.in_box(corners)
        ]
        return max(readings, key=lambda reading: reading[1])

    def _outline_people(self, found: list[Detection], people: Pixels) -> int:
        """Number the people in `people`, and return how many there are."""
        strongest = np.zeros(people.shape, np.float32)
        count = 0
        for person in sorted(found, key=lambda person: -person.score):
            logits, quality = self._outline(person.corners)
            mask = logits > 0
            if not mask.any() or (strongest[mask] > 0).mean() > 0.7:
                continue  # a second box on the same person
            if person.score >= _CERTAIN and quality >= _GOOD_OUTLINE:
                count += 1
                logits = self._segmenter.refine(person.corners, logits)
                people[_wavering(logits) & (strongest == 0)] = UNSURE
                logits[_wavering(logits)] = 0
                people[logits > strongest] = count
                np.maximum(strongest, logits, out=strongest)
                continue
            doubt = mask
            if quality < _GOOD_OUTLINE:
                doubt[_window(person.corners, 0.03)] = True
            people[doubt & (strongest == 0)] = UNSURE
        return count

    def _add_detected_things(self, detections: list[Detection], label: Label) -> None:
        for thing in detections:
            if thing.name not in _WORN | _HELD:
                continue
            near = label.people[_window(thing.corners, 0.1)]
            if np.any((near != 0) & (near != UNSURE)):
                mask = self._outline(thing.corners)[0] > 0
                _give_to_holder(mask, label, is_worn=thing.name in _WORN)

    def _add_instrument(self, picture: Pixels, label: Label) -> None:
        if not np.isfinite(label.landmarks).any():
            return
        probability, activation = self._classifier.locate(picture)
        if probability < _INSTRUMENT_SEEN:
            return
        is_person = label.people != 0
        clear = cv2.dilate(is_person.view(np.uint8), np.ones((9, 9), np.uint8)) == 0
        point = np.array(cv2.minMaxLoc(activation, clear.view(np.uint8))[3], np.float32)
        active = (activation > activation.max() / 3) & ~is_person
        masks = [(logits > 0) & ~is_person for logits, _ in self._segmenter.at_point(point)]
        mask = max(masks, key=lambda mask: (mask & active).sum() / max((mask | active).sum(), 1))
        if (mask & active).sum() > mask.sum() / 2:
            _give_to_holder(mask, label, is_worn=False)
        # A point seldom gives the whole of an instrument.
        label.people[(activation > activation.max() / 2) & (label.people == 0)] = UNSURE


def _give_to_holder(mask: Mask, label: Label, *, is_worn: bool) -> None:
    """Add a thing to whoever wears it or has a hand on it. If that is not known, it is unsure."""
    free = mask & (label.people == 0)
    around = cv2.dilate(mask.view(np.uint8), np.ones((7, 7), np.uint8)) > 0
    touching = np.bincount(label.people[around], minlength=UNSURE + 1)[1:UNSURE]
    if not free.any() or not touching.any():
        return
    number = int(touching.argmax()) + 1
    area = int((label.people == number).sum())
    hands = label.landmarks[number - 1, HAND_JOINTS, :2].mean(1)
    pixels = np.argwhere(mask)[:, ::-1]
    distance = np.linalg.norm(pixels[:, None] - hands, axis=2).min()
    if free.sum() > area or (np.isnan(distance) and not is_worn):
        label.people[free] = UNSURE
    elif is_worn or distance < _REACH * np.sqrt(area):
        label.people[free] = number
        label.things[free] = True


def _wavering(logits: Floats) -> Mask:
    """Where SAM cannot decide, over more than the width of an edge."""
    weak = (np.abs(logits) < _WEAK_LOGIT).view(np.uint8)
    return cv2.morphologyEx(weak, cv2.MORPH_OPEN, np.ones((7, 7), np.uint8)) > 0


def _shifted(detection: Detection, origin: Floats) -> Detection:
    return detection._replace(corners=detection.corners - np.tile(origin, 2))


def _length(corners: Floats) -> float:
    return float((corners[2:] - corners[:2]).max())


def _window(corners: Floats, margin: float) -> tuple[slice, slice]:
    """A box grown on every side by a share of its length, as an index."""
    grown = corners + margin * _length(corners) * np.array([-1, -1, 1, 1])
    left, top, right, bottom = np.maximum(grown, 0).astype(int).tolist()
    return np.s_[top : bottom + 1, left : right + 1]


def _corners(mask: Mask) -> Floats:
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    return np.array([x, y, x + width, y + height], np.float32)


def _box_overlap(mask: Mask, corners: Floats) -> float:
    own = _corners(mask)
    shared = np.minimum(own[2:], corners[2:]) - np.maximum(own[:2], corners[:2])
    both = shared.clip(0).prod()
    either = (own[2:] - own[:2]).prod() + (corners[2:] - corners[:2]).prod() - both
    return float(both / max(either, 1))
