"""Video that arrives on standard input, as a clip."""

import logging
import sys
from collections import deque
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import av

from figureground._core.errors import InputError, TruncatedError
from figureground.media.clip import Frame, reached
from figureground.media.formats import PIPE
from figureground.media.video_clip import VideoClip

_FEED = "ffmpeg -i INPUT -c:v rawvideo -f nut -"
_MOST_PACKETS = 2048  # of sound that nobody has taken: some seconds at least
_OPTIONS = {
    "protocol_whitelist": "pipe",  # nothing in the stream may point to a file or a URL
    "fpsprobesize": "0",  # frames that are read to guess the rate would all be late
}

_log = logging.getLogger(__name__)


class StreamClip(VideoClip):
    """Footage that passes only once: each reading resumes at the last frame that was given.

    What is transparent in it is black.
    """

    def __init__(self) -> None:
        self.path = Path(PIPE)
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError(f"{PIPE}: nothing is piped in; feed it as in: {_FEED} | ...")
        try:
            self._container = av.open(f"pipe:{sys.stdin.fileno()}", container_options=_OPTIONS)
        except av.FFmpegError as error:
            raise _no_video() from error
        self._sound: dict[int, deque[av.Packet[Any]]] = {
            track.index: deque(maxlen=_MOST_PACKETS) for track in self._container.streams.audio
        }
        try:
            self._rest = self._read_once(self._container, self._keep_sound)
            self._last = next(self._rest, None)
        except BaseException:
            self._container.close()
            raise
        if self._last is None:
            self.close()
            raise _no_video()
        self.audio_tracks = tuple(self._sound)
        self.duration = None
        self.has_alpha = False
        self.seeks = False

    def timed(
        self, start: float = 0, end: float | None = None, *, alpha: bool = False, gap: float = 0
    ) -> Generator[Frame]:
        while (frame := self._last) is not None and not reached(frame.time, end):
            if reached(frame.time, start):
                yield frame
                start = float(frame.time) + gap
            try:
                self._last = next(self._rest, None)
            except TruncatedError:
                # A sender that is stopped breaks off anywhere, and there is no file to copy again.
                _log.warning("%s: the stream had a broken frame, or ended within one.", PIPE)
                self._last = None

    def sound_track(self, index: int) -> av.stream.Stream:
        return self._container.streams[index]

    def sound_packets(self, index: int) -> Iterator[av.Packet[Any] | None]:
        """A track's packets as they come in with the frames, and None whenever none is waiting."""
        waiting = self._sound[index]
        while True:
            yield waiting.popleft() if waiting else None

    def close(self) -> None:
        self._rest.close()
        self._container.close()

    def _keep_sound(self, packet: av.Packet[Any]) -> None:
        if packet.stream_index in self._sound:
            self._sound[packet.stream_index].append(packet)


def _no_video() -> InputError:
    return InputError(f"{PIPE}: standard input holds no video that can be streamed; try: {_FEED}")
