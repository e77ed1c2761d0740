"""The entry point. Commands import their jobs when they run, so that `--help` is quick."""

import gc
import io
import os
import signal
import sys
import warnings

import typer

from cli import (
    convert,
    cxg,
    devices,
    eval,
    extract,
    generate,
    inspect,
    parse,
    process,
    search,
    serve,
    test,
    train,
    weigh,
)
from cli.console import say
from grammar_io.delphin import ignore_warnings
from hrg.errors import HrgError
from hrgkit.runtime.batching import paused_collector

app = typer.Typer(
    help="Synchronous hyperedge replacement grammars: from sentences to semantic graphs.",
    epilog="Add --debug to any command to see the traceback of an error.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

app.command("parse")(parse.parse)
app.command("extract")(extract.extract)
app.command("eval")(eval.evaluate)
app.command("inspect")(inspect.inspect)
app.command("train")(train.train)
app.command("test")(test.test)
app.command("generate")(generate.generate)
app.command("weigh")(weigh.weigh)
app.command("convert")(convert.convert)
app.command("process")(process.process)
app.command("serve")(serve.serve)
app.command("search")(search.search)
app.command("devices")(devices.devices)
app.add_typer(cxg.app, name="cxg")


class _Terminated(BaseException):
    """A signal to stop, as an exception, so that unfinished files are removed on the way out."""


def _terminate(number: int, _frame: object) -> None:
    signal.signal(number, signal.SIG_DFL)
    raise _Terminated(number)


def run() -> None:
    """Run the command line. The status is 1 when an input had no result, and 2 for bad usage or a bad file."""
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
                app(arguments, prog_name="hrg")
            finally:
                gc.freeze()  # Or Python spends a third of a second at exit, looking for cycles in its modules.
                sys.stdout.flush()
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
