"""Writing numbered PNG files, with their timestamps and sound beside them."""

import re
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av

from figureground._core.files import staged_folder
from figureground._core.threads import map_ahead
from figureground.media.clip import Clip, Frame
from figureground.media.images import encode_png
from figureground.media.sound import SoundTrack, open_sound


@dataclass(frozen=True)
class PngSequence:
    """Where the frames go: `shots/f%04d.png` as it says, `shots.png` as `shots/000001.png` on."""

    folder: Path
    prefix: str = ""
    digits: int = 6

    @classmethod
    def named(cls, path: Path) -> "PngSequence":
        if pattern := re.fullmatch(r"(.*)%(\d?\d?)d", path.stem):
            return cls(path.parent, pattern[1], int(pattern[2] or 1))
        return cls(path.with_suffix(""))

    def existing(self) -> list[Path]:
        """The files that writing this sequence would replace."""
        ours = rf"{re.escape(self.prefix)}(\d{{{self.digits},}}\.png|times\.csv|sound\d+\.wav)"
        return [path for path in self.folder.glob("*") if re.fullmatch(ours, path.name)]


def write_sequence(
    sequence: PngSequence, frames: Iterable[Frame], source: Clip, *, all_sound: bool, threads: int
) -> None:
    """Write one or more frames of `source`; they appear in the folder once all are done."""

    def encode(frame: Frame) -> tuple[bytes, Fraction, Fraction]:
        return encode_png(frame.pixels), frame.time, frame.duration

    with staged_folder(sequence.folder, sequence.existing()) as draft, ExitStack() as stack:
        times = stack.enter_context((draft / f"{sequence.prefix}times.csv").open("w"))
        print("frame,seconds", file=times)
        first = None
        for number, (png, time, duration) in enumerate(map_ahead(encode, frames, threads), 1):
            first = time if first is None else first
            (draft / f"{sequence.prefix}{number:0{sequence.digits}}.png").write_bytes(png)
            print(f"{number},{float(time - first):.6f}", file=times)
            end = None if all_sound else time + duration - first
        for number, track in enumerate(open_sound(source, stack), 1):
            wav = draft / f"{sequence.prefix}sound{number}.wav"
            with av.open(wav, "w", "wav", {"rf64": "auto"}) as output:
                SoundTrack(track, output, source.origin + (first or 0), "pcm_s24le", ()).finish(end)
