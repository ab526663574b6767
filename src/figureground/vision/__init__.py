"""What several capabilities share: resampling, camera motion and people."""

from figureground.vision.people import PersonBox, PersonModel, person_boxes, person_probability

__all__ = ["PersonBox", "PersonModel", "person_boxes", "person_probability"]
