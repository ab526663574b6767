import json
import os
import shlex
import shutil
from contextlib import chdir
from urllib.request import Request, urlopen

import pytest
from browsing import FirefoxUser, User
from playwright.sync_api import expect, sync_playwright
from stand_ins import ColourPeople

from figureground.cli import app
from figureground.studio.server import serving
from figureground.vision import PersonModel

FIREFOX = os.environ.get("FIGUREGROUND_FIREFOX")
PATIENCE = 60_000  # milliseconds
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("studio"), threads=2) as served:
        yield served.address


@pytest.fixture(scope="module")
def inbox(tmp_path_factory):
    return tmp_path_factory.mktemp("inbox")


@pytest.fixture(scope="module")
def browser(inbox):
    """Chromium, or the Firefox that FIGUREGROUND_FIREFOX names."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not (FIREFOX or chromium):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        if FIREFOX:
            yield playwright.firefox.launch(
                channel="moz-firefox", executable_path=FIREFOX, downloads_path=inbox
            )
        else:
            yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def new_tab(browser, inbox, address, tmp_path):
    """Makes a `User`, on a small laptop. No page may fail, or ask anything of another host."""
    context = browser.new_context(viewport={"width": 1366, "height": 641})
    context.set_default_timeout(PATIENCE)
    faults = []
    requested = []
    context.on("request", lambda request: requested.append(request.url.removeprefix("blob:")))
    (folder := tmp_path / "downloads").mkdir()

    def new_tab(start=address):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: dialog.accept())
        user = FirefoxUser(page, folder, inbox) if FIREFOX else User(page, folder)
        user.go_to(start)
        return user

    yield new_tab
    context.close()
    with urlopen(f"{address}api/documents") as reply:
        for document in json.load(reply)["documents"]:
            urlopen(Request(f"{address}api/documents/{document['key']}", method="DELETE")).close()
    assert not faults
    assert all(one.startswith(("http://127.0.0.1:", "data:")) for one in requested)


@pytest.fixture
def user(new_tab):
    return new_tab()


@pytest.fixture
def drawn_people(monkeypatch):
    """Every person model takes the drawn figure for a person, which is quick and certain."""
    monkeypatch.setattr(PersonModel, "__init__", lambda self, *_, **__: ColourPeople.__init__(self))
    monkeypatch.setattr(PersonModel, "_segment", ColourPeople._segment)


@pytest.fixture
def run_command(tmp_path):
    """Runs a shown command beside the downloads and a copy of `source`, and gives its result."""

    def run(command, source):
        _, *words = shlex.split(command)
        shutil.copy(source, tmp_path / "downloads")
        with chdir(tmp_path / "downloads"):
            assert not app(words, standalone_mode=False)
        return tmp_path / "downloads" / words[words.index("-o") + 1]

    return run
