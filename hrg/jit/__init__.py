"""The one way in which kernels are compiled."""

from collections.abc import Callable
from functools import partial
from typing import ParamSpec, TypeVar, cast

import numba
import numpy as np

from hrg.jit.compiler import KernelCompiler
from hrg.jit.dispatch import first_call
from hrg.jit.storage import KernelCache

P = ParamSpec("P")
R = TypeVar("R")
_INNER = {"_nrt": False, "no_cpython_wrapper": True, "error_model": "numpy"}
as_long = cast("Callable[[int], int]", np.int64)
"""For a kernel's first value of a variable. A function that is passed a bare literal is compiled again for it."""


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile `function` at its first call, and cache the code if any cache folder is writable.

    A kernel of `hrg` itself may be run as plain Python instead, and must then give the same result.
    """
    return _compiled(function)


def vector_kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Like `kernel`, but sums may be reordered to run in vectors, and no value may be infinite."""
    return _compiled(function, fastmath=True, error_model="numpy")


def inner_kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function that only kernels call, and that allocates nothing. It then needs no slow reference counts."""
    return _compiled(function, **_INNER, fastmath=False)


def dot_kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile an inner kernel that may add in any order, and so in vectors. Infinities keep their meaning."""
    return _compiled(function, **_INNER, fastmath={"reassoc", "contract"})


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """Copy `function` into each kernel that calls it."""
    return _compiled(function, inline="always")


def _compiled(function: Callable[P, R], **options: object) -> Callable[P, R]:
    compiled = numba.njit(nogil=True, no_cfunc_wrapper=True, pipeline_class=KernelCompiler, **options)(function)
    if not options.get("no_cpython_wrapper"):  # An inner kernel is cached as a part of its callers.
        compiled._cache = KernelCache(compiled)  # What `cache=True` does, with our class.
        compiled._compile_for_args = partial(first_call, compiled)
    return cast("Callable[P, R]", compiled)
