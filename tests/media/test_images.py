import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from footage import difference
from PIL import Image

from figureground import InputError, TruncatedError
from figureground.media import open_clip, read_image, write_image


@pytest.mark.parametrize(
    ("tag", "stored"), [(2, "FLIP_LEFT_RIGHT"), (3, "ROTATE_180"), (6, "ROTATE_90")]
)
def test_exif_orientation_is_applied(tmp_path, scene, tag, stored):
    exif = Image.Exif()
    exif[0x0112] = tag
    image = Image.fromarray(scene.room).transpose(Image.Transpose[stored])
    image.save(tmp_path / "фото 1.JPG", exif=exif, quality=98)
    assert difference(read_image(tmp_path / "фото 1.JPG"), scene.room) < 4


def test_sixteen_bit_gray_is_scaled(tmp_path):
    Image.fromarray(np.array([[0, 257 * 100, 65535]], np.uint16)).save(tmp_path / "deep.png")
    assert read_image(tmp_path / "deep.png")[0, :, 1].tolist() == [0, 100, 255]


def test_a_turned_heic_is_read():
    pixels = read_image(Path(__file__).with_name("red_over_blue.heic"))
    assert pixels.shape == (64, 96, 3)
    assert (pixels[8, 48].argmax(), pixels[56, 48].argmax()) == (0, 2)


def test_an_animation_is_not_taken_for_its_first_frame(tmp_path):
    first, second = (Image.new("RGB", (8, 8), colour) for colour in ("red", "blue"))
    first.save(tmp_path / "a.webp", save_all=True, append_images=[second])
    with pytest.raises(InputError, match="several frames"):
        open_clip(tmp_path / "a.webp")


def test_a_huge_image_is_refused_from_its_header(tmp_path):
    write_image(tmp_path / "huge.png", np.zeros((1, 1), np.uint8))
    data = bytearray((tmp_path / "huge.png").read_bytes())
    struct.pack_into(">II", data, 16, 20000, 20000)
    struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    (tmp_path / "huge.png").write_bytes(data)
    with pytest.raises(InputError, match="20000x20000 is over the limit of 210 megapixels"):
        read_image(tmp_path / "huge.png")


@pytest.fixture
def folder(tmp_path):
    for number in 10, 2, 1:
        write_image(tmp_path / f"Shot{number}.PNG", np.full((4, 6, 3), number, np.uint8))
    (tmp_path / "._Shot1.PNG").write_text("resource fork")
    (tmp_path / "Thumbs.db").write_text("thumbnails")
    return tmp_path


def test_a_folder_plays_in_natural_order(folder):
    frames = open_clip(folder, fps=2).timed()
    assert [(one.pixels[0, 0, 0], one.time) for one in frames] == [(1, 0), (2, 0.5), (10, 1)]


def test_a_damaged_frame_is_named_after_the_others_are_given(folder):
    (folder / "Shot2.PNG").write_text("not a picture")
    frames = iter(open_clip(folder))
    assert [next(frames)[0, 0, 0] for _ in range(2)] == [1, 10]
    with pytest.raises(TruncatedError, match=r"Shot2\.PNG"):
        next(frames)
