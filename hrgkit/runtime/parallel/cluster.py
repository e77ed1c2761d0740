"""Workers on a Dask cluster, which must have this package installed and be on a trusted network."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from uuid import uuid4

from distributed import Client, Future, KilledWorker, WorkerPlugin, get_worker

from hrg.errors import HrgError
from hrgkit.runtime.parallel.protocol import Pool, Worker, killer_error

CONNECT_SECONDS = 3
"""How long a scheduler has to answer."""

WORKER_SECONDS = 30
"""How long a cluster without workers has to find one."""


class ClusterPool(Pool):
    """The workers of the scheduler at `address`. Dask reruns the items of a worker that dies."""

    def __init__(self, setup: bytes, address: str) -> None:
        self._address = address
        self._name = f"hrg-{uuid4().hex}"
        self._submitting = threading.Lock()
        self._in_flight: dict[int, Future[bytes]] = {}
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise HrgError(f"cannot reach a Dask scheduler at {address}: {error}") from error
        try:
            self.size = self._enlist(setup)
        except BaseException:
            self._client.close()
            raise

    def submit(self, number: int, item: bytes) -> Callable[[], bytes]:
        """Start on the `number`th item, and return a call that waits for its answer."""
        with self._submitting:
            self._in_flight[number] = self._send(item)
        return partial(self._receive, number, item)

    def close(self) -> None:
        """Cancel unfinished work, and free what the workers loaded."""
        if self._client.status == "running":
            with suppress(OSError):
                self._client.unregister_worker_plugin(self._name)
        self._client.close()

    def _enlist(self, setup: bytes) -> int:
        """Give `setup` to every present and future worker, and count the present ones."""
        try:
            self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise HrgError(f"the Dask scheduler has no workers: start `dask worker {self._address}`") from error
        self._client.register_plugin(_Resident(setup), name=self._name)
        return len(self._client.nthreads())

    def _send(self, item: bytes) -> "Future[bytes]":
        return self._client.submit(_answer, self._name, item, pure=False)

    def _receive(self, number: int, item: bytes) -> bytes:
        try:
            try:
                answer: bytes = self._in_flight.pop(number).result()
            except KilledWorker:
                # Dask blames every item that a dead worker held. Only one that kills when alone is guilty.
                with self._submitting:
                    for other in self._in_flight.values():
                        other.exception()  # Waits, whatever the outcome.
                    answer = self._send(item).result()
        except KilledWorker as error:
            raise killer_error(number) from error
        except (CancelledError, OSError) as error:
            raise HrgError(f"lost the Dask scheduler at {self._address}") from error
        return answer


class _Resident(WorkerPlugin):
    """Keeps a job's `Worker` in a Dask worker for as long as the job runs."""

    def __init__(self, setup: bytes) -> None:
        self.worker = Worker(setup)

    def setup(self, worker: object) -> None:
        self.turn = threading.Lock()


def _answer(name: str, item: bytes) -> bytes:
    resident = get_worker().plugins[name]
    assert isinstance(resident, _Resident)
    with resident.turn:  # A job's function need not be thread-safe.
        return resident.worker.answer(item)
