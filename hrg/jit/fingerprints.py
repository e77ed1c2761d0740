"""Hash everything that is compiled into a kernel, and nothing else.

That is its bytecode and options, the constants, named tuples and other kernels that it names in whatever file, and the
types of its arguments. Comments, docstrings, line numbers and paths do not count.
"""

import hashlib
from collections.abc import Iterator
from enum import EnumType
from inspect import unwrap
from types import CodeType, FunctionType, ModuleType

import numpy as np
from numba.core.types.containers import BaseTuple

_LIBRARIES = ("llvmlite", "numba", "numpy")
"""Known by their versions, so their code is not looked into."""


def fingerprint(*values: object) -> str:
    """Return a hash of `values`, and of all that the functions among them refer to."""
    return hashlib.sha256("\0".join(_describe(values, set())).encode()).hexdigest()[:32]


def _describe(value: object, seen: set[object]) -> Iterator[str]:
    """Yield strings that tell `value` from any other. The functions and classes in `seen` are only named."""
    if isinstance(value, tuple | list):
        yield from (type(value).__name__, *getattr(value, "_fields", ()), str(len(value)))
        for item in value:
            yield from _describe(item, seen)
    elif isinstance(value, dict):
        yield from _describe(sorted(value.items()), seen)
    elif isinstance(value, set | frozenset):
        yield repr(sorted(map(repr, value)))
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape} {value.flags.fnc} {hashlib.sha256(value.tobytes()).hexdigest()}"
    elif isinstance(value, CodeType):
        yield from _describe((value.co_code, value.co_names, value.co_varnames, value.co_consts), seen)
    elif isinstance(value, BaseTuple):
        yield from _describe((getattr(value, "instance_class", tuple), list(value)), seen)
    elif isinstance(value, ModuleType):
        yield value.__name__
    elif name := getattr(value, "__qualname__", None):
        module = getattr(value, "__module__", None) or ""
        yield f"{module}.{name}"
        if module.partition(".")[0] not in _LIBRARIES and value not in seen:
            seen.add(value)
            yield from _describe(_contents(value), seen)
    else:
        yield repr(value)


def _contents(value: object) -> object:
    """Return what a function, kernel or class consists of."""
    if isinstance(value, EnumType):
        return list(value)
    if isinstance(value, type):
        return getattr(value, "_fields", ()), getattr(value, "_field_defaults", ())
    if not (callable(value) and isinstance(function := unwrap(value), FunctionType)):
        return None
    code = function.__code__
    if function.__doc__:
        code = code.replace(co_consts=(None, *code.co_consts[1:]))
    names = _names(code)
    used = {name: function.__globals__[name] for name in names if name in function.__globals__}
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    attributes = [_attributes(each, names) for each in used.values() if isinstance(each, ModuleType)]
    return code, function.__defaults__, cells, used, attributes, getattr(value, "targetoptions", None)


def _names(code: CodeType) -> list[str]:
    """Return the globals and attributes that `code` names, in its nested functions too."""
    return [*code.co_names, *(name for each in code.co_consts if isinstance(each, CodeType) for name in _names(each))]


def _attributes(module: ModuleType, names: list[str]) -> object:
    """Return the values that `module.NAME` and `module.NAME.NAME` may stand for."""
    if module.__name__.partition(".")[0] in _LIBRARIES:
        return None
    found = {name: vars(module)[name] for name in names if name in vars(module)}
    below = [each for name, each in found.items() if getattr(each, "__name__", "") == f"{module.__name__}.{name}"]
    return found, [_attributes(each, names) for each in below]
