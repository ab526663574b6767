"""Times as people write them."""

from datetime import timedelta

from figureground._core.errors import UsageError

type Time = float | str | timedelta


def as_seconds(time: Time) -> float:
    """The seconds of a number, a timedelta, or text such as 90, 1.5, 1:30 or 0:01:30.5."""
    try:
        if not isinstance(time, str):
            return time.total_seconds() if isinstance(time, timedelta) else float(time)
        parts = [float(part) for part in time.split(":")]
        if len(parts) <= 3 and "-" not in time and all(part < 1e9 for part in parts):
            return float(sum(part * 60**place for place, part in enumerate(reversed(parts))))
    except TypeError, ValueError:
        pass
    raise UsageError(f"{time!r} is not a time such as 12.5 or 1:30.")
