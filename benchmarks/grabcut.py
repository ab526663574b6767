"""Error and time of GrabCut beside five iterations of OpenCV's, on one thread."""

import json
import statistics
import time
from urllib.request import urlopen

import cv2
import numpy as np
from common import Folders, parse_folders, run

from figureground.cutout import grabcut
from figureground.media import read_image, write_image
from figureground.studio.server import serving


def opencv(image, box):
    cv2.setRNGSeed(0)
    # OpenCV needs some background.
    whole = box[2:] == image.shape[1::-1]
    inset = (1, 1, box[2] - 2, box[3] - 2) if whole else box
    return cv2.grabCut(image, None, inset, None, None, 5, cv2.GC_INIT_WITH_RECT)[0] & 1 > 0


METHODS = {
    "OpenCV": opencv,
    "default": lambda image, box: grabcut(image, box=box),
    "exact": lambda image, box: grabcut(image, box=box, exact=True),
}


def grown(box, shape, share):
    x, y, width, height = box
    left, top = max(0, round(x - share * width)), max(0, round(y - share * height))
    right, bottom = (
        min(shape[1], round(x + (1 + share) * width)),
        min(shape[0], round(y + (1 + share) * height)),
    )
    return left, top, right - left, bottom - top


def compare(label, cases, names=tuple(METHODS)) -> None:
    for name in names:
        errors, overlaps, wrong, seconds = [], [], 0, 0
        for image, truth, box in cases:
            began = time.perf_counter()
            mask = METHODS[name](image, box)
            seconds += time.perf_counter() - began
            x, y, width, height = box
            scored, true = truth != 128, truth == 255
            missed = (mask != true) & scored
            inside = np.s_[y : y + height, x : x + width]
            errors.append(missed[inside].sum() / scored[inside].sum())
            overlaps.append((mask & true).sum() / ((mask | true) & scored).sum())
            wrong += missed.sum()
        print(
            f"{label}, {name}: {np.mean(errors):.2%} of the box, {wrong} wrong pixels, lowest IoU "
            f"{min(overlaps):.2f} ({np.sum(np.array(overlaps) < 0.5)} below 0.5), "
            f"{1000 * seconds / len(cases):.1f} ms",
            flush=True,
        )


def enlarged(case, pixels):
    """A case at another size, with a sensor's noise."""
    image, truth, box = case
    scale = np.sqrt(pixels / truth.size)
    image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    noise = np.random.default_rng(0).integers(-3, 4, image.shape, np.int8)
    truth = cv2.resize(truth, image.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    return cv2.add(image, noise, dtype=cv2.CV_8U), truth, tuple(int(scale * side) for side in box)


def studio(folders: Folders, cases) -> None:
    times, rng = [], np.random.default_rng(0)
    for image, truth, box in (enlarged(case, 2e6) for case in cases):
        write_image(folders.work / "photo.png", image)
        with serving(folders.work / "photo.png", 0, 1) as address:
            key, drawing = (
                json.load(urlopen(address + "api/opened"))[0]["key"],
                {"box": box, "strokes": []},
            )
            for label, level in [(None, 0), *[("keep", 255), ("remove", 0)] * 3]:
                y, x = (
                    rng.choice(np.argwhere(truth[box[1] :, box[0] :][: box[3], : box[2]] == level))
                    + box[1::-1]
                )
                if label:
                    drawing["strokes"].append(
                        {
                            "label": label,
                            "radius": 8,
                            "points": [[int(x), int(y)], [int(x) + 30, int(y)]],
                        }
                    )
                began = time.perf_counter()
                urlopen(f"{address}api/mask?photo={key}", json.dumps(drawing).encode()).read()
                times += [time.perf_counter() - began] * bool(label)
    yardstick = float(folders.tool("yardstick.py"))
    print(
        f"a stroke at 2 MP, yardsticks: median {statistics.median(times) / yardstick:.2f}, "
        f"worst {max(times) / yardstick:.2f}",
        flush=True,
    )


def main() -> None:
    cv2.setNumThreads(1)
    folders = parse_folders(__doc__)
    data = folders.material / "data/grabcut"
    cases = [
        (
            read_image(next(data.glob(f"images/{name}.*"))),
            read_image(data / f"truth/{name}.png")[..., 0],
            tuple(box),
        )
        for name, box in sorted(json.loads((data / "boxes.json").read_text())["boxes"].items())
    ]
    compare("warm-up", cases[:1], ["exact", "default"])
    compare("MSRC", cases)
    compare(
        "boxes grown",
        [(a, b, grown(box, b.shape, 0.15)) for a, b, box in cases],
        ["OpenCV", "default"],
    )
    studio(folders, cases[::10])
    image, _, box = large = enlarged(cases[33], 12e6)
    compare("12 MP", [large], ["OpenCV", "default"])
    write_image(folders.work / "large.jpg", image)
    for options in (), ("--soft",):
        line = (
            "cut",
            folders.work / "large.jpg",
            "-o",
            folders.work / "cut.png",
            "--overwrite",
            *options,
        )
        done = run(*line, "--box", ",".join(map(str, box)))
        print(f"the command at 12 MP {options}: {done.seconds:.1f} s, {done.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
