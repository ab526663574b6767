"""Knowing, in any frame of a clip, the people who were clicked in others."""

import math
import time as clock
from bisect import bisect_left, bisect_right
from collections.abc import Generator
from contextlib import closing, suppress

import numpy as np

from figureground._core.errors import TruncatedError
from figureground.media import Clip, Excerpt
from figureground.studio.editor import Unready
from figureground.studio.messages import Refusal
from figureground.studio.playhead import TIME_DIGITS
from figureground.studio.settings import Place, Settings
from figureground.vision import PersonModel
from figureground.workflows.frames.id_maps import IdMap, id_maps

_PATIENCE = 0.5  # seconds of tracking in one request
_ENTRANCE = 1  # seconds after their first frame, in which the clearest view of someone is sought


class Subjects:
    """Tracks the people of a clip as far as is asked. Any method may raise `Unready`."""

    def __init__(self, clip: Clip, model: PersonModel) -> None:
        self._clip = clip
        self._model = model
        self._start = math.inf
        self._tracking = self._tracked_from(0)
        self._times: list[float] = []
        self._maps: list[bytes] = []  # packed, since a long clip has a great many
        self._deadline = 0.0

    def in_frame(self, settings: Settings, time: float) -> tuple[IdMap, set[int]]:
        """The people in the frame at `time`, and the ids of those who are chosen."""
        self._prepare(settings, time)
        return self._map_at(time), {self._id_of(place) for place in settings.subjects}

    def toggled(self, settings: Settings, click: Place) -> list[Place]:
        """The choice with the person at `click` added, or else taken away."""
        self._prepare(settings, click.time)
        id_map = self._map_at(click.time)
        person = id_map.id_at(click.x, click.y)
        if person is None:
            raise Refusal("Nobody is there. Click on a person, or use “Keep” for other things.")
        others = [place for place in settings.subjects if self._id_of(place) != person]
        is_new = len(others) == len(settings.subjects)
        return [*others, _place_on(person, id_map)] if is_new else others

    def in_trimmed_part(self, settings: Settings) -> list[Place]:
        """The choice as places in the part that is exported, which is all that a job sees."""
        end = settings.end or math.inf
        places = [place for place in settings.subjects if settings.start <= place.time < end]
        if outside := [place for place in settings.subjects if place not in places]:
            self._prepare(settings, settings.start)
            for place in outside:
                person = self._id_of(place)
                if clearest := self._clearest_entrance(person, settings.start, end):
                    places.append(_place_on(person, clearest))
            if not places:
                raise Refusal(
                    "Nobody who is chosen appears in the trimmed part. Click someone in it, or "
                    "press “Keep everyone”."
                )
        return places

    def close(self) -> None:
        self._tracking.close()
        self._start = math.inf
        self._times.clear()
        self._maps.clear()

    def _prepare(self, settings: Settings, time: float) -> None:
        """Start a request that needs the frame at `time`, and those that were clicked."""
        self._deadline = clock.monotonic() + _PATIENCE
        earliest = min([time, *(place.time for place in settings.subjects)])
        is_near = bool(self._times) and earliest <= self._times[-1] + _ENTRANCE
        if self._start <= earliest and (settings.subjects or is_near):
            return
        # A first click need not wait for all that comes before it; but going back starts over once.
        goes_back = settings.subjects and self._times
        self.close()
        self._start = min(earliest, settings.start) if goes_back else earliest
        self._tracking = self._tracked_from(self._start)

    def _tracked_from(self, start: float) -> Generator[IdMap]:
        with closing(self._clip.timed(start)) as frames, suppress(TruncatedError):
            yield from id_maps(frames, Excerpt(self._clip, start), self._model)

    def _track_to(self, time: float) -> None:
        while not self._times or self._times[-1] < time:
            if self._times and clock.monotonic() > self._deadline:
                raise Unready(f"Following the people: {self._times[-1]:.1f} of {time:.1f} s…")
            if (id_map := next(self._tracking, None)) is None:
                return
            self._times.append(round(id_map.time, TIME_DIGITS))
            self._maps.append(id_map.pack())

    def _map_at(self, time: float) -> IdMap:
        self._track_to(time)
        if index := bisect_right(self._times, time):
            return IdMap.unpack(self._maps[index - 1])
        return IdMap.of_people([], (self._clip.height, self._clip.width))

    def _id_of(self, place: Place) -> int:
        if person := self._map_at(place.time).id_at(place.x, place.y):
            return person
        raise Refusal(
            f"The person who was clicked at {place.time:.2f} s cannot be found again. Press "
            "“Keep everyone”, and click them in another frame."
        )

    def _clearest_entrance(self, person: int, start: float, end: float) -> IdMap | None:
        """Of someone's first frames from `start` on, the one that shows the most of them."""
        self._track_to(start)
        index = bisect_left(self._times, start)
        clearest = None
        largest = 0
        while index < len(self._times) and (time := self._times[index]) < end:
            id_map = self._map_at(time)
            if (size := np.count_nonzero(id_map.ids == person)) > largest:
                end = min(end, time + _ENTRANCE)
                clearest = id_map
                largest = int(size)
            self._track_to(math.nextafter(time, math.inf))
            index += 1
        return clearest


def _place_on(person: int, id_map: IdMap) -> Place:
    x, y = id_map.middles()[person]
    return Place(x=x, y=y, time=round(id_map.time, TIME_DIGITS))
