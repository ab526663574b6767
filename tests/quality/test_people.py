"""The person network on real photos. Each bound lies just beyond what the shipped weights reach."""

import numpy as np
from footage import iou

from figureground.media import open_clip, read_image
from figureground.vision import PersonModel


def test_people_are_found_in_photos(material):
    model = PersonModel(threads=2)
    overlaps = []
    for truth in sorted(material.glob("matting/people/graz/*_mask.png"))[::10]:
        photo = next(truth.parent.glob(truth.name.replace("_mask.png", ".*")))
        overlaps.append(iou(model.probability(read_image(photo)), read_image(truth)[..., 0] > 127))
    assert np.mean(overlaps) > 1


def test_two_men_are_told_apart_with_their_heads(real_frame):
    frame = real_frame("two_at_a_webcam", 48)[0]
    touching = np.hstack([frame[:, :640], frame[:, 800:]])
    left, right = sorted(PersonModel().find(touching)[:2], key=lambda person: person.box)
    assert left.mask[650, 400] and right.mask[650, 900] and not left.mask[:, 750:].any()
    assert left.head.x < 640 < right.head.x


def test_cars_are_not_people(material):
    model = PersonModel()
    frames = open_clip(material / "motion/highway/input.mp4").timed(30, 40, gap=2)
    assert [model.find(frame.pixels) for frame in frames] == [[]] * 5
