"""Student against teacher, on frames that `adapt` did not use. Needs the train extra.

The fault is a screen that plays pictures, and is dark in the plate. Training has no such thing.
"""

import shutil

import cv2
import numpy as np
from common import Folders, parse_folders, run

import figureground
from figureground.media import read_image, write_image

SIZE, FRAMES, USED_SECONDS = (960, 540), 200, 6


def make_clip(folders: Folders, fault: bool):
    folder, rng = (
        folders.work / f"adapting-{'screen' if fault else 'clean'}",
        np.random.default_rng(0),
    )
    if folder.exists():
        return folder
    room, *shows = (
        cv2.resize(read_image(path), SIZE, interpolation=cv2.INTER_AREA)
        for path in folders.rooms[1:]
    )
    person = read_image(sorted((folders.data / "foregrounds/ccp").glob("*.webp"))[1], alpha=True)
    screen = np.s_[90:250, 560:840]
    room[screen] = 20
    write_image(folder / "frames_back.png", room)
    for index in range(FRAMES):
        time, scene = index / 25, room.copy()
        if fault:
            scene[screen] = np.roll(shows[index // 15 % len(shows)][::3, ::3], 4 * index, 1)[
                :160, :280
            ]
        pose = cv2.getRotationMatrix2D((0, 0), 4 * np.sin(2.3 * time), 480 / len(person))
        pose[:, 2] = 400 + 330 * np.sin(1.9 * time), 40
        rgba = cv2.warpAffine(person, pose, SIZE)
        alpha = rgba[..., 3:] / 255
        frame = alpha * rgba[..., :3] + (1 - alpha) * scene + rng.normal(0, 2, scene.shape)
        write_image(folder / f"frames/{index:04}.png", frame.clip(0, 255).astype(np.uint8))
        if time >= USED_SECONDS:
            write_image(folder / f"truth/{index:04}.png", rgba[..., 3])
    return folder


def main() -> None:
    folders = parse_folders(__doc__)
    model, found = folders.work / "student.npz", folders.work / "adapted.mkv"
    for fault, students in (True, [(), ("--afresh",)]), (False, [()]):
        folder = make_clip(folders, fault)

        def sad(folder=folder, **options):
            figureground.matte(
                folder / "frames",
                found,
                alpha_only=True,
                start=USED_SECONDS,
                overwrite=True,
                **options,
            )
            return figureground.score(found, folder / "truth").sad

        print(f"{folder.name}: teacher {sad():.2f}", flush=True)
        for options in students:
            done = run(
                "adapt",
                folder / "frames",
                "-o",
                model,
                "--end",
                USED_SECONDS,
                "--overwrite",
                *options,
                check=False,
            )
            outcome = "refused" if done.status else f"{sad(model=model):.2f}"
            print(
                f"  student {options}: {outcome} after {done.seconds:.0f} s;",
                done.messages.strip(),
                flush=True,
            )
            shutil.copy(f"{model}.png", folder / f"student{''.join(options)}.png")


if __name__ == "__main__":
    main()
