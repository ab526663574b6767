"""The person model, and matting that is given no plate. Run matting_accuracy.py first."""

import json
import shutil

import numpy as np
from common import parse_folders, run

import figureground
from figureground.media import open_clip, read_image
from figureground.vision import person_probability


def overlap(pairs) -> float:
    both, either = np.sum([((a & b).sum(), (a | b).sum()) for a, b in pairs], 0)
    return both / either


def main() -> None:
    folders = parse_folders(__doc__)
    work, found = folders.work, folders.work / "alpha.mkv"
    pairs = [
        (
            person_probability(read_image(path)) > 0.5,
            read_image(f"{path.with_suffix('')}_mask.png")[..., 0] > 127,
        )
        for path in sorted((folders.data / "people/graz").glob("*.webp"))
    ]
    print(
        f"person_probability on graz, mean IoU: {np.mean([overlap([pair]) for pair in pairs]):.3f}"
    )
    for name in "CAVIAR1", "Candela", "HallAndMonitor", "pedestrians":
        folder = folders.material / "data/motion" / name
        meta = json.loads((folder / "meta.json").read_text())
        run("matte", folder / "input.mp4", "-o", found, "--alpha-only", "--overwrite")
        span = meta["scored_first"] + 1, meta["scored_last"] + 1
        (report,) = figureground.score_masks(found, folder / "truth.mkv", frames=span)
        print(f"{name}, F: {report.counts.measures['f']:.3f}", flush=True)
    for clip in sorted((folders.data / "captures/intel").glob("*.mp4")):
        run("matte", clip, "-o", work / "plated.mkv", "--alpha-only", "--overwrite")
        run(
            "matte",
            shutil.copy(clip, work / "intel.mp4"),
            "-o",
            found,
            "--alpha-only",
            "--overwrite",
        )
        both = zip(open_clip(found), open_clip(work / "plated.mkv"), strict=True)
        print(
            f"{clip.stem}, IoU with the true plate's: "
            f"{overlap((a > 127, b > 127) for a, b in both):.3f}",
            flush=True,
        )
    for condition in "tripod", "casual":
        (work / "bare" / condition).mkdir(parents=True, exist_ok=True)
        photos = [
            shutil.copy(path, work / "bare" / condition)
            for path in (work / "cases" / condition).glob("*_img.png")
        ]
        run("matte", *photos, "-o", work / "bare-results" / condition, "--overwrite")
    print(
        "stills, SAD:",
        folders.tool("matting_cases.py", "score", work / "cases", work / "bare-results"),
    )


if __name__ == "__main__":
    main()
