"""Finding a subgraph, whose labels may hold `*`, in a graph."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from hrg.errors import UsageError
from hrg.forest.packed import Budget
from hrg.hypergraph import Edge, Hypergraph

MOST_EDGES = 100
"""In a pattern."""
_SCOPE_MARK = "/"

Test = Callable[[str], object]


def _test(written: str, ending: str = "") -> Test:
    """Return whether a text fits, where `*` stands for any characters. Each star takes the first place that fits."""
    first, *rest = map(re.escape, written.split("*"))
    middle = "".join(f"(?>.*?{part})" for part in rest[:-1])
    return re.compile(first + middle + (f".*{rest[-1]}" if rest else "") + ending, re.DOTALL | re.IGNORECASE).fullmatch


class _Wanted:
    """An edge of the pattern. A role that is written without a scope label fits one with any."""

    def __init__(self, edge: Edge) -> None:
        self.edge, self.nodes = edge, edge.nodes
        is_bare_role = len(edge.nodes) == 2 and _SCOPE_MARK not in edge.label
        self._label = _test(edge.label, f"(?:{_SCOPE_MARK}.*)?" if is_bare_role else "")
        self._constant = None if edge.constant is None else _test(edge.constant)
        self._properties = [(name.lower(), _test(value)) for name, value in edge.properties]

    def fitting(self, edges: Sequence[Edge]) -> list[tuple[int, ...]]:
        """Return the nodes of each edge that fits."""
        rank, label = len(self.nodes), self._label
        found = [edge for edge in edges if len(edge.nodes) == rank and label(edge.label)]
        if constant := self._constant:
            found = [edge for edge in found if edge.constant is not None and constant(edge.constant)]
        for wanted, test in self._properties:
            found = [e for e in found if any(name.lower() == wanted and test(value) for name, value in e.properties)]
        return list(dict.fromkeys(edge.nodes for edge in found))


class Pattern:
    """A graph to look for. Its nodes match different nodes, and its external nodes those of the graph."""

    def __init__(self, graph: Hypergraph) -> None:
        if not 0 < len(graph.edges) <= MOST_EDGES:
            raise UsageError(f"a pattern has from 1 to {MOST_EDGES} edges, not {len(graph.edges)}")
        self._size, self._external = graph.size, graph.external
        rarest_first = sorted(graph.edges, key=lambda edge: (len(edge.nodes), -len(edge.label.replace("*", ""))))
        self._wanted = [_Wanted(edge) for edge in _connected_order(rarest_first)]

    def unmatched(self, graph: Hypergraph) -> set[Edge]:
        """Return the pattern's edges that fit none of the graph's, each taken by itself."""
        return {wanted.edge for wanted in self._wanted if not wanted.fitting(graph.edges)}

    def matches(self, graph: Hypergraph, budget: Budget) -> Iterator[tuple[int, ...]]:
        """Yield, for each match, the graph's node for each of the pattern's."""
        choices = []
        for wanted in self._wanted:
            if not (fitting := wanted.fitting(graph.edges)):
                return
            choices.append(fitting)
        if len(self._external) > graph.rank:
            return
        bound = [dict(zip(self._external, graph.external, strict=False))]
        for wanted, fitting in zip(self._wanted, choices, strict=True):
            known = [place for place, node in enumerate(wanted.nodes) if bound and node in bound[0]]
            index = defaultdict(list)
            for nodes in fitting:
                index[tuple([nodes[place] for place in known])].append(nodes)
            longer: list[dict[int, int]] = []
            for partial in bound:
                options = index.get(tuple([partial[wanted.nodes[place]] for place in known]), ())
                budget.spend(len(options))
                longer += filter(None, (_extended(partial, wanted.nodes, nodes) for nodes in options))
            bound = longer
        yield from sorted(tuple([match[node] for node in range(self._size)]) for match in bound)


def _extended(partial: dict[int, int], own: Sequence[int], found: Sequence[int]) -> dict[int, int] | None:
    match = dict(partial)
    agrees = all(match.setdefault(node, other) == other for node, other in zip(own, found, strict=True))
    return match if agrees and len(set(match.values())) == len(match) else None


def _connected_order(edges: list[Edge]) -> Iterator[Edge]:
    """Yield next an edge with no new node, or else one that touches the earlier ones, so that few matches are open."""
    seen: set[int] = set()
    while edges:
        edge = min(edges, key=lambda each: (not seen.issuperset(each.nodes), seen.isdisjoint(each.nodes)))
        edges.remove(edge)
        seen.update(edge.nodes)
        yield edge
