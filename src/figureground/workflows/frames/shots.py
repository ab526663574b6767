"""Running a job that knows one scene over footage that has several."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from figureground._core.types import Pixels
from figureground.media import Excerpt, Frame
from figureground.vision.shots import ShotDetector, Transition


@dataclass(frozen=True)
class Shot:
    """The frames of an excerpt up to its first cut, which can be read any number of times."""

    excerpt: Excerpt

    def __iter__(self) -> Iterator[Pixels]:
        detector = ShotDetector()
        for frame in self.excerpt:
            if detector.update(frame) is Transition.CUT:
                return
            yield frame


class PerShot[Method]:
    """What `prepare` makes of the footage from the start of each shot on."""

    def __init__(self, excerpt: Excerpt, prepare: Callable[[Excerpt], Method]) -> None:
        self._excerpt = excerpt
        self._prepare = prepare
        self._detector = ShotDetector()
        self._method = prepare(excerpt)

    def for_frame(self, frame: Frame) -> Method:
        """Give it every frame, in order."""
        if self._detector.update(frame.pixels) is Transition.CUT:
            self._method = self._prepare(replace(self._excerpt, start=float(frame.time)))
        return self._method
