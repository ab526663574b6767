import glob
import re
import runpy
import shlex
import shutil
from contextlib import redirect_stdout
from pathlib import Path

import cv2
import numpy as np
import pytest
import typer
from footage import Scene, Signer, sliding, write_clip

from figureground.cli import app
from figureground.gait import Walker
from figureground.matting.model import SHIPPED_MODEL
from figureground.media import write_image

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These take long, or need a server. Like the README's first command, they have tests of their own.
ONLY_PARSED = {"train", "adapt", "studio"}


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory, walker):
    """A folder with a small file for each name that the pages read."""
    folder, scene = tmp_path_factory.mktemp("stand-ins"), Scene(128, 96)

    def add(names, write):
        for number, name in enumerate(names.split()):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            write(folder / name, number)

    def walk(path, take):
        write_clip(path, [np.dstack([mask] * 3) for mask in Walker(0).masks(take)])

    rooms = (
        "take.mp4 take3.mp4 hall.mp4 street.mp4 shoot/a.mp4 shoot/b.mp4 cameras/a.mp4 cameras/b.mp4"
    )
    add(rooms, lambda path, _: write_clip(path, [scene.room, *scene.frames(7)], times=[*range(8)]))
    add("room.jpg beach.jpg", lambda path, _: write_image(path, scene.room))
    add(
        "sign.mp4 corpus/a/1.mp4 corpus/b/1.mp4",
        lambda path, _: write_clip(path, Signer().frames()),
    )
    photo = cv2.resize(walker[0], (800, 600))
    add("cat.jpg portrait.jpg photos/a.jpg photos/b.jpg", lambda path, _: write_image(path, photo))
    strokes = re.search(r"```json\n(.*?)```", (ROOT / "docs/cutting.md").read_text("utf-8"), re.S)[
        1
    ]
    add("cat.strokes.json", lambda path, _: path.write_text(strokes))
    add("ada1.mp4 ada2.mp4 hallway.mp4", walk)
    moves = [f"clips/{label}/{number}.mp4" for number in "12" for label in ("wave", "jump")]
    add(
        " ".join([*moves, "new.mp4", "long.mp4", "video.avi"]),
        lambda path, n: write_clip(path, sliding((3, n % 2), seed=n), codec="mpeg4"),
    )
    rows = [f"{name},{name.split('/')[1]}" for name in moves]
    add("clips.csv", lambda path, _: path.write_text("\n".join(["path,label", *rows])))
    add(
        "people.bb",
        lambda path, _: path.write_text("".join(f"{n} 9 9 60 60 1\n" for n in range(24))),
    )
    add("room.npz mine.npz", lambda path, _: shutil.copy(SHIPPED_MODEL, path))
    masks = [np.dstack([255 * (scene.alpha(n) > 0.5).view(np.uint8)] * 3) for n in range(8)]
    add("truth.mkv", lambda path, _: write_clip(path, masks))
    add(
        "cdnet/dataset/baseline/a/groundtruth/1.png results/a/1.png",
        lambda path, _: write_image(path, masks[0]),
    )
    return folder


@pytest.fixture
def text(page, stand_ins, tmp_path, monkeypatch):
    """The page's text, with the working folder ready for its examples."""
    shutil.copytree(stand_ins, tmp_path, dirs_exist_ok=True)
    for folder in "examples", "docs":
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    return page.read_text("utf-8")


def command_lines(text):
    """The words of each `figureground` line in a page's shell blocks, as a shell passes them."""
    for block in re.findall(r"```sh\n(.*?)```", text, re.S):
        for line in re.findall(r"^(?:.*uv run )?figureground ([^>\n]*)", block, re.M):
            words = shlex.split(line, comments=True)
            yield [one for word in words for one in sorted(glob.glob(word)) or [word]]  # noqa: PTH207


def parse(words):
    command = typer.main.get_command(app)
    while hasattr(command, "commands"):
        command, words = command.commands[words[0]], words[1:]
    command.make_context("figureground", words)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_s_links_lead_somewhere_and_its_examples_run(page, text):
    for target, heading in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists()
        if heading:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
            assert heading in [
                re.sub(r"[^\w-]", "", one.lower().replace(" ", "-")) for one in headings
            ]
    for words in command_lines(text):
        if words[0] in ONLY_PARSED or "--cluster" in words or "examples/walk.mp4" in words:
            parse(words)
            continue
        with Path("printed").open("w") as printed, redirect_stdout(printed):
            assert not app(words, standalone_mode=False), words
    for example in re.findall(r"```python\n(.*?)```", text, re.S):
        exec(example, {})


def test_the_reference_pages_are_those_that_the_code_gives():
    for name, lines in runpy.run_path(ROOT / "docs/write_reference.py")["PAGES"].items():
        stored = (ROOT / "docs" / name).read_text("utf-8")
        assert stored == "\n".join(lines()), "run docs/write_reference.py"
