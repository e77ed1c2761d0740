"""How many graphs come back from their own derivations: `python -m benchmarks.round_trip TREEBANK...`."""

import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

from grammar_io.treebanks import read_treebanks
from grammar_io.treebanks.erg import CONVENTIONS
from hrg.canonical import canonical
from hrg.derivation import interpret
from hrg.errors import ExtractionError
from hrg.extraction.derive import extract
from hrg.frameworks import GraphKind
from hrg.grammar import Recipe
from hrg.hypergraph import AlignedGraph, Hypergraph
from hrgkit.runtime.batching import paused_collector

KINDS: tuple[GraphKind, ...] = ("eds", "dmrs")


def shape(graph: AlignedGraph) -> Hypergraph:
    """Return a graph's predicates, spans, roles, constants and top, up to isomorphism."""
    pairs = zip(graph.hypergraph.edges, graph.spans, strict=True)
    marked = tuple(edge._replace(label=f"{edge.label}{span}", properties=()) for edge, span in pairs)
    return canonical(Hypergraph(graph.hypergraph.size, marked, graph.hypergraph.external))


@paused_collector()
def main() -> None:
    counts: Counter[str] = Counter()
    for record in read_treebanks(map(Path, sys.argv[1:])):
        counts["items"] += 1
        with suppress(ExtractionError):
            for kind, item in zip(KINDS, record.items(KINDS), strict=True):
                tokens, derivation = extract(item, Recipe(), CONVENTIONS)
                counts[kind] += shape(interpret(derivation, tokens)) == shape(item.graph)
    for kind in KINDS:
        print(f"{kind}: {counts[kind]} of {counts['items']}, {counts[kind] / counts['items']:.2%}")


if __name__ == "__main__":
    main()
