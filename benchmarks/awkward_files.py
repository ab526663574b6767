"""Whether `matte` handles rotated, variable-rate, HDR, damaged and other awkward files.

Each result's size, frames, times, sound and mask are checked with FFmpeg's own programs.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from cases import awkward_media
from cases.awkward_media import BEEP_START_SECONDS, SAMPLE_RATE
from cases.caching import made_once
from harness import needs
from harness.arguments import parse_arguments
from harness.running import run
from PIL import Image
from scoring.masks import pooled_iou

FRAME_TOLERANCE_SECONDS = 0.002
BEEP_TOLERANCE_SECONDS = 0.025
AUDIBLE_LEVEL = 0.1  # of full scale
LEAST_IOU = 0.8
# The results to make of each kind of file in the manifest.
SUFFIXES = {
    "video": [".webm", ".mov", ".mkv", ".mp4"],
    "image": [".png"],
    "error": [".mkv"],
    "partial": [".mkv"],
}


def ffmpeg(program: str, options: str, path: Path, after: str = "") -> bytes:
    line = [program, "-v", "error", *options.split(), "-i", f"file:{path}", *after.split()]
    return subprocess.run(line, check=True, stdout=subprocess.PIPE).stdout


def beep_seconds(result: Path, track: int) -> float:
    resample = f"aresample={SAMPLE_RATE}:async=1:first_pts=0"
    raw = ffmpeg("ffmpeg", "-copyts", result, f"-map 0:{track} -af {resample} -ac 1 -f f32le -")
    return np.argmax(np.abs(np.frombuffer(raw, np.float32)) > AUDIBLE_LEVEL) / SAMPLE_RATE


def mask_iou(result: Path, expected: dict[str, Any], truth: Path) -> float:
    width, height = size = expected["width"], expected["height"]
    decoder = "-c:v libvpx-vp9" if result.suffix == ".webm" else ""
    plane = "" if result.suffix == ".mp4" else "-vf format=rgba,alphaextract"
    output = f"{plane} -fps_mode passthrough -pix_fmt gray -f rawvideo -"
    raw = ffmpeg("ffmpeg", decoder, result, output)
    found = np.frombuffer(raw, np.uint8).reshape(-1, height, width) > 127
    masks = (Image.open(truth / f"mask_{index:03}.png") for index in expected["scene_frames"])
    crop = expected["compare"] == "crop"
    fitted = [mask.crop((0, 0, *size)) if crop else mask.resize(size) for mask in masks]
    return pooled_iou([(found, np.stack(fitted) > 127)])


def faults(result: Path, expected: dict[str, Any], truth: Path) -> Iterator[str]:
    """Each way in which a result departs from the manifest."""
    report = json.loads(ffmpeg("ffprobe", "-of json -show_streams -show_frames", result))
    frames = [frame for frame in report["frames"] if frame["media_type"] == "video"]
    size = expected["width"], expected["height"]
    if (frames[0]["width"], frames[0]["height"], len(frames)) != (*size, expected["frames"]):
        yield f"{len(frames)} frames of {frames[0]['width']}x{frames[0]['height']}"
        return
    times = [float(frame["pts_time"]) for frame in frames]
    true_times = expected.get("times")
    if true_times and not np.allclose(times, true_times, rtol=0, atol=FRAME_TOLERANCE_SECONDS):
        yield f"times {times}"
    sounds = [frame for frame in report["frames"] if frame["media_type"] == "audio"]
    tracks = sorted({frame["stream_index"] for frame in sounds})
    if len(tracks) != expected.get("audio_tracks", 0):
        yield f"{len(tracks)} sound tracks"
    for track in tracks:
        beep = beep_seconds(result, track)
        if abs(beep - BEEP_START_SECONDS) > BEEP_TOLERANCE_SECONDS:
            yield f"the beep is at {beep:.3f} s"
    overlap = mask_iou(result, expected, truth)
    print(f"  IoU {overlap:.3f}", end="")
    if overlap < LEAST_IOU:
        yield "the mask is wrong"


def check(source: Path, expected: dict[str, Any], results: Path) -> Iterator[str]:
    """The faults of all results of one file."""
    truth = source.with_name("truth")
    kind = expected["expect"]
    for suffix in SUFFIXES[kind]:
        result = results / (source.name + suffix)
        result.unlink(missing_ok=True)
        options = ["--plate", truth / "plate.png"]
        if suffix == ".mp4":
            options += ["--alpha-only", "--sound"]
        done = run("matte", source, "-o", result, *options, check=False)
        if kind in ("error", "partial"):
            print(f"  {done.messages.strip()}", end="")
            # The test patterns show nobody, which is worth a warning of its own.
            lines = [one for one in done.messages.splitlines() if "nobody was found" not in one]
            told = done.status and len(lines) == 1 and source.name in lines[0]
            if not told or result.exists() != (kind == "partial"):
                yield "no clear failure"
        elif done.status:
            yield done.messages
        else:
            yield from (f"{suffix}: {fault}" for fault in faults(result, expected, truth))


def main() -> None:
    scratch = parse_arguments(__doc__, [needs.FFMPEG, needs.FFPROBE]).scratch
    corpus = made_once(scratch / "awkward", awkward_media.make)
    manifest = json.loads((corpus / "manifest.json").read_text("utf-8"))
    right = 0
    for name, expected in manifest.items():
        print(name, end="")
        found = list(check(corpus / name, expected, scratch / "awkward-results"))
        print("".join(f"\n  WRONG {fault}" for fault in found), flush=True)
        right += not found
    print(f"{right} of {len(manifest)} right")
    sys.exit(right != len(manifest))


if __name__ == "__main__":
    main()
