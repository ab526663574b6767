import subprocess
import sys

import psutil
import pytest
from chores import wait_for
from footage import Scene, write_clip

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    """A command that lacks only its output, and what it writes when nothing disturbs it."""
    folder = tmp_path_factory.mktemp("clips")
    for seed in range(4):
        write_clip(folder / f"{seed}.mp4", Scene(seed=seed).frames(20) * 4)
    line = [sys.executable, "-m", "figureground", "subtract", folder, "--jobs", "2", "-o"]
    calm = tmp_path_factory.mktemp("calm")
    subprocess.run([*line, calm], check=True)
    return line, contents(calm)


def test_a_killed_worker_s_file_is_tried_again(batch, tmp_path):
    line, expected = batch
    with subprocess.Popen([*line, tmp_path], stderr=subprocess.PIPE, text=True) as command:
        wait_for(lambda: len(list(tmp_path.glob(".*.part"))) == 2)
        psutil.Process(command.pid).children()[0].kill()
        assert command.stderr.read().count("trying again") == 1
    assert (command.returncode, contents(tmp_path)) == (0, expected)


@pytest.mark.parametrize("stop", ["kill", "kill all", "terminate"])
def test_a_stopped_batch_leaves_no_worker_and_resumes_to_the_same_files(batch, tmp_path, stop):
    line, expected = batch
    with subprocess.Popen([*line, tmp_path]) as command:
        wait_for(lambda: any(tmp_path.glob("*.mkv")) and any(tmp_path.glob(".*.part")))
        workers = psutil.Process(command.pid).children()
        getattr(command, stop.split()[0])()
        for worker in workers if stop == "kill all" else []:
            worker.kill()
    wait_for(lambda: all(map(is_gone, workers)), 10)
    assert 0 < len(list(tmp_path.glob("*.mkv"))) < 4
    assert stop == "kill all" or not any(tmp_path.glob(".*.part"))
    subprocess.run([*line, tmp_path, "--resume"], check=True)
    assert contents(tmp_path) == expected
