"""Labelled and unlabelled F1 of graphs over words, as the shared tasks on SDP and enhanced dependencies count them."""

from collections import Counter

from hrg.hypergraph import AlignedGraph
from hrg.metrics.edm import Triples

LABELLED, UNLABELLED = "labelled", "unlabelled"


def dependencies(graph: AlignedGraph) -> Triples:
    """A word is known by its span. A top counts as the dependent of a root outside the sentence."""
    spans = {edge.nodes[0]: span for edge, span in graph.predicates()}
    arcs: set[tuple[object, str, object]]
    arcs = {(spans.get(edge.nodes[0]), edge.label, spans.get(edge.nodes[1])) for edge in graph.roles()}
    arcs |= {((), "root", spans.get(top)) for top in graph.hypergraph.external}
    return {LABELLED: Counter(arcs), UNLABELLED: Counter({(head, dependent) for head, _, dependent in arcs})}
