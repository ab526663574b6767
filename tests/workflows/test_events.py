import csv
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from footage import Scene, write_clip

import figureground
from figureground import InputError, UsageError
from figureground.media import open_clip
from figureground.workflows.events.crossings import Crossings, as_line
from figureground.workflows.events.finding import without_scraps


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def yard(tmp_path_factory):
    """A crate slides right from 0.2 to 1.7 s, with a beep at 0.5 s, and another left from 12 s."""
    frames = [Scene(160, 120).room.copy() for _ in range(160)]
    for step in range(15):
        cv2.rectangle(frames[2 + step], (10 + 8 * step, 20, 30, 24), (250, 250, 20), -1)
        cv2.rectangle(frames[120 + step], (120 - 8 * step, 80, 30, 24), (10, 10, 120), -1)
    return write_clip(tmp_path_factory.mktemp("yard") / "=yard.mp4", frames, sounds=["aac"])


def test_each_thing_has_a_row_with_its_crossings(yard):
    first, second = figureground.events(yard, table="a.json", line="80,0,80,120").rows
    assert (first["start"], first["end"]) == pytest.approx((0.2, 1.7), abs=0.11)
    assert (second["start"], second["end"]) == pytest.approx((12, 13.5), abs=0.11)
    assert [(row["rightward"], row["leftward"]) for row in (first, second)] == [(1, 0), (0, 1)]
    assert [row["y"] for row in figureground.events(yard, region=(0, 70, 160, 50)).rows] == [80]


def test_a_scrap_of_a_shadow_is_no_thing_but_a_thing_with_its_shadow_is():
    figures = np.zeros((40, 100), bool)
    figures[5:8, 40:50] = figures[20:36, 10:30] = True
    distances = np.zeros(figures.shape, np.uint8)
    distances[4:9] = distances[30:36, 30:80] = 60
    kept = without_scraps(figures, distances)
    assert not kept[:10].any() and np.array_equal(kept[10:], figures[10:])


def test_a_reel_and_its_edl_hold_the_events_with_their_sound(yard):
    figureground.events(yard, "reel.mkv", edl="reel.edl", pad=0.2)
    times = [float(frame.time) for frame in open_clip("reel.mkv").timed()]
    assert times == pytest.approx(np.arange(38) / 10)
    with av.open("reel.mkv") as reel:
        rate = reel.streams.audio[0].cctx.rate
        sound = np.concatenate([frame.to_ndarray().ravel() for frame in reel.decode(audio=0)])
    assert len(sound) / rate == pytest.approx(3.8, abs=0.05)
    assert np.argmax(np.abs(sound) > np.abs(sound).max() / 2) / rate == pytest.approx(0.5, abs=0.02)
    assert "00:00:11:08 00:00:13:07 00:00:01:09 00:00:03:08" in Path("reel.edl").read_text()


def test_clips_replace_only_those_that_were_written_before(yard):
    figureground.events(yard, "clips/")
    folder = Path("clips/=yard")
    assert [bool(open_clip(path).audio_tracks) for path in folder.glob("*.mp4")] == [True] * 2
    (folder / "2024.mp4").write_text("precious")
    figureground.events(yard, "clips/", start=10, overwrite=True)
    assert sorted(path.name for path in folder.iterdir()) == ["0001.mp4", "2024.mp4", "clips.csv"]


def test_a_batch_needs_only_a_table_and_resumes(yard):
    inputs = [Path(name) for name in ("=a.mp4", "b.mp4")]
    for path in inputs:
        path.write_bytes(yard.read_bytes())
    for status in "done", "skipped":
        outcomes = figureground.run_batch("events", inputs, table="all.csv", end=6, resume=True)
        assert [outcome.status for outcome in outcomes] == [status] * 2
    rows = csv.DictReader(Path("all.csv").read_text().splitlines())
    assert [row["input"] for row in rows] == ["./=a.mp4", "b.mp4"]
    with pytest.raises(UsageError, match="nothing would be written"):
        figureground.run_batch("events", inputs)


def test_quiet_footage_gives_an_empty_table_and_no_reel(yard, caplog):
    assert figureground.events(yard, people=True).rows == []
    assert "nobody moves" in caplog.text
    with pytest.raises(InputError, match="no frames"):
        figureground.events(yard, "reel.mp4", table="a.csv", start=4, end=10)
    assert len(Path("a.csv").read_text().splitlines()) == 1


@pytest.mark.parametrize(
    ("path", "counts"),
    [
        ([(50, 0), (50, 100), (50, 0)], {"downward": 1, "upward": 1}),
        ([(50, 0), (50, 50.5), (50, 49.5), (50, 50.5), (50, 0)], {}),
        ([(150, 0), (150, 100)], {}),
    ],
)
def test_only_clear_crossings_between_the_line_s_ends_count(path, counts):
    crossings = Crossings(as_line((100, 50, 0, 50)))
    for x, y in path:
        crossings.update((x - 5, y - 5, 10, 10))
    assert crossings.counts == counts


@pytest.mark.parametrize("line", ["1,2,3", (1, 2, 1, 2), "left"])
def test_a_wrong_line_is_refused(yard, line):
    with pytest.raises(UsageError, match="`line` is X1"):
        figureground.events(yard, line=line)
