"""What passes between the caller and a worker, wherever the worker runs."""

import pickle
import traceback
from collections.abc import Callable
from functools import cached_property
from typing import Any, Protocol

from hrg.errors import HrgError
from hrgkit.runtime.batching import paused_collector

NO_ITEM = b""
"""Asks a worker only to set itself up."""


class Pool(Protocol):
    """Workers that each hold a `Worker`."""

    size: int

    def prepare(self, own: Callable[[Any], Any] | None) -> None:
        """Set up this process, if it works on items too. `own` spares it the setup. Items may already be coming in."""
        return

    def submit(self, number: int, item: bytes) -> Callable[[], bytes]:
        """Start on the `number`th item, and return a call that waits for its answer."""

    def close(self) -> None:
        """Abandon unfinished work and let the workers go."""


class Worker:
    """A worker's side: turns packed items into packed answers."""

    def __init__(self, setup: bytes) -> None:
        self._setup = setup

    @cached_property
    def function(self) -> Callable[[Any], Any]:
        """The function that `setup` returns."""
        function: Callable[[Any], Any] = pickle.loads(self._setup)()
        return function

    @paused_collector()
    def answer(self, item: bytes) -> bytes:
        """Return the item's result, or the exception that it raised, for `unpack`."""
        try:
            function = self.function
            return pack((None if item == NO_ITEM else function(pickle.loads(item)), None))
        except Exception as error:
            return pack((None, _portable(error)))


def pack(value: object) -> bytes:
    """Serialise a value for another process of the same job."""
    return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)


def unpack(answer: bytes) -> Any:
    """Return the result in a worker's answer, or raise its exception."""
    result, error = pickle.loads(answer)
    if error is not None:
        raise error
    return result


def killer_error(number: int) -> HrgError:
    """Return the error for an item that no worker survives."""
    return HrgError(f"work item {number} killed its worker each time it was tried; it may need more memory")


def _portable(error: Exception) -> Exception:
    """Return a copy of `error` that survives pickling and carries the worker's traceback."""
    try:
        copy: Exception = pickle.loads(pack(error))
    except Exception:
        copy = RuntimeError(f"{type(error).__name__}: {error}")
    copy.add_note("In the worker:\n" + "".join(traceback.format_tb(error.__traceback__)))
    return copy
