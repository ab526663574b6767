"""Labels that are good for heads and palms alone, and ten times as quick to make."""

from pathlib import Path

import numpy as np

from figureground._core.types import Pixels
from figureground.training.labelling.holistic import Holistic
from figureground.training.labelling.labels import Label
from figureground.vision.people.model import PersonModel, segment

_PIXELS = 256 * 224  # that the person network is shown of a photo


class PoseLabeller:
    """A person model outlines the people, and MediaPipe finds their poses."""

    def __init__(self, mediapipe: Path, model: Path) -> None:
        self._model = PersonModel(model)
        self._holistic = Holistic(mediapipe)

    def label(self, photo: Pixels) -> Label:
        found = segment(self._model, photo, _PIXELS).people(photo.shape)
        people = np.zeros(photo.shape[:2], np.uint8)
        for number, person in enumerate(found, 1):
            people[person.mask] = number
        landmarks = self._holistic.poses(photo, people, len(found))
        return Label(people, np.zeros(people.shape, bool), landmarks)
