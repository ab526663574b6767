"""Following each figure from mask to mask."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from figureground.gait.silhouettes import Silhouette, binarise, find_silhouettes

_PATIENCE = 40  # frames for which a figure may be hidden
_LONGEST = 1500  # frames; a longer track is handed over in pieces


@dataclass
class Track:
    """One walker's silhouettes and their frame numbers, less those in which another overlaps."""

    walker: int
    frames: list[int] = field(default_factory=list)
    silhouettes: list[Silhouette] = field(default_factory=list)

    def miss(self, figure: Silhouette, frame: int) -> float:
        """How far `figure` is from where this walker should be, in the walker's heights."""
        back = max(len(self.frames) - 10, 0)
        last, (_, top, _, height) = self.silhouettes[-1], self.silhouettes[-1].box
        speed = (last.x - self.silhouettes[back].x) / max(self.frames[-1] - self.frames[back], 1)
        x, (left, y, width, tall) = last.x + speed * (frame - self.frames[-1]), figure.box
        aside = max(left - x, x - left - width, 0) + 0.2 * abs(x - figure.x)
        return (aside + max(abs(top + height / 2 - y - tall / 2) - tall / 4, 0)) / max(height, tall)


def follow(masks: Iterable[ArrayLike]) -> Iterator[Track]:
    """A track for each figure, as each ends."""
    tracks: list[Track] = []
    walkers = 0
    for frame, mask in enumerate(masks):
        figures = find_silhouettes(binarise(mask))
        claims: list[list[Track]] = [[] for _ in figures]
        for track in tracks:
            misses = [track.miss(figure, frame) for figure in figures]
            if min(misses, default=1) < 0.3:
                claims[int(np.argmin(misses))].append(track)
        for figure, claimants in zip(figures, claims, strict=True):
            # Only a like figure of some standing can hide in another; a scrap does not.
            rivals = [
                one
                for one in claimants
                if len(one.frames) > 5 and one.silhouettes[-1].box[3] > 0.6 * figure.box[3]
            ]
            if len(rivals) > 1:
                continue
            if not claimants:
                tracks.append(Track(walkers := walkers + 1))
            owner = max(rivals or claimants or tracks[-1:], key=lambda one: len(one.frames))
            owner.frames.append(frame)
            owner.silhouettes.append(figure)
        yield from (one for one in tracks if frame - one.frames[-1] > _PATIENCE)
        tracks = [one for one in tracks if frame - one.frames[-1] <= _PATIENCE]
        for track in (one for one in tracks if one.frames[-1] - one.frames[0] >= _LONGEST):
            yield Track(track.walker, track.frames[:-10], track.silhouettes[:-10])
            del track.frames[:-10], track.silhouettes[:-10]
    yield from tracks
