import csv
import json
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from footage import Scene, cut_short, write_clip

import figureground
from figureground import UsageError, run_batch
from figureground._core.files import staged, taking_turns
from figureground.matting import MattingModel
from figureground.media import open_clip, write_image


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def film(name, count=6, seed=0):
    Path(name).parent.mkdir(exist_ok=True, parents=True)
    scene = Scene(128, 96, seed)
    return write_clip(Path(name), [scene.room, *scene.frames(count - 1)])


def subtract(inputs, output="out", **options):
    return run_batch("subtract", inputs, output, **{"method": "mixture"} | options)


def statuses(outcomes):
    return [one.status for one in outcomes]


def written(folder="out"):
    found = (path.relative_to(folder).as_posix() for path in Path(folder).rglob("*.mkv"))
    return sorted(found)


def test_workers_give_what_single_calls_give_and_a_report_lists_each_file():
    inputs = [film("a.mp4"), Path("missing.mp4"), film("b.mp4", 8, seed=1)]
    told = []
    outcomes = subtract(inputs, jobs=2, report="report.json", on_outcome=told.append)
    assert told == outcomes
    report = json.loads(Path("report.json").read_text())
    assert report["counts"] == {"done": 2, "failed": 1}
    a, missing, b = report["files"]
    assert (a["input"], a["status"], a["frames"], b["frames"]) == ("a.mp4", "done", 6, 8)
    assert 0 < a["seconds"] < report["seconds"]
    assert missing["error"].startswith("missing.mp4: no such file")
    figureground.subtract("b.mp4", "alone.mkv", method="mixture")
    assert np.array_equal(list(open_clip(b["output"])), list(open_clip("alone.mkv")))


def test_resuming_redoes_just_what_is_missing_damaged_or_from_another_input():
    inputs = [film(f"{name}.mp4") for name in "abcde"]
    subtract(inputs)
    before = Path("out/c.mkv").read_bytes()
    Path("out/b.mkv").unlink()
    cut_short(Path("out/c.mkv"))
    times = Path("d.mp4").stat()
    film("d.mp4", seed=1)
    os.utime("d.mp4", ns=(times.st_atime_ns, times.st_mtime_ns))
    Path("e.mp4").touch()
    outcomes = subtract(inputs, resume=True, threads=1)
    assert statuses(outcomes) == ["skipped", "done", "done", "done", "skipped"]
    assert outcomes[0].frames == 6
    assert Path("out/c.mkv").read_bytes() == before
    assert set(statuses(subtract(inputs, resume=True))) == {"skipped"}
    shutil.copytree("out", "moved", copy_function=shutil.copy)
    assert set(statuses(subtract(inputs, "moved", resume=True))) == {"skipped"}


def test_resuming_redoes_what_other_settings_or_another_plate_made(take, scene):
    def status(**options):
        return run_batch("matte", take, "out/", resume=True, end=0.2, **options)[0].status

    assert [status(), status(threads=1), status(fps=25)] == ["done", "skipped", "skipped"]
    assert [status(only_people=True), status()] == ["done", "done"]
    write_image("take_back.png", scene.room + 1)
    assert [status(), status()] == ["done", "skipped"]


def test_a_side_result_that_is_newly_asked_for_is_made():
    subtract(film("a.mp4"), "out/")
    assert statuses(subtract("a.mp4", "out/", events="events/", resume=True)) == ["done"]
    assert Path("events/a.csv").exists()


def test_no_file_is_replaced_unasked_and_resuming_spares_those_of_others():
    inputs = [film("a.mp4"), film("b.mp4")]
    Path("out").mkdir()
    Path("out/b.mkv").write_text("precious")
    for _ in range(2):
        assert "pass `overwrite`" in subtract(inputs, resume=True)[1].error
    assert "pass `resume`" in subtract(inputs)[0].error
    assert Path("out/b.mkv").read_text() == "precious"
    assert statuses(subtract(inputs, resume=True, overwrite=True)) == ["skipped", "done"]


def test_footage_that_ends_early_fails_on_every_run():
    cut_short(write_clip(Path("a.mkv"), Scene().frames(20)))
    for _ in range(2):
        assert "ends early" in subtract("a.mkv", "out/", resume=True)[0].error


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        ("x/a.mp4 y/b.mp4", "a b"),
        ("x/a.mp4 x/b.mp4 y/z/A.mp4", "x/a x/b y/z/A"),
        ("x/a.mp4 x/a.mov x/b.mp4", "mp4/a mov/a b"),
        ("x/a.mp4 x/a.mov a.mp4", "x/mp4/a x/mov/a a"),
    ],
)
def test_inputs_of_one_stem_keep_their_own_results(inputs, expected):
    sources = [film(name, 3 + number) for number, name in enumerate(inputs.split())]
    outcomes = subtract([*sources, sources[0].absolute()])
    assert [one.output for one in outcomes] == [Path(f"out/{n}.mkv") for n in expected.split()]
    assert [len(list(open_clip(one.output))) for one in outcomes] == [3, 4, 5][: len(sources)]


