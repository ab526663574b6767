"""A user at the studio's page."""

import base64
import shutil
from pathlib import Path

import cv2
import numpy as np

_ON_SCREEN = """async ([x, y]) => {
    const { viewer } = await import("./preview.js");
    const [left, top] = viewer.place({ clientX: 0, clientY: 0 });
    return [(x - left) * viewer.scale, (y - top) * viewer.scale];
}"""
_PREVIEW = """async () => (await import("./preview.js")).result.canvas.toDataURL()"""
_DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    const event = new Event("drop", { bubbles: true, cancelable: true });
    document.body.dispatchEvent(Object.assign(event, { dataTransfer }));
}"""


class User:
    """Each action waits until the page has done with it. Downloads go to `folder`."""

    def __init__(self, page, folder):
        self.page = page
        self.folder = folder
        self.problem = page.locator("#problem")
        self.warnings = page.locator("#warnings")
        self.exports = page.locator("#exports li")

    def wait(self):
        self.page.wait_for_selector("body[aria-busy=false]")

    def go_to(self, address):
        self.page.goto(address)
        self.wait()

    def reload(self):
        self.page.reload()
        self.wait()

    def open(self, path):
        with self.page.expect_navigation():
            self.page.set_input_files("#open", path)
        self.wait()

    def give(self, field, path):
        self.page.set_input_files(f"#{field}", path)
        self.wait()

    def drop(self, name, text):
        self.page.evaluate(_DROP, [name, text])
        self.wait()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()
        self.wait()

    def choose(self, name):
        self.page.locator("label", has_text=name).locator("[type=radio], [type=checkbox]").click()
        self.wait()

    def set(self, name, value):
        self.page.get_by_label(name).fill(str(value))
        self.wait()

    def drag(self, *places):
        """Through pixels of the document; a single one is a click."""
        mouse = self.page.mouse
        first, *others = (self.page.evaluate(_ON_SCREEN, list(place)) for place in places)
        mouse.move(*first)
        mouse.down()
        for place in others:
            mouse.move(*place, steps=2)
        mouse.up()
        self.wait()

    def preview(self):
        """RGBA of the result that the page shows."""
        png = base64.b64decode(self.page.evaluate(_PREVIEW).partition(",")[2])
        bgra = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_UNCHANGED)
        return cv2.cvtColor(bgra, cv2.COLOR_BGRA2RGBA)

    def download(self, control):
        return self.download_during(control.click)

    def download_during(self, action):
        with self.page.expect_download() as waiting:
            action()
        self.wait()
        arrived = waiting.value
        return Path(shutil.copy(arrived.path(), self.folder / arrived.suggested_filename))

    def save_photo(self):
        return self.download(self.page.locator("#export"))

    def export(self):
        """Export a clip, and give its entry in the list once it has ended."""
        self.press("Export")
        self.page.wait_for_selector("#exports [data-state=running]", state="detached")
        return self.exports.first

    def fetch(self, entry):
        return self.download(entry.get_by_text("Download"))

    def command(self):
        """The command that the page shows, after downloading the files that it needs."""
        self.press("Show command")
        for link in self.page.locator("#command-files a").all():
            self.download(link)
        command = self.page.locator("#command").text_content()
        self.press("Close")
        return command


class FirefoxUser(User):
    """Firefox does not tell its driver of every download, so their folder `inbox` is watched."""

    def __init__(self, page, folder, inbox):
        super().__init__(page, folder)
        self.inbox = inbox

    def download_during(self, action):
        action()
        self.wait()
        for _ in range(600):
            arrived = list(self.inbox.iterdir())
            if len(arrived) == 1 and arrived[0].suffix != ".part" and arrived[0].stat().st_size:
                return Path(shutil.move(arrived[0], self.folder / arrived[0].name))
            self.page.wait_for_timeout(100)
        raise TimeoutError("nothing was downloaded")
