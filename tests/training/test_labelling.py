import numpy as np
import pytest

pytest.importorskip("torch")
pytest.importorskip("transformers")

import torch

from figureground import UsageError
from figureground.media import write_image
from figureground.training import run
from figureground.training.composites.canvas import Canvas
from figureground.training.composites.library import split_library
from figureground.training.labelling import labeller, poses
from figureground.training.labelling.folders import label_folders
from figureground.training.labelling.holistic import Holistic
from figureground.training.labelling.labels import UNSURE, Label, label_path, write_label
from figureground.training.people import examples
from figureground.training.people.importing import import_people
from figureground.training.people.parts import parts_recipe
from figureground.training.people.photos import Part
from figureground.vision.people.model import SHIPPED_MODEL


def pose(head, left, right):
    """Every joint at the head, but for the two hands."""
    landmarks = np.tile(np.array([*head, 1], np.float32), (35, 1))
    landmarks[[15, 17, 19, 33], :2], landmarks[[16, 18, 20, 34], :2] = left, right
    return landmarks


class PoseInTheMiddle(Holistic):
    def __init__(self, python):
        pass

    def landmarks(self, picture):
        return pose(*[np.divide(picture.shape[1::-1], 2)] * 3)


def test_a_pose_labeller_gives_each_of_two_real_men_his_own_pose(real_frame, monkeypatch):
    monkeypatch.setattr(poses, "Holistic", PoseInTheMiddle)
    photo = real_frame("two_at_a_webcam", 48)[0][::2, ::2].copy()
    label = poses.PoseLabeller(None, SHIPPED_MODEL).label(photo)
    for number, across in enumerate(label.landmarks[:2, 0, 0], 1):
        assert abs(across - np.nonzero(label.people == number)[1].mean()) < 50


def test_the_published_models_outline_two_real_men_apart(real_frame, monkeypatch):
    monkeypatch.setattr(labeller, "Holistic", PoseInTheMiddle)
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


def test_a_glove_dyes_the_hand_and_neither_the_sleeve_nor_the_wall():
    skin, sleeve = (0.8, 0.55, 0.45), (0.1, 0.2, 0.7)
    example = examples.Example.empty(np.full((64, 64, 3), skin, np.float32))
    example.alpha[24:, 24:40] = 1
    example.scene[38:, 24:40] = sleeve
    palm = Part(1, np.array([32.0, 31.0]), 6, is_seen=True)
    examples._add_glove(Canvas(None, 64, 1, np.random.default_rng(1)), example, palm)
    assert np.abs(example.scene[31, 32] - skin).max() > 0.2
    np.testing.assert_allclose(example.scene[[41, 31], [32, 21]], [sleeve, skin], atol=1e-3)


def test_training_only_parts_changes_palms_and_leaves_outlines(folders, tmp_path, real_frame):
    photo, truth = (one[::3, ::3].copy() for one in real_frame("signer", 45))
    people = (truth == 255).view(np.uint8)
    y, x = np.argwhere(people).mean(0)
    landmarks = pose((x, y - 50), (x + 20, y), (x - 20, y))[None]
    write_image(path := tmp_path / "photo.png", photo)
    write_label(label := tmp_path / "label.npz", Label(people, people < 0, landmarks))
    options = {"steps": 3, "batch": 2, "hold_out": 1, "threads": 1, "photos": [(path, label)]}
    trained = []
    recipe = parts_recipe(SHIPPED_MODEL)._replace(
        validate=lambda *_: {},
        export=lambda network, *_: trained.append(network),
        further_rate=0.1,
    )
    run.train(recipe, *folders, tmp_path / "m.npz", start_from=SHIPPED_MODEL, **options)
    with torch.no_grad():
        image = torch.from_numpy(photo[:192, 112:304]).permute(2, 0, 1)[None] / 255
        before, after = (one.eval()(image) for one in (import_people(SHIPPED_MODEL), *trained))
    assert (after.person - before.person).abs().max() < 0.01
    assert (after.parts - before.parts).abs().max() > 0.1
