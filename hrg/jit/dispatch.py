"""What happens when Python calls a kernel that has no machine code yet: it is loaded, interpreted or compiled."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import current_thread, main_thread
from typing import Any

from hrg.jit.interpreting import Interpreter

interpreter = Interpreter()
before_compiling: dict[object, Callable[[Any], None]] = {}
"""Each is called with a kernel that is not in the cache, and may put it there. A key keeps one from coming twice."""


def first_call(kernel: Any, *arguments: Any) -> Any:
    """Return the function that is to take `arguments`. This stands in for the dispatcher's `_compile_for_args`."""
    if not kernel._cache.has(tuple([kernel.typeof_pyval(argument) for argument in arguments])):
        if interpreter.takes(kernel, arguments):
            return partial(interpreter.run, kernel)
        for listener in list(before_compiling.values()):
            listener(kernel)
    stop_interpreting()
    load_or_compile = partial(type(kernel)._compile_for_args, kernel, *arguments)
    if current_thread() is not main_thread():
        return load_or_compile()
    # Signals reach only the main thread. Inside LLVM's callbacks, Ctrl-C would be lost and leave the code half-loaded.
    with ThreadPoolExecutor(1) as other:
        return other.submit(load_or_compile).result()


def allow_interpreting() -> None:
    """Let small searches run as plain Python, unless `stop_interpreting` has been called."""
    interpreter.is_allowed = True


def stop_interpreting() -> None:
    """Compile each kernel at its first call, as a server must do before it takes requests."""
    interpreter.seconds = 0


def announce_compiling(say: Callable[[str], None]) -> None:
    """Tell `say`, once, if a kernel turns out not to be cached."""

    def announce(_kernel: object) -> None:
        before_compiling[say] = lambda _kernel: None
        say("compiling the parser for this machine; this happens once, and takes up to half a minute")

    before_compiling.setdefault(say, announce)
