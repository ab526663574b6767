"""Accuracy of the person network on photos, and of matting that is given no plate."""

import json
import shutil
from pathlib import Path

import numpy as np
from cases import stills
from cases.public import scored_frames
from harness import needs
from harness.arguments import parse_arguments
from harness.running import run
from scoring.masks import pooled_iou
from scoring.mattes import score_stills

import figureground
from figureground.media import open_clip, read_image
from figureground.vision import person_probability

SEQUENCES_OF_PEOPLE = ("CAVIAR1", "Candela", "HallAndMonitor", "pedestrians")


def write_alpha(clip: Path, result: Path) -> Path:
    run("matte", clip, "-o", result, "--alpha-only", "--overwrite")
    return result


def person_masks() -> None:
    overlaps = []
    for path in sorted(needs.GRAZ.path.glob("*.webp")):
        found = person_probability(read_image(path)) > 0.5
        truth = read_image(path.with_name(f"{path.stem}_mask.png"))[..., 0] > 127
        overlaps.append(pooled_iou([(found, truth)]))
    print(f"person_probability on graz, mean IoU: {np.mean(overlaps):.3f}")


def surveillance(scratch: Path) -> None:
    for name in SEQUENCES_OF_PEOPLE:
        folder = needs.MOTION.path / name
        found = write_alpha(folder / "input.mp4", scratch / "alpha.mkv")
        frames = scored_frames(folder)
        (report,) = figureground.score_masks(found, folder / "truth.mkv", frames=frames)
        print(f"{name}, F: {report.counts.measures['f']:.3f}", flush=True)


def against_true_plates(scratch: Path) -> None:
    for clip in sorted(needs.INTEL.path.glob("*.mp4")):
        plated = write_alpha(clip, scratch / "plated.mkv")
        alone = shutil.copy(clip, scratch / "intel.mp4")  # away from its plate
        found = write_alpha(alone, scratch / "alpha.mkv")
        pairs = zip(open_clip(found), open_clip(plated), strict=True)
        overlap = pooled_iou((one > 127, other > 127) for one, other in pairs)
        print(f"{clip.stem}, IoU with the true plate's: {overlap:.3f}", flush=True)


def composites(scratch: Path) -> None:
    cases = stills.standard_stills(scratch)
    results = scratch / "bare-results"
    for condition in stills.CONDITIONS:
        alone = scratch / "bare" / condition
        alone.mkdir(parents=True, exist_ok=True)
        photos = [shutil.copy(path, alone) for path in (cases / condition).glob("*_img.png")]
        run("matte", *photos, "-o", results / condition, "--overwrite")
    print("stills, SAD:", json.dumps(score_stills(cases, results)))


def main() -> None:
    data_sets = [needs.GRAZ, needs.MOTION, needs.INTEL, *stills.NEEDS]
    scratch = parse_arguments(__doc__, data_sets).scratch
    person_masks()
    surveillance(scratch)
    against_true_plates(scratch)
    composites(scratch)


if __name__ == "__main__":
    main()
