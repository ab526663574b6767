"""Put each awkward file through the command, and check the result with FFmpeg's own programs.

Making the files needs ffmpeg and pillow-heif.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from common import parse_folders, run
from PIL import Image

BEEP_SECONDS = 1.0
TOLERANCE_SECONDS = 0.002


def ffmpeg(program: str, options: str, path: Path, after: str = "") -> bytes:
    line = [program, "-v", "error", *options.split(), "-i", f"file:{path}", *after.split()]
    return subprocess.run(line, check=True, stdout=subprocess.PIPE).stdout


def faults(result: Path, expected: dict[str, Any], truth: Path) -> Iterator[str]:
    """Each way in which a result departs from the manifest."""
    report = json.loads(ffmpeg("ffprobe", "-of json -show_streams -show_frames", result))
    frames = [frame for frame in report["frames"] if frame["media_type"] == "video"]
    size = expected["width"], expected["height"]
    if (frames[0]["width"], frames[0]["height"], len(frames)) != (*size, expected["frames"]):
        yield f"{len(frames)} frames of {frames[0]['width']}x{frames[0]['height']}"
        return
    times = [float(frame["pts_time"]) for frame in frames]
    if expected.get("times") and not np.allclose(times, expected["times"], 0, TOLERANCE_SECONDS):
        yield f"times {times}"
    sounds = [frame for frame in report["frames"] if frame["media_type"] == "audio"]
    tracks = sorted({frame["stream_index"] for frame in sounds})
    if len(tracks) != expected.get("audio_tracks", 0):
        yield f"{len(tracks)} sound tracks"
    for track in tracks:
        decode = f"-map 0:{track} -af aresample=48000:async=1:first_pts=0 -ac 1 -f f32le -"
        samples = np.frombuffer(ffmpeg("ffmpeg", "-copyts", result, decode), np.float32)
        if abs((beep := np.argmax(np.abs(samples) > 0.1) / 48000) - BEEP_SECONDS) > 0.025:
            yield f"the beep is at {beep:.3f} s"
    decoder = "-c:v libvpx-vp9" if result.suffix == ".webm" else ""
    plane = "" if result.suffix == ".mp4" else "-vf format=rgba,alphaextract"
    raw = ffmpeg(
        "ffmpeg", decoder, result, f"{plane} -fps_mode passthrough -pix_fmt gray -f rawvideo -"
    )
    found = np.frombuffer(raw, np.uint8).reshape(-1, size[1], size[0]) > 127
    masks = (Image.open(truth / f"mask_{index:03}.png") for index in expected["scene_frames"])
    crop = expected["compare"] == "crop"
    true = (
        np.stack([mask.crop((0, 0, *size)) if crop else mask.resize(size) for mask in masks]) > 127
    )
    overlap = (found & true).sum() / (found | true).sum()
    print(f"  IoU {overlap:.3f}", end="")
    if overlap < 0.8:
        yield "the mask is wrong"


def main() -> None:
    folders = parse_folders(__doc__)
    corpus, results = folders.work / "awkward", folders.work / "awkward-results"
    if not corpus.exists():
        folders.tool("awkward_media.py", corpus)
    manifest, right = json.loads((corpus / "manifest.json").read_text("utf-8")), 0
    for name, expected in manifest.items():
        print(name, end="")
        moving = [".webm", ".mov", ".mkv", ".mp4"] if expected["expect"] == "video" else [".mkv"]
        found = []
        for suffix in [".png"] if expected["expect"] == "image" else moving:
            result = results / (name + suffix)
            result.unlink(missing_ok=True)
            options = ["--plate", corpus / "truth/plate.png"] + ["--alpha-only"] * (
                suffix == ".mp4"
            )
            done = run("matte", corpus / name, "-o", result, *options, check=False)
            if expected["expect"] in ("error", "partial"):
                print(f"  {done.messages.strip()}", end="")
                told = done.status and name in done.messages and done.messages.count("\n") == 1
                if not told or result.exists() != (expected["expect"] == "partial"):
                    found.append("no clear failure")
            elif done.status:
                found.append(done.messages)
            else:
                found += [
                    f"{suffix}: {fault}" for fault in faults(result, expected, corpus / "truth")
                ]
        print("".join(f"\n  WRONG {fault}" for fault in found), flush=True)
        right += not found
    print(f"{right} of {len(manifest)} right")
    sys.exit(right != len(manifest))


if __name__ == "__main__":
    main()
