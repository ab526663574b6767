"""The output formats and their encoder settings."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

Content = Literal["rgba", "rgb", "gray"]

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
SUFFIXES = (*VIDEO_FORMATS, ".png")
TRANSPARENT_SUFFIXES = (
    *(suffix for suffix, spec in VIDEO_FORMATS.items() if "rgba" in spec.pixel_formats),
    ".png",
)
# What is taken for a video unopened, when a folder is searched.
VIDEO_SUFFIXES = frozenset(
    {".3gp", ".avi", ".gif", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpg", ".mts", ".mxf"}
    | {".flv", ".mpeg", ".ogv", ".ts", ".webm", ".wmv"}
)
