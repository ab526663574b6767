"""Every public name is documented in NumPy's style, and its example runs."""

import doctest
import importlib
import inspect
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from footage import sliding, write_clip

import figureground
from figureground.gait import Walker
from figureground.media import write_image

PACKAGES = ["", *(f".{name}" for name in ["media", "matting", "background", "vision", "cutout"])]
PACKAGES += [".gait", ".actions", ".metrics"]
MODULES = [importlib.import_module(f"figureground{package}") for package in PACKAGES]
PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in MODULES
    for name in module.__all__
    if callable(getattr(module, name))
}


def is_record(thing):
    """An error, or a class that calls return, which needs no example of its own."""
    return inspect.isclass(thing) and (
        issubclass(thing, Exception) or "Attributes\n" in thing.__doc__
    )


@pytest.fixture(scope="module")
def files(tmp_path_factory, walker):
    folder = tmp_path_factory.mktemp("examples")
    for name in "walk.mp4", "plate.jpg":
        shutil.copy(Path(__file__).parents[1] / "examples" / name, folder)
    write_image(folder / "photo.png", walker[0])
    for label, step in ("wave", (3, 0)), ("jump", (0, 3)):
        (folder / "clips" / label).mkdir(parents=True)
        for take in 1, 2:
            write_clip(folder / f"clips/{label}/{take}.mp4", sliding(step, seed=take))
    for take in 1, 2:
        write_clip(folder / f"ada{take}.mp4", [np.dstack([m] * 3) for m in Walker(0).masks(take)])
    return folder


@pytest.mark.parametrize("name", PUBLIC)
def test_the_docstring_is_whole(name):
    thing = PUBLIC[name]
    text = inspect.getdoc(thing)
    if is_record(thing):
        assert text
        return
    assert "Examples\n" in text
    headings = re.findall(r"^[\w*, ]+$", text, re.M)
    described = {word for line in headings for word in re.findall(r"\w+", line)}
    assert set(inspect.signature(thing).parameters) <= described
    if inspect.isfunction(thing) and inspect.signature(thing).return_annotation is not None:
        assert re.search(r"^(Returns|Yields)\n", text, re.M)


@pytest.mark.parametrize("name", [name for name in PUBLIC if ">>>" in PUBLIC[name].__doc__])
def test_the_example_runs(name, files, tmp_path, monkeypatch):
    shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    # The jobs are left out, since `plate` and `people` are natural names for variables.
    names = {key.split(".")[2]: thing for key, thing in PUBLIC.items() if key.count(".") == 2}
    names |= {"figureground": figureground, "np": np}
    example = doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__, names, name, None, 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example)
    assert tried and not failed
