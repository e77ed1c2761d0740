"""How many graphs come back from their own derivations: `python -m benchmarks.round_trip TREEBANK...`.

A graph bank's are compared with the graphs of its file, before any alignment. A treebank's must keep their spans too.
"""

import sys
from contextlib import suppress

from grammar_io.treebanks import as_sources, bank_kind, read_treebanks
from grammar_io.treebanks.preparation import conventions_for, prepared
from hrg.canonical import canonical
from hrg.derivation import interpret
from hrg.errors import ExtractionError
from hrg.extraction.derive import extract
from hrg.frameworks import GraphKind
from hrg.grammar import Recipe
from hrg.hypergraph import AlignedGraph, Hypergraph
from hrgkit.runtime.batching import paused_collector


def shape(graph: AlignedGraph, *, spans: bool = True) -> Hypergraph:
    """Return a graph up to isomorphism, with either its spans or its properties."""
    edges = (
        edge._replace(label=f"{edge.label}{span}", properties=()) if spans else edge._replace(aligned=True)
        for edge, span in zip(graph.hypergraph.edges, graph.spans, strict=True)
    )
    return canonical(Hypergraph(graph.hypergraph.size, tuple(edges), graph.hypergraph.external))


@paused_collector()
def main() -> None:
    sources = as_sources(sys.argv[1:])
    own = bank_kind(sources)
    kinds: list[GraphKind] = [own] if own else ["eds", "dmrs"]
    for kind in kinds:
        records, recipe, _ = prepared(sources, kind, Recipe(), lambda _: None)
        same = total = 0
        for record, stored in zip(records, read_treebanks(sources, kind), strict=True):
            total += 1
            with suppress(ExtractionError):
                [item] = record.items([kind])
                [gold] = stored.items([kind]) if own else [item]
                tokens, derivation = extract(item, recipe, conventions_for(kind))
                same += shape(interpret(derivation, tokens), spans=not own) == shape(gold.graph, spans=not own)
        print(f"{kind}: {same} of {total}, {same / total:.2%}")


if __name__ == "__main__":
    main()
