"""`hrg convert`."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from cli import options as shared
from cli.console import say
from grammar_io.files import DEFAULT_ENCODING, check_writable, writing
from grammar_io.formats import Format


def convert(
    path: Annotated[Path, typer.Argument(metavar="IN", help="A Bolinas grammar, or graphs; - is standard input.")],
    source: shared.From = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="OUT", help="By default, standard output.")
    ] = None,
    target: Annotated[Format | None, typer.Option("--to", help="For graphs.", show_default="plain")] = None,
    encoding: shared.Encoding = DEFAULT_ENCODING,
) -> None:
    """Rewrite a Bolinas grammar as .shrg, or a file of graphs in another format."""
    from hrgkit.workbench.conversion import converted

    if output:
        check_writable(output, path)
    failed = 0
    with writing(output) if output else nullcontext(sys.stdout) as stream:
        for result in converted(path, source, target, encoding):
            if isinstance(result, str):
                stream.write(result)
            else:
                say(str(result))
                failed += 1
    if output:
        say(f"written to {output}")
    if failed:
        say(f"{failed} graph{'' if failed == 1 else 's'} left out")
        raise typer.Exit(1)
