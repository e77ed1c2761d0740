"""The scopes of a DMRS: which predicates share a label in its MRS, and which of them stands for the others."""

from collections.abc import Iterable
from functools import cache, cached_property
from typing import NamedTuple

from hrg.hypergraph import VARIABLE_TYPE, AlignedGraph, Edge

RESTRICTION, MODIFIER = "RSTR", "MOD"
"""The role from a quantifier to what it binds, and the one that only says that two predicates share a label."""
BODY = "BODY"
"""The role that every quantifier has in an MRS, and none in a DMRS."""
SAME_LABEL, QEQ, LABEL_ARGUMENT = "EQ", "H", "HEQ"
INSTANCE = "x"
"""The sort of variable that a quantifier binds."""


class Link(NamedTuple):
    """The two parts of an edge label such as `ARG1/NEQ`."""

    role: str
    post: str
    is_scopal: bool
    """Whether the argument is the target's scope, and not its variable."""


@cache
def split_link(label: str) -> Link:
    """Return a role and its scope label, which is empty if it has none."""
    role, slash, post = label.rpartition("/")
    return Link(role, post, post in (QEQ, LABEL_ARGUMENT)) if slash else Link(label, "", False)


def partition(size: int, pairs: Iterable[tuple[int, ...]]) -> list[list[int]]:
    """Return, for each of `size` nodes, the nodes that `pairs` connect it to. Connected nodes share one list."""
    groups = [[node] for node in range(size)]
    for first, second in pairs:
        large, small = groups[first], groups[second]
        if large is not small:
            if len(large) < len(small):
                large, small = small, large
            large += small
            for node in small:
                groups[node] = large
    return groups


class Scopes:
    """A DMRS, read as the MRS that it stands for."""

    def __init__(self, graph: AlignedGraph) -> None:
        self.predicates: dict[int, Edge] = {}
        self.links: list[tuple[int, int, Link]] = []
        """Each with its source and target."""
        for edge in graph.hypergraph.edges:
            if len(edge.nodes) == 1:
                self.predicates[edge.nodes[0]] = edge
            elif len(edge.nodes) == 2:
                self.links.append((*edge.nodes, split_link(edge.label)))
        self.top, self._size = graph.top, graph.hypergraph.size
        self.members = partition(self._size, [(s, t) for s, t, link in self.links if link.post == SAME_LABEL])
        """For each node, all that share its label."""
        self.binds = self._bindings()
        """What each quantifier binds."""

    @cached_property
    def _outgoing(self) -> list[list[tuple[int, Link]]]:
        """For each node, its links with their targets."""
        outgoing: list[list[tuple[int, Link]]] = [[] for _ in range(self._size)]
        for source, target, link in self.links:
            outgoing[source].append((target, link))
        return outgoing

    @cached_property
    def _pointed(self) -> set[int | None]:
        """The nodes whose scope is the top or an argument."""
        return {self.top, *(target for _, target, link in self.links if link.is_scopal)}

    def _bindings(self) -> dict[int, int]:
        """A quantifier points to the head of its restriction, which is nearly always the instance that it binds.

        If that head is no instance or is bound already, as in *and perhaps cheese*, it binds a free one in or under
        that scope.
        """
        binds = {source: target for source, target, link in self.links if link.role == RESTRICTION}
        free = {node for node, edge in self.predicates.items() if (VARIABLE_TYPE, INSTANCE) in edge.properties}
        strays = []
        for quantifier, target in binds.items():
            if target in free:
                free.remove(target)
            else:
                strays.append(quantifier)
        for quantifier in strays if free else ():
            scope = self.members[binds[quantifier]]
            if found := [node for node in (*sorted(scope), *sorted(self._below(*scope))) if node in free]:
                binds[quantifier] = found[0]
                free.remove(found[0])
        return binds

    def representative(self, node: int) -> int:
        """Return the predicate that an argument points to when it takes this node's scope."""
        return node if len(self.members[node]) == 1 else next(iter(self.representatives(node)), node)

    def representatives(self, node: int) -> list[int]:
        """Return the predicates of a node's scope that have no argument in or under another of them, best first.

        This is PyDelphin's choice. It breaks ties by the order of an MRS, which a graph does not have: here, what the
        graph points to comes first.
        """
        scope = self.members[node]
        inside = [(s, t, link) for s in scope for t, link in self._outgoing[s] if link.role != MODIFIER]
        arguments = [(s, self.binds.get(t, t)) for s, t, link in inside if not link.is_scopal]
        dependents = {s for s, t in arguments if s != t and self.members[t] is scope}
        if len(dependents) + 1 < len(scope):
            for holder in {s for s, _, link in inside if link.is_scopal}:
                below = self._below(holder)
                dependents.update(s for s, t in arguments if s != holder and t in below)
        heads = [member for member in scope if member not in dependents]
        if len(heads) > 1:
            modified = {t for _, t, link in self.links if link.role == MODIFIER}
            order = {member: place for place, member in enumerate(self.predicates)}
            heads.sort(key=lambda n: (self._rank(n), n not in modified, n not in self._pointed, order.get(n, 0)))
        return heads

    @property
    def has_stray_scope(self) -> bool:
        """Whether some predicates share a label that is no quantifier's, and that no argument and no top points to."""
        held = self._pointed.union(self.binds)
        return any(held.isdisjoint(self.members[node]) for node in self.predicates)

    def may_join(self, node: int, other: int) -> bool:
        """Tell whether a node could share another's label, and its MRS still give this same DMRS.

        It could if it heads a scope that nothing points to, and has an argument under the other's scope.
        """
        scope, others = self.members[node], self.members[other]
        if scope is others or not self._pointed.isdisjoint(scope):
            return False
        below = self._below(*others)
        has_argument = any(not link.is_scopal and target in below for target, link in self._outgoing[node])
        return has_argument and node not in below and self.representatives(node) == [node]

    def _below(self, *nodes: int) -> set[int]:
        """Return the predicates in the scopes that some nodes take as arguments, and so on down."""
        found: set[int] = set()
        reached = set(nodes)
        while reached:
            targets = [target for node in reached for target, link in self._outgoing[node] if link.is_scopal]
            reached = {member for target in targets for member in self.members[target]} - found
            found |= reached
        return found

    def _rank(self, node: int) -> int:
        """Quantifiers and instances come first, then tensed events, other events and the rest."""
        properties = dict(self.predicates[node].properties) if node in self.predicates else {}
        if node in self.binds or properties.get(VARIABLE_TYPE) == INSTANCE:
            return 0
        if properties.get(VARIABLE_TYPE) == "e":
            return 2 if properties.get("TENSE", "").lower() in ("", "untensed") else 1
        return 3
