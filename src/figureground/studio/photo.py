"""The photo on the studio's table, and its cut."""

import threading

from figureground._core.types import Mask, PathLike, Pixels
from figureground.cutout import GrabCut
from figureground.files.strokes import parse_drawing
from figureground.media import read_image
from figureground.media.images import on_black
from figureground.workflows.cut import cut_out, present, start_cut


class Photo:
    """The page sends its whole drawing each time; only what has changed is cut again."""

    def __init__(self, path: PathLike) -> None:
        self._rgba = read_image(path, alpha=True)
        self.pixels = on_black(self._rgba)
        self._lock = threading.Lock()
        self._box = list[float]()
        self._grab: GrabCut | None = None

    def mask(self, drawing: bytes) -> Mask:
        """The object that a drawing in JSON marks."""
        with self._lock:
            return self._follow(drawing).mask & (self._rgba[..., 3] > 0)

    def result(
        self, drawing: bytes, soft: bool, background: str | None, alpha_only: bool
    ) -> Pixels:
        """What `figureground cut` would write."""
        with self._lock:
            found = cut_out(self.pixels, self._follow(drawing), soft)
        return present(self._rgba, found, background, alpha_only)

    def _follow(self, drawing: bytes) -> GrabCut:
        box, strokes = parse_drawing(drawing, self.pixels.shape[1], len(self.pixels))
        if self._grab is None or (box or []) != self._box:
            self._grab = start_cut(self.pixels, box)
            self._box = box or []
        while (done := self._grab.strokes) != strokes[: len(done)]:
            self._grab.undo()
        for stroke in strokes[len(done) :]:
            self._grab.add(stroke)
        return self._grab
