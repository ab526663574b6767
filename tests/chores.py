"""Tasks for workers, which must be able to import them, and waiting on other processes."""

import logging
import os
import time


def note(diary, name, *, deaths=0, seconds=0.0, threads, progress):
    """Sign the diary, and die on the first `deaths` tries."""
    with diary.open("a") as file:
        print(name, file=file)
    if diary.read_text().split().count(name) <= deaths:
        os._exit(9)
    print("chatter")
    logging.getLogger("figureground.chores").warning("%s was here", name)
    if progress:
        progress(10, 0.5)
    for _ in range(round(100 * seconds)):
        time.sleep(0.01)
    return name, threads, os.getpid()


def fail(error, *, threads, progress):
    raise error


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.01)
    return found
