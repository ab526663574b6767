"""Carrying a sound track from the footage into a result, in step with the picture."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from enum import Enum, auto
from fractions import Fraction
from itertools import takewhile
from typing import Any

import av
import av.filter
from av.container import OutputContainer

from figureground.media.clip import Clip, is_break
from figureground.media.display import drain
from figureground.media.stream_clip import StreamClip
from figureground.media.video_clip import open_container

_LAYOUTS = dict(enumerate(["mono", "stereo", "3.0", "quad", "5.0", "5.1", "6.1", "7.1"], 1))
_BITS_A_CHANNEL = 96_000  # a second, where sound is encoded anew
_DECODER_WARM_UP = Fraction(1, 4)
_WORTH_SEEKING = 10  # seconds

_log = logging.getLogger(__name__)


class Sound(Enum):
    """How much of the footage's sound a result has."""

    NONE = auto()
    WITH_PICTURE = auto()  # it stops with the last frame
    ALL = auto()


class SoundTrack:
    """One track, copied where the container takes it as it is and transcoded otherwise.

    `first` is the time in `clip` that becomes time zero of the result. Each step passes on a None
    where a pipe's sound has yet to arrive, so that the picture never waits for it.
    """

    def __init__(
        self,
        source: av.AudioStream,
        output: OutputContainer,
        clip: Clip,
        first: Fraction,
        codec: str,
        copied: tuple[str, ...],
    ) -> None:
        self._source = source
        self._output = output
        self._clip = clip
        self._zero = start = clip.origin + first
        begins = (source.start_time or 0) * (source.time_base or 0)
        # Packets can be cut only between them, so sound from before time zero needs transcoding.
        fits = source.cctx.codec.canonical_name in copied
        self._copied = fits and not clip.splices and begins >= start - Fraction(1, 1000)
        if self._copied:
            self._target = output.add_stream_from_template(source)
        else:
            self._target = self._add_encoder(codec)
        self._target.disposition = source.disposition
        for key in {"language", "title"} & source.metadata.keys():
            self._target.metadata[key] = source.metadata[key]
        self._pieces = self._shifted_packets() if self._copied else self._aligned_frames()
        self._is_finishing = False
        self._next = next(self._pieces, None)

    def write_until(self, time: Fraction | None) -> None:
        """Write the sound that begins before `time` of the result, or all that is left."""
        if self._next is None:
            self._next = next(self._pieces, None)
        while (piece := self._next) is not None:
            if time is not None and piece.pts * piece.time_base >= time:
                return
            self._output.mux(piece if self._copied else self._target.encode(piece))
            self._next = next(self._pieces, None)

    def finish(self, time: Fraction | None) -> None:
        """Write up to `time`, and flush the encoder."""
        self._is_finishing = True
        self.write_until(time)
        if not self._copied:
            self._output.mux(self._target.encode(None))

    def _add_encoder(self, codec: str) -> av.AudioStream:
        source = self._source.cctx
        encoder = av.Codec(codec, "w")
        rate = source.rate if source.rate in (encoder.audio_rates or [source.rate]) else 48000
        many = source.layout.name if codec.startswith("pcm") else "7.1"
        target = self._output.add_stream(codec, rate, layout=_LAYOUTS.get(source.channels, many))
        assert isinstance(target, av.AudioStream)
        target.cctx.bit_rate = _BITS_A_CHANNEL * target.cctx.channels
        if codec == "flac":
            target.cctx.format = av.AudioFormat("s32")
        return target

    def _arrivals(self) -> Iterator[av.Packet[av.AudioStream] | None]:
        if not isinstance(self._clip, StreamClip):
            return self._source.container.demux(self._source)  # type: ignore[attr-defined]
        packets = self._clip.sound_packets(self._source.index)
        return takewhile(lambda packet: packet is not None or not self._is_finishing, packets)

    def _packets(self) -> Iterator[av.Packet[av.AudioStream] | None]:
        """The track's packets, on a clock that carries on where a joined file's jumps."""
        offset = 0
        due = None
        first = self._zero
        if self._clip.seeks and first > self._clip.origin + _WORTH_SEEKING:
            self._source.container.seek(int((first - 1) * av.time_base))  # type: ignore[attr-defined]
        # The picture's reader is the one that reports a file that ends early.
        with suppress(av.FFmpegError):
            for packet in self._arrivals():
                if packet is not None and packet.dts is not None:
                    jump = 0 if due is None else (packet.dts + offset - due) * packet.time_base
                    if due is not None and is_break(self._clip, jump):
                        offset = due - packet.dts
                    packet.pts = packet.dts = packet.dts + offset
                    due = packet.dts + (packet.duration or 0)
                yield packet

    def _shifted_packets(self) -> Iterator[Any]:
        latest = None
        for packet in self._packets():
            if packet is None:
                yield None
                continue
            if (
                packet.dts is None
                or packet.is_corrupt
                or (latest is not None and packet.dts <= latest)
            ):
                continue
            latest = packet.dts
            packet.pts = packet.dts = packet.dts - round(self._zero / packet.time_base)
            packet.stream = self._target
            yield packet

    def _decoded_frames(self) -> Iterator[av.AudioFrame | None]:
        for packet in self._packets():
            if packet is None:
                yield None
                continue
            end = ((packet.pts or 0) + (packet.duration or 0)) * packet.time_base
            if packet.pts is None or end > self._zero - _DECODER_WARM_UP:
                with suppress(av.error.InvalidDataError):
                    yield from packet.decode()

    def _spliced(self, frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
        """The frames whose middle is in a span of a reel, at their times in it."""
        for (start, end), shift in self._clip.splices:
            for frame in frames:
                if frame.pts is None or frame.time_base is None:
                    continue
                time = frame.pts * frame.time_base - self._clip.origin
                middle = time + Fraction(frame.samples, 2 * frame.rate)
                if middle >= end:
                    break
                if middle >= start:
                    frame.pts += round(shift / frame.time_base)
                    yield frame

    def _converted_frames(self) -> Iterator[av.AudioFrame | None]:
        """Frames in the encoder's format; a broadcast may change its own part-way."""
        target = self._target.cctx
        frames = self._decoded_frames()
        frames = self._spliced(filter(None, frames)) if self._clip.splices else frames
        resampler = None
        last_kind = None
        for frame in frames:
            if frame is None:
                yield None
                continue
            kind = frame.format.name, frame.layout.name, frame.rate
            if resampler is None or kind != last_kind:
                yield from resampler.resample(None) if resampler else ()
                resampler = av.AudioResampler(target.format, target.layout, target.rate)
                last_kind = kind
            yield from resampler.resample(frame)
        yield from resampler.resample(None) if resampler else ()

    def _aligned_frames(self) -> Iterator[Any]:
        """Sound that starts at time zero exactly, with silence where the source has gaps."""
        target = self._target.cctx
        graph = av.filter.Graph()
        assert target.format is not None
        tick = Fraction(1, target.rate)
        source = graph.add_abuffer(
            sample_rate=target.rate,
            format=target.format.name,
            layout=target.layout.name,
            time_base=tick,
        )
        steps = [
            ("aresample", "async=1:first_pts=0:min_hard_comp=0.01"),
            ("asetnsamples", "n=480:p=0"),
            ("abuffersink", None),
        ]
        graph.link_nodes(source, *(graph.add(*step) for step in steps)).configure()
        due = 0
        for frame in self._converted_frames():
            if frame is None:
                yield None
                continue
            if frame.pts is not None and frame.time_base is not None:
                frame.pts = round((frame.pts * frame.time_base - self._zero) / tick)
                frame.time_base = tick
                # The filter would hold all of a gap's silence at once.
                for pts in range(due + target.rate, frame.pts, target.rate):
                    graph.push(_silence(frame, pts))
                    yield from drain(graph)
                due = max(frame.pts + frame.samples, 0)
            graph.push(frame)
            yield from drain(graph)
        graph.push(None)
        yield from drain(graph)


def _silence(like: av.AudioFrame, pts: int) -> av.AudioFrame:
    """One silent sample."""
    frame = av.AudioFrame(like.format.name, like.layout.name, 1)
    for plane in frame.planes:
        plane.update(bytes(plane.buffer_size))
    frame.rate = like.rate
    frame.pts = pts
    frame.time_base = like.time_base
    return frame


def open_sound(clip: Clip, sound: Sound, stack: ExitStack) -> list[av.AudioStream]:
    """The clip's sound tracks, each with a reader of its own that `stack` closes."""
    tracks: list[av.AudioStream] = []
    if sound is Sound.NONE:
        return tracks
    for number, index in enumerate(clip.audio_tracks, 1):
        if isinstance(clip, StreamClip):
            stream = clip.sound_track(index)
        else:
            stream = stack.enter_context(open_container(clip.path)).streams[index]
        if isinstance(stream, av.AudioStream) and stream.cctx and stream.cctx.channels:
            tracks.append(stream)
        else:
            _log.warning("%s: sound track %d cannot be decoded and is left out.", clip.path, number)
    return tracks
