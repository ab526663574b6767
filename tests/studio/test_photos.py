import json

import cv2
import numpy as np
import pytest
from footage import iou, write_clip
from playwright.sync_api import expect

import figureground
from figureground.media import read_image, write_image
from figureground.studio.server import serving

pytestmark = pytest.mark.usefixtures("drawn_people")

CHEST = 120, 98
BALL = 215, 60


@pytest.fixture
def photo(tmp_path, scene):
    """A figure, and a ball on the wall."""
    write_image(tmp_path / "photo.png", cv2.circle(scene.frame(), BALL, 18, (250, 240, 20), -1))
    return tmp_path / "photo.png"


def alpha_at(rgba, place):
    return rgba[place[1], place[0], 3]


def assert_saved_as_shown(user):
    saved = read_image(user.save_photo(), alpha=True)
    shown = user.preview()
    np.testing.assert_array_equal(shown[..., 3], saved[..., 3])
    # A canvas rounds the colour of what is partly clear: by a level, or a little more in Firefox.
    assert (np.abs(shown.astype(int) - saved)[..., :3] * saved[..., 3:]).max() <= 1.5 * 255
    return saved


def test_people_are_cut_out_at_once_and_a_click_drops_one(user, scene, tmp_path, run_command):
    photo = tmp_path / "-it's $HOME &amp; (1).png"
    write_image(photo, np.hstack([scene.frame(), scene.frame()]))
    user.open(photo)
    expect(user.page.locator("h1")).to_have_text(photo.name)
    both = user.preview()[..., 3]
    assert iou(both / 255, np.hstack([scene.alpha()] * 2)) > 0.85
    assert len(np.unique(both)) > 50
    user.drag(CHEST)
    saved = assert_saved_as_shown(user)
    assert not saved[:, :256].any() and saved[98, 376, 3] == 255
    replayed = run_command(user.command(), photo)
    np.testing.assert_array_equal(read_image(replayed, alpha=True), saved)
    user.drag((10, 10))
    expect(user.problem).to_contain_text("Nobody is there")
    user.drag(CHEST)
    expect(user.problem).to_be_hidden()
    np.testing.assert_array_equal(user.preview()[..., 3], both)


def test_work_outlasts_a_reload_another_photo_and_a_restart(new_tab, photo, scene, tmp_path):
    write_image(other := tmp_path / "other.png", scene.frame(1))
    with serving(tmp_path / "kept", photo) as served:
        user = new_tab(served.address)
        user.choose("Box")
        user.drag((185, 30), (245, 90))
        user.choose("Eraser")
        user.drag(CHEST)
        drawn = user.preview()
        assert alpha_at(drawn, BALL) == 255 and alpha_at(drawn, CHEST) == 0
        user.reload()
        np.testing.assert_array_equal(user.preview(), drawn)
        user.open(other)
        assert alpha_at(user.preview(), BALL) == 0
        user.open(photo)
        np.testing.assert_array_equal(user.preview(), drawn)
    user.choose("Blur")
    expect(user.problem).to_contain_text("not saved")
    user.page.close()
    photo.unlink()
    with serving(tmp_path / "kept") as served:
        user = new_tab(served.address)
        with user.page.expect_navigation():
            user.page.get_by_role("link", name="photo.png").click()
        user.wait()
        np.testing.assert_array_equal(user.preview(), drawn)
        user.press("Undo")
        assert alpha_at(user.preview(), CHEST) == 255
        user.go_to(served.address)
        user.page.locator("li", has_text="photo.png").get_by_text("Delete").click()
        expect(user.page.locator("#documents b")).to_have_text(["other.png"])
        assert [path.name for path in (tmp_path / "kept").rglob("*.png")] == ["other.png"]


def test_a_second_tab_does_not_overwrite_the_first(user, new_tab, photo):
    user.open(photo)
    second = new_tab(user.page.url)
    second.page.evaluate("addEventListener('focus', (e) => e.stopImmediatePropagation(), true)")
    user.choose("Eraser")
    user.drag(CHEST)
    second.choose("Brush")
    second.drag(BALL)
    expect(second.problem).to_contain_text("another tab")
    second.reload()
    assert alpha_at(second.preview(), CHEST) == 0


def test_strokes_are_saved_opened_and_dropped(user, photo, tmp_path):
    user.drop("early.json", '{"strokes": []}')
    expect(user.problem).to_contain_text("open the photo first")
    user.open(photo)
    user.choose("Keep K")
    user.drag((208, 60), (222, 60))
    drawn = user.preview()
    strokes = user.download(user.page.get_by_text("Save strokes"))
    user.press("Clear")
    assert alpha_at(user.preview(), BALL) == 0 < alpha_at(drawn, BALL)
    user.give("open", strokes)
    np.testing.assert_array_equal(user.preview(), drawn)

    head = {"label": "remove", "radius": 6, "points": [[112, 45], [128, 45]]}
    old = json.dumps(
        {"version": 1, "size": [256, 192], "box": [85, 20, 70, 170], "strokes": [head]}
    )
    user.drop("old.strokes.json", old)
    (tmp_path / "old.json").write_text(old)
    figureground.cut(photo, tmp_path / "old.png", strokes=tmp_path / "old.json", soft=True)
    expected = read_image(tmp_path / "old.png", alpha=True)
    np.testing.assert_array_equal(user.preview()[..., 3], expected[..., 3])
    user.drop("bad.json", '{"strokes": [{"label": "maybe"}]}')
    expect(user.problem).to_contain_text("choose a file from “Save strokes”")
    user.drop("other.json", '{"size": [9, 9], "strokes": []}')
    expect(user.problem).to_contain_text("other.json: was drawn on a photo that is not 256x192")


