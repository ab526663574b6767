"""Matting errors of the command, with default settings, on subjects never trained on."""

from common import parse_folders, run


def main() -> None:
    folders = parse_folders(__doc__)
    cases, results = folders.work / "cases", folders.work / "results"
    if not cases.exists():
        folders.tool("matting_cases.py", "make", folders.data, cases)
    for condition in "tripod", "casual":
        photos = sorted((cases / condition).glob("*_img.png"))
        run("matte", *photos, "-o", results / condition, "--overwrite")
    print("stills, SAD:", folders.tool("matting_cases.py", "score", cases, results), flush=True)
    for source in "interfaces", "london", "ccp":
        clips = folders.clips(source)
        for name in "tripod", "handheld":
            result = results / f"{source}-{name}.mkv"
            run("matte", clips / f"{name}.mp4", "-o", result, "--alpha-only", "--overwrite")
            scores = folders.tool("matting_clips.py", "score", clips / f"{name}_alpha.mkv", result)
            print(f"clip, {source}, {name}: {scores}", flush=True)


if __name__ == "__main__":
    main()
