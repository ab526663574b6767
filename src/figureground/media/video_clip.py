"""A video file as a clip."""

import logging
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain, islice
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from figureground._core.errors import InputError, TruncatedError
from figureground.media.clip import Clip, Frame, is_break, reached
from figureground.media.display import Display, container_crop, deinterlace
from figureground.media.images import on_black
from figureground.media.limits import MAX_VIDEO_PIXELS, check_size

PacketTaker = Callable[["av.Packet[Any]"], None]

# Containers whose header states a true duration and whose index makes seeking exact.
_INDEXED = ("mov", "matroska")
_PLAYLISTS = ("concat", "dash", "hls", "imf")
_STILLS = ("_pipe", "image2", "ico", "bin")
_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own ignore the alpha plane
_MOST_DELAY = 256  # frames that a decoder may hold, with all its threads
_PACKETS_PROBED = 60  # for times that were copied from AVI
_SLACK = Fraction(1, 10)

_log = logging.getLogger(__name__)


def open_container(path: Path) -> InputContainer:
    """Open a local file. Its name is never a URL, and nothing in it can point to one."""
    try:
        return av.open(path, container_options={"protocol_whitelist": "file"})
    except av.FFmpegError as error:
        raise InputError(
            f"{path}: is not a video, or is damaged or incomplete ({error.strerror}); "
            "copy or export it again."
        ) from error


def holds_video(path: Path) -> bool:
    """Whether FFmpeg finds moving pictures in a file."""
    with suppress(InputError), open_container(path) as container:
        is_picture = container.format.name.endswith(_STILLS)
        return not is_picture and _main_picture(container, path).cctx.width > 0
    return False


