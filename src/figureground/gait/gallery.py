"""People's walks under their names, and the file that keeps them."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

import cv2
import numpy as np
from filelock import FileLock
from numpy.typing import ArrayLike, NDArray

from figureground._core.archive import read_archive, write_archive
from figureground._core.errors import InputError, OutputError, UsageError
from figureground._core.files import remove_drafts
from figureground._core.types import Floats, PathLike, Pixels
from figureground.gait.paper import PaperMatcher
from figureground.gait.silhouettes import HEIGHT, WIDTH
from figureground.gait.strangers import calibrate
from figureground.gait.strips import StripMatcher
from figureground.gait.walks import Walk, find_walks, main_walks

Method = Literal["strips", "paper"]
WalkLike = Walk | list[Walk] | tuple[Walk, ...] | Iterable[ArrayLike]

UNKNOWN = "unknown"
MATCHERS = {"strips": StripMatcher, "paper": PaperMatcher}
_KIND, _VERSION = "gait gallery", 1
_LONGEST_NAME = 200
_SAME_WALK = 0.25  # levels; two copies of a clip differ less in mean energy. Chosen by hand.


class Candidate(NamedTuple):
    """An enrolled person, as compared with a walk.

    Attributes
    ----------
    name
        As it was first enrolled.
    distance
        From the walk to theirs; less is more alike.
    is_match
        Whether that is near enough for the walker to be this person.
    """

    name: str
    distance: float
    is_match: bool


class Gallery:
    """Enrolled people. This is biometric data: enrol only those who have agreed.

    Wherever a walk is wanted, pass a clip's (H, W) masks, or results of `find_walks`.

    Parameters
    ----------
    method
        "strips", our own, or "paper". It ranks; who is a stranger is always judged by "strips".

    References
    ----------
    Li and Wang, Computer Engineering and Design 37(5), 2016, for "paper"; see docs/gait.md.

    Examples
    --------
    >>> gallery = Gallery()
    >>> gallery.enroll("Ada", Walker(0).masks())
    1
    >>> gallery.identify(Walker(0).masks(take=2))
    'Ada'
    """

    def __init__(self, *, method: Method = "strips") -> None:
        if method not in MATCHERS:
            raise UsageError(f"`method` is strips or paper, not {method!r}.")
        self._method = method
        self._walks: list[tuple[str, Pixels]] = []

    @property
    def people(self) -> dict[str, int]:
        """The number of walks under each name, in the names' order."""
        return dict(sorted(Counter(name for name, _ in self._walks).items()))

    def enroll(self, name: str, walk: WalkLike) -> int:
        """Add one person's walks, and say how many were new. Another's walk is refused.

        So are masks with several walkers: pick from `find_walks`, and pass those walks.
        """
        name = self._spelling(check_name(name))
        own = [image for owner, image in self._walks if owner == name]
        walks = _walks_of(walk, _only_walker)
        images = (np.rint(255 * one.energy).astype(np.uint8) for one in walks)
        new = [one for one in images if not any(np.array_equal(one, other) for other in own)]
        for owner, other in self._walks:
            if owner != name and any(_is_same_walk(one, other) for one in new):
                raise InputError(
                    f"this walk is enrolled already, as {owner}; remove the wrong name."
                )
        self._change([*self._walks, *((name, image) for image in new)])
        return len(new)

    def remove(self, name: str) -> None:
        """Forget a person. Nothing that was fitted to them is kept."""
        name = self._spelling(name)
        if name not in self.people:
            raise UsageError(f"{name!r} is not enrolled; `gait list` shows who is.")
        self._change([walk for walk in self._walks if walk[0] != name])

    def rank(self, walk: WalkLike, *, threshold: float | None = None) -> list[Candidate]:
        """Everyone enrolled, nearest first. By default the threshold is the gallery's own."""
        if not self._walks:
            raise InputError("the gallery is empty; enrol someone first.")
        walks = _walks_of(walk, main_walks)
        energies = np.stack([one.energy for one in walks])
        weights = [one.size for one in walks]
        distances = by_strips = np.average(self._strips.distances(energies), 0, weights)
        if self._method == "paper":
            distances = np.average(self._paper.distances(energies), 0, weights)
        limit = self.threshold if threshold is None else threshold
        names = self._numbered[0]
        return [
            Candidate(names[index], float(distances[index]), bool(by_strips[index] <= limit))
            for index in np.argsort(distances, stable=True)
        ]

    def identify(self, walk: WalkLike, *, threshold: float | None = None) -> str | None:
        """The walker's name, or None for a stranger."""
        best = self.rank(walk, threshold=threshold)[0]
        return best.name if best.is_match else None

    @cached_property
    def threshold(self) -> float:
        """The distance within which a walk is a match, calibrated on the people enrolled."""
        return calibrate(*self._numbered[1:]) if self._walks else 0

    def save(self, path: PathLike) -> None:
        """Write the gallery, private except on Windows. `editing` is safe beside other writers."""
        names = np.array([name for name, _ in self._walks], str)
        energies = np.array([image for _, image in self._walks], np.uint8)
        arrays = {"names": names, "energies": energies.reshape(-1, HEIGHT, WIDTH)}
        write_archive(Path(path), _KIND, _VERSION, {}, arrays, private=True)

    @classmethod
    def load(cls, path: PathLike, *, method: Method = "strips") -> Gallery:
        """Read what `save` wrote."""
        gallery = cls(method=method)
        arrays = read_archive(Path(path), _KIND, _VERSION)[1]
        names, energies = (arrays.get(key, np.empty(0)) for key in ("names", "energies"))
        fits = energies.dtype == np.uint8 and energies.shape == (*names.shape, HEIGHT, WIDTH)
        if not (fits and names.dtype.kind == "U" and names.ndim == 1):
            raise InputError(f"{path}: is damaged; restore a copy, or enrol again in a new file.")
        gallery._walks = list(zip(names.tolist(), energies, strict=True))
        return gallery

    @classmethod
    @contextmanager
    def editing(cls, path: PathLike) -> Iterator[Gallery]:
        """Yield the gallery at `path`, or a new one, and save it; other editors wait their turn."""
        path = Path(path).resolve()
        try:
            with FileLock(path.with_name(f".{path.name}.lock")):
                remove_drafts(path)  # they would keep people who are then removed
                gallery = cls.load(path) if path.exists() else cls()
                yield gallery
                gallery.save(path)
        except OSError as error:
            raise OutputError(
                f"{path}: cannot be written ({error.strerror}); choose another place."
            ) from error

    def _spelling(self, name: str) -> str:
        """The name as it was first enrolled, in whatever letter case it is typed now."""
        name = unicodedata.normalize("NFC", name.strip())
        return next((one for one, _ in self._walks if one.casefold() == name.casefold()), name)

    def _change(self, walks: list[tuple[str, Pixels]]) -> None:
        self._walks = walks
        for fitted in "_numbered", "_strips", "_paper", "threshold":
            self.__dict__.pop(fitted, None)

    @cached_property
    def _numbered(self) -> tuple[list[str], Floats, NDArray[np.int64]]:
        names, labels = np.unique([name for name, _ in self._walks], return_inverse=True)
        energies = np.divide([image for _, image in self._walks], 255, dtype=np.float32)
        return names.tolist(), energies, labels

    @cached_property
    def _strips(self) -> StripMatcher:
        return StripMatcher(*self._numbered[1:])

    @cached_property
    def _paper(self) -> PaperMatcher:
        return PaperMatcher(*self._numbered[1:])


