"""Still images, read and written upright, 8 bits a channel, sRGB."""

import io
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import (
    Image,
    ImageCms,
    ImageColor,
    ImageOps,
    ImageSequence,
    PngImagePlugin,
    TiffImagePlugin,
)

from figureground._core.checks import as_image
from figureground._core.errors import InputError, UsageError
from figureground._core.files import staged
from figureground._core.types import Mask, PathLike, Pixels
from figureground.media.display import to_bt709
from figureground.media.limits import check_readable, check_size

IMAGE_SUFFIXES = frozenset(
    {".avif", ".bmp", ".dng", ".heic", ".heif", ".jfif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm"}
    | {".tga", ".tif", ".tiff", ".webp"}
)
JPEG_SUFFIXES = (".jpg", ".jpeg")
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "PPM", "TGA")
_LOSSLESS = {".bmp": "BMP", ".tif": "TIFF", ".tiff": "TIFF", ".webp": "WEBP"}
_FAULTS = OSError, ValueError, SyntaxError, EOFError, RuntimeError, Image.DecompressionBombError
_SUBFILE_TYPE = 254  # a TIFF tag
_DNG_VERSION = 50706  # another
_THUMBNAIL = 4  # times fewer pixels than the main picture, at least


def _open_heif(file: IO[bytes], name: str) -> Image.Image:
    try:
        from pi_heif import HeifImageFile
    except ImportError as error:  # it has no wheel for Windows on ARM
        raise ValueError("HEIC is not supported on this computer") from error
    return HeifImageFile(file, name)


_HEIF_BRANDS = b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1"
_HEIF = _open_heif, lambda prefix: prefix[4:8] == b"ftyp" and prefix[8:12] in _HEIF_BRANDS


def is_image(path: PathLike) -> bool:
    """Whether a name is that of a still image.

    Parameters
    ----------
    path
        Only its extension counts.

    Returns
    -------
    bool

    Examples
    --------
    >>> is_image("IMG_0001.HEIC"), is_image("walk.mp4")
    (True, False)
    """
    return Path(path).suffix.lower() in IMAGE_SUFFIXES


def read_image(path: PathLike, *, alpha: bool = False) -> Pixels:
    """Read a still as it is meant to be seen.

    Parameters
    ----------
    path
        A JPEG, PNG, HEIC, AVIF, WebP, TIFF or BMP file.
    alpha
        Whether to return RGBA, opaque where the file has no transparency. In RGB, what is
        transparent is black.

    Returns
    -------
    uint8 array, (H, W, 3) or (H, W, 4), turned upright and converted to sRGB.

    Examples
    --------
    >>> read_image("plate.jpg").shape
    (540, 960, 3)
    """
    path = Path(path)
    with _opened(path) as image:
        _choose_page(image, path)
        if image.mode == "F":
            raise InputError(f"{path}: has floating-point pixels; save it with 8 or 16 bits.")
        is_transparent = image.has_transparency_data
        ImageOps.exif_transpose(image, in_place=True)
        pixels = _to_srgb(image, "RGBA" if alpha or is_transparent else "RGB")
    return on_black(pixels) if is_transparent and not alpha else pixels


def encode_png(pixels: Pixels) -> bytes:
    """A gray, RGB or RGBA image as the bytes of a PNG file tagged sRGB."""
    file = io.BytesIO()
    tags = PngImagePlugin.PngInfo()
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


def write_image(path: PathLike, pixels: ArrayLike) -> None:
    """Write an image, whole or not at all.

    Parameters
    ----------
    path
        Its extension picks the format: .png, .tiff, .webp or .bmp without loss, or .jpg, which has
        no alpha.
    pixels
        Gray (H, W), RGB (H, W, 3) or RGBA (H, W, 4): uint8, bool, or floats from 0 to 1.

    Examples
    --------
    >>> write_image("alpha.png", np.full((4, 6), 0.5))
    >>> read_image("alpha.png")[0, 0].tolist()
    [128, 128, 128]
    """
    pixels = as_image(pixels, "pixels")
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix not in (known := (".png", *JPEG_SUFFIXES, *_LOSSLESS)):
        raise UsageError(f"{path}: is not a format for pictures; end it in {', '.join(known)}.")
    if suffix in JPEG_SUFFIXES and pixels.shape[2:] == (4,):
        raise UsageError(f"{path}: JPEG cannot hold transparency; end the name in .png.")
    with staged(path) as draft:
        if suffix in _LOSSLESS:
            Image.fromarray(pixels).save(draft, _LOSSLESS[suffix], lossless=True, exact=True)
        else:
            draft.write_bytes(encode_png(pixels) if suffix == ".png" else encode_jpeg(pixels))


