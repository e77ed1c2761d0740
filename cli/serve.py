"""`hrg serve`."""

from pathlib import Path
from typing import Annotated

import typer

from cli import options as shared
from cli.console import say
from grammar_io.extras import require
from grammar_io.files import DEFAULT_ENCODING


def serve(
    grammar: Annotated[Path | None, typer.Option(metavar="G.shrg", help="Serve this grammar.")] = None,
    model: Annotated[Path | None, typer.Option(metavar="DIR", help="Serve this model.")] = None,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Listen on this address.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes a free one.")] = 8000,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", min=0.01, max=86_400, help="Stop a request after so long.")
    ] = 10,
    jobs: Annotated[int, typer.Option(metavar="N", min=1, help="Worker processes, of one request each.")] = 2,
    allow_origin: Annotated[
        list[str] | None, typer.Option(metavar="ORIGIN", help="Let the pages of this site call the API; * is any.")
    ] = None,
    words: shared.Words = None,
    device: shared.Device = "auto",
    grammar_encoding: shared.GrammarEncoding = DEFAULT_ENCODING,
) -> None:
    """Answer the DELPH-IN Web API at /parse and /generate, by default with the bundled English model."""
    require("serve", "jinja2", "pygraphviz", "starlette", "uvicorn")
    from hrgkit.options import ParserOptions
    from hrgkit.server import app

    source = shared.source(grammar, model)
    rows = shared.word_rows(words, source, grammar_encoding)
    options = ParserOptions(source, device=device, encoding=grammar_encoding, words=rows)
    app.serve(options, host, port, jobs, timeout, say, allow_origin or ())
