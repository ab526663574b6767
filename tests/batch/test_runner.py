import os
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context

import pytest
from chores import fail, note, wait_for
from hypothesis import given
from hypothesis import strategies as st

from figureground import InputError
from figureground.batch.attempts import Task
from figureground.batch.runner import Runner, in_order


@pytest.fixture
def diary(tmp_path):
    return tmp_path / "diary"


def chore(diary, name, **options):
    return Task(name, partial(note, diary, name, **options))


def test_workers_share_the_threads_and_send_back_notices_and_progress(diary, caplog, monkeypatch):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 8)
    reports = []
    tasks = [chore(diary, name, seconds=0.2) for name in "abcd"]
    names, threads, workers = zip(
        *(
            one.result
            for one in in_order(Runner(2, 6).run(tasks, lambda *now: reports.append(now)))
        ),
        strict=True,
    )
    assert (names, threads) == (tuple("abcd"), (3,) * 4)
    assert len(set(workers) - {os.getpid()}) == 2
    assert sorted(caplog.messages) == [f"{name} was here" for name in "abcd"]
    assert (reports[1], reports[-1]) == ((10, 0.125), (40, 1))


def test_there_are_no_more_jobs_than_threads(diary):
    ended = in_order(Runner(jobs=8, threads=1).run([chore(diary, name) for name in "ab"]))
    assert [one.result[1:] for one in ended] == [(1, os.getpid())] * 2


def test_a_dead_worker_costs_one_retry_and_a_deadly_file_only_itself(diary):
    tasks = [
        chore(diary, "slow", seconds=1),
        chore(diary, "once", deaths=1),
        chore(diary, "always", deaths=9),
        chore(diary, "last"),
    ]
    ended = list(in_order(Runner(2).run(tasks)))
    assert [one.tries for one in ended] == [1, 2, 3, 1]
    assert [one.error is None for one in ended] == [True, True, False, True]
    assert ended[2].error.startswith("always: its worker died")
    assert sorted(diary.read_text().split()) == ["always"] * 3 + ["last", "once", "once", "slow"]


def test_any_error_stays_with_its_file():
    errors = InputError("a: is bad."), MemoryError(), KeyError("k")
    tasks = [Task(name, partial(fail, error)) for name, error in zip("abc", errors, strict=True)]
    found = [one.error for one in in_order(Runner(1).run(tasks))]
    assert found[0] == "a: is bad."
    assert found[1].startswith("b: memory ran out")
    assert found[2].startswith("c: met a fault in figureground (KeyError")


@pytest.mark.parametrize(
    "make", [ThreadPoolExecutor, partial(ProcessPoolExecutor, mp_context=get_context("spawn"))]
)
def test_any_executor_serves_and_each_notice_comes_once(make, diary, caplog):
    with make(2) as executor:
        ended = in_order(Runner(cluster=executor).run([chore(diary, name) for name in "ab"]))
        assert [one.result[:2] for one in ended] == [("a", 1), ("b", 1)]
        assert executor.submit(abs, -1).result() == 1  # it is the caller's to shut down
    assert sorted(caplog.messages) == ["a was here", "b was here"]


def test_an_executor_that_breaks_for_good_fails_the_rest_by_name(diary):
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        tasks = [chore(diary, "a"), chore(diary, "b", deaths=1), chore(diary, "c")]
        ended = in_order(Runner(cluster=executor).run(tasks))
        assert [one.error and one.error[:2] for one in ended] == [None, "b:", "c:"]


def test_closing_a_run_stops_its_workers(diary):
    tasks = [chore(diary, "a"), *(chore(diary, name, seconds=600) for name in "bcde")]
    ended = Runner(2).run(tasks)
    next(ended)
    wait_for(lambda: len(diary.read_text().split()) == 3)
    ended.close()
    time.sleep(0.2)
    assert sorted(diary.read_text().split()) == ["a", "b", "c"]


@given(st.permutations(range(8)))
def test_items_come_out_in_order(numbers):
    assert list(in_order((number, -number) for number in numbers)) == [-n for n in range(8)]
