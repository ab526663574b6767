"""A folder of numbered clips cut from one video, with a table of where each comes from."""

import re
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from figureground._core.files import staged_folder
from figureground.media.clip import Clip, Span
from figureground.media.reel import frames_in
from figureground.media.sound import Sound
from figureground.media.video_writer import write_video

_TABLE = "clips.csv"
_HEADER = "clip,start,end"


@dataclass(frozen=True)
class ClipFolder:
    """`0001.mp4` and on, or with another `suffix`."""

    folder: Path
    suffix: str

    def existing(self) -> list[Path]:
        """The files that writing it could replace: all that are named like its own."""
        like = rf"\d{{4,}}{re.escape(self.suffix)}|{_TABLE}"
        return [path for path in self.folder.glob("*") if re.fullmatch(like, path.name)]

    def write(self, clip: Clip, spans: Sequence[Span], *, sound: Sound, threads: int) -> None:
        """Write a clip for each span, in place of those that the folder's table lists."""
        rows = [_HEADER]
        with (
            staged_folder(self.folder, self._earlier()) as draft,
            closing(frames_in(clip, spans)) as frames,
        ):
            for index, own in groupby(frames, lambda pair: pair[0]):
                name = f"{index + 1:04}{self.suffix}"
                pictures = (frame for _, frame in own)
                write_video(draft / name, pictures, clip, sound=sound, threads=threads)
                rows.append(f"{name},{spans[index][0]:.3f},{spans[index][1]:.3f}")
            (draft / _TABLE).write_text("\n".join([*rows, ""]))

    def _earlier(self) -> list[Path]:
        with suppress(OSError, ValueError):
            header, *rows = (self.folder / _TABLE).read_text().splitlines()
            names = {row.partition(",")[0] for row in rows if header == _HEADER}
            return [path for path in self.folder.iterdir() if path.name in names]
        return []
