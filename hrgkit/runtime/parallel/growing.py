"""A pool that begins as this process alone, and starts worker processes only while work is waiting."""

import os
import queue
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import cached_property, partial
from typing import Any

from hrgkit.runtime.parallel import machine
from hrgkit.runtime.parallel.processes import Process, ProcessPool
from hrgkit.runtime.parallel.protocol import Worker

_GLANCE_SECONDS = 0.005
"""How long the thread that reads the input is given to show that there is much of it."""
_BACKLOG = 2
"""The items that must be waiting for each worker, for another to start."""
_TRIAL_SECONDS = 1.0
"""Until this process has worked so long, only one worker starts: a job may be quick, or need much memory."""
_MOST_BESIDE = 3
"""With more workers than this, this process takes no items. It is busy feeding them, and any GPU."""


class GrowingPool(ProcessPool):
    """Whoever waits for an answer works on the waiting items meanwhile, so a short input needs no other process.

    A new worker takes no item until it is set up, so nobody waits for it.
    """

    def __init__(self, setup: bytes) -> None:
        super().__init__(setup, 0)
        self.size = max(os.cpu_count() or 1, 2)
        self._setup, self._own = setup, Worker(setup)
        self._worked, self._ready = 0.0, 0

    def prepare(self, own: Callable[[Any], Any] | None) -> None:
        """Set up this process, side by side with a first worker if the input is long. Raises what the setup does."""
        time.sleep(_GLANCE_SECONDS)
        self._grow()
        self._own.function = own or self._own.function

    def submit(self, number: int, item: bytes) -> Callable[[], bytes]:
        """Start on the `number`th item, and return a call that waits for its answer."""
        return partial(self._wait, self._enqueue(number, item))

    def _grow(self) -> None:
        while self._tasks.qsize() > _BACKLOG * (len(self._workers) + 2) and self._has_room():
            self._add(Process(self._setup))

    def _has_room(self) -> bool:
        if not self._workers:
            return self._cores > 1 and machine.jobs_in_memory() > 1
        return self._worked > _TRIAL_SECONDS and len(self._workers) < self._most_workers

    @cached_property
    def _cores(self) -> int:
        return machine.usable_cores()

    @cached_property
    def _most_workers(self) -> int:
        return min(self._cores - (self._cores <= _MOST_BESIDE + 1), 1 + machine.jobs_in_memory())

    def _drive(self, worker: Process) -> None:
        if worker.prepare():
            self._ready += 1
            super()._drive(worker)

    def _wait(self, future: Future[bytes]) -> bytes:
        self._grow()
        while not future.done() and self._ready <= _MOST_BESIDE:
            try:
                task = self._tasks.get_nowait()
            except queue.Empty:
                break
            assert task
            (_, item, answer), began = task, time.monotonic()
            answer.set_result(self._own.answer(item))
            self._worked += time.monotonic() - began
        return future.result()
