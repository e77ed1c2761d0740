"""Whether a graph stands for a valid MRS: well-formed, with every instance bound, and allowed by a SEM-I."""

from hrg.frameworks.base import Framework
from hrg.frameworks.scopes import BODY, INSTANCE, LABEL_ARGUMENT, MODIFIER, Scopes, partition
from hrg.frameworks.semi import EVENT, INTRINSIC, SemI
from hrg.hypergraph import VARIABLE_TYPE, AlignedGraph


def is_valid(graph: AlignedGraph, framework: Framework, semi: SemI) -> bool:
    """Tell from a dependency graph alone, without making its MRS. An EDS has no scopes, so it passes that test."""
    scopes = Scopes(graph)
    if graph.top not in scopes.predicates:
        return False
    if len(partition(graph.hypergraph.size, [link[:2] for link in scopes.links])[graph.top]) < len(scopes.predicates):
        return False
    roles = {node: [INTRINSIC] for node in scopes.predicates}
    quantified: set[int] = set()
    for source, target, link in scopes.links:
        if link.role == framework.binding_role:
            quantified.update((source, scopes.binds.get(source, target)))
            roles[source].append(BODY)
        elif link.role != MODIFIER:
            roles[source].append(link.role)
    instance = (VARIABLE_TYPE, framework.bound_sort)
    return (
        _can_scope(scopes)
        and _has_right_sorts(graph, scopes, semi)
        and all(
            (node in quantified or instance not in edge.properties)
            and semi.allows(edge.label, roles[node], declared=True)
            for node, edge in scopes.predicates.items()
        )
    )


def _has_right_sorts(graph: AlignedGraph, scopes: Scopes, semi: SemI) -> bool:
    for label, (source, target), *_ in graph.roles():
        signature = semi.signature(scopes.predicates[source].label)
        sort = dict(scopes.predicates[target].properties).get(VARIABLE_TYPE)
        if (
            signature is not None
            and sort in (INSTANCE, EVENT)
            and semi.refuses(signature, label, instance=sort == INSTANCE)
        ):
            return False
    return True


def _can_scope(scopes: Scopes) -> bool:
    """A label that is itself an argument may not be its predicate's own, nor one that an earlier argument took."""
    if not any(link.post == LABEL_ARGUMENT for _, _, link in scopes.links):
        return True
    order = {node: place for place, node in enumerate(scopes.predicates)}
    taken = set()
    for _, link, source, target in sorted((order[s], link, s, t) for s, t, link in scopes.links if link.is_scopal):
        label = scopes.members[target][0]
        if link.post == LABEL_ARGUMENT and (label in taken or label == scopes.members[source][0]):
            return False
        taken.add(label)
    return True
