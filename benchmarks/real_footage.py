"""Accuracy on real footage: of `matte` with no plate, of `cut`, and of the person network.

real      matting error on ordinary clips
keyed     matting error and flicker against true alpha, with a plate and without
highway   false person boxes in a clip of cars
boxes     `cut` around the people of the ordinary clips
objects   `cut` on the MSRC photos, beside GrabCut by colour alone
tones     the share of true skin that is found to be a person's, by tone
"""

import csv
import json
import tempfile
from collections import defaultdict
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from cases.public import msrc_photos, skin_photos
from harness import needs
from harness.arguments import parse_arguments
from harness.running import run
from scoring.masks import SUBJECT, iou, skin_tone
from scoring.mattes import score_keyed
from scoring.real_clips import score_real_clips

import figureground
from figureground.cutout import grabcut, person_in_box
from figureground.media import open_clip, read_image, write_image
from figureground.vision import PersonModel

BOX_MARGIN = 8


def cut(photo, box):
    with tempfile.TemporaryDirectory() as folder:
        write_image(source := Path(folder, "photo.png"), photo)
        report = figureground.cut(source, Path(folder, "cut.png"), box=box, alpha_only=True)
        return read_image(report.output)[..., 0] > 127


def real(scratch: Path) -> None:
    clips = needs.REAL.path
    results = scratch / "real"
    run("matte", *sorted(clips.glob("*.mp4")), "-o", f"{results}/", "--alpha-only", "--overwrite")
    print("real:", json.dumps(score_real_clips(clips, results)))


def keyed(scratch: Path) -> None:
    for label, has_plate in ("no plate", False), ("a plate", True):
        print(f"keyed, with {label}:", score_keyed(needs.KEYED.path, scratch, has_plate=has_plate))


def highway(scratch: Path) -> None:
    clip = needs.MOTION.path / "highway/input.mp4"
    table = scratch / "boxes.csv"
    report = figureground.people(clip, boxes=table, overwrite=True)
    with table.open() as file:
        frames = {row["frame"] for row in csv.DictReader(file)}
    print(f"highway: a person box in {len(frames)} of {report.frames} frames")


def boxes(_scratch: Path) -> None:
    overlaps = []
    for path in sorted(needs.REAL.path.glob("*.png")):
        truth = read_image(path)[..., 0]
        x, y, width, height = cv2.boundingRect((truth == SUBJECT).view(np.uint8))
        box = x - BOX_MARGIN, y - BOX_MARGIN, width + 2 * BOX_MARGIN, height + 2 * BOX_MARGIN
        name, number = path.stem.rsplit("_", 1)
        photo = next(islice(open_clip(path.with_name(f"{name}.mp4")), int(number), None))
        overlaps.append(iou(cut(photo, box), truth))
    print(f"cut around real people, IoU: mean {np.mean(overlaps):.3f}, least {min(overlaps):.3f}")


def objects(_scratch: Path) -> None:
    overlaps = defaultdict(list)
    for name, photo, truth, box in msrc_photos():
        is_person = person_in_box(photo, box) is not None
        ours = iou(cut(photo, box), truth)
        by_colour = iou(grabcut(photo, box=box), truth)
        overlaps["taken for people" if is_person else "others"].append((ours, by_colour))
        if is_person:
            print(f"  {name}: {ours:.3f}, by colour {by_colour:.3f}")
    for kind, pairs in overlaps.items():
        ours, by_colour = np.mean(pairs, 0)
        print(f"MSRC, {len(pairs)} {kind}, IoU: {ours:.3f}, by colour {by_colour:.3f}")


def tones(_scratch: Path) -> None:
    model = PersonModel(threads=2)
    found = defaultdict(list)
    for source, photo, skin in skin_photos():
        found[source, skin_tone(photo, skin)].append((model.probability(photo)[skin] > 0.5).mean())
    for (source, tone), shares in sorted(found.items()):
        print(f"skin found, {source}, {tone}: {np.mean(shares):.1%} in {len(shares)} photos")


CASES = {
    real: [needs.REAL],
    keyed: [needs.KEYED],
    highway: [needs.MOTION],
    boxes: [needs.REAL],
    objects: [needs.MSRC],
    tones: [needs.SKIN_PHOTOS],
}


def main() -> None:
    arguments = parse_arguments(__doc__, cases={case.__name__: CASES[case] for case in CASES})
    for case in CASES:
        if arguments.wants(case.__name__):
            case(arguments.scratch)


if __name__ == "__main__":
    main()
