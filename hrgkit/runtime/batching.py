"""Working through a stream in batches."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

T = TypeVar("T")

_SENTENCES, _SENTENCES_ON_CUDA = 32, 128


def batch_size(*, cuda: bool = False) -> int:
    """Return how many sentences are parsed together."""
    return _SENTENCES_ON_CUDA if cuda else _SENTENCES


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Yield lists of `size` items, the last perhaps shorter."""
    stream = iter(items)
    while batch := list(islice(stream, size)):
        yield batch


@contextmanager
def paused_collector() -> Iterator[None]:
    """Run the cycle collector only rarely: bulk work makes millions of lasting objects, which it would scan often.

    This is a setting of the whole process, so only commands and workers may use it, and no library call.
    """
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000, 50, 1000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
