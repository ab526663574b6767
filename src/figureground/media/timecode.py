"""SMPTE timecode: HH:MM:SS:FF, with a semicolon before the frames if it is drop-frame."""

import re
from fractions import Fraction

_MOST_FRAMES = 255  # a second; QuickTime keeps that number in one byte
_DAY = 24 * 3600


def shift_timecode(
    timecode: str, rate: Fraction, seconds: Fraction, new_rate: Fraction
) -> str | None:
    """The timecode of the frame `seconds` after `timecode`, for footage that goes to `new_rate`.

    It is None if `timecode` is not one, or if either rate cannot have one.
    """
    parts = re.fullmatch(r"(\d+):(\d+):(\d+)([:;.])(\d+)", timecode)
    base = round(rate)
    new_base = round(new_rate)
    if not (parts and base > 0 and 0 < new_base <= _MOST_FRAMES):
        return None
    is_drop_frame = parts[4] != ":"
    skipped = _labels_skipped(rate) * is_drop_frame
    minutes = 60 * int(parts[1]) + int(parts[2])
    label = (60 * minutes + int(parts[3])) * base + int(parts[5])
    number = label - skipped * (minutes - minutes // 10) + round(seconds * rate)
    whole, frames = divmod(_label_of(number, base, skipped), base)
    whole %= _DAY
    frames = frames * new_base // base
    new_skipped = _labels_skipped(new_rate) * is_drop_frame
    if whole % 60 == 0 and whole % 600:
        frames = max(frames, new_skipped)
    mark = ";" if new_skipped else ":"
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{mark}{frames:02}"


def _labels_skipped(rate: Fraction) -> int:
    """Drop-frame timecode skips so many at the start of each minute but every tenth."""
    return round(rate) // 15 if round(rate) % 30 == 0 and rate != round(rate) else 0


def _label_of(number: int, base: int, skipped: int) -> int:
    """A frame's number, with the labels that were skipped before it counted in."""
    tens, rest = divmod(number, 600 * base - 9 * skipped)
    short_minutes = max(rest - skipped, 0) // (60 * base - skipped)
    return number + skipped * (9 * tens + short_minutes)
