"""What several capabilities share: resampling, camera motion, shots and people."""

from figureground.vision.people.identities import TrackedPerson, track_people
from figureground.vision.people.model import PersonModel, person_probability
from figureground.vision.people.segmentation import Person, PersonBox, Point, person_boxes

__all__ = [
    "Person",
    "PersonBox",
    "PersonModel",
    "Point",
    "TrackedPerson",
    "person_boxes",
    "person_probability",
    "track_people",
]
