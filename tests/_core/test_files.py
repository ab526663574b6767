from pathlib import Path

import pytest

from figureground import OutputError
from figureground._core import files
from figureground._core.files import staged, staged_folder


def test_a_failure_keeps_the_old_file_and_leaves_no_draft(tmp_path):
    target = tmp_path / "result.bin"
    target.write_text("old")
    with pytest.raises(KeyboardInterrupt), staged(target) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("result.bin", "old")]


def test_an_unwritable_place_fails_before_the_work(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OutputError, match="x: cannot be written"), staged(tmp_path / "file/x"):
        pytest.fail("the work began")


def test_a_folder_loses_only_what_is_outdated(tmp_path):
    for name in "1.png", "2.png", "notes.txt":
        (tmp_path / name).write_text("old")
    with staged_folder(tmp_path, [tmp_path / "1.png", tmp_path / "2.png"]) as draft:
        (draft / "1.png").write_text("new")
    found = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert found == {"1.png": "new", "notes.txt": "old"}


def test_a_result_whose_place_is_open_elsewhere_is_kept_beside_it(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(Path, "replace", refuse)
    monkeypatch.setattr(files, "_REPLACE_PAUSE", 0)
    with (
        pytest.raises(OutputError, match="open in another program"),
        staged(tmp_path / "a.csv") as draft,
    ):
        draft.write_text("hours of work")
    assert [path.read_text() for path in tmp_path.glob("a.*.csv")] == ["hours of work"]
