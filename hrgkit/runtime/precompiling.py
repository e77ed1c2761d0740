"""Shortening the first parse on a machine: a model's kernels are compiled on several cores, and a grammar's put off.

`kernels.json` lists the kernels that a parse calls, in order, with their arguments' types and their compile times.
`python -m benchmarks.first_parse --record` writes it. An entry that is out of date only costs time.
"""

import atexit
import json
import os
import subprocess
import sys
from contextlib import suppress
from importlib.resources import files
from multiprocessing import parent_process
from pkgutil import resolve_name
from typing import Any

import numba
from numba.core.types.containers import BaseTuple

from hrg.jit.dispatch import allow_interpreting, before_compiling, stop_interpreting

LIST = files(__package__) / "kernels.json"
_MOST_HELPERS = 4
_START = 1.5
"""Seconds that a helper takes to import numba and its compiler, on the machine that recorded the list."""


def name_of(value: Any) -> str:
    """Return the name by which another process finds a kernel or a class."""
    return f"{value.__module__}:{value.__qualname__}"


def described(kind: Any) -> Any:
    """Return a numba type as JSON."""
    if isinstance(kind, BaseTuple):
        return {name_of(getattr(kind, "instance_class", tuple)): [described(each) for each in kind]}
    return [str(kind.dtype), kind.ndim, kind.layout, not kind.mutable] if hasattr(kind, "ndim") else str(kind)


def _type(description: Any) -> Any:
    types: Any = numba.types
    if isinstance(description, dict):
        [(name, items)] = description.items()
        return BaseTuple.from_types(list(map(_type, items)), resolve_name(name))
    if isinstance(description, list):
        return types.Array(_type(description[0]), *description[1:])
    return getattr(types, description)


def shares(seconds: list[float], helpers: int) -> list[list[int]]:
    """Return the kernels that each helper compiles. The first are left to the caller, which needs them at once."""
    fair = (sum(seconds) + helpers * _START) / (helpers + 1)
    own = max(1, sum(sum(seconds[:at]) + seconds[at] / 2 <= fair for at in range(len(seconds))))
    parts: list[list[int]] = [[] for _ in range(helpers)]
    for number in sorted(range(own, len(seconds)), key=lambda number: -seconds[number]):
        min(parts, key=lambda part: sum(seconds[each] for each in part)).append(number)
    return [part for part in parts if part]


class _Helpers:
    """Starts processes at the first listed kernel that is not cached, and waits for one when its kernels are due."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._compiling: dict[str, subprocess.Popen[bytes]] = {}

    def __call__(self, kernel: Any) -> None:
        if self._count and kernel._cache.is_writable():
            with suppress(OSError):  # Without helpers, it only takes longer.
                self._start(name_of(kernel))
        if helper := self._compiling.get(name_of(kernel)):
            helper.wait()

    def _start(self, missing: str) -> None:
        listed = json.loads(LIST.read_text())
        if missing not in (names := [entry["kernel"] for entry in listed]):
            return
        due, count, self._count = listed[names.index(missing) :], self._count, 0
        for part in shares([entry["seconds"] for entry in due], count):
            entries = [due[number] for number in part]
            helper = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, json.dumps(entries)],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            atexit.register(helper.kill)
            self._compiling |= {entry["kernel"]: helper for entry in entries}


def plan_compiling(*, is_hand_written: bool) -> None:
    """Choose what happens if a parser's kernels are not cached. Workers start no helpers: they fill the cores."""
    if is_hand_written:
        allow_interpreting()
        return
    stop_interpreting()
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if sys.executable and not parent_process():
        before_compiling.setdefault(__name__, _Helpers(min(cores - 1, _MOST_HELPERS)))


def compile_entry(entry: dict[str, Any]) -> None:
    """Compile and cache one kernel of the list."""
    resolve_name(entry["kernel"]).compile(tuple(map(_type, entry["arguments"])))


if __name__ == "__main__":
    from hrgkit.runtime.batching import paused_collector

    with paused_collector():
        for each in json.loads(sys.argv[1]):
            with suppress(Exception):
                compile_entry(each)
    os._exit(0)  # The caller waits, and Python's own exit takes a third of a second.
