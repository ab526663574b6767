import json

import cv2
import numpy as np
import pytest
from footage import iou

import figureground
from figureground import InputError, UsageError
from figureground.cutout import GrabCut, Stroke, person_in_box
from figureground.media import read_image, write_image

BOX = (85, 20, 70, 170)
HEAD = {"label": "remove", "radius": 6, "points": [[112, 45], [128, 45]]}


@pytest.fixture(autouse=True)
def photo(tmp_path, monkeypatch, scene):
    monkeypatch.chdir(tmp_path)
    write_image("photo.png", scene.frame())


def test_each_kind_of_result(scene):
    figureground.cut("photo.png", "cut.png", box=BOX)
    figureground.cut("photo.png", "soft.png", box=BOX, soft=True)
    figureground.cut("photo.png", "mask.png", box=BOX, alpha_only=True)
    figureground.cut("photo.png", "black.png", box=BOX, background="black")
    rgba, soft = (read_image(name, alpha=True) for name in ("cut.png", "soft.png"))
    mask = read_image("mask.png") > 0
    assert iou(mask[..., 0], scene.alpha()) > 0.93 and np.array_equal(
        rgba[..., 3] > 0, mask[..., 0]
    )
    np.testing.assert_array_equal(read_image("black.png"), scene.frame() * mask)
    np.testing.assert_array_equal(rgba[..., :3], scene.frame() * mask)
    assert len(np.unique(soft[..., 3])) > 50
    with pytest.raises(UsageError, match="JPEG cannot hold transparency"):
        figureground.cut("photo.png", "cut.jpg", box=BOX)


def headless(strokes, **options):
    figureground.cut("photo.png", "mask.png", strokes=strokes, alpha_only=True, **options)
    mask = read_image("mask.png")[..., 0]
    return mask[98, 120] and not mask[30:56].any()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_strokes_as_json(tmp_path, encoding):
    drawing = {"Box": BOX, "strokes": [HEAD | {"label": "Remove"}]}
    (tmp_path / "s.json").write_text(json.dumps(drawing, indent=1), encoding)
    assert headless("s.json")


def test_strokes_of_version_1_still_steer_grabcut(tmp_path, scene):
    stored = {"version": 1, "size": [256, 192], "box": BOX, "strokes": [HEAD]}
    (tmp_path / "s.json").write_text(json.dumps(stored))
    assert headless("s.json")
    cut = GrabCut(scene.frame(), box=BOX, person=person_in_box(scene.frame(), BOX))
    cut.add(Stroke(HEAD["points"], keep=False, radius=6))
    np.testing.assert_array_equal(read_image("mask.png")[..., 0] > 0, cut.mask)


@pytest.mark.parametrize("sheet", ["layer", "white", "black", "gray", "copy", "copy.jpg"])
def test_strokes_as_paint(scene, sheet):
    plain = {"white": 255, "black": 0, "gray": 128}.get(sheet)
    ground = scene.frame() if plain is None else np.full_like(scene.room, plain)
    picture = np.dstack([ground, np.full((192, 256), 255 * (sheet != "layer"), np.uint8)])
    keep, remove = [(255, 255, 255), (0, 0, 0)] if sheet == "gray" else [(0, 200, 0), (255, 0, 0)]
    cv2.line(picture, (112, 45), (128, 45), (*remove, 255), 12)
    cv2.line(picture, (120, 80), (120, 110), (*keep, 255), 6)
    name = "s.jpg" if sheet.endswith("jpg") else "s.png"
    write_image(name, picture if sheet == "layer" else picture[..., :3])
    assert headless(name, box=BOX)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "is not JSON"),
        (
            '{"strokes": [{"label": "maybe", "points": [[1, 2]]}]}',
            "strokes.0.label .*'keep', 'remove'",
        ),
        ('{"strokes": [{"label": "keep", "points": [[1e99, 2]]}]}', "point near the picture"),
        ('{"size": [10, 10], "strokes": []}', "not 256x192"),
        ('{"version": 3}', "newer"),
    ],
)
def test_bad_strokes_are_named(tmp_path, text, message):
    (tmp_path / "s.json").write_text(text)
    with pytest.raises(InputError, match=rf"s\.json: .*{message}"):
        headless("s.json")


def test_a_one_colour_photo_says_so_and_has_no_person(caplog):
    write_image("plain.png", np.full((90, 120, 3), 77, np.uint8))
    figureground.cut("plain.png", "cut.png", box=(20, 20, 60, 50))
    assert "nothing stands out" in caplog.text and not read_image("cut.png", alpha=True).any()
    with pytest.raises(InputError, match="no person"):
        figureground.cut("plain.png", "person.png")
