"""A Dask cluster as an executor."""

import logging
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from figureground._core.errors import UsageError
from figureground._core.extras import require_extra

_PATIENCE = 10  # seconds

_log = logging.getLogger(__name__)


@contextmanager
def _muted(logger: str) -> Iterator[None]:
    """Dask logs pages of tracebacks for a lost scheduler, which each file's error already names."""
    log = logging.getLogger(logger)
    before = log.level
    log.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        log.setLevel(before)


@contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    """An executor on the scheduler at `address`, such as tcp://head:8786."""
    require_extra("cluster", "`cluster`")
    from distributed import Client

    if not address.strip():  # Dask would start a cluster of its own
        raise UsageError("`cluster` needs a scheduler's address, such as tcp://head:8786.")
    try:
        client = Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise UsageError(
            f"{address}: no Dask scheduler answers there; start `dask scheduler`, and pass the "
            "address that it prints."
        ) from error
    with _muted("distributed"), client:
        if not client.nthreads():
            _log.warning("%s: has no workers yet; waiting for `dask worker` to join.", address)
        # Pure calls that look alike would be merged, even with those of an earlier batch.
        yield client.get_executor(pure=False)
