import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from footage import hear, picture_times

from figureground.cli.options import seconds
from figureground.media import open_clip, write_image

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "figureground"]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def run(folder, *arguments, **options):
    line = [*COMMAND, *arguments]
    return subprocess.run(line, cwd=folder, capture_output=True, text=True, **options)


def errors(stderr):
    assert "Traceback" not in stderr
    return [line for line in stderr.splitlines() if line.startswith("error: ")]


def test_help_loads_nothing_heavy():
    line = [sys.executable, "-X", "importtime", "-m", "figureground", "matte", "--help"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    assert "--plate" in done.stdout
    assert not re.search(r"\| +(numpy|numba|cv2|av|onnxruntime|torch|PIL)$", done.stderr, re.M)


def test_no_telemetry_is_kept_for_sending(take):
    (home := take.with_name("home")).mkdir()
    # ONNX Runtime holds its telemetry back by itself where it sees the variables of a CI.
    plain = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    line = "people", "take_back.png", "-o", "mask.png"
    run(take.parent, *line, env=plain | {"HOME": str(home)}, check=True)
    assert [path for path in home.rglob("*") if "onnxruntime" in path.name.lower()] == []


def test_the_readme_s_command_mattes_the_example(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    line = re.search(r"uv run figureground (.*)", (ROOT / "README.md").read_text("utf-8"))[1]
    assert run(tmp_path, *shlex.split(line)).returncode == 0
    assert len(picture_times(tmp_path / "walk.webm")) == 120
    assert hear(tmp_path / "walk.webm") == pytest.approx((0.3, 4), abs=0.03)
    alpha = next(open_clip(tmp_path / "walk.webm").timed(2, alpha=True)).pixels[..., 3]
    assert alpha[260, 492] == 255
    # VP9 is lossy, and may leave a stray faint pixel.
    assert (alpha[:, :350] > 8).sum() + (alpha[:, 640:] > 8).sum() < 20


def test_a_bad_input_among_many_is_named_and_the_rest_finish(take):
    take.with_name("bad[red]\n.mp4").touch()
    inputs = ["bad[red]\n.mp4", "take.mp4", "take_back.png"]
    done = run(take.parent, "matte", *inputs, "-o", "out", "--json", "--start", "0:00.5")
    assert done.returncode == 1
    assert errors(done.stderr) == [r"error: bad[red]\n.mp4: the file is empty; copy it again."]
    bad, good = map(json.loads, done.stdout.splitlines())
    assert (bad["input"], Path(good["output"]), good["frames"]) == (
        inputs[0],
        Path("out/take.webm"),
        5,
    )
    scored = run(take.parent, "score", good["output"], good["output"], "--json")
    assert json.loads(scored.stdout)["frames"] == 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("take.mp4", "--output"),
        ("take.mp4 -o a.webm --end soon", "not a time"),
        ("take.mp4 other.mp4 -o a.webm", "need a folder"),
        ("take.mp4 Take.mp4 -o out/", "only letter case"),
        ("take.mp4 other.webm -o ./ --overwrite", "would overwrite the input"),
    ],
)
def test_a_mistake_is_one_line(take, arguments, message):
    done = run(take.parent, "matte", *arguments.split())
    assert done.returncode != 0
    assert done.stderr.count("\n") == 1
    assert message in errors(done.stderr)[0]


@posix_only
@pytest.mark.parametrize("name", ["a.mov", "a.webm", "a.png"])
def test_running_out_of_room_is_one_line_and_leaves_nothing(take, name):
    import resource

    run(take.parent, "matte", "take.mp4", "-o", "warm.mkv", check=True)
    before = set(take.parent.iterdir())

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    done = run(take.parent, "matte", "take.mp4", "-o", name, preexec_fn=limit)
    assert done.returncode == 1
    assert "cannot be written" in errors(done.stderr)[0]
    assert set(take.parent.iterdir()) == before


@posix_only
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_is_one_line_and_leaves_nothing(tmp_path, stop):
    files = [ROOT / "examples/walk.mp4", "--plate", ROOT / "examples/plate.jpg"]
    line = [*COMMAND, "matte", *files, "-o", tmp_path / "a.webm"]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not any(tmp_path.iterdir()):
            time.sleep(0.01)
        time.sleep(0.2)
        process.send_signal(stop)
        assert "interrupted" in errors(process.stderr.read())[0]
    assert process.returncode == 128 + stop
    assert not any(tmp_path.iterdir())


def test_times_are_read_as_people_type_them():
    assert [seconds(text) for text in ("12.5", "1:30", "1:00:00.5")] == [12.5, 90, 3600.5]


def test_any_name_can_be_printed_into_a_pipe_and_debug_shows_the_traceback(take):
    for name in "手話", "truth":
        write_image(take.with_name(f"{name}.png"), np.zeros((8, 8), np.uint8))
    old_windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    line = "score", "手話.png", "truth.png", "--masks"
    assert "手話" in run(take.parent, *line, env=old_windows, encoding="utf-8", check=True).stdout
    assert "Traceback" in run(take.parent, "score", "lost.png", "truth.png", "--debug").stderr


@pytest.mark.parametrize(
    ("line", "flags"),
    [
        ("matte take.mp4 -o a.mp4", "add --background or --alpha-only"),
        ("actions extract take.mp4 -S 5 -E 2", "-S (5) must be 0 or more, and no later than -E"),
    ],
)
def test_the_command_names_flags_where_the_library_names_arguments(take, line, flags):
    assert flags in run(take.parent, *line.split()).stderr
