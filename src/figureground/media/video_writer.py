"""Writing video with the source's timestamps and sound."""

import errno
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
from av.container import OutputContainer
from av.video.reformatter import ColorRange, VideoReformatter

from figureground._core.errors import OutputError, UsageError
from figureground._core.files import staged
from figureground._core.types import Pixels
from figureground.media.clip import Clip, Frame
from figureground.media.formats import (
    PIPE,
    STREAM_FORMATS,
    VIDEO_FORMATS,
    Content,
    VideoFormat,
    suffix_of,
)
from figureground.media.sound import Sound, SoundTrack, open_sound
from figureground.media.timecode import shift_timecode
from figureground.media.yuv import to_yuv

_BT709 = 1  # FFmpeg's numbers, from H.273
_RGB = 0
_CENTRED = 2  # `to_yuv` averages the colour of each 2x2 pixels
_REPEATABLE = {"fflags": "+bitexact"}  # no random identifiers, so a second run gives the same file
_ARRAY_FORMATS = {"rgba": "rgba", "rgb": "rgb24", "gray": "gray"}
_READER_LEFT = errno.EPIPE, errno.ECONNRESET


def write_video(
    path: Path,
    frames: Iterable[Frame],
    source: Clip,
    *,
    sound: Sound,
    threads: int,
    rate: Fraction | None = None,
) -> None:
    """Encode one or more gray, RGB or RGBA frames of `source`, whole or not at all.

    The first frame becomes time zero. `rate` is that of frames that are off the source's clock.
    """
    spec = VIDEO_FORMATS[path.suffix.lower()]
    with staged(path) as draft, _explained(path):
        _encode(draft, spec, iter(frames), source, sound, threads, rate)


def stream_format(format: str | None) -> VideoFormat:
    """What goes to standard output for the option `format`."""
    spec = STREAM_FORMATS.get(next(iter(STREAM_FORMATS)) if format is None else suffix_of(format))
    if spec is None:
        raise UsageError(f"in a pipe, `format` is {', '.join(STREAM_FORMATS)}, not {format!r}.")
    if sys.stdout is None or sys.stdout.isatty():
        raise UsageError(f"{PIPE}: a terminal cannot show video; pipe it on, as in: | ffplay -")
    return spec


def write_stream(
    format: str | None,
    frames: Iterable[Frame],
    source: Clip,
    *,
    sound: Sound,
    threads: int,
    rate: Fraction | None = None,
) -> None:
    """`write_video` to standard output. It ends quietly if the reader leaves."""
    spec = stream_format(format)
    pipe = f"pipe:{sys.stdout.fileno()}"
    try:
        with _explained(PIPE):
            _encode(pipe, spec, iter(frames), source, sound, threads, rate)
    except OSError as error:
        if error.errno not in _READER_LEFT:
            raise


@contextmanager
def _explained(name: Path | str) -> Iterator[None]:
    try:
        yield
    except av.FFmpegError as error:
        if isinstance(error, OSError):
            raise
        raise OutputError(
            f"{name}: the encoder refused this footage ({error.strerror}); try .mkv."
        ) from error


def _encode(
    place: Path | str,
    spec: VideoFormat,
    frames: Iterator[Frame],
    source: Clip,
    sound: Sound,
    threads: int,
    rate: Fraction | None,
) -> None:
    first = next(frames)
    with ExitStack() as stack:
        output = av.open(place, "w", spec.container, _REPEATABLE | spec.container_options)
        stack.callback(_abandon, output)
        picture = _Picture(output, spec, first.pixels, source, threads, rate)
        if spec.has_timecode and source.timecode:
            timecode = shift_timecode(source.timecode, source.rate, first.time, rate or source.rate)
            output.metadata.update({"timecode": timecode} if timecode else {})
        tracks = [
            SoundTrack(track, output, source, first.time, spec.audio_codec, spec.copied_audio)
            for track in open_sound(source, sound, stack)
        ]
        for pixels, time, duration in chain([first], frames):
            picture.write(pixels, time - first.time, duration)
            for track in tracks:
                track.write_until(time - first.time)
        picture.finish()
        for track in tracks:
            track.finish(None if sound is Sound.ALL else time - first.time + duration)
        output.close()


class _Picture:
    """The video stream of a result."""

    def __init__(
        self,
        output: OutputContainer,
        spec: VideoFormat,
        first: Pixels,
        source: Clip,
        threads: int,
        constant_rate: Fraction | None,
    ) -> None:
        content: Content = "gray" if first.ndim == 2 else "rgb" if first.shape[2] == 3 else "rgba"
        rate = constant_rate or source.rate
        stream = output.add_stream(
            spec.codec, rate, spec.options_for(first.shape[0] * first.shape[1], rate)
        )
        assert isinstance(stream, av.VideoStream)
        encoder = stream.cctx
        encoder.height, encoder.width = first.shape[:2]
        # H.264 cannot halve the colour of an odd size.
        odd = spec.codec == "libx264" and (encoder.width % 2 or encoder.height % 2)
        self._format = encoder.pix_fmt = "yuv444p" if odd else spec.pixel_formats[content]
        self._is_yuv = self._format.startswith("yuv")
        self._tick = 1 / rate if constant_rate else source.time_base
        encoder.time_base = stream.time_base = self._tick
        encoder.thread_count = max(1, threads // spec.cores_a_thread)
        encoder.thread_type = "AUTO"
        encoder.color_primaries = encoder.color_trc = _BT709
        encoder.colorspace = _RGB if self._format.startswith(("bgr", "rgb")) else _BT709
        encoder.chroma_sample_location = _CENTRED
        self._range = encoder.color_range = ColorRange.MPEG if self._is_yuv else ColorRange.JPEG
        self._output = output
        self._stream = stream
        self._array_format = _ARRAY_FORMATS[content]
        self._reformatter = VideoReformatter()
        self._durations: dict[int | None, int] = {}

    def write(self, pixels: Pixels, time: Fraction, duration: Fraction) -> None:
        if self._is_yuv:
            frame = to_yuv(pixels, self._format)
        else:
            frame = av.VideoFrame.from_numpy_buffer(pixels, self._array_format)
            frame = self._reformatter.reformat(frame, format=self._format, threads=1)
        frame.colorspace = self._stream.cctx.colorspace
        frame.color_range = self._range
        frame.color_primaries = frame.color_trc = _BT709  # ProRes tags each frame
        frame.pts = round(time / self._tick)
        frame.time_base = self._tick
        self._durations[frame.pts] = round(duration / self._tick)
        self._encode(frame)

    def finish(self) -> None:
        self._encode(None)

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            # Encoders drop durations, and the last frame's is what sets the clip's length.
            packet.duration = self._durations.pop(packet.pts, 0)
            self._output.mux(packet)


def _abandon(output: OutputContainer) -> None:
    """Let go of the file; a second failure here would hide the first."""
    with suppress(av.FFmpegError):
        output.close()
