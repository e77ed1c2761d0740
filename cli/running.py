"""What every command does around its job: streams, signals, and turning errors into messages."""

import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Callable

from cli.console import say
from grammar_io.delphin import ignore_warnings
from hrg.errors import HrgError
from hrgkit.runtime.batching import paused_collector


class _Terminated(BaseException):
    """A signal to stop, as an exception, so that unfinished files are removed on the way out."""


def _terminate(number: int, _frame: object) -> None:
    signal.signal(number, signal.SIG_DFL)
    raise _Terminated(number)


def run_command(command: Callable[[list[str]], object]) -> None:
    """Call `command` with the arguments. The status is 2 for bad usage or a bad file."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    ignore_warnings()
    warnings.showwarning = lambda message, *_place: say(f"hrg: {message}")
    for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _terminate)
    arguments = [argument for argument in sys.argv[1:] if argument != "--debug"]
    try:
        with paused_collector():
            try:
                command(arguments)
            finally:
                gc.freeze()  # Or Python spends a third of a second at exit, looking for cycles in its modules.
                sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(130)
    except _Terminated as stop:
        signal.raise_signal(*stop.args)
    except Exception as error:
        if "--debug" in sys.argv:
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python fails again as it flushes at exit.
        if isinstance(error, BrokenPipeError):
            sys.exit(1)
        say(f"hrg: {_describe(error)}")
        sys.exit(2)


def _describe(error: Exception) -> str:
    if isinstance(error, HrgError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"unexpected {type(error).__name__}: {error} (--debug shows where)"
