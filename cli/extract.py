"""`hrg extract`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from cli import options as shared
from cli.console import progress_bars, say
from grammar_io.files import check_writable
from hrg.frameworks import GraphKind


def extract(
    treebanks: shared.Treebanks,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="G.shrg", help="The grammar to write.")],
    graph: Annotated[
        GraphKind | None, typer.Option(help="The kind of graph.", show_default="the bank's, or eds")
    ] = None,
    labels: shared.Labels = "coarse",
    style: shared.Style = "construction",
    trees: shared.Trees = "gold",
    prune: Annotated[Literal["none", "mdl"], typer.Option(help="Drop phrasal rules that do not pay.")] = "none",
    seed: shared.Seed = 0,
    jobs: Annotated[int | None, typer.Option(metavar="N", help="Worker processes.", show_default="up to 4")] = None,
    scheduler: shared.Scheduler = None,
    semi: shared.Semi = None,
    words: shared.Words = None,
) -> None:
    """Extract a grammar from treebanks, or learn one from graph banks."""
    import hrgkit

    check_writable(output, *treebanks, semi, words)
    with progress_bars() as progress:
        grammar = hrgkit.extract(
            treebanks,
            graph=graph,
            recipe=hrgkit.Recipe(labels, style, trees, seed),
            prune=prune,
            workers=hrgkit.Workers(shared.default_jobs() if jobs is None else jobs, scheduler),
            progress=progress,
            semi=semi,
            words=words,
        )
        progress.stage("Writing")
        hrgkit.save_grammar(grammar, output)
    say(f"{len(grammar.rules)} rules written to {output}")
