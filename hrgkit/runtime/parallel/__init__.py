"""One ordered, streaming map that runs in this process, in worker processes or on a Dask cluster."""

import queue
import threading
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from functools import partial
from typing import Any, NoReturn, TypeVar

import attrs

from grammar_io.extras import require
from hrg.errors import UsageError
from hrgkit.runtime.parallel.protocol import Pool, pack, unpack

__all__ = ["Workers", "ordered_map"]

T = TypeVar("T")
R = TypeVar("R")

ITEMS_PER_WORKER = 4
"""How many items may be in flight for each worker: enough that one slow item leaves the others busy."""


@attrs.frozen
class Workers:
    """Where work runs: in `jobs` processes on this machine, or on the Dask cluster at `scheduler`.

    If `automatic`, it begins in this process, and a long input spreads over the cores and the memory that are free.
    Raises `UsageError` if `jobs` is less than 1.
    """

    jobs: int = 1
    scheduler: str | None = None
    automatic: bool = False

    def __attrs_post_init__(self) -> None:
        if self.jobs < 1:
            raise UsageError(f"--jobs must be at least 1, not {self.jobs}")

    @classmethod
    def of(cls, jobs: int | None, scheduler: str | None = None) -> "Workers":
        """Return the workers that a command's options ask for. Without `jobs`, they are automatic."""
        return cls(1, scheduler, automatic=True) if jobs is None else cls(jobs, scheduler)


def ordered_map(
    setup: Callable[[], Callable[[T], R]], items: Iterable[T], workers: Workers, own: Callable[[T], R] | None = None
) -> Generator[R, None, None]:
    """Yield `setup()(item)` for each item, in order, calling `setup` once in each worker.

    `own` is what `setup` would return, if this process has it already.

    `setup`, the items and the results must be picklable. The item of a worker that dies is run again, so the
    function should have no side effects. An exception from `items`, `setup` or the function is raised in its
    item's place. Closing the generator stops the workers.

    With several workers, `items` is read by another thread, a bounded distance ahead. If it may block, as a
    pipe does, let it own its stream: closing a stream waits for the thread that is reading it.
    """
    if workers == Workers():
        yield from map(own or setup(), items)
        return
    with closing(_open_pool(pack(setup), workers)) as pool, closing(_Feeder(pool, items)) as feeder:
        pool.prepare(own)
        while (answer := feeder.take()) is not None:
            yield unpack(answer())


def _open_pool(setup: bytes, workers: Workers) -> Pool:
    if workers.scheduler is not None:
        require("dask", "distributed")
        from hrgkit.runtime.parallel.cluster import ClusterPool

        return ClusterPool(setup, workers.scheduler)
    from hrgkit.runtime.parallel.growing import GrowingPool
    from hrgkit.runtime.parallel.processes import ProcessPool

    return GrowingPool(setup) if workers.automatic else ProcessPool(setup, workers.jobs)


class _Feeder:
    """Submits items from a thread of its own, so that a source that blocks never holds back a result."""

    def __init__(self, pool: Pool, items: Iterable[Any]) -> None:
        self._answers: queue.SimpleQueue[Callable[[], bytes] | None] = queue.SimpleQueue()
        self._room = threading.Semaphore(ITEMS_PER_WORKER * pool.size)
        self._closed = False
        threading.Thread(target=self._feed, args=(pool, items), daemon=True).start()

    def take(self) -> Callable[[], bytes] | None:
        """Return a call that waits for the next item's answer, or None after the last item."""
        answer = self._answers.get()
        self._room.release()
        return answer

    def close(self) -> None:
        """Read no more items."""
        self._closed = True
        self._room.release()

    def _feed(self, pool: Pool, items: Iterable[Any]) -> None:
        try:
            for number, item in enumerate(items, 1):
                if self._closed:
                    return
                self._answers.put(pool.submit(number, pack(item)))
                self._room.acquire()
                if self._closed:
                    return
        except BaseException as error:
            self._answers.put(partial(_raise, error))
        else:
            self._answers.put(None)


def _raise(error: BaseException) -> NoReturn:
    raise error