def test_a_folder_of_clips_is_searched_and_mirrored(scene):
    for name in "ann/1.mp4", "bo/1.mp4", "bo/2.MOV", ".trash/3.mp4":
        film(f"corpus/{name}")
    for name in "ann/1.jpg", "ann/1_back.png", "cover.png", "cy/shot/1.png", "cy/shot/2.png":
        write_image(f"corpus/{name}", scene.room)
    Path("corpus/bo/loop").symlink_to("..")
    for status in "done", "skipped":
        assert statuses(subtract("corpus", "corpus/masks", resume=True)) == [status] * 4
    assert written("corpus/masks") == ["ann/1.mkv", "bo/1.mkv", "bo/2.mkv", "cy/shot.mkv"]


def test_one_table_holds_the_rows_of_all_inputs_those_skipped_too():
    def rows(inputs):
        subtract(inputs, events="events.csv", resume=True)
        return list(csv.DictReader(Path("events.csv").read_text().splitlines()))

    inputs = [film("=a.mp4"), film("b.mp4"), film("c.mp4")]
    first, whole = rows(inputs[:2]), rows(inputs)
    assert whole[: len(first)] == first
    assert sorted({row["input"] for row in whole}) == ["./=a.mp4", "b.mp4", "c.mp4"]
    Path("b.mp4").write_text("no longer a video")
    assert {row["input"] for row in rows(inputs)} == {"./=a.mp4", "c.mp4"}


def test_an_outcome_names_the_shared_table_and_not_its_hidden_part(caplog):
    caplog.set_level("INFO")
    Path("other").mkdir()
    inputs = [film("a.mp4"), film("other/a.mp4")]
    for _ in "done", "skipped":
        outcomes = run_batch("people", inputs, boxes="boxes.csv", end=0.1, resume=True)
        assert [outcome.output for outcome in outcomes] == [Path("boxes.csv")] * 2
    assert "subfolders" not in caplog.text


def test_an_interrupted_batch_reports_what_was_not_run():
    def interrupt(outcome):
        raise KeyboardInterrupt

    inputs = [film("a.mp4"), film("b.mp4")]
    with pytest.raises(KeyboardInterrupt):
        subtract(inputs, report="report.json", on_outcome=interrupt)
    assert json.loads(Path("report.json").read_text())["counts"] == {"done": 1, "not run": 1}
    assert statuses(subtract(inputs, report="report.json", resume=True)) == ["skipped", "done"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"report": "mine.json"}, "already exists"),
        ({"report": "mine.json", "resume": True}, "already exists"),
        ({"report": "e.json", "events": "e.json"}, "two results"),
        ({"format": "avi"}, "`format` is one of"),
        ({"jobs": 0}, "1 or more"),
        ({"model": MattingModel()}, "must be a path"),
    ],
)
def test_a_mistake_about_the_whole_batch_comes_before_any_work(options, message):
    Path("mine.json").write_text("precious")
    with pytest.raises(UsageError, match=message):
        subtract([film("a.mp4"), film("b.mp4")], **options)
    assert sorted(path.name for path in Path().iterdir()) == ["a.mp4", "b.mp4", "mine.json"]


@pytest.mark.parametrize(
    ("job", "options"),
    [
        ("matte", {"format": "png"}),
        ("people", {"boxes": "boxes.csv"}),
        ("skin", {"tracks": "tracks.json"}),
        ("plate", {"unseen": "unseen"}),
        ("extract", {"show": "films", "length": 5}),
    ],
)
def test_every_job_resumes(job, options, take):
    inputs = [take, shutil.copy(take, "other.mp4")]
    shutil.copy("take_back.png", "other_back.png")
    for status in "done", "skipped":
        assert statuses(run_batch(job, inputs, "out", resume=True, **options)) == [status] * 2


@pytest.mark.parametrize("other", ["clip", "job", "edit", "nothing"])
def test_resuming_keeps_a_copy_of_what_is_more_than_outdated(other, caplog):
    film("ann/1.mp4"), film("bo/1.mp4", seed=1)
    first = run_batch("people", "ann", "out") if other == "job" else subtract("ann")
    if other == "edit":
        first[0].output.write_text("retouched")
    old = first[0].output.read_bytes()
    assert statuses(subtract("bo" if other == "clip" else "ann", resume=True, end=0.3)) == ["done"]
    assert len(list(open_clip("out/1.mkv"))) == 3
    copies = list(Path("out").rglob("*.old"))
    assert [copy.read_bytes() for copy in copies] == [old] * (other != "nothing")
    assert all(str(copy) in caplog.text for copy in copies)


