"""Running a kernel as plain Python, where compiling it would take far longer than the work.

The search's kernels take ten seconds to compile, and a small grammar parses a sentence without them in a tenth of one.
So the core's kernels are interpreted while their arguments are small, until `SECONDS` are spent or any kernel has been
compiled or loaded.

Arrays are widened to 64 bits. numba computes in those too, except that it rounds the sum of two float32 values. A
hand-written grammar's scores have no such sums but with zero, so for them alone the results agree to the last bit.
"""

import time
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

import numpy as np

SECONDS = 1.5
_MOST_BYTES = 1 << 20
_WIDER = {np.dtype(np.int32): np.int64, np.dtype(np.float32): np.float64}


class Interpreter:
    """Runs kernels for as long as it has time left."""

    def __init__(self) -> None:
        self.is_allowed, self.seconds = False, SECONDS
        self._deadline = 0.0

    def takes(self, kernel: Any, arguments: tuple[Any, ...]) -> bool:
        """Whether a call is one of the search's, and small."""
        is_open = self.is_allowed and self.seconds > 0 and kernel.__module__.startswith("hrg.")
        return is_open and sum(array.nbytes for array in _arrays(arguments)) <= _MOST_BYTES

    def run(self, kernel: Any, *arguments: Any) -> Any:
        """Return a kernel's result. If time runs out, or Python fails where numba might not, compile it after all."""
        copies, began = _widened(arguments), time.thread_time()
        self._deadline = began + self.seconds
        try:
            with np.errstate(all="ignore"):
                result = _plain(kernel, self._check)(*copies)
        except Exception:
            self.seconds = 0
            return kernel(*arguments)
        self.seconds -= time.thread_time() - began
        for array, copy in zip(_arrays(arguments), _arrays(copies), strict=True):
            if not np.array_equal(array, copy):
                array[...] = copy
        return result

    def _check(self) -> None:
        if time.thread_time() > self._deadline:
            raise TimeoutError


def _arrays(value: Any) -> list[np.ndarray]:
    if isinstance(value, tuple):
        return [array for item in value for array in _arrays(item)]
    return [value] if isinstance(value, np.ndarray) else []


def _widened(value: Any) -> Any:
    """Copy the arrays in a value, so that a run which is given up leaves no trace."""
    if isinstance(value, tuple):
        return tuple.__new__(type(value), map(_widened, value))
    return value.astype(_WIDER.get(value.dtype, value.dtype)) if isinstance(value, np.ndarray) else value


@cache
def _plain(kernel: Any, check: Callable[[], None]) -> Callable[..., Any]:
    """Return a kernel's Python function, in which other kernels are their Python functions too, after a `check`."""

    def callee(other: Any) -> Callable[..., Any]:
        def call(*arguments: Any, **named: Any) -> Any:
            check()
            return _plain(other, check)(*arguments, **named)

        return call

    function = kernel.py_func
    names = {name: callee(each) if hasattr(each, "py_func") else each for name, each in function.__globals__.items()}
    return FunctionType(function.__code__, names, argdefs=function.__defaults__, closure=function.__closure__)
