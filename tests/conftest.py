import os
from itertools import islice
from pathlib import Path

import pytest
from footage import Scene, write_clip
from hypothesis import settings

from figureground.matting import MattingModel
from figureground.media import open_clip, read_image, write_image

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


def pytest_sessionfinish(session):
    """In CI everything is installed, so a skip means that a test has stopped running."""
    reporter = session.config.pluginmanager.getplugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def model():
    return MattingModel()


@pytest.fixture(scope="session")
def scene():
    return Scene()


@pytest.fixture
def take(tmp_path, scene):
    """A one-second clip with a beep at 0.5 s, and its plate beside it."""
    write_image(tmp_path / "take_back.png", scene.room)
    return write_clip(tmp_path / "take.mp4", scene.frames(10), sounds=["aac"])


@pytest.fixture(scope="session")
def walker():
    """A frame of the example, whose drawn figure mostly passes for a person, and its plate."""
    examples = Path(__file__).parents[1] / "examples"
    frames = open_clip(examples / "walk.mp4").timed(2, 2.01)
    return next(frames).pixels, read_image(examples / "plate.jpg")


@pytest.fixture(scope="session")
def material():
    """The public data sets that the benchmarks use, which are no part of the project."""
    if not (folder := os.environ.get("FIGUREGROUND_DATA")):
        pytest.skip("FIGUREGROUND_DATA does not name the data sets of benchmarks/README.md")
    return Path(folder).absolute()


@pytest.fixture(scope="session")
def real_frame(material):
    """A frame of a real clip, and its mask: 255 a subject, 0 background, 128 either."""

    def read(name, number):
        frame = next(islice(open_clip(material / f"real/{name}.mp4"), number, None))
        return frame, read_image(material / f"real/{name}_{number:03}.png")[..., 0]

    return read
