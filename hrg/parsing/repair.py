"""Making a well-formed graph of rules that were chosen apart, or borrowed."""

from collections.abc import Hashable

from hrg.compiled.tables import Tables
from hrg.derivation import Derivation
from hrg.frameworks import Framework
from hrg.hypergraph import Edge, Hypergraph

Expansion = tuple[Hypergraph, list[Derivation]]
"""A graph, and the step that added each of its edges."""


def repaired(graph: Hypergraph, steps: list[Derivation], tables: Tables) -> Expansion:
    """Leave one predicate a node and one edge a role, of which the lower rule's stays.

    A top without a predicate gives way to the first node that has one. If the framework's graphs are connected, the
    top takes what would hang from a node without a predicate, and has the commonest role to each piece that is apart.
    """
    framework = tables.grammar.settings.framework
    named = {edge.nodes[0] for edge in graph.edges if framework.is_predicate(edge)}
    external = graph.external
    if named and (external[0] not in named if external else framework.is_connected):
        external = (min(named),)
    taken: set[Hashable] = set()
    kept = []
    for edge, step in zip(reversed(graph.edges), reversed(steps), strict=True):
        if len(edge.nodes) in (1, 2):
            if framework.is_connected and named and edge.nodes[0] not in named and edge.nodes[-1] != external[0]:
                edge = edge._replace(nodes=(external[0], *edge.nodes[1:]))
            slot = _slot(edge, framework)
            if slot in taken or edge.nodes[0] not in named or edge.nodes[-1] not in named:
                continue
            taken.add(slot)
        kept.append((edge, step))
    kept.reverse()
    result = Hypergraph(graph.size, tuple([edge for edge, _ in kept]), external if named else ())
    steps = [step for _, step in kept]
    return _connected(result, steps, tables) if framework.is_connected and named else (result, steps)


def _slot(edge: Edge, framework: Framework) -> Hashable:
    """Return what two edges that clash have in common."""
    if len(edge.nodes) == 1:
        return edge.nodes if framework.is_predicate(edge) else edge[:3]
    return edge.nodes[0], framework.role_name(edge.label) or edge[:2]


def _connected(graph: Hypergraph, steps: list[Derivation], tables: Tables) -> Expansion:
    top, targets = graph.external[0], {edge.nodes[1] for edge in graph.edges if len(edge.nodes) == 2}
    heads = [min(piece, key=targets.__contains__) for piece in graph.components() if top not in piece]
    edges = (*graph.edges, *(Edge(tables.commonest_role, (top, head)) for head in heads))
    return Hypergraph(graph.size, edges, graph.external), steps + steps[:1] * len(heads)
