"""Knowing, in any frame of a clip, the people who were clicked in others."""

import math
import pickle
import time as clock
import zlib
from bisect import bisect_right
from collections.abc import Generator, Iterator
from contextlib import closing, suppress

from figureground._core.errors import TruncatedError
from figureground.media import Clip, Excerpt
from figureground.studio.editor import Unready, middle_of
from figureground.studio.messages import Refusal
from figureground.studio.playhead import time_of
from figureground.studio.settings import Place, Settings
from figureground.vision import PersonModel, TrackedPerson
from figureground.workflows.drawn_cut import person_at
from figureground.workflows.frames.tables import with_people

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
        self._people: list[bytes] = []  # compressed, since a long clip has a great many masks
        self._deadline = 0.0

    def in_frame(self, settings: Settings, time: float) -> tuple[list[TrackedPerson], set[int]]:
        """The people in the frame at `time`, and the ids of those who are chosen."""
        self._prepare(settings, time)
        return self._people_at(time), {self._id_of(place) for place in settings.subjects}

    def toggled(self, settings: Settings, click: Place) -> list[Place]:
        """The choice with the person at `click` added, or else taken away."""
        self._prepare(settings, click.time)
        person = person_at(self._people_at(click.time), click.x, click.y)
        if person is None:
            raise Refusal("Nobody is there. Click on a person, or use “Keep” for other things.")
        others = [place for place in settings.subjects if self._id_of(place) != person.id]
        is_new = len(others) == len(settings.subjects)
        return [*others, _place_on(person, click.time)] if is_new else others

    def in_trimmed_part(self, settings: Settings) -> list[Place]:
        """The choice as places in the part that is exported, which is all that a job sees."""
        end = settings.end or math.inf
        places = [place for place in settings.subjects if settings.start <= place.time < end]
        if outside := [place for place in settings.subjects if place not in places]:
            self._prepare(settings, settings.start)
            for place in outside:
                sightings = self._entrance(self._id_of(place), settings.start, end)
                if clearest := max(sightings, key=lambda one: one[0].mask.sum(), default=None):
                    places.append(_place_on(*clearest))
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
        self._people.clear()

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

    def _tracked_from(self, start: float) -> Generator[tuple[float, list[TrackedPerson]]]:
        tracked = with_people(self._clip.timed(start), Excerpt(self._clip, start), self._model)
        with closing(tracked), suppress(TruncatedError):
            yield from ((time_of(frame), people) for frame, people in tracked)

    def _track_to(self, time: float) -> None:
        while not self._times or self._times[-1] < time:
            if self._times and clock.monotonic() > self._deadline:
                raise Unready(f"Following the people: {self._times[-1]:.1f} of {time:.1f} s…")
            if (found := next(self._tracking, None)) is None:
                return
            self._times.append(found[0])
            self._people.append(zlib.compress(pickle.dumps(found[1]), 1))

    def _people_at(self, time: float) -> list[TrackedPerson]:
        self._track_to(time)
        index = bisect_right(self._times, time) - 1
        return pickle.loads(zlib.decompress(self._people[index])) if index >= 0 else []

    def _id_of(self, place: Place) -> int:
        if person := person_at(self._people_at(place.time), place.x, place.y):
            return person.id
        raise Refusal(
            f"The person who was clicked at {place.time:.2f} s cannot be found again. Press "
            "“Keep everyone”, and click them in another frame."
        )

    def _entrance(self, id: int, start: float, end: float) -> Iterator[tuple[TrackedPerson, float]]:
        """The first sightings of someone from `start` on, with their times."""
        self._track_to(start)
        index = max(bisect_right(self._times, start) - 1, 0)
        while index < len(self._times) and (time := self._times[index]) < end:
            for person in self._people_at(time):
                if person.id == id and time >= start:
                    end = min(end, time + _ENTRANCE)
                    yield person, time
            self._track_to(math.nextafter(time, math.inf))
            index += 1


def _place_on(person: TrackedPerson, time: float) -> Place:
    x, y = middle_of(person.mask)
    return Place(x=x, y=y, time=time)
