import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from figureground import InputError, UsageError
from figureground._core.archive import write_archive
from figureground.gait import Gallery, RegularisedDiscriminant, Walker, find_walks


@cache
def walk(person, take=0, condition="normal"):
    return find_walks(Walker(person).masks(take, condition=condition, view=90 + 180 * (take % 2)))[
        0
    ]


def gallery_of(count, takes=1, **options):
    gallery = Gallery(**options)
    for person in range(count):
        gallery.enroll(f"p{person}", [walk(person, take) for take in range(takes)])
    return gallery


@pytest.mark.parametrize("count", [1, 2, 8])
def test_one_walk_is_enough_and_strangers_are_unknown(count):
    gallery = gallery_of(count)
    assert [gallery.identify(walk(one, 2)) for one in range(count)] == list(gallery.people)
    assert sum(gallery.identify(walk(one)) is not None for one in range(20, 32)) <= 1


@pytest.mark.parametrize(
    ("method", "condition"), [("strips", "bag"), ("strips", "coat"), ("paper", "normal")]
)
def test_the_right_person_ranks_first(method, condition):
    gallery = gallery_of(8, 2, method=method)
    assert sum(gallery.rank(walk(one, 2, condition))[0].name == f"p{one}" for one in range(8)) >= 7


def test_masks_are_taken_directly_and_a_name_in_any_case():
    gallery = Gallery()
    assert gallery.enroll("Zoë", Walker(0).masks()) == 1
    assert gallery.enroll(" ZOE\u0308", Walker(0).masks()) == 0
    assert gallery.people == {"Zoë": 1} and gallery.rank(Walker(0).masks(1))[0].name == "Zoë"
    with pytest.raises(UsageError, match="stranger"):
        gallery.enroll("Unknown", walk(0))
    with pytest.raises(InputError, match="empty"):
        Gallery().rank(walk(0))


def test_a_removed_person_leaves_the_file_as_if_never_enrolled(tmp_path):
    gallery_of(3).save(tmp_path / "had.npz")
    with Gallery.editing(tmp_path / "had.npz") as gallery:
        gallery.remove("P2")
    gallery_of(2).save(tmp_path / "never.npz")
    with np.load(tmp_path / "had.npz") as had, np.load(tmp_path / "never.npz") as never:
        np.testing.assert_equal(dict(had), dict(never))
    assert Gallery.load(tmp_path / "had.npz").rank(walk(1, 2))[0].name == "p1"
    assert sys.platform == "win32" or (tmp_path / "had.npz").stat().st_mode & 0o077 == 0


def test_enrolments_at_once_and_a_crash_lose_nothing(tmp_path):
    def enrol(person):
        with Gallery.editing(tmp_path / "g.npz") as gallery:
            gallery.enroll(f"p{person}", walk(person))

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(enrol, range(6)))
    with pytest.raises(KeyboardInterrupt), Gallery.editing(tmp_path / "g.npz") as gallery:
        gallery.remove("p0")
        raise KeyboardInterrupt
    assert len(Gallery.load(tmp_path / "g.npz").people) == 6


@pytest.mark.parametrize(
    ("kind", "version", "message"),
    [
        ("gait gallery", 2, "newer"),
        ("gait gallery", 1, "damaged"),
        ("matting model", 1, "not a gait"),
    ],
)
def test_a_wrong_file_is_named(tmp_path, kind, version, message):
    write_archive(tmp_path / "g.npz", kind, version, {}, {})
    with pytest.raises(InputError, match=message):
        Gallery.load(tmp_path / "g.npz")


@parametrize_with_checks([RegularisedDiscriminant()])
def test_the_discriminant_is_a_scikit_learn_estimator(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or one of the checks skips itself
    check(estimator)


def test_the_discriminant_solves_the_regularised_eigenproblem():
    samples, classes = np.random.default_rng(0).normal(size=(12, 40)), np.arange(12) % 3
    means = np.array([samples[classes == one].mean(0) for one in classes])
    within, between = (part.T @ part for part in (samples - means, means - samples.mean(0)))
    within += within.trace() / 9 * np.eye(40)
    axes = RegularisedDiscriminant().fit(samples, classes).components_.T
    largest = np.sort(np.linalg.eigvals(np.linalg.solve(within, between)).real)[:-3:-1]
    np.testing.assert_allclose(between @ axes, within @ axes * largest, atol=1e-8)
