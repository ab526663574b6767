import csv
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
from footage import Signer, iou, write_clip
from stand_ins import DrawnSigner

import figureground
from figureground import InputError
from figureground.media import open_clip, read_image, write_image
from figureground.vision import Point
from figureground.vision.people.hand_activity import HandActivity


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def first_frame(path):
    return next(iter(open_clip(path)))


def test_a_signer_gives_masks_a_skin_only_video_and_tracks():
    signer = Signer()
    clip = write_clip(Path("sign.mp4"), signer.frames())
    report = figureground.skin(clip, "masks.mkv", tracks="tracks.csv", model=DrawnSigner())
    figureground.skin(clip, "skin.mkv", skin_only=True, model=DrawnSigner())
    mask = first_frame("masks.mkv")[..., 0] > 127
    assert iou(mask, signer.mask(0)) > 0.85
    np.testing.assert_array_equal(first_frame("skin.mkv"), first_frame(clip) * mask[..., None])
    rows = np.loadtxt("tracks.csv", delimiter=",", skiprows=1)
    assert rows.tolist() == [list(row.values()) for row in report.rows]
    assert rows[6, [0, 1, 8]].tolist() == [7, 0.6, 1] and len(rows) == 24
    np.testing.assert_allclose(rows[6, 2:8], np.ravel([signer.head, *signer.hands(6)]), atol=7)


def test_the_elan_file_links_the_video_and_has_a_tier_for_each_hand():
    frames = Signer().frames()
    clip = write_clip(Path("<a> & b.mp4"), [frames[0]] * 10 + frames[:12])
    figureground.skin(clip, elan="notes/sign.eaf", model=DrawnSigner())
    root = ElementTree.parse("notes/sign.eaf").getroot()
    assert root.find("HEADER/*").get("RELATIVE_MEDIA_URL") == "./../<a> & b.mp4"
    times = {one.get("TIME_SLOT_ID"): int(one.get("TIME_VALUE")) for one in root.iter("TIME_SLOT")}
    for tier, side in zip(root.iter("TIER"), ("left", "right"), strict=True):
        assert tier.get("TIER_ID") == f"person 1 {side} hand"
        rest, movement = tier.iter("ALIGNABLE_ANNOTATION")
        assert (rest[0].text, movement[0].text) == ("rest", "movement")
        assert times[movement.get("TIME_SLOT_REF1")] == pytest.approx(1000, abs=150)


def test_a_twitch_is_no_movement_and_an_absent_hand_has_no_span():
    activity = HandActivity()
    for number in range(100):
        palm = None if 50 <= number < 75 else Point(50.0 + 40 * (number == 20), 50, 1)
        person = SimpleNamespace(id=1, box=(0, 0, 200, 200), left_palm=palm, right_palm=None)
        activity.update([person], number / 25, 1 / 25)
    assert activity.tiers() == {
        "person 1 left hand": [(0, 2, "rest"), (3, 4, "rest")],
        "person 1 right hand": [],
    }


def test_a_photo_keeps_its_skin_and_a_gray_file_is_named():
    frame = Signer().frames()[0]
    write_image("photo.png", frame)
    mask = read_image(figureground.skin("photo.png", "out/", model=DrawnSigner()).output)[..., 0]
    assert mask[60, 160] and not mask[200, 160] and not mask[20, 20]
    with pytest.raises(InputError, match=r"gray\.mp4: the footage is gray"):
        figureground.skin(write_clip(Path("gray.mp4"), [frame[..., [0, 0, 0]]] * 3), "g.mkv")


def test_footage_with_nobody_gives_an_empty_table_and_says_so(walker, caplog):
    figureground.skin(write_clip(Path("room.mp4"), [walker[1]] * 3), tracks="tracks.csv")
    assert len(list(csv.reader(Path("tracks.csv").read_text().splitlines()))) == 1
    assert "nobody was found" in caplog.text
