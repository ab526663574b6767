"""The usual tests on CASIA's gait data sets."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from figureground._core.types import Floats

_IMPOSTORS = 20  # about so many wrong people's distances are kept of each probe, for the ROC


class Take(NamedTuple):
    """One recorded walk. Sets A and C have one condition or one view only."""

    person: str
    condition: str
    number: int
    view: str


class Matcher(Protocol):
    def distances(self, energies: Floats) -> Floats:
        """(probes, people)."""


@dataclass
class ProbeResults:
    """One row's probes: each one's rank from 1, and distances to the right and wrong people.

    A probe in which no walk was found has an infinite rank.
    """

    ranks: list[float] = field(default_factory=list)
    genuine: list[float] = field(default_factory=list)
    impostor: list[float] = field(default_factory=list)

    def within(self, rank: int) -> float:
        """The share of probes whose person is among the first `rank`."""
        return float(np.mean(np.array(self.ranks) <= rank))


def evaluate(
    data_set: str,
    energies: dict[Take, Floats | None],
    make_matcher: Callable[[Floats, NDArray[np.int64]], Matcher],
) -> dict[str, ProbeResults]:
    """The results for each row of the set's table. `make_matcher` takes energies and labels."""
    rows: dict[str, ProbeResults] = {}
    for enrolled, probes in _trials(data_set, sorted(energies)):
        known = [(take.person, image) for take in enrolled if (image := energies[take]) is not None]
        if not known:
            continue
        people, labels = np.unique([person for person, _ in known], return_inverse=True)
        matcher = make_matcher(np.stack([image for _, image in known]), labels)
        columns = {person: column for column, person in enumerate(people.tolist())}
        found = {take: image for take in probes if (image := energies[take]) is not None}
        distances = matcher.distances(np.stack([*found.values()])) if found else ()
        table = dict(zip(found, distances, strict=True))
        for take, names in probes.items():
            for row in (rows.setdefault(name, ProbeResults()) for name in names):
                if take not in table or take.person not in columns:
                    row.ranks.append(np.inf)
                    continue
                genuine = table[take][columns[take.person]]
                impostors = np.delete(table[take], columns[take.person])
                row.ranks.append(1 + int(np.count_nonzero(impostors <= genuine)))
                row.genuine.append(float(genuine))
                row.impostor += impostors[:: 1 + len(impostors) // _IMPOSTORS].tolist()
    return dict(sorted(rows.items()))


def _trials(data_set: str, takes: list[Take]) -> Iterator[tuple[list[Take], dict[Take, list[str]]]]:
    """Each gallery, and its probes with the rows that they count in."""
    views = sorted({take.view for take in takes})
    if data_set == "A":
        for view, pair in product(views, combinations(range(1, 5), 2)):
            own = [take for take in takes if take.view == view]
            probes = {
                take: [f"view {view}", "all views"] for take in own if take.number not in pair
            }
            yield [take for take in own if take.number in pair], probes
        return
    normal, most = ("nm", 4) if data_set == "B" else ("fn", 1)
    enrolled = {take for take in takes if take.condition == normal and take.number <= most}
    for view in views:
        probes = {take: _rows(take, view) for take in takes if take not in enrolled}
        yield sorted(take for take in enrolled if take.view == view), probes


def _rows(take: Take, view: str) -> list[str]:
    if not view:
        return [take.condition]
    if take.view != view:
        return [f"{take.condition}, across views"]
    return [f"{take.condition}, same view", f"{take.condition}, view {view}"]