def parse_colour(text: str) -> tuple[int, int, int] | None:
    """Read a colour as CSS writes it.

    Parameters
    ----------
    text
        Such as "#00b140" or "white".

    Returns
    -------
    Red, green and blue from 0 to 255, or None if `text` is not a colour.

    Examples
    --------
    >>> parse_colour("#00b140")
    (0, 177, 64)
    """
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


def on_black(rgba: Pixels) -> Pixels:
    """RGB in which nothing is left of the colours that transparency hides."""
    return cv2.cvtColor(cv2.cvtColor(rgba, cv2.COLOR_RGBA2mRGBA), cv2.COLOR_RGBA2RGB)


def has_transparency(path: Path) -> bool:
    """Whether a still that can be read has an alpha channel, or a transparent colour."""
    with _opened(path) as image:
        return image.has_transparency_data


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    """`Image.open`, less Pillow's limit of size, which can only be lifted for the whole program."""
    check_readable(path)
    if path.is_dir():
        raise InputError(f"{path}: is a folder; name a picture.")
    Image.init()
    with path.open("rb") as file:
        prefix = file.read(16)
        failure = None
        for reader, accepts in [
            _HEIF,
            *(Image.OPEN[name] for name in _FORMATS if name in Image.OPEN),
        ]:
            if accepts is None or accepts(prefix) is True:
                file.seek(0)
                try:
                    image = reader(file, str(path))
                except (*_FAULTS, IndexError, TypeError, struct.error) as error:
                    failure = failure or (error if accepts else None)
                    continue
                break
        else:
            raise _refusal(path, failure)
        check_size(path, *image.size)
        try:
            yield image
        except _FAULTS as error:
            raise _refusal(path, error) from error


def _refusal(path: Path, error: Exception | None) -> InputError:
    if error is None:
        return InputError(f"{path}: is not an image in a known format; save it as PNG.")
    if re.search("unsupported|not supported|unknown", str(error), re.IGNORECASE):
        return InputError(f"{path}: is of a kind that is not supported ({error}); save it as PNG.")
    return InputError(f"{path}: the image is damaged ({error}); copy it again.")


def _choose_page(image: Image.Image, path: Path) -> None:
    """Go to a file's one real picture. Thumbnails, previews and depth maps do not count."""
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        if _DNG_VERSION in image.tag_v2:
            raise InputError(f"{path}: is a raw photo, which is not supported; export it as PNG.")
        pages = [
            (page.tag_v2.get(_SUBFILE_TYPE, 0) & 1 == 0) * page.width * page.height  # type: ignore[attr-defined]
            for page in ImageSequence.Iterator(image)
        ]
        count = sum(area > max(pages) / _THUMBNAIL for area in pages)
        image.seek(pages.index(max(pages)))
        check_size(path, *image.size)
    else:
        count = 1 if image.format in ("MPO", "HEIF") else getattr(image, "n_frames", 1)
    if count > 1:
        raise InputError(f"{path}: holds several frames; export a video or a folder.")


def _to_srgb(image: Image.Image, mode: str) -> Pixels:
    profile = image.info.get("icc_profile")
    tags = image.info.get("nclx_profile")
    if image.mode.startswith("I"):
        image = Image.fromarray(np.clip(np.asarray(image) // 257, 0, 255).astype(np.uint8))
    if profile and image.mode in ("RGB", "RGBA", "CMYK", "P"):
        # Viewers, too, show the pixels as they are when the profile is broken.
        with suppress(ImageCms.PyCMSError, OSError):
            image = image.convert(mode) if image.mode == "P" else image
            source = io.BytesIO(profile)
            srgb = ImageCms.createProfile("sRGB")
            into = image.mode.replace("CMYK", "RGB")
            image = ImageCms.profileToProfile(image, source, srgb, outputMode=into) or image
    pixels = np.array(image if image.mode == mode else image.convert(mode))
    if tags and not profile:
        return to_bt709(pixels, tags["color_primaries"], tags["transfer_characteristics"])
    return pixels
