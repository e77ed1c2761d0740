"""Hand a kernel's result to Python without running any Python code, so that Ctrl-C cannot land halfway.

To build an array or a named tuple, numba calls a Python function that unpickles its class. A signal that arrived while
the kernel ran is handled in that function. numba does not look for the exception, and uses the null pointer as the
class: a segmentation fault. Here the classes are constants of the kernel instead, and only C code builds the result.
"""

from functools import partial
from typing import Any

from numba.core.pythonapi import PythonAPI
from numba.core.types.containers import BaseNamedTuple, Tuple


class Boxer(PythonAPI):  # type: ignore[misc]
    """Emits the code that turns a kernel's values into Python objects."""

    _environment: Any = None
    """Holds the kernel's constants. It is set only while a result is being built."""

    def from_native_return(self, kind: Any, value: Any, environment: Any) -> Any:
        self._environment = environment
        result = super().from_native_return(kind, value, environment)
        self._environment = None
        return result

    def from_native_value(self, kind: Any, value: Any, environment: Any = None) -> Any:
        if not (self._environment and isinstance(kind, BaseNamedTuple)):
            return super().from_native_value(kind, value, environment)
        items = super().from_native_value(Tuple(tuple(kind)), value, environment)
        make = self.serialize_object(partial(tuple.__new__, kind.instance_class))  # The class's own is Python code.
        result = self.call_function_objargs(make, [items])
        self.decref(items)
        return result

    def serialize_object(self, constant: Any) -> Any:
        if not self._environment:
            return super().serialize_object(constant)
        return self._environment.read_const(self._environment.add_const(constant))

    def unserialize(self, pointer: Any) -> Any:
        if not self._environment:
            return super().unserialize(pointer)
        self.incref(pointer)
        return pointer
