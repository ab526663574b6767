"""Training needs settings that hold for the whole process, and puts them back afterwards."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import torch


@contextmanager
def own_torch_state() -> Iterator[None]:
    """Within this, PyTorch's threads and its random generator may be set freely."""
    threads = torch.get_num_threads()
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def without_advice() -> Iterator[None]:
    """Silence exporters and quantisers, whose advice is for models that were not just made."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(before)
