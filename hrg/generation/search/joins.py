"""The binary rules whose graphs fit two parts of a graph. A part is a bit set of nodes, with the roles between them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from hrg.generation.search.rule_index import Addition, Body, Nodes, Productions, Role, RuleIndex, addition, crossing
from hrg.hypergraph import AlignedGraph


class Subgraph(NamedTuple):
    nodes: int
    external: Nodes


class Join(NamedTuple):
    """What some productions make of two parts."""

    part: Subgraph
    productions: Productions
    is_loose: bool
    """Whether the two are unconnected, or the whole shows a node that nothing outside needs."""


def members(nodes: int) -> list[int]:
    found = []
    while nodes:
        found.append((nodes & -nodes).bit_length() - 1)
        nodes &= nodes - 1
    return found


def bits(nodes: Iterable[int]) -> int:
    return sum({1 << node for node in nodes})


class Joins:
    """One graph's joins. They are remembered, as its sentences have most of their phrases in common."""

    def __init__(self, index: RuleIndex, graph: AlignedGraph) -> None:
        self.index, self.graph = index, graph
        self.names = {e.nodes[0]: (e.label, e.constant and e.constant.lower()) for e, _ in graph.predicates()}
        self.neighbours = dict.fromkeys(self.names, 0)
        self._roles: dict[int, list[tuple[int, str]]] = defaultdict(list)
        for edge in graph.roles():
            source, target = edge.nodes
            self._roles[source].append((target, edge.label))
            self.neighbours[source] |= 1 << target
            self.neighbours[target] |= 1 << source
        for node in graph.hypergraph.external:
            self.neighbours[node] |= 1 << graph.hypergraph.size  # An edge to the world keeps it external.
        self.addable = bits(node for node, (_, constant) in self.names.items() if constant is None)
        self.known: dict[int, dict[tuple[Subgraph, Subgraph], list[Join]]] = defaultdict(dict)
        """What `find` has returned, by `unsaid`."""

    def between(self, nodes: Nodes) -> list[Role]:
        """Return the roles between some nodes, which are numbered by their places."""
        return [
            (source, nodes.index(target), role)
            for source, node in enumerate(nodes)
            for target, role in self._roles[node]
            if target in nodes
        ]

    def reach(self, nodes: Nodes) -> int:
        found = 0
        for node in nodes:
            found |= self.neighbours[node]
        return found

    def find(self, left: Subgraph, right: Subgraph, unsaid: int) -> list[Join]:
        """Return the ways to join two parts, by rules that may add some of the nodes `unsaid`."""
        attached, first = left.external + right.external, len(left.external)
        own = len(attached)
        across = crossing(first, own - first, self.between(attached))
        if (allowed := self.index.additions.get(across)) is None:
            return []
        reach, found = self.reach(left.external), []
        for added, nodes in self._additions(attached, left.nodes | right.nodes, unsaid & self.addable, allowed):
            local = attached + added
            roles = sorted(
                [*across.roles, *(r for r in self.between(local) if max(r[:2]) >= own)] if added else across.roles
            )
            body = Body(first, own - first, tuple([self.names[node][0] for node in added]), tuple(roles))
            if not (by_externals := self.index.phrases.get(body)):
                continue
            bridges = self.reach(tuple([node for node in added if reach >> node & 1]))
            is_apart = bool(left.nodes and right.nodes and not (reach | bridges) & right.nodes)
            needed = {place for place, node in enumerate(local) if self.neighbours[node] & ~nodes}
            for places, productions in by_externals.items():
                if needed.issubset(places):
                    part = Subgraph(nodes, tuple([local[place] for place in places]))
                    found.append(Join(part, productions, is_apart or len(places) > len(needed)))
        return found

    def _additions(
        self, attached: Nodes, nodes: int, free: int, allowed: set[tuple[Addition, ...]]
    ) -> list[tuple[Nodes, int]]:
        """List the `free` nodes that one rule might add, in the order of their predicates, with each new set."""
        found: list[tuple[Nodes, int]] = [((), nodes)]
        near, seen = self.reach(attached), {nodes}
        described: dict[int, Addition] = {}
        for added, reached in found:
            for node in members((near | self.reach(added)) & free & ~reached):
                if (larger := reached | 1 << node) in seen:
                    continue
                seen.add(larger)
                if node not in described:
                    roles = self.between((*attached, node))
                    described[node] = addition(self.names[node][0], len(attached), len(attached), roles)
                more = tuple(sorted((*added, node), key=described.__getitem__))
                if tuple([described[each] for each in more]) in allowed:
                    found.append((more, larger))
        return found
