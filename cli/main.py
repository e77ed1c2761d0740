"""The entry point. Commands import their jobs when they run, so that `--help` is quick."""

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
from cli.running import run_command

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


def run() -> None:
    """Run `hrg`. The status is 1 when an input had no result, and 2 for bad usage or a bad file."""
    run_command(lambda arguments: app(arguments, prog_name="hrg"))
