"""Still images, read and written upright, 8 bits a channel, sRGB."""

import io
import re
from pathlib import Path

import numpy as np
import pi_heif
from PIL import Image, ImageCms, ImageColor, ImageOps, PngImagePlugin, UnidentifiedImageError

from figureground._core.errors import InputError
from figureground._core.files import staged
from figureground._core.types import Mask, PathLike, Pixels
from figureground.media.limits import check_readable, check_size

IMAGE_SUFFIXES = frozenset(
    {".avif", ".bmp", ".heic", ".heif", ".jfif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tga"}
    | {".tif", ".tiff", ".webp"}
)
JPEG_SUFFIXES = (".jpg", ".jpeg")
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "PPM", "TGA")

pi_heif.register_heif_opener()
# Pillow warns from 89 megapixels on; `check_size` enforces our own, stated limit instead.
Image.MAX_IMAGE_PIXELS = None


def is_image(path: Path) -> bool:
    """Whether the name is that of a still image."""
    return path.suffix.lower() in IMAGE_SUFFIXES


def read_image(path: PathLike, *, alpha: bool = False) -> Pixels:
    """Read a still as it is meant to be seen.

    Parameters
    ----------
    path
        A JPEG, PNG, HEIC, AVIF, WebP, TIFF or BMP file.
    alpha
        Whether to return RGBA, opaque where the file has no transparency.

    Returns
    -------
    uint8 array, (H, W, 3) or (H, W, 4), turned upright and converted to sRGB.
    """
    path = Path(path)
    check_readable(path)
    if path.is_dir():
        raise InputError(f"{path}: is a folder; name a picture.")
    try:
        with Image.open(path, formats=_FORMATS) as image:
            check_size(path, *image.size)
            # The extra pictures in a phone's JPEG or HEIC are previews and depth maps.
            if image.format not in ("MPO", "HEIF") and getattr(image, "is_animated", False):
                raise InputError(f"{path}: holds several frames; export a video or a folder.")
            if image.mode == "F":
                raise InputError(f"{path}: has floating-point pixels; save it with 8 or 16 bits.")
            ImageOps.exif_transpose(image, in_place=True)
            return np.array(_to_srgb(image, "RGBA" if alpha else "RGB"))
    except UnidentifiedImageError as error:
        raise InputError(f"{path}: is not an image in a known format; save it as PNG.") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise InputError(f"{path}: the image is damaged ({error}); copy it again.") from error


def encode_png(pixels: Pixels) -> bytes:
    """A gray, RGB or RGBA image as the bytes of a PNG file tagged sRGB."""
    file, tags = io.BytesIO(), PngImagePlugin.PngInfo()
    tags.add(b"sRGB", b"\0")
    Image.fromarray(pixels).save(file, "PNG", compress_level=1, pnginfo=tags)
    return file.getvalue()


def encode_mask(mask: Mask) -> bytes:
    """A mask as the bytes of a one-bit PNG file, transparent where it is false."""
    file = io.BytesIO()
    Image.fromarray(mask).save(file, "PNG", compress_level=1, transparency=0)
    return file.getvalue()


def encode_jpeg(pixels: Pixels) -> bytes:
    """A gray or RGB image as the bytes of a JPEG file with little loss."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=95, subsampling=0)
    return file.getvalue()


def write_image(path: PathLike, pixels: Pixels) -> None:
    """Write a gray, RGB or RGBA uint8 image as PNG, whole or not at all.

    A name that ends in .jpg or .jpeg gives a JPEG, which cannot be RGBA.
    """
    encode = encode_jpeg if Path(path).suffix.lower() in JPEG_SUFFIXES else encode_png
    with staged(Path(path)) as draft:
        draft.write_bytes(encode(pixels))


def parse_colour(text: str) -> tuple[int, int, int] | None:
    """The RGB of a CSS colour such as `#00b140` or `white`, or None if `text` is not one."""
    try:
        red, green, blue, *_ = ImageColor.getrgb(text.strip())
    except ValueError:
        return None
    return (red, green, blue) if max(red, green, blue) <= 255 else None


def list_images(folder: Path) -> list[Path]:
    """The visible images of a folder in natural order: shot2 before shot10."""

    def natural(path: Path) -> tuple[list[int | str], str]:
        parts = re.split(r"(\d+)", path.stem.casefold())
        return [int(part) if index % 2 else part for index, part in enumerate(parts)], path.name

    visible = (path for path in folder.iterdir() if not path.name.startswith("."))
    return sorted((path for path in visible if is_image(path) and path.is_file()), key=natural)


def _to_srgb(image: Image.Image, mode: str) -> Image.Image:
    if image.mode.startswith("I"):
        image = Image.fromarray(np.clip(np.asarray(image) // 257, 0, 255).astype(np.uint8))
    profile = image.info.get("icc_profile")
    if profile and image.mode in ("RGB", "RGBA", "CMYK"):
        try:
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            if "sRGB" not in (source.profile.profile_description or ""):
                srgb, into = ImageCms.createProfile("sRGB"), image.mode.replace("CMYK", "RGB")
                image = ImageCms.profileToProfile(image, source, srgb, outputMode=into) or image
        except (ImageCms.PyCMSError, OSError):
            pass  # Viewers, too, show the pixels as they are when the profile is broken.
    return image if image.mode == mode else image.convert(mode)
