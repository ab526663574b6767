"""The one way that kernels are compiled: lazily, cached, serial and free of the GIL."""

import contextlib
import logging
from collections.abc import Callable
from typing import Any, cast

import numba
from numba.core import caching, event
from numba.core.runtime.nrt import rtsys


class _CompileNotice(event.Listener):
    """Says once why a run that finds no cached kernels is slow to start."""

    given = False

    def on_start(self, started: event.Event) -> None:
        ours = started.data["dispatcher"].py_func.__module__.startswith("figureground.")
        if ours and not self.given:
            self.given = True
            logging.getLogger(__name__).info("First run: compiling, which takes a few seconds.")

    def on_end(self, ended: event.Event) -> None:
        """Numba requires this method."""


event.register("numba:compile", _CompileNotice())


class _QuickCache(caching.FunctionCache):
    """Numba's own cache first loads the whole compiler, and SciPy, which takes half a second."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)  # type: ignore[no-untyped-call]


def kernel[**Arguments, Result](
    function: Callable[Arguments, Result],
) -> Callable[Arguments, Result]:
    """Compile `function` on its first call. Keep it in one file with the kernels it calls."""
    compiled = numba.njit(nogil=True, fastmath=True, error_model="numpy")(function)
    # Numba raises where no cache folder is writable; compiling on each run still works there.
    with contextlib.suppress(RuntimeError):
        compiled._cache = _QuickCache(function)  # type: ignore[attr-defined, no-untyped-call]
    return cast(Callable[Arguments, Result], compiled)


def inlined[**Arguments, Result](
    function: Callable[Arguments, Result],
) -> Callable[Arguments, Result]:
    """A helper that becomes part of the kernels that call it, so that their loops vectorise."""
    compiled = numba.njit(forceinline=True, fastmath=True, error_model="numpy")(function)
    return cast(Callable[Arguments, Result], compiled)
