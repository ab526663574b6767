"""Run a command in a new process, with its wall time and peak memory."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

COMMAND = [sys.executable, "-m", "figureground"]
PYTHON = [sys.executable, "-c"]
OPENCV_PEERS = [sys.executable, str(Path(__file__).with_name("opencv_peers.py"))]
YARDSTICK = [sys.executable, str(Path(__file__).with_name("yardstick.py"))]
# A child's peak memory starts at its parent's, so the parent must be small.
LAUNCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


class Run(NamedTuple):
    status: int
    seconds: float
    megabytes: float
    messages: str


def run(*arguments: object, check: bool = True, program: list[str] = COMMAND, **env: str) -> Run:
    """Run `program`, by default figureground's command. With `check`, a failure ends the run."""
    line = [sys.executable, "-S", "-c", LAUNCHER, *program, *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True, env=os.environ | env)
    seconds, kilobytes = map(float, done.stdout.split())
    result = Run(done.returncode, seconds, kilobytes / 1024, done.stderr)
    if check and result.status:
        sys.exit(result.messages)
    return result


def measure_yardstick() -> float:
    """The seconds of one yardstick, in a new process so that no benchmark's state affects it."""
    return float(subprocess.run(YARDSTICK, check=True, stdout=subprocess.PIPE).stdout)
