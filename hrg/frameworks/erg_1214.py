"""What release 1214 of the ERG wrote otherwise than later ones."""

from hrg.frameworks.erg_clauses import FOCUS, TOPIC, ClauseReader
from hrg.frameworks.scopes import MODIFIER, SAME_LABEL, split_link
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph, IndividualConstraint

_OLD_ROLES = {"L-INDEX": "ARG1", "R-INDEX": "ARG2", "L-HNDL": "ARG1", "R-HNDL": "ARG2"}
_OLD_ICONS = {"parg_d": TOPIC, "focus_d": FOCUS}
_OLD_PREDICATES = {"compound_name": "compound"}
_OLD_PRONOUNS = {"std_pron": "std", "zero_pron": "zero", "refl": "refl"}


def modernised(graph: AlignedGraph) -> AlignedGraph:
    """Return a graph of ERG 1214 as later releases write it. Any other graph is returned as it is.

    Conjunctions had roles of their own, predicates stood for ICONS, and some predicates and properties had other names.
    """
    edges = graph.hypergraph.edges
    names = {split_link(e.label).role for e in edges} | {name for e in edges for name, _ in e.properties}
    if names.isdisjoint({*_OLD_ROLES, *_OLD_ICONS, *_OLD_PREDICATES, "PRONTYPE"}):
        return graph
    reader = ClauseReader(graph)
    gone = {node: _OLD_ICONS[label] for node, label in reader.labels.items() if label in _OLD_ICONS}
    icons = [
        IndividualConstraint(own["ARG1"], relation, own.get("ARG2", -1))
        for node, relation in gone.items()
        if "ARG1" in (own := reader.arguments[node])
    ]
    kept: dict[object, tuple[Edge, tuple[int, int] | None]] = {}
    for edge, span in zip(edges, graph.spans, strict=True):
        role = split_link(edge.label).role
        if not gone.keys().isdisjoint(edge.nodes):
            continue
        if len(edge.nodes) == 1:
            renamed = [("PT", _OLD_PRONOUNS.get(v, v)) if n == "PRONTYPE" else (n, v) for n, v in edge.properties]
            kept[edge] = (
                edge._replace(label=_OLD_PREDICATES.get(edge.label, edge.label), properties=tuple(renamed)),
                span,
            )
        elif role not in _OLD_ROLES:
            kept[edge] = edge, span
        elif (key := (edge.nodes[0], _OLD_ROLES[role])) not in kept or role.endswith("INDEX"):
            kept[key] = _conjunct(reader, edge), span
    conjuncts = {key: edge.nodes[1] for key, (edge, _) in kept.items() if edge.label.endswith("/EQ") and key != edge}
    firsts = {
        node: conjuncts[node, "ARG1"] for node in reader.labels if {(node, "ARG1"), (node, "ARG2")} <= {*conjuncts}
    }
    changed = [(_to_first_conjunct(edge, firsts), span) for edge, span in kept.values()]
    shared = [(firsts.get(conjuncts[node, "ARG2"], conjuncts[node, "ARG2"]), first) for node, first in firsts.items()]
    changed += [(Edge(f"{MODIFIER}/{SAME_LABEL}", nodes), None) for nodes in shared]
    top = tuple([firsts.get(node, node) for node in graph.hypergraph.external])
    hypergraph = Hypergraph(graph.hypergraph.size, tuple([edge for edge, _ in changed]), top)
    all_icons = None if graph.icons is None and not icons else (*(graph.icons or ()), *icons)
    return AlignedGraph(hypergraph, tuple([span for _, span in changed]), graph.index, all_icons)


def _conjunct(reader: ClauseReader, edge: Edge) -> Edge:
    """Conjoined events now share the conjunction's label, and conjoined instances keep their own."""
    role, post, _ = split_link(edge.label)
    post = post and (post if reader.is_instance(edge.nodes[1]) else SAME_LABEL)
    return edge._replace(label=f"{_OLD_ROLES[role]}/{post}" if post else _OLD_ROLES[role])


def _to_first_conjunct(edge: Edge, firsts: dict[int, int]) -> Edge:
    """The scope of conjoined events is now represented by the first of them, and not by their conjunction."""
    is_scopal = len(edge.nodes) == 2 and split_link(edge.label).is_scopal
    return edge._replace(nodes=(edge.nodes[0], firsts.get(edge.nodes[1], edge.nodes[1]))) if is_scopal else edge
