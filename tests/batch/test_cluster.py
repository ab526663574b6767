import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest
from chores import wait_for
from footage import Scene, sliding, write_clip

from figureground import UsageError
from figureground.batch import cluster

COMMAND = [sys.executable, "-m", "figureground"]


@contextmanager
def dask(folder, *arguments):
    line = [sys.executable, "-m", "dask", *map(str, arguments), "--host", "127.0.0.1"]
    line += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with subprocess.Popen(line, cwd=folder, env=os.environ | {"TMPDIR": str(folder)}) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    """A scheduler's address, and its two workers, which work in a folder of their own."""
    folder = tmp_path_factory.mktemp("dask")
    card = folder / "scheduler.json"
    with ExitStack() as stack:
        stack.enter_context(dask(folder, "scheduler", "--port", 0, "--scheduler-file", card))
        wait_for(lambda: card.exists() and card.read_text().endswith("}"))
        address = json.loads(card.read_text())["address"]
        line = "worker", address, "--nthreads", 1, "--no-nanny"
        yield address, [stack.enter_context(dask(folder, *line)) for _ in range(2)]


def test_a_model_trained_on_a_cluster_is_the_local_one(running, tmp_path):
    for label, speed in ("right", 3), ("up", 2):
        (tmp_path / "clips" / label).mkdir(parents=True)
        for seed in range(2):
            frames = sliding((speed, 2 * (speed - 3)), seed=seed)
            write_clip(tmp_path / f"clips/{label}/{seed}.mp4", frames)
    far = ["--cluster", running[0]]
    for name, where in ("near.npz", []), ("far.npz", far):
        line = [*COMMAND, "actions", "train", "clips", "-o", name, *where]
        subprocess.run(line, cwd=tmp_path, check=True)
    assert (tmp_path / "far.npz").read_bytes() == (tmp_path / "near.npz").read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["clips", "far.npz", "near.npz"]
    line = [*COMMAND, "actions", "predict", "far.npz", "clips", "--json", *far]
    lines = subprocess.check_output(line, cwd=tmp_path).splitlines()
    assert [json.loads(one)["label"] for one in lines] == ["right", "right", "up", "up"]


def test_a_batch_outlives_a_worker_and_equals_the_local_one(running, tmp_path):
    address, workers = running
    (tmp_path / "clips").mkdir()
    for seed in range(6):
        write_clip(tmp_path / f"clips/{seed}.mp4", Scene(seed=seed).frames(20) * 3)
    (tmp_path / "clips/bad.mp4").touch()

    def line(place, *more):
        return [*COMMAND, "subtract", "clips", "-o", place, "--events", f"{place}/all.csv", *more]

    def files(place):
        return {one.name: one.read_bytes() for one in (tmp_path / place).glob("*") if one.is_file()}

    far = line("far", "--cluster", address, "--json")
    with subprocess.Popen(far, cwd=tmp_path, stdout=subprocess.PIPE) as command:
        wait_for(lambda: len(list(tmp_path.glob("far/.*.part"))) == 2)
        workers[0].kill()
        assert len(list(tmp_path.glob("far/*.mkv"))) < 6
        outcomes = [json.loads(one) for one in command.stdout]
    assert command.returncode == 1
    assert [one["status"] for one in outcomes] == ["done"] * 6 + ["failed"]
    subprocess.run(line("near"), cwd=tmp_path)
    assert len(files("near")) == 7
    assert files("far") == files("near")


def test_an_address_where_nothing_listens_is_one_error(monkeypatch):
    monkeypatch.setattr(cluster, "_PATIENCE", 0.2)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unheard.getsockname()[1]}"
        with pytest.raises(UsageError, match="no Dask scheduler"), cluster.dask_executor(address):
            pytest.fail("it connected")
