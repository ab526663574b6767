"""What the benchmarks share: the material folder, its tools, and running the command."""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

COMMAND = [sys.executable, "-m", "figureground"]
# A child's peak memory starts at its parent's, so the parent must be small.
LAUNCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


class Folders(NamedTuple):
    """The case makers and public data, and a folder that keeps generated cases between runs."""

    material: Path
    work: Path
    only: list[str]

    def wants(self, case: str) -> bool:
        return not self.only or any(word in case for word in self.only)

    @property
    def data(self) -> Path:
        return self.material / "data/matting"

    @property
    def rooms(self) -> list[Path]:
        """The rooms that training holds out."""
        held_out = sorted(self.data.glob("backgrounds/*/*.webp"))[::10]
        return [path for path in held_out if path.parent.name == "houses"]

    def tool(self, name: str, *arguments: object) -> str:
        """Run a case maker or scorer, and return what it prints."""
        line = [
            sys.executable,
            "-Wignore",
            str(self.material / "tools" / name),
            *map(str, arguments),
        ]
        return subprocess.run(line, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()

    def clips(self, source: str = "interfaces") -> Path:
        """1080p clips of a source's first subject, in a room that training holds out too."""
        folder = self.work / f"clips-{source}"
        if not folder.exists():
            subject = min((self.data / "foregrounds" / source).glob("*.webp"))
            self.tool("matting_clips.py", "make", subject, self.rooms[0], folder)
        return folder


class Run(NamedTuple):
    status: int
    seconds: float
    megabytes: float
    messages: str


def parse_folders(description: str | None, choice: str | None = None) -> Folders:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("material", type=Path, help="the folder that holds tools/ and data/")
    parser.add_argument("work", type=Path, help="a scratch folder")
    parser.set_defaults(only=[])
    if choice:
        parser.add_argument("only", nargs="*", help=choice)
    folders = Folders(**vars(parser.parse_args()))
    folders.work.mkdir(parents=True, exist_ok=True)
    return folders


def derive(source: Path, target: Path, options: str, before: str = "") -> Path:
    """Make `target` from `source` with FFmpeg, once."""
    if not target.exists():
        line = ["ffmpeg", "-v", "error", *before.split(), "-i", source, *options.split(), target]
        subprocess.run(line, check=True)
    return target


def film_walks(folders: Folders, count: int) -> Path:
    """A generated walker who crosses a room `count` times, in 100 frames of 720p each."""
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    import cv2
    from footage import film_walker, write_clip

    from figureground.gait import Walker
    from figureground.media import read_image

    clip, size = folders.work / f"walker-{count}.mp4", (1280, 720)
    if not clip.exists():
        room = cv2.resize(read_image(folders.rooms[1]), size)
        views = (
            Walker(0).masks(view=(90, 270)[n % 2], frames=100, size=size) for n in range(count)
        )
        frames = [frame for masks in views for frame in film_walker(masks, room)]
        times, quality = [at / 25 for at in range(len(frames))], {"crf": "20", "preset": "veryfast"}
        write_clip(clip, frames, times=times, codec_options=quality)
    return clip


def run(*arguments: object, check: bool = True, program: list[str] = COMMAND, **env: str) -> Run:
    """Run the command in a new process, with its wall time and peak resident memory."""
    line = [sys.executable, "-S", "-c", LAUNCHER, *program, *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True, env=os.environ | env)
    seconds, kilobytes = map(float, done.stdout.split())
    result = Run(done.returncode, seconds, kilobytes / 1024, done.stderr)
    if check and result.status:
        sys.exit(result.messages)
    return result
