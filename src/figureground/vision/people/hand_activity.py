"""When each hand moves and when it rests."""

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from figureground.vision.people.identities import TrackedPerson

Span = tuple[float, float, str]  # start and end in seconds, and "movement" or "rest"

# Chosen by hand.
_WINDOW = 0.2  # seconds over which a speed is taken; the network's jitter is faster
_MOVING_SPEED = 0.25  # of the person's mean side a second
_SHORTEST = 0.15  # seconds; a briefer state, or a briefer absence, is taken for noise


@dataclass
class _Hand:
    path: deque[tuple[float, float, float]] = field(default_factory=deque)  # time, x and y
    spans: list[Span] = field(default_factory=list)
    changed_at: float | None = None  # since when its speed has disagreed with the last span

    def add(self, time: float, duration: float, x: float, y: float, size: float) -> None:
        if not self.spans or time - self.spans[-1][1] > _SHORTEST:
            self.path.clear()
            self.spans.append((time, time, "rest"))
            self.changed_at = None
        self.path.append((time, x, y))
        while len(self.path) > 2 and time - self.path[1][0] >= _WINDOW:
            self.path.popleft()
        then, *before = self.path[0]
        distance = float(np.hypot(*np.subtract((x, y), before)))
        state = "movement" if distance > _MOVING_SPEED * size * _WINDOW else "rest"
        start, _, last_state = self.spans[-1]
        self.spans[-1] = start, time + duration, last_state
        middle = (then + time) / 2  # the moment that the speed stands for
        if state == last_state:
            self.changed_at = None
        elif self.changed_at is None:
            self.changed_at = middle
        elif middle - self.changed_at >= _SHORTEST:
            change = self.changed_at if self.changed_at - start >= _SHORTEST else start
            self.spans[-1:] = [(start, change, last_state)] if change > start else []
            self.spans.append((change, time + duration, state))
            self.changed_at = None


class HandActivity:
    """Divides the time that each hand is in view into movement and rest."""

    def __init__(self) -> None:
        self._hands: dict[tuple[int, str], _Hand] = defaultdict(_Hand)

    def update(self, people: Iterable[TrackedPerson], time: float, duration: float) -> None:
        for person in people:
            size = float(np.sqrt(person.box[2] * person.box[3]))
            for side, palm in ("left", person.left_palm), ("right", person.right_palm):
                hand = self._hands[person.id, side]
                if palm:
                    hand.add(time, duration, palm.x, palm.y, size)

    def tiers(self) -> dict[str, list[Span]]:
        """The spans of each hand so far, under a name such as "person 1 left hand"."""
        return {
            f"person {person} {side} hand": [
                span for span in hand.spans if span[1] - span[0] >= _SHORTEST
            ]
            for (person, side), hand in sorted(self._hands.items())
        }
