"""The shipped weights on real footage. The bounds lie a little beyond today's figures."""

import cv2
import numpy as np
import pytest
from footage import iou, write_clip

import figureground
from figureground.media import open_clip, read_image, write_image
from figureground.vision import PersonModel


def masks_of(path):
    return [frame[..., 0] > 127 for frame in open_clip(path)]


@pytest.mark.parametrize(
    ("name", "number"),
    [("bare_shoulders", 48), ("hair_flick", 14), ("standing_still", 48), ("two_at_a_webcam", 48)],
)
def test_people_are_matted_with_no_plate(material, real_frame, tmp_path, name, number):
    clip = open_clip(material / f"real/{name}.mp4")
    start, end = ((number + offset) / float(clip.rate) for offset in (-5.5, 0.5))
    figureground.matte(clip.path, tmp_path / "a.mkv", alpha_only=True, start=start, end=end)
    truth = real_frame(name, number)[1]
    assert iou(masks_of(tmp_path / "a.mkv")[-1] & (truth != 128), truth == 255) > 0.94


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


@pytest.mark.parametrize(
    ("name", "box"), [("person3", (145, 190, 190, 375)), ("person7", (145, 100, 143, 368))]
)
def test_a_boxed_person_keeps_their_head(material, tmp_path, name, box):
    photo = next(material.glob(f"grabcut/images/{name}.*"))
    figureground.cut(photo, tmp_path / "cut.png", box=box, alpha_only=True)
    truth = read_image(material / f"grabcut/truth/{name}.png")[..., 0] == 255
    top = cv2.boundingRect(truth.view(np.uint8))[1]
    head = np.s_[top : top + 40]
    assert (read_image(tmp_path / "cut.png")[head][truth[head]] > 127).mean() > 0.9


def test_someone_who_sits_still_is_foreground_throughout(material, tmp_path):
    clip = material / "matting/captures/intel/person1.mp4"
    figureground.subtract(clip, tmp_path / "masks.mkv", start=7, end=16)
    assert min(mask.mean() for mask in masks_of(tmp_path / "masks.mkv")) > 0.03


def test_a_plate_says_where_someone_never_moved(real_frame, tmp_path, caplog):
    frame, truth = (one[::4, ::4] for one in real_frame("standing_still", 48))
    clip = write_clip(tmp_path / "still.mp4", [frame] * 5)
    figureground.plate(clip, tmp_path / "plate.png", unseen=tmp_path / "unseen.png")
    assert read_image(tmp_path / "unseen.png")[truth == 255].mean() > 245
    assert "never seen" in caplog.text


def test_a_photo_needs_no_plate_and_no_box(real_frame, tmp_path):
    frame, truth = real_frame("portrait", 48)
    write_image(photo := tmp_path / "photo.png", frame)
    for job in figureground.matte, figureground.cut:
        result = job(photo, tmp_path / "result.png", overwrite=True).output
        assert iou(read_image(result, alpha=True)[..., 3] / 255, truth == 255) > 0.97
