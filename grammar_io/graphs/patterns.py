"""The patterns of `hrg search`: a graph in the plain form, whose braces may be left out."""

from collections import Counter
from typing import NamedTuple

from grammar_io.graphs.plain import END, OPENING, read_graph
from grammar_io.shrg.scanner import Scanner
from hrg.errors import FormatError
from hrg.frameworks import amr
from hrg.hypergraph import Edge, Hypergraph


class WrittenPattern(NamedTuple):
    graph: Hypergraph
    names: list[str]
    """Of its nodes."""

    def for_amr(self) -> "WrittenPattern":
        """Read it as PENMAN would: `ARG0-of(x, e)` is `ARG0(e, x)`, and `polarity(e, -)` an attribute."""
        mentions = Counter(node for edge in self.graph.edges for node in edge.nodes)
        edges = []
        for edge in (each._replace(label=each.label.removeprefix(":")) for each in self.graph.edges):
            is_leaf = len(edge.nodes) == 2 and mentions[edge.nodes[1]] == 1
            attribute = Edge(edge.label, edge.nodes[:1], self.names[edge.nodes[1]]) if is_leaf else None
            edges.append(attribute if attribute and amr.is_bare(attribute) else amr.normal_edge(edge))
        kept = sorted({*self.graph.external, *(node for edge in edges for node in edge.nodes)})
        number = {node: place for place, node in enumerate(kept)}
        graph = Hypergraph(len(kept), tuple(edge.moved(number) for edge in edges), tuple(range(self.graph.rank)))
        return WrittenPattern(graph, [self.names[node] for node in kept])


def read_pattern(text: str) -> WrittenPattern:
    """Raises `FormatError`."""
    scanner = Scanner(text if OPENING.match(text) else f"{{{text}\n}}")
    try:
        aligned, names = read_graph(scanner)
        scanner.expect(END, "nothing after '}'")
    except FormatError as error:
        raise FormatError(f"the pattern cannot be read: {error}") from error
    if len({node for edge in aligned.hypergraph.edges for node in edge.nodes}) < len(names):
        raise FormatError("the pattern's top is on none of its edges")
    return WrittenPattern(aligned.hypergraph, names)


def with_synonyms(graph: Hypergraph) -> Hypergraph:
    """Give an AMR both `mod` and `domain` wherever it has one, so that a pattern may name either."""
    return Hypergraph(graph.size, (*graph.edges, *filter(None, map(amr.synonym, graph.edges))), graph.external)