def check_name(name: str) -> str:
    """The name, if someone can be enrolled under it."""
    if not isinstance(name, str) or not 0 < len(name.strip()) <= _LONGEST_NAME or "\0" in name:
        raise UsageError(f"a name is text of 1 to {_LONGEST_NAME} characters, not {name!r}.")
    if name.strip().casefold() == UNKNOWN:
        raise UsageError(f"{UNKNOWN!r} is the answer for a stranger; choose another name.")
    return name


def _walks_of(footage: WalkLike, choose: Callable[[list[Walk]], list[Walk]]) -> list[Walk]:
    if isinstance(footage, Walk):
        return [footage]
    if isinstance(footage, list | tuple) and footage and isinstance(footage[0], Walk):
        return list(footage)
    try:
        return choose(find_walks(footage))  # type: ignore[arg-type]
    except InputError as error:
        raise InputError(f"the footage {error}") from error


def _only_walker(walks: list[Walk]) -> list[Walk]:
    if (count := len({walk.walker for walk in walks})) > 1:
        raise InputError(f"shows several walkers ({count}); pass one's walks from find_walks.")
    return walks


def _is_same_walk(energy: Pixels, other: Pixels) -> bool:
    return bool(cv2.norm(energy, other, cv2.NORM_L1) < _SAME_WALK * energy.size)