def test_the_last_choice_holds_and_each_download_has_its_own_name(user, photo, scene, tmp_path):
    cv2.imwrite(large := tmp_path / "large.jpg", np.zeros((6000, 8000), np.uint8))
    user.page.set_input_files("#open", large)
    user.open(photo)
    expect(user.page.locator("h1")).to_have_text("photo.png")

    write_image(other := tmp_path / "other.png", scene.frame(0))

    def save_and_leave():
        user.page.click("#export")
        user.open(other)

    saved = [user.download_during(save_and_leave), user.save_photo()]
    assert [path.name for path in saved] == ["photo-cutout.png", "other-cutout.png"]
    for path, index in zip(saved, (5, 0), strict=True):
        assert iou(read_image(path, alpha=True)[..., 3] / 255, scene.alpha(index)) > 0.85


def test_the_edge_and_every_background_are_saved_as_they_are_shown(user, photo, scene, tmp_path):
    user.open(photo)
    user.choose("Box")
    user.drag((185, 30), (245, 90))
    user.choose("Remove")
    user.drag((105, 100), (105, 115))
    results = [assert_saved_as_shown(user)]
    user.choose("Soft edge")
    results.append(assert_saved_as_shown(user))
    assert set(np.unique(results[-1][..., 3])) == {0, 255}
    for background in "Mask", "Blur", "Colour":
        user.choose(background)
        results.append(assert_saved_as_shown(user))
    with user.page.expect_file_chooser() as waiting:
        user.choose("Picture")
    waiting.value.set_files(write_clip(tmp_path / "sea.mp4", [255 - scene.room] * 2))
    expect(user.page.locator("#backdrop-name")).to_have_text("sea.mp4")
    user.wait()
    results.append(assert_saved_as_shown(user))
    assert len({result.tobytes() for result in results}) == len(results)


def test_what_a_png_hides_is_not_shown_as_kept(user, scene, tmp_path):
    rgba = cv2.cvtColor(scene.frame(), cv2.COLOR_RGB2RGBA)
    rgba[90:110, :, 3] = 0
    write_image(tmp_path / "holed.png", rgba)
    user.open(tmp_path / "holed.png")
    user.choose("Brush")
    user.drag((120, 80), (120, 120))
    saved = assert_saved_as_shown(user)
    assert not saved[90:110].any() and saved[80, 120, 3] == 255


def test_after_undoing_the_box_a_drag_is_a_box_again(user, tmp_path):
    plain = np.full((192, 256, 3), 120, np.uint8)
    write_image(tmp_path / "ball.png", cv2.circle(plain, BALL, 18, (250, 240, 20), -1))
    user.open(tmp_path / "ball.png")
    expect(user.warnings).to_contain_text("Nobody was found in this photo")
    user.drag((20, 100), (90, 170))
    user.press("Undo")
    expect(user.page.locator("#hint")).to_contain_text("Drag a box")
    user.drag((185, 30), (245, 90))
    expect(user.warnings).to_be_empty()
    drawing = json.loads(user.download(user.page.get_by_text("Save strokes")).read_text())
    assert drawing["box"] == pytest.approx([185, 30, 60, 60], abs=1) and not drawing["corrections"]


def test_a_cut_that_keeps_nothing_is_told_while_that_holds(user, photo):
    user.open(photo)
    user.drag(CHEST)
    expect(user.warnings).to_contain_text("Nothing is kept")
    user.press("Keep everyone")
    expect(user.warnings).to_be_empty()


def test_a_dab_under_a_heel_stays_there(user, photo):
    user.open(photo)
    before = user.preview()[..., 3]
    user.page.keyboard.press("r")
    user.drag((108, 184))
    rows, columns = np.nonzero(user.preview()[..., 3] != before)
    assert 10 < len(rows) < 300 and np.hypot(rows - 184, columns - 108).max() < 12
    user.page.keyboard.press("Control+z")
    user.wait()
    np.testing.assert_array_equal(user.preview()[..., 3], before)


def test_a_file_that_cannot_be_opened_is_told_on_the_same_screen(user, photo, tmp_path):
    user.open(photo)
    address = user.page.url
    for name, text, message in [
        ("notes.txt", "Some notes.\n" * 200, "is not a photo or a video"),
        ("paper.pdf", "%PDF-1.4\n", "is not a photo or a video"),
        ("<b>notes (1).png", "junk", "is not an image"),
        ("clip (`a`).mp4", "junk", "is not a video, or is damaged or incomplete; copy"),
    ]:
        user.drop(name, text)
        expect(user.problem).to_contain_text(f"{name}: {message}")
    user.give("open", photo.rename(tmp_path / "photo.mp4"))
    expect(user.problem).to_contain_text("photo.mp4: holds a single picture")
    assert user.page.url == address
