"""An exact canonical form: two hypergraphs have the same one if and only if they are isomorphic.

Colour refinement tells most nodes apart. Nodes that stay tied are settled a connected group at a time, by trying
each in turn and keeping the least result.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from hrg.hypergraph import Edge, Hypergraph, Properties

_Kind = tuple[bool, str, int, bool, str, Properties, bool]
_Arc = tuple[int, tuple[int, ...]]
"""An edge as the rank of its kind among the graph's kinds, and its nodes."""


def _kind(edge: Edge) -> _Kind:
    constant = edge.constant
    return (
        edge.nonterminal,
        edge.label,
        len(edge.nodes),
        constant is None,
        constant or "",
        edge.properties,
        edge.aligned,
    )


def sort_edges(edges: Iterable[Edge]) -> tuple[Edge, ...]:
    """Put predicates before roles, and each by node and label."""
    return tuple(sorted(edges, key=lambda edge: (len(edge.nodes), edge.nodes, _kind(edge))))


def canonical(graph: Hypergraph) -> Hypergraph:
    """Return the one graph that stands for all those isomorphic to `graph`."""
    number = numbering(range(graph.size), graph.edges, graph.external)
    return Hypergraph(graph.size, sort_edges(edge.moved(number) for edge in graph.edges), tuple(range(graph.rank)))


def numbering(nodes: Iterable[int], edges: Sequence[Edge], fixed: Iterable[int]) -> dict[int, int]:
    """Number the `fixed` nodes in the order given, then the other `nodes` canonically."""
    order = list(dict.fromkeys(fixed))
    free = set(nodes).difference(order)
    if len(free) > 1:
        kinds = {kind: rank for rank, kind in enumerate(sorted(set(map(_kind, edges))))}
        arcs = [(kinds[_kind(edge)], edge.nodes) for edge in edges]
        colours = dict.fromkeys(free, len(order)) | {node: place for place, node in enumerate(order)}
        order += [node for node in _order(colours, arcs) if node in free]
    else:
        order += free
    return {node: place for place, node in enumerate(order)}


def _refine(colours: dict[int, int], arcs: list[_Arc]) -> dict[int, int]:
    """Split colours by their surroundings until none splits."""
    while True:
        around: dict[int, list[tuple[int, int, list[int]]]] = {node: [] for node in colours}
        for kind, nodes in arcs:
            seen = [colours[node] for node in nodes]
            for place, node in enumerate(nodes):
                around[node].append((kind, place, seen))
        views = {node: (colour, sorted(around[node])) for node, colour in colours.items()}
        ranked = sorted(views, key=views.__getitem__)
        refined = {ranked[0]: 0}
        for place, node in enumerate(ranked[1:], 1):
            before = ranked[place - 1]
            refined[node] = refined[before] if views[node] == views[before] else place
        if len(set(refined.values())) in (len(set(colours.values())), len(colours)):
            return refined
        colours = refined


def _order(colours: dict[int, int], arcs: list[_Arc]) -> list[int]:
    """Return the nodes in an order that depends only on the coloured graph, up to automorphism."""
    colours = _refine(colours, arcs)
    sizes = Counter(colours.values())
    settled = sorted((node for node in colours if sizes[colours[node]] == 1), key=colours.__getitem__)
    groups = [_least(group, settled, colours, own) for group, own in _groups(set(colours).difference(settled), arcs)]
    return settled + [node for _, order in sorted(groups, key=lambda group: group[0]) for node in order]


def _groups(tied: set[int], arcs: list[_Arc]) -> Iterable[tuple[set[int], list[_Arc]]]:
    """Yield the connected groups of tied nodes, each with the arcs that touch it."""
    touching = defaultdict(list)
    for place, (_, nodes) in enumerate(arcs):
        for node in nodes:
            touching[node].append(place)
    while tied:
        reached = [tied.pop()]
        for node in reached:
            found = tied.intersection(other for place in touching[node] for other in arcs[place][1])
            tied -= found
            reached += found
        yield set(reached), [arcs[place] for place in {place for node in reached for place in touching[node]}]


def _least(
    group: set[int], settled: list[int], colours: dict[int, int], arcs: list[_Arc]
) -> tuple[tuple[list[int], list[_Arc]], list[int]]:
    """Return the least description of a group over each choice of a first node, and the order that gives it."""
    local = {node: colours[node] for node in (*settled, *group)}
    lowest = min(colours[node] for node in group)
    tried: list[int] = []
    results = []
    for first in group:
        if colours[first] != lowest or any(_interchangeable(first, other, arcs) for other in tried):
            continue
        tried.append(first)
        order = [node for node in _order(local | {first: -1}, arcs) if node in group]
        number = {node: place for place, node in enumerate(settled + order)}
        described = sorted((kind, tuple(number[node] for node in nodes)) for kind, nodes in arcs)
        results.append((([colours[node] for node in order], described), order))
    return min(results, key=lambda result: result[0])


def _interchangeable(one: int, other: int, arcs: list[_Arc]) -> bool:
    swap = {one: other, other: one}
    return sorted(arcs) == sorted((kind, tuple(swap.get(node, node) for node in nodes)) for kind, nodes in arcs)
