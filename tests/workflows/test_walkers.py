"""Choosing among a clip's walkers, naming them on video, and measuring them."""

import csv
import json
import tempfile
from pathlib import Path

import numpy as np
import pytest
from footage import write_clip

import figureground
from figureground import InputError, UsageError
from figureground.cli import app
from figureground.gait import Gallery, Walker
from figureground.media import open_clip, read_image

STORED = Path(__file__).parent / "stored"


def film(path, masks):
    frames = [np.dstack([mask] * 3) for mask in masks]
    return write_clip(path, frames, times=[at / 25 for at in range(len(frames))])


def gait(*words):
    return app(["gait", *map(str, words), "--threads", "1"], standalone_mode=False)


@pytest.fixture(scope="module")
def masks():
    """Walker 0 goes left for 2.4 s; from 4.4 s, walker 1 goes right."""
    first = list(Walker(0).masks(2))
    return [*first, *[0 * first[0]] * 50, *Walker(1).masks(2, view=270)]


@pytest.fixture(scope="module")
def street(tmp_path_factory, masks):
    return film(tmp_path_factory.mktemp("street") / "street.mp4", masks)


def test_passers_by_are_shown_and_not_enrolled(street, masks, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (done,) = figureground.enroll(tmp_path / "g.npz", street, name="Ada")
    assert "shows 2 walkers" in done.error and str(done.picture) in done.error
    assert [one.route for one in done.walkers] == ["right to left", "left to right"]
    assert done.walkers[1].start == pytest.approx(4.4, abs=0.1)
    assert read_image(done.picture).shape[1] > 2 * 480
    assert not (tmp_path / "g.npz").exists()
    with pytest.raises(InputError, match="several walkers"):
        Gallery().enroll("Ada", masks)


@pytest.mark.parametrize("choice", [("--walker", 2), ("--start", 4)])
def test_only_the_chosen_walker_is_enrolled(street, tmp_path, choice):
    assert not gait("enroll", tmp_path / "g.npz", "Ada", street, *choice)
    gallery = Gallery.load(tmp_path / "g.npz")
    assert gallery.people == {"Ada": 1}
    assert gallery.rank(Walker(1).masks(2, view=270))[0].distance < 0.06


def test_a_wrong_choice_is_refused(street, tmp_path):
    (done,) = figureground.enroll(tmp_path / "g.npz", street, name="Ada", walker=3)
    assert "street.mp4: has no walker 3" in done.error
    with pytest.raises(UsageError, match="those of one clip"):
        figureground.enroll(tmp_path / "g.npz", [street, street], name="Ada", walker=1)


def test_names_are_drawn_while_each_walker_walks(street, tmp_path):
    gallery = STORED / "gallery-v1.npz"
    named = figureground.identify(gallery, street, output=tmp_path / "named.mp4", start=0.2)
    assert {one.walker: one.label for one in named} == {1: "walker 0", 2: "walker 1"}
    yellow = [
        (frame[..., 0] - frame[..., 2].astype(int) > 100).any()
        for frame in open_clip(tmp_path / "named.mp4")
    ]
    assert len(yellow) == 165
    assert all(yellow[5:50]) and not any(yellow[60:100]) and all(yellow[110:160])
    with pytest.raises(UsageError, match="already exists"):
        gait("identify", gallery, street, "-o", tmp_path / "named.mp4")
    with pytest.raises(UsageError, match="would overwrite the input"):
        figureground.identify(gallery, street, output=street, overwrite=True)


def test_a_gallery_of_version_1_answers_as_it_did():
    gallery = Gallery.load(STORED / "gallery-v1.npz")
    ranked = gallery.rank(Walker(1).masks(2))
    assert [one.name for one in ranked] == ["walker 1", "walker 0", "walker 2"]
    assert [one.distance for one in ranked] == pytest.approx([0.134, 0.367, 0.388], abs=0.002)
    assert gallery.threshold == pytest.approx(0.2755, abs=0.002)


def test_one_table_has_the_steps_of_all_clips(street, tmp_path, capsys, caplog):
    empty = film(tmp_path / "empty.mp4", np.zeros((9, 64, 64), np.uint8))
    table = tmp_path / "steps.csv"
    assert not gait("measure", street, empty, "--table", table, "--json", "--jobs", 1)
    busy, nobody = map(json.loads, capsys.readouterr().out.splitlines())
    assert nobody["walks"] == [] and "empty.mp4: shows no walker" in caplog.text
    rows = list(csv.DictReader(table.read_text().splitlines()))
    starts = [step["start"] for walk in busy["walks"] for step in walk["steps"]]
    assert [float(row["start"]) for row in rows] == pytest.approx(starts, abs=0.001)
    assert {row["walker"] for row in rows} == {"1", "2"}
    assert float(rows[0]["stride"]) == pytest.approx(Walker(0).stride(2), rel=0.03)
    with pytest.raises(UsageError, match="already exists"):
        gait("measure", street, "--table", table)
