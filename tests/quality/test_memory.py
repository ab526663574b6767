"""Memory does not grow with the length of a clip."""

import subprocess
import sys
from contextlib import suppress

import psutil
import pytest
from footage import write_clip

from figureground.media import open_clip


def peak_megabytes(*arguments):
    process = psutil.Popen([sys.executable, "-m", "figureground", *map(str, arguments)])
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error, psutil.TimeoutExpired, subprocess.TimeoutExpired):
            peak = max(peak, process.memory_info().rss)
            process.wait(0.01)
    return peak / 1e6


@pytest.fixture(scope="module")
def short_and_long(material, tmp_path_factory):
    """A real clip to and fro, for 60 frames and for 300. The 240 more are 166 MB as arrays."""
    frames = list(open_clip(material / "matting/keyed/0.mp4"))
    folder = tmp_path_factory.mktemp("lengths")
    return [
        write_clip(folder / f"{count}.mp4", (4 * (frames + frames[::-1]))[:count])
        for count in (60, 300)
    ]


@pytest.mark.parametrize("job", ["matte", "subtract"])
def test_a_long_clip_takes_no_more_memory(short_and_long, tmp_path, job):
    short, long = (
        peak_megabytes(job, clip, "-o", tmp_path / f"{clip.stem}.mkv") for clip in short_and_long
    )
    assert len(list(open_clip(tmp_path / "300.mkv"))) == 300
    assert 0 < long < short + 70