class VideoClip(Clip):
    """The main picture of a video file."""

    _is_shuffled = False
    _told_of_gap = False

    def __init__(self, path: Path, threads: int) -> None:
        self.path = path
        self._threads = threads
        with open_container(path) as container:
            stream = self._checked_picture(container)
            self._is_shuffled = _is_shuffled(path)
            first = next(self._frames(_Decoding(container, stream, 1)), None)
            if first is None:
                raise InputError(f"{path}: is damaged; no frame of it can be read. Copy it again.")
            self._describe(container, stream, first)

    def timed(
        self, start: float = 0, end: float | None = None, *, alpha: bool = False, gap: float = 0
    ) -> Generator[Frame]:
        # Frames just before a key frame may be stored after it, so a seek can overshoot.
        for place in start, start - 1:
            with open_container(self.path) as container:
                stream = _main_picture(container, self.path)
                is_sought = place > 0 and self.seeks
                if is_sought:
                    container.seek(int((self.origin + place) / self.time_base), stream=stream)
                decoding = _Decoding(container, stream, self._threads, self.has_alpha)
                frames = self._frames(decoding)
                first = list(islice(frames, 1))
                if is_sought and place == start and not self._precedes(first, start):
                    continue
                yield from self._shown(decoding, chain(first, frames), start, end, alpha, gap)
                return

    def _precedes(self, frames: list[av.VideoFrame], time: float) -> bool:
        """Strictly, since deinterlacing needs the frame before."""
        stamps = (frame.pts for frame in frames if frame.pts is not None)
        return any(not reached(stamp * self.time_base - self.origin, time) for stamp in stamps)

    def _read_once(self, container: InputContainer, on_other: PacketTaker) -> Generator[Frame]:
        """Describe the clip and give its frames in one pass, for what cannot be opened again.

        `on_other` takes the packets of all other streams.
        """
        stream = self._checked_picture(container)
        # Each further thread of a decoder holds a frame back.
        decoding = _Decoding(container, stream, 1, self.has_alpha, on_other)
        frames = self._frames(decoding)
        if (first := next(frames, None)) is not None:
            self._describe(container, stream, first)
            yield from self._shown(decoding, chain([first], frames), 0, None, False, 0)

    def _checked_picture(self, container: InputContainer) -> av.VideoStream:
        stream = _main_picture(container, self.path)
        check_size(self.path, stream.cctx.width, stream.cctx.height, MAX_VIDEO_PIXELS)
        self.has_alpha = _has_alpha(stream)
        self._crop = container_crop(stream)
        return stream

    def _describe(
        self, container: InputContainer, stream: av.VideoStream, first: av.VideoFrame
    ) -> None:
        self._first = first
        self._pixel_aspect = _fraction(stream.sample_aspect_ratio)
        display = Display(first, self._pixel_aspect, self._crop)
        self.width, self.height = display.width, display.height
        check_size(self.path, self.width, self.height, MAX_VIDEO_PIXELS)
        self.time_base = _fraction(stream.time_base) or Fraction(1, 90000)
        # For variable-rate footage the guess can be the clock's rate, not the picture's.
        rates = _fraction(stream.guessed_rate), _fraction(stream.average_rate)
        self.rate = next((rate for rate in rates if rate and rate < 1000), Fraction(30))
        self.seeks = container.format.name.startswith(_INDEXED)
        self.origin = (first.pts or 0) * self.time_base
        self.audio_tracks = tuple(track.index for track in container.streams.audio)
        self.timecode = _timecode(container, stream)
        whole = (container.duration or 0) / av.time_base
        self.duration = float((stream.duration or 0) * self.time_base) or whole or None

    def _shown(
        self,
        decoding: _Decoding,
        decoded: Iterator[av.VideoFrame],
        start: float,
        end: float | None,
        alpha: bool,
        gap: float,
    ) -> Generator[Frame]:
        display = Display(self._first, self._pixel_aspect, self._crop)
        has_alpha = self.has_alpha
        time = Fraction(0)
        for frame, time, duration in self._stamp(deinterlace(decoded, self.time_base)):
            if reached(time, end):
                break
            if reached(time, start):
                pixels = display.show(frame, alpha or has_alpha)
                yield Frame(pixels if alpha or not has_alpha else on_black(pixels), time, duration)
                start = float(time) + gap
        else:
            if decoding.ended_early():
                raise TruncatedError(
                    f"{self.path}: the file ends early, at {float(time):.2f} s; it was cut "
                    "short, so copy it again."
                )
        if decoding.faults:
            raise TruncatedError(
                f"{self.path}: is damaged in {decoding.faults} of its frames; copy it again."
            )

    def _frames(self, decoding: _Decoding) -> Iterator[av.VideoFrame]:
        """With their right timestamps."""
        for frame in decoding.frames():
            if self._is_shuffled and decoding.stamps:
                frame.pts = decoding.stamps.popleft()
            yield frame

    def _stamp(
        self, frames: Iterator[av.VideoFrame]
    ) -> Iterator[tuple[av.VideoFrame, Fraction, Fraction]]:
        """Add each frame's time and duration, carrying on where the clock is missing or resets."""
        origin = self.origin
        previous = None
        due = Fraction(0)
        for frame in frames:
            check_size(self.path, frame.width, frame.height, MAX_VIDEO_PIXELS)
            time = due if frame.pts is None else frame.pts * self.time_base - origin
            if previous is not None and is_break(self, time - due):
                if time > due and not self._told_of_gap:
                    self._told_of_gap = True
                    _log.warning(
                        "%s: its clock jumps ahead by %.0f s at %.2f s; such gaps are closed.",
                        *(self.path, time - due, due),
                    )
                origin, time = origin + time - due, due
            elif previous is not None and time <= previous:
                time = previous + max(self.time_base, Fraction(1, 1000))
            duration = (frame.duration or 0) * self.time_base or 1 / self.rate
            previous = time
            due = time + duration
            yield frame, time, duration


