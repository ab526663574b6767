"""The first pass, which costs little more than decoding: when does anything move at all?"""

from contextlib import closing
from typing import NamedTuple

from figureground._core.errors import TruncatedError
from figureground._core.threads import queue_depth, run_ahead
from figureground._core.types import Mask, Progress
from figureground.media import Excerpt
from figureground.media.clip import Span
from figureground.media.excerpt import no_frames_error, share_done
from figureground.media.reel import merged
from figureground.vision.boxes import as_index
from figureground.vision.motion import MotionDetector, moving_boxes

# Seconds, chosen by hand.
_INTERVAL = 0.2  # between the frames that are looked at; a car takes longer to cross a picture
_MARGIN = 0.6  # before and after any motion, in which a slow thing may be moving unnoticed


class Scan(NamedTuple):
    """The stretches with motion, where the footage ends, and why if that is early."""

    active: list[Span]
    end: float
    truncation: TruncatedError | None


def scan(excerpt: Excerpt, region: Mask | None, threads: int, progress: Progress | None) -> Scan:
    clip = excerpt.clip
    detector = MotionDetector(_INTERVAL)
    spans: list[Span] = []
    time = truncation = None
    frames = clip.timed(excerpt.start, excerpt.end, gap=_INTERVAL)
    try:
        with closing(run_ahead(frames, queue_depth(threads))) as ahead:
            for frame in ahead:
                time = float(frame.time)
                boxes = moving_boxes(detector.update(frame.pixels), frame.pixels.shape)
                if any(region is None or region[as_index(box)].any() for box in boxes):
                    around = max(time - _MARGIN, excerpt.start), time + _MARGIN
                    spans[-1:] = merged([*spans[-1:], around])
                if progress:
                    progress(round((time - excerpt.start) * clip.rate), share_done(excerpt, frame))
    except TruncatedError as error:
        truncation = error
    if time is None:
        raise no_frames_error(excerpt)
    # Reading up to a break would raise its error again.
    end = time if truncation else min(time + _INTERVAL, excerpt.start + excerpt.span)
    return Scan([(start, min(stop, end)) for start, stop in spans], end, truncation)
