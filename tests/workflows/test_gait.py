import json
import subprocess
import sys

import numpy as np
import pytest
from footage import Scene, film_walker, write_clip

import figureground
from figureground import InputError
from figureground.batch.discovery import labelled_clips
from figureground.files.lists import Labelled
from figureground.gait import Gallery, Walker, find_walks
from figureground.media import open_clip, read_image, write_image
from figureground.workflows.gait.evaluation import evaluate_casia


def video(path, person, take):
    path.parent.mkdir(exist_ok=True, parents=True)
    masks = Walker(person).masks(take, view=90 + 180 * (take % 2), frames=64, size=(400, 300))
    return write_clip(
        path,
        list(film_walker(masks, Scene(400, 300, take).room, take)),
        times=[i / 25 for i in range(64)],
    )


def silhouettes(folder, masks):
    for number, mask in enumerate(masks):
        write_image(folder / f"{number}.png", mask)
    return folder


def gait(folder, *words):
    line = [sys.executable, "-m", "figureground", "gait", *words]
    return subprocess.run(line, cwd=folder, capture_output=True, text=True)


def test_from_video_to_name_in_two_commands(tmp_path):
    for person in range(3):
        video(tmp_path / f"people/$p{person}/a.mp4", person, 0)
    (tmp_path / "people/$p0/broken.mp4").write_text("junk")
    video(tmp_path / "known.mp4", 1, 1)
    video(tmp_path / "stranger.mp4", 7, 1)
    enrolled = gait(tmp_path, "enroll", "g.npz", "people")
    assert enrolled.returncode == 1 and "broken.mp4" in enrolled.stderr
    answers = gait(tmp_path, "identify", "g.npz", "known.mp4", "stranger.mp4", "--json")
    known, stranger = map(json.loads, answers.stdout.splitlines())
    assert (known["label"], stranger["label"]) == ("$p1", "unknown")
    assert len(known["candidates"]) == 3 and 80 < known["cadence"] < 140
    assert gait(tmp_path, "remove", "g.npz", "$p1").returncode == 0
    assert gait(tmp_path, "list", "g.npz").stdout.split() == ["1", "$p0", "1", "$p2"]
    assert gait(tmp_path, "energy", "known.mp4", "-o", "known.png").returncode == 0
    assert read_image(tmp_path / "known.png").shape[1] == 1100


def test_a_mask_video_and_folders_of_silhouettes_agree(tmp_path):
    masks = list(Walker(0).masks())
    figureground.enroll(tmp_path / "g.npz", silhouettes(tmp_path / "full", masks), name="a")
    ones = silhouettes(tmp_path / "ones", [mask // 255 for mask in masks])
    clip = write_clip(tmp_path / "masks.mp4", [np.dstack([mask] * 3) for mask in masks])
    best = [figureground.identify(tmp_path / "g.npz", one)[0].candidates[0] for one in (ones, clip)]
    assert all(one.name == "a" and one.distance < 0.06 for one in best)


def test_a_clip_is_a_source_but_masks_are_not(tmp_path):
    masks = list(Walker(0).masks())
    clip = open_clip(write_clip(tmp_path / "masks.mp4", [np.dstack([mask] * 3) for mask in masks]))
    figureground.enroll(tmp_path / "g.npz", clip, name="a")
    assert figureground.identify(tmp_path / "g.npz", clip)[0].label == "a"
    with pytest.raises(figureground.UsageError, match=r"Gallery\.identify"):
        figureground.identify(tmp_path / "g.npz", masks)
    with pytest.raises(figureground.UsageError, match="`gallery`"):
        figureground.enroll(Gallery(), clip, name="a")


def test_nothing_is_stored_if_nothing_could_be_read(tmp_path, scene):
    (done,) = figureground.enroll(
        tmp_path / "g.npz", write_clip(tmp_path / "a.mp4", [scene.room] * 9), name="a"
    )
    assert "a.mp4: shows no walker" in done.error and not (tmp_path / "g.npz").exists()
    Gallery().save(tmp_path / "g.npz")
    with pytest.raises(figureground.UsageError, match="nobody in it"):
        figureground.identify(tmp_path / "g.npz", tmp_path / "a.mp4")


@pytest.mark.parametrize(
    "text",
    [
        "path,label\nclips/a.mp4,Ann\n",
        "\ufeffMy walks;;\r\n;;\r\nNotes; NAME ;File\r\n;Ann ;clips\\a.mp4\r\n;;\r\n",
        'Path\tPerson\n\n"clips/a.mp4"\t"Ann"',
    ],
)
def test_a_list_is_read_as_spreadsheets_save_it(tmp_path, text):
    (tmp_path / "clips").mkdir()
    (tmp_path / "clips/a.mp4").touch()
    (tmp_path / "list.csv").write_bytes(text.encode())
    assert labelled_clips(tmp_path / "list.csv") == [Labelled(tmp_path / "clips/a.mp4", "Ann")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"path,label\nb.mp4,x", "line 2: .*does not exist"),
        (b"a,b\n1,2", "no header"),
        (b"path,label\n\xe9,x", "UTF-8"),
        (b"path,label\n.,", "line 2: needs both"),
        (b"path,label,start\n.,x,soon", "line 2: the start 'soon' is no time"),
        (b"path;label;end\n.;x;1,250", "line 2: the end '1,250' can be read in two ways"),
        (b"path,label,start,end\n.,x,3,2", "line 2: ends at 2 s"),
    ],
)
def test_a_bad_list_is_named(tmp_path, text, message):
    (tmp_path / "list.csv").write_bytes(text)
    with pytest.raises(InputError, match=message):
        labelled_clips(tmp_path / "list.csv")


LAYOUTS = {
    "A": ([f"{{}}/00_{n}" for n in (1, 2, 3, 4)], "view 00", 24),
    "B": (
        [f"{{}}/{take}/{view}" for take in ("nm-01", "nm-05", "bg-01") for view in ("054", "090")],
        "bg, across views",
        4,
    ),
    "C": (["{}/fn00", "{}/fn02", "{}/fb00"], "fb", 2),
}


@pytest.mark.parametrize("as_energy", [False, True])
@pytest.mark.parametrize("data_set", LAYOUTS)
def test_each_casia_layout_is_read(tmp_path, data_set, as_energy):
    places, row, probes = LAYOUTS[data_set]
    for person in 1, 2:
        for take, place in enumerate(places):
            path, view = tmp_path / place.format(f"00{person}"), 54 if "054" in place else 90
            masks = Walker(person).masks(take, view=view, frames=48, size=(200, 160))
            if as_energy:
                energy = np.pad(find_walks(masks)[0].energy, 9)
                # CASIA-B's energy images repeat the whole take in their names.
                name = "-".join(path.parts[-3:]) if data_set == "B" else path.name
                write_image(path.with_name(name + ".png"), (255 * energy).astype(np.uint8))
            else:
                silhouettes(path, masks)
    found, rows = evaluate_casia(tmp_path, plot=tmp_path / "curves.png")
    assert (
        found == data_set and len(rows[row].ranks) == probes and (tmp_path / "curves.png").exists()
    )
    assert all(one.within(1) == 1 for name, one in rows.items() if "across" not in name)
