"""Settings for a process that is ours alone: the command or a worker, never a library call."""

import atexit
import ctypes
import gc
import os
import sys
from contextlib import suppress

# glibc's M_TRIM_THRESHOLD, M_TOP_PAD and M_MMAP_THRESHOLD, in megabytes.
_ALLOCATOR = {-1: 128, -2: 64, -3: 32}
_YOUNG_OBJECTS = 30_000  # between collections; Python's default is 2,000 or fewer


def tune_process() -> None:
    """Call this before NumPy is imported."""
    # We spread work over threads ourselves, and BLAS's idle threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Looking for garbage among Numba's objects takes a third of a second, on the way in and out.
    gc.set_threshold(_YOUNG_OBJECTS)
    atexit.register(_skip_last_collection)
    if sys.platform == "linux":
        # Or each frame's memory would go back to the system, and be faulted in for the next.
        with suppress(AttributeError):  # another C library
            for setting, megabytes in _ALLOCATOR.items():
                ctypes.CDLL(None).mallopt(setting, megabytes << 20)


def _skip_last_collection() -> None:
    # PyTorch's Triton would print each of its objects as a leak.
    if "torch" not in sys.modules:
        gc.freeze()
