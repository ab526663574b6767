import numpy as np
import pytest

pytest.importorskip("torch")
pytest.importorskip("transformers")

from figureground import UsageError
from figureground.media import write_image
from figureground.training.composites.canvas import Canvas
from figureground.training.composites.library import split_library
from figureground.training.labelling import labeller
from figureground.training.labelling.folders import label_folders
from figureground.training.labelling.holistic import Holistic
from figureground.training.labelling.labels import UNSURE, Label, label_path, write_label
from figureground.training.people import examples


def pose(head, left, right):
    """Every joint at the head, but for the two hands."""
    landmarks = np.tile(np.array([*head, 1], np.float32), (35, 1))
    landmarks[[15, 17, 19, 33], :2], landmarks[[16, 18, 20, 34], :2] = left, right
    return landmarks


def test_the_published_models_outline_two_real_men_apart(real_frame, monkeypatch):
    class NoPose:
        def __init__(self, python):
            self.landmarks = lambda picture: np.full((35, 3), np.nan, np.float32)

    monkeypatch.setattr(labeller, "Holistic", NoPose)
    photo, truth = (one[::2, ::2].copy() for one in real_frame("two_at_a_webcam", 48))
    people = labeller.Labeller(None).label(photo).people
    found = (people > 0) & (people != UNSURE)
    assert found[truth == 255].mean() > 0.85 and found[truth == 0].mean() < 0.02
    assert {people[320, 180], people[320, 520]} == {1, 2}


def test_a_thing_is_a_person_s_only_if_a_hand_is_on_it():
    people = np.zeros((100, 100), np.uint8)
    people[10:90, 30:60] = 1
    label = Label(people, people < 0, pose((45, 15), (58, 40), (32, 40))[None])
    for rows in slice(35, 45), slice(75, 85):
        thing = np.zeros((100, 100), bool)
        thing[rows, 60:70] = True
        labeller._give_to_holder(thing, label, is_worn=False)
    assert (people[40, 65], people[80, 65]) == (1, 0)


def test_labelling_resumes_and_a_moved_photo_keeps_its_label(tmp_path, scene):
    write_image(photo := tmp_path / "photos/a.png", scene.frame())
    arguments = [photo.parent], tmp_path / "labels", None, 1, print
    with pytest.raises(UsageError, match=r"a\.png: has no label.*`mediapipe`"):
        label_folders(*arguments)
    people = np.zeros((192, 256), np.uint8)
    label = label_path(tmp_path / "labels", photo)
    write_label(label, Label(people, people > 0, np.zeros((0, 35, 3), np.float32)))
    moved = photo.rename(photo.with_name("b.png"))
    assert label_folders(*arguments) == [(moved, label)]


def test_a_python_without_mediapipe_is_named(tmp_path):
    with pytest.raises(UsageError, match="nothing: cannot run MediaPipe"):
        Holistic(tmp_path / "nothing")


def test_palms_follow_the_picture_and_change_sides_in_a_mirror(folders, tmp_path):
    pixels, people = np.zeros((120, 120, 3), np.uint8), np.ones((120, 120), np.uint8)
    pixels[:, 60:, 0] = pixels[60:, :, 1] = 255
    write_image(photo := tmp_path / "photo.png", pixels)
    landmarks = pose((60, 40), (75, 70), (45, 70))[None]
    write_label(label := tmp_path / "label.npz", Label(people, people < 0, landmarks))
    library = split_library(*folders, 1, [(photo, label)])[0]
    reds = set()
    for seed in range(30):
        example = examples.photo_example(Canvas(library, 128, 1, np.random.default_rng(seed)))
        head, left, right = (part.point for part in sorted(example.parts, key=lambda p: p.kind))
        (a, b), (c, d) = left - head, right - head
        assert a * d - b * c > 0  # seen from the front, whichever way up
        if (left > 0).all() and (left < 127).all():
            red, green, _ = example.scene[round(left[1]), round(left[0])]
            assert green > 0.9
            reds.add(round(red))
    assert reds == {0, 1}
