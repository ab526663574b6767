import shutil
from pathlib import Path
from urllib.parse import urljoin

import numpy as np
import pytest
from footage import hear, iou, picture_times, write_clip
from playwright.sync_api import expect, sync_playwright

import figureground
from figureground.media import read_image, write_image
from figureground.studio.server import serving

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
expect.set_options(timeout=60_000)


@pytest.fixture
def page():
    with serving(None, 0, 2) as address, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        faults, addresses = [], []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: addresses.append(request.url.removeprefix("blob:")))
        page.goto(address)
        yield page
        assert not faults and all(one.startswith(urljoin(address, "/")) for one in addresses)


def drag(page, start, end):
    """Between two places of a 256x192 photo that is fitted to the canvas."""
    area = page.locator("#canvas").bounding_box()
    scale = (area["height"] - 96) / 192
    corner = np.array([area["x"] + area["width"] / 2 - 128 * scale, area["y"] + 36])
    with page.expect_response("**/api/mask?*"):
        page.mouse.move(*(corner + scale * np.array(start)))
        page.mouse.down()
        page.mouse.move(*(corner + scale * np.array(end)), steps=5)
        page.mouse.up()


def download(page, name, folder):
    with page.expect_download() as waiting:
        page.get_by_text(name, exact=True).click()
    return shutil.copy(waiting.value.path(), folder / waiting.value.suggested_filename)


def test_a_photo_is_cut_corrected_and_replayed(page, scene, tmp_path):
    photo = tmp_path / "<img src=x onerror=alert(1)>.png"
    write_image(photo, scene.frame())
    page.set_input_files("#photo-file", photo)
    expect(page.locator("#photo-name")).to_contain_text(photo.name)
    drag(page, (155, 190), (85, 20))
    whole = read_image(download(page, "Download PNG", tmp_path), alpha=True)[..., 3]
    assert iou(whole, scene.alpha()) > 0.93

    page.keyboard.press("r")
    page.get_by_label("Brush").fill("18")
    drag(page, (112, 45), (128, 45))
    drag(page, (110, 98), (130, 98))
    page.keyboard.press("Control+z")
    before = page.locator("#canvas").screenshot()
    page.mouse.wheel(0, -300)
    page.get_by_label("Zoom in").click()
    assert page.locator("#canvas").screenshot() != before
    result = read_image(download(page, "Download PNG", tmp_path), alpha=True)
    assert result[98, 120, 3] and not result[30:56, :, 3].any()
    figureground.cut(
        photo, tmp_path / "replayed.png", strokes=download(page, "Save strokes", tmp_path)
    )
    np.testing.assert_array_equal(read_image(tmp_path / "replayed.png", alpha=True), result)


def test_a_dropped_file_that_is_no_photo_is_named(page):
    dropped = page.evaluate_handle("""() => {
        const data = new DataTransfer();
        data.items.add(new File(["junk"], "<b>notes</b>.png", {type: "image/png"}));
        return data;
    }""")
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    expect(page.get_by_role("alert")).to_contain_text("<b>notes</b>.png: is not an image")


def test_a_clip_is_previewed_exported_and_cancelled(page, take, scene, tmp_path):
    page.get_by_text("Matte a clip").click()
    page.set_input_files("#plate-file", take.with_name("take_back.png"))
    expect(page.locator("#plate-name")).to_have_text("take_back.png")
    page.get_by_label("Colour", exact=True).check()
    with page.expect_response("**/api/preview?*"):
        page.set_input_files("#clip-file", take)
    expect(page.locator("#preview")).to_be_visible()
    page.locator("#preview").screenshot(path=tmp_path / "preview.png")
    shown = read_image(tmp_path / "preview.png")[:192, :256]
    assert iou((shown != (0, 177, 64)).any(2), scene.alpha(4)) > 0.8

    page.get_by_role("button", name="Export").click()
    exported = Path(download(page, "Download the video", tmp_path))
    assert exported.name == "take-matte.mp4" and len(picture_times(exported)) == 10
    assert hear(exported)[0] == pytest.approx(0.5, abs=0.03)

    page.set_input_files("#clip-file", write_clip(tmp_path / "long.mp4", scene.frames(10) * 150))
    expect(page.locator("#clip-name")).to_have_text("long.mp4")
    page.get_by_role("button", name="Export").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Export")).to_be_enabled()
    expect(page.locator("#exported")).to_be_hidden()
