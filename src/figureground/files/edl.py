"""Edit decision lists in CMX 3600's form, which most editors import."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

from figureground._core.errors import OutputError
from figureground.files.tables import open_text
from figureground.media.clip import Clip, Span
from figureground.media.timecode import shift_timecode

_ZERO = "00:00:00:00"


def write_edl(path: Path, clip: Clip, spans: Sequence[Span]) -> None:
    """A cut for each span, end to end. Source times count from the clip's own timecode."""
    name = "".join(filter(str.isprintable, clip.path.name))
    origin = clip.timecode or _ZERO
    mode = "DROP" if ";" in origin else "NON-DROP"
    zero = "00:00:00;00" if ";" in origin else _ZERO
    place = 0
    with open_text(path) as file:
        file.write(f"TITLE: {name}\r\nFCM: {mode} FRAME\r\n")
        for number, span in enumerate(spans, 1):
            first, last = (round(time * clip.rate) for time in span)
            source = [_timecode(origin, frame, clip.rate) for frame in (first, last)]
            record = [_timecode(zero, frame, clip.rate) for frame in (place, place + last - first)]
            times = " ".join([*source, *record])
            tracks = "AA/V" if clip.audio_tracks else "V"
            file.write(f"\r\n{number:03}  AX       {tracks:5} C        {times}\r\n")
            file.write(f"* FROM CLIP NAME: {name}\r\n")
            place += last - first


def _timecode(origin: str, frame: int, rate: Fraction) -> str:
    if not (timecode := shift_timecode(origin, rate, frame / rate, rate)):
        raise OutputError(f"footage at {float(rate):g} frames a second has no timecode for `edl`.")
    return timecode
