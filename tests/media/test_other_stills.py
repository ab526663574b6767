import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageCms, TiffImagePlugin

from figureground import InputError, UsageError
from figureground.media import read_image, write_image
from figureground.media.display import to_bt709


@pytest.mark.parametrize(("suffix", "kind"), [("tiff", "TIFF"), ("webp", "WEBP"), ("BMP", "BMP")])
def test_the_name_picks_the_format(tmp_path, scene, suffix, kind):
    write_image(path := tmp_path / f"a.{suffix}", scene.room)
    with Image.open(path) as image:
        assert image.format == kind
    np.testing.assert_array_equal(read_image(path), scene.room)
    with pytest.raises(UsageError, match="not a format for pictures"):
        write_image(tmp_path / "a.gif", scene.room)


@pytest.mark.parametrize("order", [1, -1])
def test_a_tiff_s_thumbnail_is_passed_over(tmp_path, scene, order):
    first, second = [Image.fromarray(one) for one in (scene.room, scene.room[::8, ::8])][::order]
    first.save(tmp_path / "a.tif", save_all=True, append_images=[second])
    np.testing.assert_array_equal(read_image(tmp_path / "a.tif"), scene.room)


def test_what_is_only_unsupported_is_not_called_damaged(tmp_path, scene):
    tags = TiffImagePlugin.ImageFileDirectory_v2()
    tags[50706] = bytes([1, 4, 0, 0])
    Image.fromarray(scene.room).save(tmp_path / "a.dng", "TIFF", tiffinfo=tags)
    write_image(bitmap := tmp_path / "a.bmp", scene.room)
    bitmap.write_bytes(bitmap.read_bytes()[:30] + b"\5" + bitmap.read_bytes()[31:])  # PNG inside
    for name in "a.dng", "a.bmp":
        with pytest.raises(InputError, match="not supported"):
            read_image(tmp_path / name)


def test_a_profile_is_applied_whatever_its_name(tmp_path):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"tXYZ").replace(b"bXYZ", b"rXYZ").replace(b"tXYZ", b"bXYZ")
    Image.new("RGB", (4, 4), (200, 0, 0)).save(tmp_path / "a.png", icc_profile=swapped)
    assert read_image(tmp_path / "a.png")[0, 0].tolist() == pytest.approx([0, 0, 200], abs=3)


def test_display_p3_by_its_code_is_converted_as_in_heic():
    red, green, _ = to_bt709(np.full((8, 8, 3), (200, 80, 60), np.uint8), 12, 13)[4, 4]
    assert red > 208 and green < 76


def test_the_host_s_pillow_is_left_as_it_was():
    check = (
        "from PIL import Image; limit = Image.MAX_IMAGE_PIXELS; import figureground.media; "
        "assert Image.MAX_IMAGE_PIXELS == limit"
    )
    subprocess.run([sys.executable, "-c", check], check=True)
