"""Options that the commands over forests share."""

from typing import Annotated

import typer

from grammar_io.formats import InputFormat

Kbest = Annotated[
    int | None, typer.Option(metavar="K", min=1, max=100_000, help="List the K best, and count them all.")
]
Budget = Annotated[
    int | None,
    typer.Option(metavar="STEPS", min=1, help="Give up on an input after so much search.", show_default="2,000,000"),
]
From = Annotated[
    InputFormat | None, typer.Option("--from", help="The graphs' format.", show_default="told from the file")
]
