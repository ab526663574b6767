"""GrabCut on real photos. Each bound lies just beyond today's figure."""

import json

import cv2
import numpy as np
import pytest
from footage import iou

import figureground
from figureground.media import read_image


def cut_and_truth(material, name, box, folder):
    photo = next(material.glob(f"grabcut/images/{name}.*"))
    figureground.cut(photo, folder / f"{name}.png", box=box, alpha_only=True)
    truth = read_image(material / f"grabcut/truth/{name}.png")[..., 0]
    return read_image(folder / f"{name}.png")[..., 0] > 127, truth


def test_boxed_objects_are_cut_out(material, tmp_path):
    boxes = json.loads((material / "grabcut/boxes.json").read_text())["boxes"]
    overlaps = []
    for name in sorted(boxes)[::5]:
        mask, truth = cut_and_truth(material, name, boxes[name], tmp_path)
        overlaps.append(iou(mask & (truth != 128), truth == 255))
    assert np.mean(overlaps) > 0.9


@pytest.mark.parametrize(
    ("name", "box"), [("person3", (145, 190, 190, 375)), ("person7", (145, 100, 143, 368))]
)
def test_a_boxed_person_keeps_their_head(material, tmp_path, name, box):
    mask, truth = cut_and_truth(material, name, box, tmp_path)
    top = cv2.boundingRect((truth == 255).view(np.uint8))[1]
    head = np.s_[top : top + 40]
    assert mask[head][truth[head] == 255].mean() > 0.9
