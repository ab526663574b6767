"""Writing numbered PNG files, with their timestamps and sound beside them."""

import re
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av

from figureground._core.files import staged_folder
from figureground._core.threads import map_ahead
from figureground.media.clip import Clip, Frame
from figureground.media.images import encode_png
from figureground.media.sound import Sound, SoundTrack, open_sound

_HEADER = "frame,seconds"
_SIGNATURE = "figureground"  # the comment in each sound file


@dataclass(frozen=True)
class PngSequence:
    """Where the frames go: `shots/f%04d.png` as it says, `shots.png` as `shots/000001.png` on."""

    folder: Path
    prefix: str = ""
    digits: int = 6

    @classmethod
    def named(cls, path: Path) -> PngSequence:
        if pattern := re.fullmatch(r"(.*)%(\d?\d?)d", path.stem):
            return cls(path.parent, pattern[1], int(pattern[2] or 1))
        return cls(path.with_suffix(""))

    def existing(self) -> list[Path]:
        """The files that writing this sequence could replace: all that are named like its own."""
        like = rf"{re.escape(self.prefix)}(\d{{{self.digits},}}\.png|times\.csv|sound\d+\.wav)"
        return [path for path in self.folder.glob("*") if re.fullmatch(like, path.name)]

    def earlier(self) -> list[Path]:
        """The files of a sequence that was written here before, by its own table of times.

        A photo that is only named like a frame, such as 20240101.png, is not among them.
        """
        try:
            header, *rows = (self.folder / f"{self.prefix}times.csv").read_bytes().splitlines()
        except OSError, ValueError:
            return []
        if header != _HEADER.encode():
            return []
        names = {self.frame_name(number) for number in range(1, len(rows) + 1)}
        return [
            path
            for path in self.existing()
            if path.name in names or (path.suffix == ".wav" and _is_our_sound(path))
        ]

    def frame_name(self, number: int) -> str:
        return f"{self.prefix}{number:0{self.digits}}.png"


def write_sequence(
    sequence: PngSequence, frames: Iterable[Frame], source: Clip, *, sound: Sound, threads: int
) -> None:
    """Write one or more frames of `source`; they appear in the folder once all are done."""

    def encode(frame: Frame) -> tuple[bytes, Fraction, Fraction]:
        return encode_png(frame.pixels), frame.time, frame.duration

    with staged_folder(sequence.folder, sequence.earlier()) as draft, ExitStack() as stack:
        times = stack.enter_context((draft / f"{sequence.prefix}times.csv").open("w"))
        print(_HEADER, file=times)
        first = None
        tracks: list[SoundTrack] = []
        for number, (png, time, duration) in enumerate(map_ahead(encode, frames, threads), 1):
            if first is None:
                first = time
                tracks = _open_wavs(draft, sequence.prefix, source, first, sound, stack)
            (draft / sequence.frame_name(number)).write_bytes(png)
            print(f"{number},{float(time - first):.6f}", file=times)
            for track in tracks:
                track.write_until(time - first)
            end = None if sound is Sound.ALL else time + duration - first
        for track in tracks:
            track.finish(end)


def _open_wavs(
    folder: Path, prefix: str, source: Clip, first: Fraction, sound: Sound, stack: ExitStack
) -> list[SoundTrack]:
    tracks = []
    for number, track in enumerate(open_sound(source, sound, stack), 1):
        wav = folder / f"{prefix}sound{number}.wav"
        output = stack.enter_context(av.open(wav, "w", "wav", {"rf64": "auto"}))
        output.metadata["comment"] = _SIGNATURE
        tracks.append(SoundTrack(track, output, source, first, "pcm_s24le", ()))
    return tracks


def _is_our_sound(path: Path) -> bool:
    with suppress(av.FFmpegError), av.open(path, format="wav") as sound:
        return sound.metadata.get("comment") == _SIGNATURE
    return False
