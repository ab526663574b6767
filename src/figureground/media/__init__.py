"""Footage in and out. Frames are upright RGB uint8 arrays with square pixels."""

from figureground.media.clip import Clip, Frame
from figureground.media.excerpt import Excerpt
from figureground.media.images import is_image, parse_colour, read_image, write_image
from figureground.media.opening import open_clip
from figureground.media.writer import Writer, open_writer

__all__ = [
    "Clip",
    "Excerpt",
    "Frame",
    "Writer",
    "is_image",
    "open_clip",
    "open_writer",
    "parse_colour",
    "read_image",
    "write_image",
]
