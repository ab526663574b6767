import itertools
import sys
import threading
import time

import cv2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from figureground._core.threads import begun, map_ahead, opencv_threads, run_ahead, thread_budget


@given(st.lists(st.none() | st.integers()), st.integers(0, 3))
def test_order_is_kept(items, depth):
    assert list(run_ahead(items, depth)) == items
    assert list(map_ahead(repr, items, depth + 1)) == list(map(repr, items))


def test_an_error_arrives_after_the_items_before_it():
    results = run_ahead((1 / number for number in (1, 2, 0)), 5)
    assert [next(results), next(results)] == [1, 0.5]
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_the_lead_is_bounded_and_closing_ends_the_thread():
    before, numbers = threading.active_count(), itertools.count()
    results = run_ahead(numbers, 2)
    next(results)
    time.sleep(0.05)
    results.close()
    assert next(numbers) <= 5
    assert threading.active_count() == before


@pytest.mark.parametrize("moment", range(24))
def test_ctrl_c_after_any_call_ends_the_thread_and_stays_ctrl_c(moment):
    returns = itertools.count()

    def interrupt(frame, event, _function):
        # Not in the finalisers of other tests' garbage.
        is_waiting = frame.f_globals["__name__"] in {"queue", "threading", run_ahead.__module__}
        if event == "c_return" and is_waiting and next(returns) == moment:
            raise KeyboardInterrupt

    before = threading.active_count()
    results = run_ahead((time.sleep(0.001) for _ in range(100)), 2)
    next(results)
    with pytest.raises(KeyboardInterrupt):
        sys.setprofile(interrupt)  # which Python unsets when it raises
        list(results)
    assert threading.active_count() == before


def test_jobs_that_overlap_give_opencv_its_threads_back():
    before = cv2.getNumThreads()
    first, second = opencv_threads(before + 1), opencv_threads(before + 1)
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    assert cv2.getNumThreads() == before + 1
    second.__exit__(None, None, None)
    assert cv2.getNumThreads() == before


def test_no_more_threads_are_used_than_the_machine_has():
    assert thread_budget(10_000) == thread_budget(None)


@pytest.mark.parametrize("threads", [1, 2])
def test_what_is_begun_takes_another_thread_only_if_there_is_one(threads):
    with begun(threading.current_thread, threads) as result:
        assert (result() is threading.current_thread()) == (threads == 1)
