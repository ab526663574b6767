"""Choosing the reader for a path."""

from fractions import Fraction
from pathlib import Path

from figureground._core.errors import InputError, UsageError
from figureground._core.types import PathLike
from figureground.media.clip import Clip
from figureground.media.formats import VIDEO_SUFFIXES
from figureground.media.image_clip import ImageClip
from figureground.media.images import is_image, list_images
from figureground.media.limits import check_readable
from figureground.media.video_clip import VideoClip, holds_video


def open_clip(path: PathLike, *, fps: float = 25, threads: int = 1) -> Clip:
    """Open a video, a folder of images or one photo.

    Parameters
    ----------
    path
        A folder's images are read in natural order, without hidden files.
    fps
        The frame rate of a folder of images. A video keeps its own timestamps.
    threads
        Threads that the video decoder may use.

    Returns
    -------
    Clip
        If `path` is a clip already, that one.

    Examples
    --------
    >>> open_clip("walk.mp4")
    <Clip 'walk.mp4': 960x540, 30 frames a second, 4.0 s>
    """
    if isinstance(path, Clip):
        return path
    path = Path(path)
    check_readable(path)
    if not 0.001 <= fps <= 1000:
        raise UsageError(f"`fps` must be between 0.001 and 1000, not {fps}.")
    if not (path.is_dir() or is_image(path)):
        return VideoClip(path, threads)
    files = list_images(path) if path.is_dir() else [path]
    if not files:
        raise InputError(f"{path}: the folder has no images; name a video or a folder of frames.")
    return ImageClip(path, files, Fraction(fps).limit_denominator(1001))


def is_video(path: Path) -> bool:
    """Whether a file is a video. One that is named so counts even if it is damaged."""
    if path.suffix.lower() in VIDEO_SUFFIXES:
        return True
    return path.is_file() and not is_image(path) and holds_video(path)
