"""Remembering what an object's method has answered."""

from collections.abc import Callable
from functools import lru_cache
from types import MethodType
from typing import Any, ParamSpec, TypeVar, cast
from weakref import ref

P = ParamSpec("P")
R = TypeVar("R")


def memoized(method: Callable[P, R], size: int) -> Callable[P, R]:
    """Return a bound `method` with a cache of its last `size` answers, for its own object to keep.

    It takes no keyword arguments. The cache holds the object weakly: `lru_cache(self.method)` would make a reference
    cycle, and a dropped parser would keep its grammar and networks until the cycle collector next ran.
    """
    assert isinstance(method, MethodType)
    function, owner = method.__func__, ref(method.__self__)

    def call(*arguments: Any) -> Any:
        return function(owner(), *arguments)

    return cast("Callable[P, R]", lru_cache(maxsize=size)(call))
