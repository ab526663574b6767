"""Matting error (SAD) and flicker with a plate, on stills and clips of subjects not trained on."""

import json

from cases import clips, stills
from harness.arguments import parse_arguments
from harness.running import run
from scoring.mattes import score_clip, score_stills


def main() -> None:
    scratch = parse_arguments(__doc__, stills.NEEDS).scratch
    cases = stills.standard_stills(scratch)
    results = scratch / "results"
    for condition in stills.CONDITIONS:
        photos = sorted((cases / condition).glob("*_img.png"))
        run("matte", *photos, "-o", results / condition, "--overwrite")
    print("stills, SAD:", json.dumps(score_stills(cases, results)), flush=True)
    for source in "interfaces", "london", "ccp":
        folder = clips.standard_clips(scratch, source)
        for name in clips.SHAKES:
            result = results / f"{source}-{name}.mkv"
            run("matte", folder / f"{name}.mp4", "-o", result, "--alpha-only", "--overwrite")
            scores = score_clip(folder / f"{name}_alpha.mkv", result)
            print(f"clip, {source}, {name}: {json.dumps(scores)}", flush=True)


if __name__ == "__main__":
    main()
