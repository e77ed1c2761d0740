"""`hrg search`."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cli import options as shared
from cli.console import say, show_table
from grammar_io.files import DEFAULT_ENCODING
from grammar_io.lines import STANDARD_INPUT
from hrgkit.progress import Progress

if TYPE_CHECKING:
    from hrgkit.workbench.searching import Hit


class _Tally(Progress):
    graphs = faults = 0.0

    def advance(self, steps: float = 1) -> None:
        self.graphs += steps

    def note(self, message: str) -> None:
        self.faults += 1
        say(message)


def search(
    pattern: Annotated[str, typer.Argument(metavar="PATTERN", help="Such as '_buy_v*(e) ARG1(e, x) ARG2(e, y)'.")],
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE...]", help="Graphs or treebanks; by default standard input.")
    ] = None,
    counts: Annotated[bool, typer.Option("--counts", help="Count what filled each node.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Write a JSON object for each match, or the counts.")] = False,
    graph: shared.Graph = None,
    source: shared.From = None,
    encoding: shared.Encoding = DEFAULT_ENCODING,
) -> None:
    """Find a subgraph in parsed corpora and treebanks."""
    import hrgkit

    for path in set(files or ()) - {STANDARD_INPUT}:
        path.stat()  # A mistyped name shows before the work on the files ahead of it.
    tally, paths = _Tally(), files or [STANDARD_INPUT]
    hits = hrgkit.search(pattern, *paths, graph=graph, format=source, encoding=encoding, progress=tally)
    total = _write_counts(hits, as_json) if counts else _write_hits(hits, as_json)
    say(f"{total} match{'' if total == 1 else 'es'} in {tally.graphs:.0f} graph{'' if tally.graphs == 1 else 's'}")
    if tally.faults:
        raise typer.Exit(1)


def _write_hits(hits: "Iterable[Hit]", as_json: bool) -> int:
    total = 0
    for hit in hits:
        fields = hit._asdict() | {"nodes": {name: filler._asdict() for name, filler in hit.nodes.items()}}
        print(json.dumps(fields) if as_json else f"{hit.source}:{hit.id}: {hit.marked}")
        total += 1
    return total


def _write_counts(hits: "Iterable[Hit]", as_json: bool) -> int:
    total, counts = 0, defaultdict[str, Counter[str]](Counter)
    for hit in hits:
        for name, filler in hit.nodes.items():
            counts[name][str(filler)] += 1
        total += 1
    if as_json:
        print(json.dumps({name: dict(own.most_common()) for name, own in counts.items()}))
    else:
        for name, own in counts.items():
            show_table([name, "matches"], own.most_common())
    return total
