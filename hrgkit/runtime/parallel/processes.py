"""Worker processes on this machine.

Each worker has a pipe and a thread to itself and holds one item at a time. So a death loses one known item,
where the standard library's pools lose every item in flight or hang.
"""

import multiprocessing
import os
import queue
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection

from grammar_io.delphin import ignore_warnings
from hrg.errors import HrgError
from hrgkit.runtime.parallel.protocol import NO_ITEM, Pool, Worker, killer_error, unpack

ATTEMPTS = 3
"""How many workers an item may kill."""

_THREAD_VARIABLES = (
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "RAYON_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
_LIFECYCLE = threading.Lock()
"""Held to start or stop a process, because starting one borrows this process's environment."""


class ProcessPool(Pool):
    """`size` spawned processes, each replaced if it dies."""

    def __init__(self, setup: bytes, size: int) -> None:
        self.size = size
        self._tasks: queue.SimpleQueue[tuple[int, bytes, Future[bytes]] | None] = queue.SimpleQueue()
        self._workers: list[Process] = []
        for _ in range(size):
            self._add(Process(setup))

    def submit(self, number: int, item: bytes) -> Callable[[], bytes]:
        """Start on the `number`th item, and return a call that waits for its answer."""
        return self._enqueue(number, item).result

    def close(self) -> None:
        """Abandon unfinished work and end the processes."""
        for worker in self._workers:
            worker.close()
            self._tasks.put(None)

    def _enqueue(self, number: int, item: bytes) -> Future[bytes]:
        future: Future[bytes] = Future()
        self._tasks.put((number, item, future))
        return future

    def _add(self, worker: "Process") -> None:
        self._workers.append(worker)
        threading.Thread(target=self._drive, args=(worker,), daemon=True).start()

    def _drive(self, worker: "Process") -> None:
        for number, item, future in iter(self._tasks.get, None):
            try:
                future.set_result(worker.answer(number, item))
            except Exception as error:
                future.set_exception(error)


class Process:
    """One process and its successors."""

    _ready: bool

    def __init__(self, setup: bytes) -> None:
        self._setup = setup
        self._closed = False
        with _LIFECYCLE:
            self._start()

    def ask(self, item: bytes, seconds: float | None = None) -> bytes:
        """Return an item's answer. Raises `TimeoutError` after `seconds`, and `EOFError` or `OSError` on a death."""
        if not self._ready:
            self._pipe.send_bytes(self._setup)
            self._pipe.recv_bytes()
            self._ready = True
        self._pipe.send_bytes(item)
        if not self._pipe.poll(seconds):
            raise TimeoutError
        return self._pipe.recv_bytes()

    def prepare(self) -> bool:
        """Run the setup ahead of the first item. Tell whether it succeeded."""
        try:
            unpack(self.ask(NO_ITEM))
        except Exception:
            return False
        return True

    def replace(self) -> None:
        """End the process, whatever it is doing, and start another."""
        with _LIFECYCLE:
            # The main thread has ended once Python is exiting, and then it is Python that kills workers.
            if self._closed or not threading.main_thread().is_alive():
                raise HrgError("the workers were stopped")
            self._stop()
            self._start()

    def answer(self, number: int, item: bytes) -> bytes:
        """Return the `number`th item's answer, from this process or, if it dies, from a successor."""
        for _ in range(ATTEMPTS):
            with suppress(EOFError, OSError):
                return self.ask(item)
            started = self._ready
            self.replace()
        if started:
            raise killer_error(number)
        raise HrgError('worker processes die as they start; a script needs `if __name__ == "__main__":` to use jobs')

    def close(self) -> None:
        """End the process for good."""
        with _LIFECYCLE:
            self._closed = True
            self._stop()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self._ready = False
        with theirs, _one_thread_each(), _interrupts_held():
            self._process.start()

    def _stop(self) -> None:
        self._process.kill()
        self._process.join()


@contextmanager
def _one_thread_each() -> Iterator[None]:
    """Limit the numeric libraries of children started here; a child imports them before any code of ours runs."""
    before = {name: os.environ[name] for name in _THREAD_VARIABLES if name in os.environ}
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    try:
        yield
    finally:
        for name in _THREAD_VARIABLES:
            del os.environ[name]
        os.environ.update(before)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Let children started here inherit a block on Ctrl-C, so that they are quiet even while they import."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # Starting the tracker lifts the block, so start it first.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(pipe: Connection) -> None:
    """Answer items until the parent goes away. Ctrl-C is the parent's business."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    ignore_warnings()
    with suppress(EOFError, OSError):
        worker = Worker(pipe.recv_bytes())
        pipe.send_bytes(b"")
        while True:
            pipe.send_bytes(worker.answer(pipe.recv_bytes()))