def test_a_run_that_makes_nothing_changes_nothing():
    inputs = [film("a.mp4"), film("b.mp4")]
    subtract(inputs, events="events.csv")
    table = Path("events.csv").read_text()
    assert statuses(subtract(inputs, events="events.csv", resume=True, start=99)) == ["failed"] * 2
    assert statuses(subtract(inputs, events="other.csv")) == ["failed"] * 2
    assert Path("events.csv").read_text() == table
    again = subtract(inputs, events="events.csv", resume=True, format="mkv", fps=np.float32(25))
    assert statuses(again) == ["skipped"] * 2
    Path("out/c.mkv").write_text("precious")
    subtract(film("c.mp4"), "out/", overwrite=True, start=99)
    assert "pass `overwrite`" in subtract("c.mp4", "out/", resume=True)[0].error


@pytest.mark.parametrize("place", ["corpus", "corpus/ann", "corpus/new"])
def test_results_and_stills_in_an_archive_are_not_taken_for_clips(place, scene):
    clips = [film("corpus/ann/1.mp4"), film("corpus/bo/1.mp4")]
    write_image("corpus/ann/1_back.png", scene.room)
    for name in "a", "b", "c", "ann/a", "ann/b":
        write_image(f"corpus/{name}.jpg", scene.room)
    subtract("corpus", "corpus/earlier", format="png")
    for _ in range(2):
        assert [one.input for one in subtract("corpus", place, resume=True)] == clips


def test_a_looping_link_fails_alone_and_cut_takes_a_folder_s_photos(scene):
    film("corpus/a.mp4")
    Path("corpus/loop.mp4").symlink_to("loop.mp4")
    assert statuses(subtract("corpus")) == ["done", "failed"]
    for name in "ab":
        write_image(f"photos/{name}.jpg", scene.frame())
    outcomes = run_batch("cut", "photos", "cut", box=(80, 10, 80, 180))
    assert [one.output for one in outcomes] == [Path("cut/a.png"), Path("cut/b.png")]


def test_a_job_that_takes_no_plate_keeps_clips_that_are_named_like_one():
    clips = [film(f"corpus/{name}.mp4") for name in ("come_back", "walk", "walk_back")]
    assert [one.input for one in subtract("corpus")] == clips


def test_ffmpeg_says_what_is_video_and_the_rest_is_named(caplog):
    caplog.set_level("INFO")
    clip = film("corpus/a.ts").rename("corpus/a.VOB")
    Path("corpus/notes.txt").write_text("Take one was the best.\n" * 50)
    assert [one.input for one in subtract("corpus")] == [clip]
    assert "left out" in caplog.text and "notes.txt" in caplog.text


def test_unrelated_photos_in_a_folder_are_not_one_clip():
    for seed in range(3):
        write_image(f"album/IMG_{seed}.jpg", Scene(seed=seed).room)
    outputs = [one.output for one in run_batch("skin", "album", "out/")]
    assert outputs == [Path(f"out/IMG_{seed}.png") for seed in range(3)]


def test_two_commands_take_turns_at_one_result_and_nothing_is_lost(caplog):
    first, second = film("one/c.mp4"), film("two/c.mp4")
    second.write_bytes(second.read_bytes() + bytes(8))
    with ThreadPoolExecutor(2) as pool:
        with taking_turns([Path("out/c.mkv")]):
            runs = [pool.submit(subtract, clip, "out/", resume=True) for clip in (first, second)]
            while caplog.text.count("another command is making it") < 2:
                assert not any(run.done() for run in runs)
                time.sleep(0.01)
        assert [statuses(run.result()) for run in runs] == [["done"]] * 2
    assert len(list(Path("out/.figureground").glob("*/c.mkv.old"))) == 1


def test_resuming_removes_the_draft_of_a_killed_single_run():
    killed = staged(Path("alone.mkv"))
    draft = killed.__enter__()
    subtract(film("a.mp4"), "alone.mkv", resume=True)
    assert not draft.exists()


def test_a_record_that_lists_other_defaults_still_counts():
    subtract(film("a.mp4"), "out/")
    (path,) = Path("out/.figureground").glob("*.record")
    record = json.loads(path.read_text())
    path.write_text(json.dumps(record | {"settings": {"method": "mixture"}}))
    assert statuses(subtract("a.mp4", "out/", resume=True)) == ["skipped"]
    assert statuses(subtract("a.mp4", "out/", resume=True, overlay=True, format="mkv")) == ["done"]