class _Decoding:
    """One pass over a stream, which keeps count of what was damaged or missing."""

    def __init__(
        self,
        container: InputContainer,
        stream: av.VideoStream,
        threads: int,
        alpha: bool = False,
        on_other: PacketTaker = lambda packet: None,
    ) -> None:
        self._container = container
        self._stream = stream
        self._on_other = on_other
        self._decoder = stream.cctx
        if alpha and self._decoder.name in _ALPHA_DECODERS:
            decoder = av.CodecContext.create(_ALPHA_DECODERS[self._decoder.name], "r")
            assert isinstance(decoder, av.VideoCodecContext)
            self._decoder = decoder
        self._decoder.thread_count = threads
        self._decoder.thread_type = "AUTO"
        self.faults = 0
        self.stamps: deque[int] = deque(maxlen=_MOST_DELAY)  # of the last packets, as they came
        self._packets = 0
        self._last_is_partial = False
        self._reach: dict[int, Fraction] = {}

    def frames(self) -> Iterator[av.VideoFrame]:
        begun = False  # a broadcast that starts between key frames is not damaged
        for packet in self._read():
            try:
                frames = self._decoder.decode(packet)
            except av.FFmpegError:
                self.faults += begun
                continue
            for frame in frames:
                self.faults += begun and frame.is_corrupt
                begun = True
                yield frame

    def ended_early(self) -> bool:
        """Whether the data stopped before the header said that it would."""
        stream = self._stream
        kind = self._container.format.name
        if self._last_is_partial:
            return True
        if 0 < stream.frames <= self._packets or not kind.startswith((*_INDEXED, "avi", "flv")):
            return False
        ticks = stream.frames if kind == "avi" else stream.duration
        # Matroska states only when the whole file ends.
        if ticks and stream.time_base and not kind.startswith(("matroska", "flv")):
            promised = ((stream.start_time or 0) + ticks) * stream.time_base
            reach = self._reach.get(stream.index, Fraction(0))
        else:
            promised = Fraction(self._container.duration or 0, av.time_base)
            reach = max(self._reach.values(), default=Fraction(0))
        return reach < promised - max(_SLACK, 1 / (stream.average_rate or Fraction(25)))

    def _read(self) -> Iterator[av.Packet[Any] | None]:
        try:
            for packet in self._container.demux():
                index = packet.stream_index
                stamp = packet.dts if packet.pts is None else packet.pts
                if stamp is not None:
                    end = (stamp + (packet.duration or 0)) * packet.time_base
                    self._reach[index] = max(end, self._reach.get(index, end))
                if packet.size and index == self._stream.index:
                    self._packets += 1
                    if stamp is not None and not packet.is_discard:
                        self.stamps.append(stamp)
                    self._last_is_partial = packet.is_corrupt
                    yield packet
                elif packet.size:
                    self._on_other(packet)
        except av.FFmpegError:
            self._last_is_partial = True
        yield None


def _is_shuffled(path: Path) -> bool:
    """Whether B-frames are timed in decoding order, as when they come from a file with no times."""
    with open_container(path) as container, suppress(av.FFmpegError):
        stream = _main_picture(container, path)
        if stream.cctx.has_b_frames:
            packets = islice(container.demux(stream), _PACKETS_PROBED)
            stamps = [packet.pts for packet in packets if packet.pts is not None]
            return len(stamps) > 2 and stamps == sorted(stamps)
    return False


def _has_alpha(stream: av.VideoStream) -> bool:
    pixels = stream.cctx.format
    is_tagged = {key.lower(): value for key, value in stream.metadata.items()}.get("alpha_mode")
    return is_tagged == "1" or bool(
        pixels and (pixels.has_palette or any(part.is_alpha for part in pixels.components))
    )


def _timecode(container: InputContainer, stream: av.VideoStream) -> str | None:
    """QuickTime has it on the picture or on a track of its own, and MXF on the file."""
    holders = stream.metadata, container.metadata, *(one.metadata for one in container.streams.data)
    tags = (tag for metadata in holders for tag in metadata.items())
    return next((value for key, value in tags if key.lower() == "timecode"), None)


def _fraction(ratio: av.AVRational) -> Fraction | None:
    return Fraction(ratio.num, ratio.den) if ratio else None


def _main_picture(container: InputContainer, path: Path) -> av.VideoStream:
    covers = av.stream.Disposition.attached_pic
    streams = [stream for stream in container.streams.video if not stream.disposition & covers]
    if container.format.name == "tty":  # FFmpeg plays any text file as a terminal's output
        raise InputError(f"{path}: is text, not a video; check the name.")
    if container.format.name in _PLAYLISTS:
        raise InputError(f"{path}: is a list of other files, not a video; open one of those.")
    if not streams:
        raise InputError(f"{path}: has no video in it, only sound or data; choose a video file.")
    readable = [stream for stream in streams if stream.cctx is not None]
    if not readable:
        raise InputError(f"{path}: its video codec is not supported; export it as H.264.")
    return max(readable, key=lambda stream: stream.cctx.width * stream.cctx.height)
