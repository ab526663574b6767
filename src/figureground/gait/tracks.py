"""Each walker's silhouettes through time. The tracker says whose each one is."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from figureground._core.types import Box
from figureground.gait.silhouettes import Silhouette, binarise, find_silhouettes
from figureground.vision import association
from figureground.vision.boxes import area, iou, shared_area
from figureground.vision.detections import Detection

# Chosen by hand.
_MOST_MISSED = 40  # frames for which a walker may be out of view
_LONGEST = 1500  # frames; a longer track is handed over in pieces
_OVERLAP = 0.3  # of the smaller of a walker's box and a figure's, if that figure shows them
_OWN_HEIGHT = 0.8  # of a figure's height; if its walker has less, it holds a bicycle or the like
_LIKE_HEIGHT = 0.6  # of a walker's height; someone shorter hardly changes their outline

_SOLID = np.ones((1, 1), bool)

type _Claim = tuple[Silhouette, list[association.Track]]


@dataclass
class Track:
    """One walker's silhouettes and their frame numbers, less those in which another overlaps."""

    walker: int
    last_seen: int = 0
    frames: list[int] = field(default_factory=list)
    silhouettes: list[Silhouette] = field(default_factory=list)


def track_figures(masks: Iterable[ArrayLike]) -> Iterator[Track]:
    """A track for each figure, as each ends. Someone who returns gets a new one."""
    tracks: dict[association.Track, Track] = {}
    walkers = count(1)
    for frame, seen in enumerate(_followed(masks)):
        for key, figure in seen.items():
            if key not in tracks:
                tracks[key] = Track(next(walkers))
            tracks[key].last_seen = frame
            tracks[key].frames.append(frame)
            tracks[key].silhouettes.append(figure)
        for key, track in list(tracks.items()):
            if frame - track.last_seen > _MOST_MISSED:
                yield tracks.pop(key)
            elif track.frames and frame - track.frames[0] >= _LONGEST:
                tracks[key] = Track(track.walker, track.last_seen)
                yield track
    yield from tracks.values()


def _followed(masks: Iterable[ArrayLike]) -> Iterator[dict[association.Track, Silhouette]]:
    """The figures of each frame that show one walker alone, by the tracker's track."""
    tracks = association.Tracks(smallest_still=0, remembers=False)
    for frame, mask in enumerate(masks):
        now = frame * association.LONGEST_OCCLUSION / _MOST_MISSED  # masks have no clock
        figures = find_silhouettes(binarise(mask))
        expected = {track: track.predicted_box(now) for track in tracks.current if track.id}
        apart = [figure for figure, owners in _claims(figures, expected) if len(owners) < 2]
        found = [Detection(_steady_box(figure), _SOLID) for figure in apart]
        boxes = {track: track.last.box for track in tracks.update(None, found, now)}
        yield {
            owners[0]: figure
            for figure, owners in _claims(apart, boxes)
            if len(owners) == 1 and boxes[owners[0]][3] > _OWN_HEIGHT * figure.box[3]
        }


def _steady_box(figure: Silhouette) -> Box:
    """Centred on the trunk, whose pace is even while the legs swing."""
    _, y, width, height = figure.box
    return round(figure.x - width / 2), y, width, height


def _claims(figures: list[Silhouette], boxes: Mapping[association.Track, Box]) -> list[_Claim]:
    """Each figure, with those whose boxes it fits best."""
    claims: list[_Claim] = [(figure, []) for figure in figures]
    for key, box in boxes.items() if figures else ():
        figure, owners = max(claims, key=lambda claim: iou(claim[0].box, box))
        if shared_area(figure.box, box) > _OVERLAP * min(area(figure.box), area(box)):
            owners.append(key)
    for _, owners in claims:
        tallest = max((boxes[key][3] for key in owners), default=0)
        owners[:] = [key for key in owners if boxes[key][3] > _LIKE_HEIGHT * tallest]
    return claims
