"""People in real footage, with no plate: `matte`, `cut`, and the network's other answers."""

import csv
import json
import tempfile
from collections import defaultdict
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from common import Folders, parse_folders, run

import figureground
from figureground.media import open_clip, read_image, write_image
from figureground.vision import PersonModel

BOX_MARGIN = 8


def overlap(found, truth, scored=True) -> float:
    return (found & truth & scored).sum() / max(((found | truth) & scored).sum(), 1)


def frame_of(clip: Path, number: int):
    return next(islice(open_clip(clip), number, None))


def real(folders: Folders) -> None:
    clips, results = folders.material / "data/real", folders.work / "real"
    run("matte", *sorted(clips.glob("*.mp4")), "-o", f"{results}/", "--alpha-only", "--overwrite")
    print("real:", folders.tool("real_clips.py", clips, results))


def keyed(folders: Folders) -> None:
    result = folders.work / "keyed.mkv"
    for label in "no plate", "a plate":
        scores = []
        for clip in sorted((folders.data / "keyed").glob("*.mp4")):
            plate = clip.with_name(f"{clip.stem}_plate.png") if label == "a plate" else None
            figureground.matte(clip, result, plate=plate, alpha_only=True, overwrite=True)
            truth = clip.with_name(f"{clip.stem}_alpha.mkv")
            scores.append(json.loads(folders.tool("matting_clips.py", "score", truth, result)))
        sad, flicker = (np.mean([one[name] for one in scores]) for name in ("sad", "flicker"))
        print(f"keyed, with {label}: SAD {sad:.3f}, flicker {flicker:.2f}")


def highway(folders: Folders) -> None:
    clip, table = folders.material / "data/motion/highway/input.mp4", folders.work / "boxes.csv"
    report = figureground.people(clip, folders.work / "people.mkv", boxes=table, overwrite=True)
    with table.open() as file:
        frames = {row["frame"] for row in csv.DictReader(file)}
    print(f"highway: a person box in {len(frames)} of {report.frames} frames")


def boxes(folders: Folders) -> None:
    overlaps = []
    for path in sorted((folders.material / "data/real").glob("*.png")):
        truth = read_image(path)[..., 0]
        x, y, width, height = cv2.boundingRect((truth == 255).view(np.uint8))
        box = x - BOX_MARGIN, y - BOX_MARGIN, width + 2 * BOX_MARGIN, height + 2 * BOX_MARGIN
        photo = frame_of(path.with_name(f"{path.stem[:-4]}.mp4"), int(path.stem[-3:]))
        overlaps.append(overlap(cut(photo, box), truth == 255, truth != 128))
    print(f"cut around real people, IoU: mean {np.mean(overlaps):.3f}, least {min(overlaps):.3f}")


def objects(folders: Folders) -> None:
    """The MSRC photos through `cut`, beside GrabCut by colour alone."""
    from figureground.cutout import grabcut, person_in_box

    data, errors = folders.material / "data/grabcut", defaultdict(list)
    for name, box in sorted(json.loads((data / "boxes.json").read_text())["boxes"].items()):
        photo = read_image(next(data.glob(f"images/{name}.*")))
        truth = read_image(data / f"truth/{name}.png")[..., 0]
        is_person = person_in_box(photo, box) is not None
        pair = [
            overlap(mask, truth == 255, truth != 128)
            for mask in (cut(photo, box), grabcut(photo, box=box))
        ]
        errors["taken for people" if is_person else "others"].append(pair)
        if is_person:
            print(f"  {name}: {pair[0]:.3f}, by colour {pair[1]:.3f}")
    for kind, pairs in errors.items():
        ours, by_colour = np.mean(pairs, 0)
        print(f"MSRC, {len(pairs)} {kind}, IoU: {ours:.3f}, by colour {by_colour:.3f}")


def cut(photo, box):
    with tempfile.TemporaryDirectory() as folder:
        write_image(source := Path(folder, "photo.png"), photo)
        report = figureground.cut(source, Path(folder, "cut.png"), box=box, alpha_only=True)
        return read_image(report.output)[..., 0] > 127


def palms(folders: Folders) -> None:
    data, model, by_frame = folders.material / "data", PersonModel(threads=2), defaultdict(list)
    with (data / "skin/hands.csv").open() as file:
        for row in csv.DictReader(file):
            by_frame[row["clip"], int(row["frame"])].append(row)
    right = []
    for name in sorted({clip for clip, _ in by_frame}):
        for number, frame in enumerate(open_clip(next(data.glob(f"**/{name}.mp4"))), 1):
            rows = by_frame[name, number]
            people = model.find(frame) if rows else []
            for row in rows:
                palm = getattr(people[0], f"{row['side']}_palm") if people else None
                if palm is None or not row["x"]:
                    right.append(palm is None and not row["x"])
                else:
                    miss = np.hypot(palm.x - float(row["x"]), palm.y - float(row["y"]))
                    right.append(miss <= float(row["tolerance"]))
    print(f"palms that agree with MediaPipe Holistic: {np.mean(right):.1%} of {len(right)}")


def tones(folders: Folders) -> None:
    """The share of true skin that is found to be a person's, by its median lightness."""
    data, model, found = folders.material / "data/skin", PersonModel(threads=2), defaultdict(list)
    for path in sorted(data.glob("images/*.jpg")):
        photo, skin = read_image(path), read_image(data / f"truth/{path.stem}.png")[..., 0] > 127
        lightness = np.median(cv2.cvtColor(photo, cv2.COLOR_RGB2Lab)[skin][:, 0]) / 2.55
        tone = "dark" if lightness < 45 else "medium" if lightness < 60 else "light"
        found[path.stem.split("_")[0], tone].append((model.probability(photo)[skin] > 0.5).mean())
    for (source, tone), shares in sorted(found.items()):
        print(f"skin found, {source}, {tone}: {np.mean(shares):.1%} in {len(shares)} photos")


def main() -> None:
    cases = real, keyed, highway, boxes, objects, palms, tones
    folders = parse_folders(__doc__, ", ".join(case.__name__ for case in cases))
    for case in cases:
        if folders.wants(case.__name__):
            case(folders)


if __name__ == "__main__":
    main()
