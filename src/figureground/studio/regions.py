"""Paint on any frames of a clip, as the stills of its first frame that `matte` takes."""

from collections.abc import Sequence
from contextlib import closing
from copy import deepcopy
from pathlib import Path
from typing import NamedTuple

import numpy as np

from figureground._core.types import Homography, Pixels
from figureground.matting.scales import working_ratios
from figureground.media import Clip
from figureground.media.images import encode_png
from figureground.studio.documents import Document
from figureground.studio.playhead import Playhead
from figureground.studio.settings import RegionStroke
from figureground.vision.camera import CameraTracker, transform_points
from figureground.vision.resample import at_scale, shrink
from figureground.vision.shots import same_scene
from figureground.workflows.matting.garbage_mattes import GarbageMattes

_LABELS = {"keep": 1, "drop": 2}
_OUT_OF_VIEW = (
    "The paint at {:.2f} s does nothing: the first frame does not show that scene. Press "
    "“Start here” in that scene, and export it by itself."
)


class Stills(NamedTuple):
    """The file of each kind of region, if there is one, and what is wrong with the paint."""

    keep: list[Path]
    drop: list[Path]
    warnings: list[str]


class Regions:
    """The paint on the part of a clip that begins at `start`."""

    def __init__(self, document: Document, clip: Clip, start: float) -> None:
        self.start = start
        self._document = document
        self._clip = clip
        self._first = self._frame_at(start)
        self._to_first: dict[float, Homography | None] = {start: np.eye(3)}
        self._strokes: Sequence[RegionStroke] = []
        self.stills = Stills([], [], [])
        self._unmoved = self._following = GarbageMattes([], [], self._first)

    def paint(self, strokes: Sequence[RegionStroke]) -> None:
        """Put these in place of the last."""
        if strokes != self._strokes:
            self.stills = self._stills_of(strokes)
            self._unmoved = GarbageMattes([*self.stills.keep], [*self.stills.drop], self._first)
            self._following = deepcopy(self._unmoved)
            self._strokes = strokes

    def apply(self, frame: Pixels, rgba: Pixels, *, follows: bool) -> Pixels:
        """As `GarbageMattes` does. The camera is found afresh unless the frame `follows`."""
        if not follows:
            self._following = deepcopy(self._unmoved)
        return self._following.apply(frame, rgba)

    def _stills_of(self, strokes: Sequence[RegionStroke]) -> Stills:
        """Later paint covers earlier."""
        canvas = np.zeros(self._first.shape[:2], np.uint8)
        warnings = {}
        for line in strokes:
            if line.time not in self._to_first:
                self._to_first[line.time] = self._locate(self._frame_at(line.time))
            if (to_first := self._to_first[line.time]) is None:
                warnings[line.time] = _OUT_OF_VIEW.format(line.time)
                continue
            stroke = line.stroke(keep=line.label == "keep")
            points = transform_points(to_first, np.array(stroke.points, np.float32))
            zoom = float(np.sqrt(abs(np.linalg.det(to_first[:2, :2] / to_first[2, 2]))))
            moved = stroke._replace(points=points.tolist(), radius=zoom * stroke.radius)
            moved.draw(canvas, _LABELS[line.label])
        return Stills(
            self._files(canvas, "keep"), self._files(canvas, "drop"), [*warnings.values()]
        )

    def _files(self, canvas: Pixels, label: str) -> list[Path]:
        painted = canvas == _LABELS[label]
        if not painted.any():
            return []
        name = f"{self._clip.path.stem}-{label}.png"
        return [self._document.attach_made(name, encode_png(255 * painted.view(np.uint8)))]

    def _frame_at(self, time: float) -> Pixels:
        with closing(Playhead(self._clip)) as playhead:
            return playhead.go_to(time).pixels

    def _locate(self, frame: Pixels) -> Homography | None:
        ratio = working_ratios(self._clip.width, self._clip.height)[0]
        reference = shrink(self._first, ratio)
        small = shrink(frame, ratio)
        found = CameraTracker(reference, search_every=1).locate(small, np.eye(3), [None])
        if found is not None:
            return at_scale(found, ratio)
        return np.eye(3) if same_scene(reference, small) else None  # a plain wall has no corners
