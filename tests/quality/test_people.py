"""The person network on real photos. Each bound lies just beyond what the shipped weights reach."""

from itertools import islice

import numpy as np
from footage import iou, write_clip

import figureground
from figureground.media import open_clip, read_image
from figureground.vision import PersonModel


def test_people_are_found_in_photos(material):
    model = PersonModel(threads=2)
    overlaps = []
    for truth in sorted(material.glob("matting/people/graz/*_mask.png"))[::10]:
        photo = next(truth.parent.glob(truth.name.replace("_mask.png", ".*")))
        overlaps.append(iou(model.probability(read_image(photo)), read_image(truth)[..., 0] > 127))
    assert np.mean(overlaps) > 0.9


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


def test_two_walkers_and_a_cyclist_are_three_events(material):
    clip = material / "motion/pedestrians/input.mp4"
    rows = figureground.events(clip, people=True, line=(180, 0, 180, 240), start=12, end=22).rows
    assert [(row["rightward"], row["leftward"]) for row in rows] == [(1, 0), (0, 1), (1, 0)]


def test_two_signers_each_have_their_skin_and_their_hands(material, tmp_path):
    frames = list(islice(open_clip(material / "skin/clips/wlasl_sunday_55778.mp4"), 20, 30))
    pair = write_clip(tmp_path / "pair.mp4", [np.hstack([one, one[:, ::-1]]) for one in frames])
    rows = figureground.skin(pair, tmp_path / "skin.mkv").rows
    assert sorted(row["person"] for row in rows) == [1] * 10 + [2] * 10
    skin = next(iter(open_clip(tmp_path / "skin.mkv")))[..., 0]
    for row in rows[:2]:
        for part in "head", "left_hand", "right_hand":
            x, y = (round(row[f"{part}_{axis}"]) for axis in "xy")
            assert skin[y - 10 : y + 10, x - 10 : x + 10].mean() > 100


def test_a_gloved_hand_is_tracked(material):
    rows = figureground.skin(material / "skin/clips/lsa64_001_001_001.mp4").rows
    places = [(row["right_hand_x"], row["right_hand_y"]) for row in rows]
    assert np.mean([x is not None for x, _ in places]) > 0.85
    assert np.hypot(*np.subtract(places[4], (455, 370))) < 60  # the raised pink glove
