"""`hrg devices`."""

from pathlib import Path
from typing import Annotated

import typer

from cli import options as shared
from cli.console import show_table
from grammar_io.files import DEFAULT_ENCODING


def devices(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="One sentence a line; some thousands time well.")],
    model: Annotated[Path | None, typer.Option(metavar="DIR", help="Parse with this model.")] = None,
    encoding: shared.Encoding = DEFAULT_ENCODING,
    jobs: shared.FreeJobs = None,
) -> None:
    """Parse a file on the GPU and on the CPU, and compare their graphs and speed."""
    import hrgkit

    options = hrgkit.ParserOptions(shared.source(None, model))
    workers = hrgkit.Workers(shared.default_jobs(None) if jobs is None else jobs)
    found = hrgkit.compare_devices(file, options, workers=workers, encoding=encoding)
    show_table(
        ["Device", "seconds in all", "tokens a second, once started"], [["cpu", *found.cpu], ["cuda", *found.cuda]]
    )
    print(f"{found.same} of {found.sentences} graphs are the same; edm between the devices is {found.edm:.2f}")
