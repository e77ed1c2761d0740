"""The plain form, which holds any hypergraph: `(a) { _sleep_v_1<5:10>(a) ARG1(a, b) }`. Edges are as in a rule."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from grammar_io.graphs.records import EMPTY, GraphRecord
from grammar_io.shrg.scanner import BLANK, NODES, Scanner, node_names, pattern
from grammar_io.shrg.writer import edge_text, node_name
from hrg.frameworks import GraphKind
from hrg.hypergraph import AlignedGraph, Hypergraph

OPENING = pattern(rf"{BLANK}(?:\( {NODES} \) )?\{{")
END = pattern(rf"{BLANK}\Z")


def encode(record: GraphRecord) -> str:
    graph = record.graph or EMPTY
    pairs = zip(graph.hypergraph.edges, graph.spans, strict=True)
    edges = "".join(" " + edge_text(edge, span="<{}:{}>".format(*span) if span else "") for edge, span in pairs)
    external = ", ".join(map(node_name, graph.hypergraph.external))
    return (f"({external}) " if external else "") + (f"{{{edges} }}" if edges else "{}")


def decode(text: str, kind: GraphKind) -> Iterator[GraphRecord]:
    scanner = Scanner(text)
    while not scanner.accept(END):
        graph, _ = read_graph(scanner)
        yield GraphRecord(None if graph == EMPTY else graph)


def read_graph(scanner: Scanner) -> tuple[AlignedGraph, list[str]]:
    """Return the next graph, and the names of its nodes."""
    external = node_names(scanner.expect(OPENING, "a graph like (a) { _sleep_v_1(a) ARG1(a, b) }")["nodes"])
    written = scanner.edges()
    names = dict.fromkeys(chain(external, *[edge.nodes for edge, _ in written]))
    numbers: dict[Any, int] = {name: number for number, name in enumerate(names)}
    graph = Hypergraph(
        len(names), tuple([edge.moved(numbers) for edge, _ in written]), tuple(map(numbers.__getitem__, external))
    )
    return AlignedGraph(graph, tuple([span for _, span in written])), list(numbers)
