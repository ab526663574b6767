import queue
import signal
import sys
import threading
import time
from contextlib import suppress

import pytest

from figureground._core.interruption import Interrupted, _Interruption
from figureground._core.threads import wait_for
from figureground.batch import attempts

LONG = 20  # seconds; a wait that nothing interrupts ends after these, and its test fails


@pytest.fixture
def interruption(monkeypatch):
    monkeypatch.setattr(sys, "unraisablehook", sys.unraisablehook)
    handler = signal.getsignal(signal.SIGINT)
    yield _Interruption()
    time.sleep(0.05)  # for a repeat that is on its way
    signal.signal(signal.SIGINT, handler)


def ctrl_c():
    signal.raise_signal(signal.SIGINT)


def work():
    """Stay in figureground's code; to the handler, this file is a library."""
    done = queue.SimpleQueue()
    timer = threading.Timer(LONG, done.put, [None])
    timer.daemon = True
    timer.start()
    wait_for(done)


def steps_of(block, interruption):
    """What `block` got done before it was stopped."""
    steps = []
    with pytest.raises(Interrupted) as stop, interruption.on([signal.SIGINT]):
        block(steps)
        steps.append("was not stopped")
    assert stop.value.exit_status == 130
    return steps


def test_a_library_finishes_what_it_is_doing(interruption):
    def block(steps):
        ctrl_c()
        steps.append("released its lock")
        work()

    assert steps_of(block, interruption) == ["released its lock"]


@pytest.mark.skipif(sys.platform == "win32", reason="only a POSIX signal ends a lock's wait")
def test_a_library_that_waits_is_stopped(interruption):
    def block(steps):
        ctrl_c()
        began = time.monotonic()
        try:
            threading.Event().wait(LONG)
        finally:
            steps.append(time.monotonic() - began < LONG)

    assert steps_of(block, interruption) == [True]


def test_one_that_a_finaliser_drops_comes_again_and_is_not_printed(interruption):
    printed = []
    sys.unraisablehook = printed.append

    class Resource:
        def __del__(self):
            ctrl_c()
            work()

    def block(steps):
        Resource()
        steps.append("dropped")
        work()

    assert steps_of(block, interruption) == ["dropped"]
    assert not printed


def test_a_second_signal_does_not_cut_the_clean_up_short(interruption):
    def block(steps):
        try:
            ctrl_c()
            work()
        finally:
            ctrl_c()
            later = queue.SimpleQueue()
            threading.Timer(0.1, later.put, ["cleaned up"]).start()
            steps.append(wait_for(later))

    assert steps_of(block, interruption) == ["cleaned up"]


def fail_by_interruption(*_, **__):
    with suppress(Interrupted):
        ctrl_c()
        work()
    raise ImportError("initialisation failed")


def test_an_error_that_follows_counts_as_the_interruption(interruption):
    assert steps_of(fail_by_interruption, interruption) == []


def test_such_an_error_is_not_blamed_on_a_file_of_a_batch(interruption, monkeypatch):
    monkeypatch.setattr(attempts, "interruption", interruption)
    task = attempts.Task("a.mp4", fail_by_interruption)

    def block(steps):
        steps.append(attempts.attempt(task, 1, attempts.this_process()))

    assert steps_of(block, interruption) == []
