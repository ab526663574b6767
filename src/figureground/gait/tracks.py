"""Following each figure from mask to mask."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from figureground.gait.silhouettes import Silhouette, binarise, find_silhouettes

# Chosen by hand.
_MOST_MISSED = 40  # frames for which a figure may be hidden
_LONGEST = 1500  # frames; a longer track is handed over in pieces
_HISTORY = 10  # frames over which a walker's speed is taken
_GATE = 0.3  # heights between a track's prediction and a figure that may continue it
_CENTRE_WEIGHT = 0.2  # of the distance to the figure's centre, beside that to its box
_CONFIRMED = 5  # frames, after which a track is more than noise
_LIKE_HEIGHT = 0.6  # of a figure's height; a shorter walker is not taken to be merged in it


@dataclass
class Track:
    """One walker's silhouettes and their frame numbers, less those in which another overlaps."""

    walker: int
    frames: list[int] = field(default_factory=list)
    silhouettes: list[Silhouette] = field(default_factory=list)

    def distance(self, figure: Silhouette, frame: int) -> float:
        """How far `figure` is from where this walker should be, in the walker's heights."""
        last = self.silhouettes[-1]
        back = max(len(self.frames) - _HISTORY, 0)
        speed = (last.x - self.silhouettes[back].x) / max(self.frames[-1] - self.frames[back], 1)
        x = last.x + speed * (frame - self.frames[-1])
        _, top, _, height = last.box
        left, y, width, tall = figure.box
        across = max(left - x, x - left - width, 0) + _CENTRE_WEIGHT * abs(x - figure.x)
        down = max(abs(top + height / 2 - y - tall / 2) - tall / 4, 0)
        return (across + down) / max(height, tall)


def track_figures(masks: Iterable[ArrayLike]) -> Iterator[Track]:
    """A track for each figure, as each ends."""
    tracks: list[Track] = []
    walkers = 0
    for frame, mask in enumerate(masks):
        figures = find_silhouettes(binarise(mask))
        matches: list[list[Track]] = [[] for _ in figures]
        for track in tracks:
            distances = [track.distance(figure, frame) for figure in figures]
            if min(distances, default=1) < _GATE:
                matches[int(np.argmin(distances))].append(track)
        for figure, matched in zip(figures, matches, strict=True):
            least = _LIKE_HEIGHT * figure.box[3]
            confirmed = [
                one
                for one in matched
                if len(one.frames) > _CONFIRMED and one.silhouettes[-1].box[3] > least
            ]
            if len(confirmed) > 1:  # one walker occludes another
                continue
            if not matched:
                tracks.append(Track(walkers := walkers + 1))
            owner = max(confirmed or matched or tracks[-1:], key=lambda one: len(one.frames))
            owner.frames.append(frame)
            owner.silhouettes.append(figure)
        yield from (one for one in tracks if frame - one.frames[-1] > _MOST_MISSED)
        tracks = [one for one in tracks if frame - one.frames[-1] <= _MOST_MISSED]
        for track in (one for one in tracks if one.frames[-1] - one.frames[0] >= _LONGEST):
            yield Track(track.walker, track.frames[:-_HISTORY], track.silhouettes[:-_HISTORY])
            del track.frames[:-_HISTORY], track.silhouettes[:-_HISTORY]
    yield from tracks
