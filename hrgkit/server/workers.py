"""Running requests in processes that can be stopped."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from typing import TYPE_CHECKING, TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import Request

from hrg.errors import LimitError
from hrgkit.options import ParserOptions
from hrgkit.runtime.parallel.processes import Process
from hrgkit.runtime.parallel.protocol import pack, unpack

if TYPE_CHECKING:
    from hrgkit.server.tools import Tools

R = TypeVar("R")

MOST_WAITING = 64
"""Requests that may wait for a worker."""
_MOST_DEATHS = 2
"""Of workers that took one request."""


def _load(options: ParserOptions) -> "Tools":
    from hrgkit.server.tools import Tools

    return Tools(options)


def _nothing(_tools: "Tools") -> None:
    pass


def _load_again(tools: "Tools") -> None:
    tools.load()


class RequestWorkers:
    """`size` warm processes, which each run one request at a time, for at most `seconds`."""

    def __init__(self, options: ParserOptions, size: int, seconds: float) -> None:
        """Return when all are warm. Raises what `Parser.load` would."""
        self.seconds = seconds
        self._processes = [Process(pack(partial(_load, options))) for _ in range(size)]
        self._threads = ThreadPoolExecutor(size)
        self._idle: asyncio.Queue[Process] = asyncio.Queue()
        self._waiting, self._reloading = 0, asyncio.Lock()
        try:
            for process in self._threads.map(self._warm, self._processes):
                self._idle.put_nowait(process)
        except BaseException:
            self.close()
            raise

    async def run(self, request: Request, job: "Callable[[Tools], R]") -> R:
        """Return `job(tools)` from a worker, or raise what it raised. The job and its result must be picklable.

        Raises `LimitError` if it takes too long, and `HTTPException` if too many are waiting or it kills its workers.
        """
        item, loop = pack(job), asyncio.get_running_loop()
        deaths = 0
        for _ in range(len(self._processes) + _MOST_DEATHS):
            process = await self._take(request)
            try:
                answer = await loop.run_in_executor(self._threads, process.ask, item, self.seconds)
            except (EOFError, OSError) as error:
                threading.Thread(target=self._renew, args=(process, loop), daemon=True).start()
                if isinstance(error, TimeoutError):
                    raise LimitError(f"the request is past the limit of {self.seconds:g} seconds") from None
                deaths += not isinstance(error, BrokenPipeError)  # One that died while idle is no fault of the request.
            else:
                self._idle.put_nowait(process)
                result: R = unpack(answer)
                return result
            if deaths == _MOST_DEATHS:
                break
        raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, "each worker that took the request died")

    async def reload(self) -> None:
        """Have all workers load their grammar or model anew, however long it takes. Raises what `Parser.load` would."""
        loop = asyncio.get_running_loop()
        taken: list[Process] = []
        async with self._reloading:
            try:
                while len(taken) < len(self._processes):
                    taken.append(await self._idle.get())
                runs = [loop.run_in_executor(self._threads, each.answer, 1, pack(_load_again)) for each in taken]
                answers = await asyncio.gather(*runs)
            finally:
                for process in taken:
                    self._idle.put_nowait(process)
        for answer in answers:
            unpack(answer)

    async def _take(self, request: Request) -> Process:
        """Wait for an idle worker."""
        if self._waiting >= MOST_WAITING:
            message = f"{MOST_WAITING} requests are waiting already"
            raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, message, {"Retry-After": "5"})
        self._waiting += 1
        try:
            process = await self._idle.get()
        finally:
            self._waiting -= 1
        if await request.is_disconnected():
            self._idle.put_nowait(process)
            raise HTTPException(HTTPStatus.REQUEST_TIMEOUT, "the client has gone")
        return process

    def close(self) -> None:
        """End the processes, whatever they are doing."""
        for process in self._processes:
            process.close()
        self._threads.shutdown()

    @staticmethod
    def _warm(process: Process) -> Process:
        unpack(process.answer(1, pack(_nothing)))
        return process

    def _renew(self, process: Process, loop: asyncio.AbstractEventLoop) -> None:
        """A successor that cannot load still takes requests: it tries again for each, and answers with the cause."""
        with suppress(Exception):
            process.replace()
            self._warm(process)
        with suppress(RuntimeError):  # The server has stopped.
            loop.call_soon_threadsafe(self._idle.put_nowait, process)
