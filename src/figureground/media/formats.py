"""The output formats and their encoder settings."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Literal

from figureground.media.images import JPEG_SUFFIXES

Content = Literal["rgba", "rgb", "gray"]

PIPE = "-"  # in place of a path: standard input or output

_LEAST_CAP = 4_000_000  # bits a second
_MOST_CAP = 240_000_000  # the limit of H.264's level 5.2


@dataclass(frozen=True)
class VideoFormat:
    """A container, with the picture and sound that go into it."""

    container: str
    codec: str
    pixel_formats: dict[Content, str]
    codec_options: dict[str, str]
    audio_codec: str
    copied_audio: tuple[str, ...]
    container_options: dict[str, str] = field(default_factory=dict)
    cores_a_thread: int = 1  # more for an encoder that is quick, and whose threads waste time
    most_bits_a_pixel: float | None = None
    has_timecode: bool = False

    def options_for(self, pixels: int, rate: Fraction) -> dict[str, str]:
        """The encoder's options for frames of so many pixels, so many times a second."""
        if self.most_bits_a_pixel is None:
            return dict(self.codec_options)
        most = str(min(max(round(self.most_bits_a_pixel * pixels * rate), _LEAST_CAP), _MOST_CAP))
        return self.codec_options | {"maxrate": most, "bufsize": most}


VIDEO_FORMATS = {
    ".webm": VideoFormat(
        "webm",
        "libvpx-vp9",
        {"rgba": "yuva420p", "rgb": "yuv420p", "gray": "yuv420p"},
        # Looking ahead does nothing for real-time encoding but hold hundreds of megabytes.
        {
            "lag-in-frames": "0",
            "deadline": "realtime",
            "cpu-used": "8",
            "crf": "22",
            "b": "0",
            "row-mt": "1",
            "g": "120",
        },
        "libopus",
        ("opus", "vorbis"),
        cores_a_thread=2,
    ),
    ".mov": VideoFormat(
        "mov",
        "prores_ks",
        {"rgba": "yuva444p10le", "rgb": "yuv444p10le", "gray": "yuv444p10le"},
        # A fixed quantiser (4, in FFmpeg's units of 1/118) spares the slow search for one.
        {"profile": "4444", "flags": "+qscale", "global_quality": "472", "alpha_bits": "16"},
        "pcm_s24le",
        ("aac", "alac", "pcm_s16le", "pcm_s16be", "pcm_s24le", "pcm_s24be", "pcm_f32le"),
        {"movie_timescale": "90000"},
        has_timecode=True,
    ),
    ".mkv": VideoFormat(
        "matroska",
        "ffv1",
        {"rgba": "bgra", "rgb": "bgr0", "gray": "gray"},
        {"g": "1"},
        "flac",
        ("flac", "opus", "vorbis"),
    ),
    ".mp4": VideoFormat(
        "mp4",
        "libx264",
        {"rgb": "yuv420p", "gray": "yuv420p"},
        # Without B-frames, every duration in a variable-rate clip is stored exactly.
        # With qcomp=1 the rate factor is a fixed quantiser, which a cap on the rate can raise.
        {
            "preset": "superfast",
            "crf": "16",
            "bf": "0",
            "x264-params": "weightp=0:scenecut=0:qcomp=1:aq-mode=0",
        },
        "aac",
        ("aac", "ac3", "eac3", "alac"),
        {"movflags": "+faststart", "movie_timescale": "90000"},
        cores_a_thread=2,
        most_bits_a_pixel=0.4,  # 25 Mbit/s for 1080p at 30 frames a second
    ),
}
# Frames wait for sound for at most 0.1 s, not the usual ten.
_AT_ONCE = {"flush_packets": "1", "max_interleave_delta": "100000"}
_SHORT_CLUSTERS = _AT_ONCE | {"cluster_time_limit": "0"}  # Matroska sends only whole clusters
# What can be written without going back. The first is the default.
STREAM_FORMATS = {
    ".nut": VideoFormat(
        "nut",
        "rawvideo",
        # NUT has no colour tags, so a reader would have to guess the matrix of YUV.
        {"rgba": "rgba", "rgb": "rgb24", "gray": "gray"},
        {"threads": "1"},  # each more would hold a frame back
        "pcm_s24le",
        (),
        _AT_ONCE | {"write_index": "0"},  # an index grows with the stream
    ),
    ".mkv": replace(VIDEO_FORMATS[".mkv"], container_options=_SHORT_CLUSTERS),
    ".webm": replace(VIDEO_FORMATS[".webm"], container_options=_SHORT_CLUSTERS),
}
ANIMATION_SUFFIXES = (".webp", ".apng", ".gif")
MOVING_SUFFIXES = (*VIDEO_FORMATS, ".png", *ANIMATION_SUFFIXES)
SUFFIXES = (*MOVING_SUFFIXES, *JPEG_SUFFIXES)
TRANSPARENT_SUFFIXES = (
    *(suffix for suffix, spec in VIDEO_FORMATS.items() if "rgba" in spec.pixel_formats),
    ".png",
    *ANIMATION_SUFFIXES,
)
# What is taken for a video unopened, when a folder is searched.
VIDEO_SUFFIXES = frozenset(
    {".3gp", ".avi", ".gif", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpg", ".mts", ".mxf"}
    | {".flv", ".mpeg", ".ogv", ".ts", ".webm", ".wmv"}
)


def suffix_of(format: str) -> str:
    """The extension that the option `format` names, in any case and with or without its dot."""
    return "." + format.lower().removeprefix(".")
