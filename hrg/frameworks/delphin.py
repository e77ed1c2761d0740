"""EDS and DMRS."""

from collections.abc import Sequence
from functools import partial

import attrs

from hrg.frameworks.base import Framework, GraphView, IsTaken
from hrg.frameworks.erg_1214 import modernised
from hrg.frameworks.erg_clauses import clauses, complement
from hrg.frameworks.scopes import INSTANCE, MODIFIER, RESTRICTION, Scopes, partition, split_link
from hrg.hypergraph import VARIABLE_TYPE, AlignedGraph, Edge, Hypergraph

BOUND_VARIABLE, MODIFIED = "BV", "ARG1"
"""In EDS, the role from a quantifier to what it binds, and the one that joins *nearly* to *every*."""


def is_conjunction(label: str) -> bool:
    """Whether a predicate's name marks it as a conjunction: `_and_c`, `_and_c_btwn`, `implicit_conj`."""
    return label.endswith(("_c", "_conj")) or "_c_" in label


def is_quantifier(label: str) -> bool:
    """Whether a predicate's name marks it as a quantifier: `_the_q`, `udef_q`, `_this_q_dem`."""
    return label.endswith("_q") or "_q_" in label


def _first_verb(graph: Hypergraph) -> int | None:
    """Go down from the top through scopal modifiers, such as negation, to the first verb."""
    if not graph.external:
        return None
    predicates = {edge.nodes[0]: edge.label for edge in graph.edges if len(edge.nodes) == 1}
    scopal = {edge.nodes[0]: edge.nodes[1] for edge in graph.edges if edge.label == "ARG1/H" and len(edge.nodes) == 2}
    node = graph.external[0]
    while node in scopal and "_v_" not in predicates.get(node, ""):
        node = scopal.pop(node)
    return node


def eds_rule_edges(edges: Sequence[Edge]) -> list[Edge | None]:
    """Return what each edge of a DMRS rule is in EDS. `MOD/EQ` stays, as `ARG1`, only if the rule has no other role."""
    roles = {split_link(edge.label).role for edge in edges if len(edge.nodes) == 2}
    names = {RESTRICTION: BOUND_VARIABLE, MODIFIER: MODIFIED if len(roles) == 1 else None}
    viewed: list[Edge | None] = []
    for edge in edges:
        role = split_link(edge.label).role if len(edge.nodes) == 2 else None
        label = edge.label if role is None else names.get(role, role)
        viewed.append(None if label is None else edge._replace(label=label))
    return viewed


def eds_graph(graph: AlignedGraph, is_taken: IsTaken | None = None) -> AlignedGraph:
    """Return the EDS that PyDelphin's `eds.from_mrs` makes of a DMRS's MRS, on the same nodes."""
    scopes = Scopes(graph)
    binds, links = scopes.binds, iter(scopes.links)
    edges, spans, modified = [], [], []
    for edge, span in zip(graph.hypergraph.edges, graph.spans, strict=True):
        if len(edge.nodes) == 2:
            source, target, (role, _, is_scopal) = next(links)
            if role == MODIFIER:
                modified.append(target)
                continue
            if role == RESTRICTION:
                role, target = BOUND_VARIABLE, binds[source]
            elif source in binds:
                continue
            else:
                target = scopes.representative(target) if is_scopal else binds.get(target, target)
            edge = Edge(role, (source, target))
        edges.append(edge)
        spans.append(span)
    if modified:
        added = _predicate_modifiers(scopes, modified, edges, is_taken)
        edges += added
        spans += [None] * len(added)
    external = graph.hypergraph.external
    top = (scopes.representative(external[0]),) if len(external) == 1 else external
    return AlignedGraph(Hypergraph(graph.hypergraph.size, tuple(edges), top), tuple(spans))


def _predicate_modifiers(
    scopes: Scopes, modified: list[int], edges: list[Edge], is_taken: IsTaken | None
) -> list[Edge]:
    """Return an edge to the head of a scope from each other head that only their label connects to it."""
    pieces = partition(len(scopes.members), [edge.nodes for edge in edges if len(edge.nodes) == 2])
    added = []
    for scope in {id(scopes.members[node]): scopes.members[node] for node in modified}.values():
        if all(pieces[member] is pieces[scope[0]] for member in scope):
            continue
        filled = {edge.nodes[0] for edge in edges if edge.label == MODIFIED}
        heads = scopes.representatives(scope[0])
        joined = heads[:1]
        for head in heads[1:]:
            is_apart = not any(pieces[head] is pieces[other] for other in joined)
            if is_apart and head not in filled and not (is_taken and is_taken(head, MODIFIED)):
                added.append(Edge(MODIFIED, (head, heads[0])))
                joined.append(head)
    return added


EDS_VIEW = GraphView(eds_rule_edges, eds_graph)
EDS = Framework(
    unknown_word=Edge("_{lower}_u_unknown", (0,), None, ((VARIABLE_TYPE, "i"),)),
    repeatable=frozenset({MODIFIER}),
    scope_mark="/",
    binding_role=BOUND_VARIABLE,
    bound_sort=INSTANCE,
    is_quantifier=is_quantifier,
    is_conjunction=is_conjunction,
    clauses=partial(clauses, is_conjunction=is_conjunction),
    complement=complement,
    modernised=modernised,
)
DMRS = attrs.evolve(EDS, has_index=True, guess_index=_first_verb, binding_role=RESTRICTION)
PLAIN = attrs.evolve(EDS, is_dependency=False, has_roles=False, has_index=True, binding_role=None, bound_sort=None)
"""Any hypergraph. In `.shrg` format 1, a grammar without `%graph` shares DELPH-IN's roles and unknown word."""
