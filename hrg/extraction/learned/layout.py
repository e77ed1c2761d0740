"""Where each edge of a graph stands among the leaves of its sentence. This fixes the rank of every span.

An edge's *site* is the run of leaves whose rule adds it. A predicate's site is its span. A role has none: it is added
where its two ends meet. The exception is a *scope*: a node that no word says and that has one role to many nodes, as a
box of discourse representation theory has. Each of its roles is added with the node that it points to, so that a phrase
exposes the scope and not all its members.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from operator import itemgetter
from typing import NamedTuple

from hrg.frameworks import Framework
from hrg.hypergraph import AlignedGraph, Edge, Span

_LEAST_SCOPES, _LEAST_SHARE = 3, 0.05
"""A predicate of scopes occurs this often in all, and this often for each graph."""
_LEAST_MEMBERS = 1.8
"""On average, a scope has one role this many times."""


def scope_predicates(graphs: Sequence[AlignedGraph], framework: Framework) -> set[str]:
    """Return the predicates whose nodes are scopes."""
    nodes: Counter[str] = Counter()
    members: Counter[str] = Counter()
    for graph in graphs:
        uses = Counter([(edge.nodes[0], edge.label) for edge in graph.roles()])
        most = {node: count for (node, _), count in reversed(uses.most_common())}
        for edge, span in graph.predicates():
            if not span and framework.is_predicate(edge):
                nodes[edge.label] += 1
                members[edge.label] += most.get(edge.nodes[0], 0)
    least = max(_LEAST_SCOPES, _LEAST_SHARE * len(graphs))
    return {label for label, count in nodes.items() if count >= least and members[label] >= _LEAST_MEMBERS * count}


class BankSentence(NamedTuple):
    """A text with its leaves and its graph."""

    text: str
    leaves: Sequence[Span]
    graph: AlignedGraph
    predicates: dict[int, int]
    """For each node, the place of its predicate among the edges."""
    scopes: Collection[int]

    def predicate(self, node: int) -> Edge:
        return self.graph.hypergraph.edges[self.predicates[node]]

    def words(self) -> list[str]:
        return [self.text[start:end] for start, end in self.leaves]

    def outermost_scopes(self) -> set[int]:
        """Return the scopes that no role points to. The start rule adds them."""
        return set(self.scopes).difference(edge.nodes[1] for edge in self.graph.roles()) if self.scopes else set()


class RoleEnd(NamedTuple):
    """A role as one of its ends sees it."""

    role: str
    is_outgoing: bool
    is_leftward: bool
    other: Span
    """The site of the other end."""


class Layout:
    """The sites of one sentence, in leaves. That of the start rule reaches one leaf past the end."""

    def __init__(self, sentence: BankSentence, *, lexicalized: bool = False) -> None:
        """Every predicate but an outermost scope must have a span. If `lexicalized`, a role goes with its source."""
        self.sentence = sentence
        graph, whole = sentence.graph, (0, len(sentence.leaves) + 1)
        self.sites: list[Span | None] = [span and _leaves_of(span, sentence.leaves) for span in graph.spans]
        """Of each edge."""
        self.homes = {node: self.sites[place] or whole for node, place in sentence.predicates.items()}
        """The site of each node's predicate."""
        self.links: dict[int, list[RoleEnd]] = defaultdict(list)
        """The roles of each node that are added where their ends meet."""
        touches = {(node, whole) for node in graph.hypergraph.external}
        for place, edge in enumerate(graph.hypergraph.edges):
            source, target = edge.nodes[0], edge.nodes[-1]
            if len(edge.nodes) == 1 or lexicalized or source in sentence.scopes:
                site = self.sites[place] or self.homes[target if source in sentence.scopes else source]
                self.sites[place] = site
                touches |= {(source, site), (target, site)}
            else:
                is_leftward = self.homes[target] < self.homes[source]
                self.links[source].append(RoleEnd(edge.label, True, is_leftward, self.homes[target]))
                self.links[target].append(RoleEnd(edge.label, False, not is_leftward, self.homes[source]))
        self.touches = sorted(touches)
        """Each node with each site that has an edge on it."""
        self.extents = {
            node: _hull([home, *(link.other for link in self.links[node])]) for node, home in self.homes.items()
        }
        """For each node, the shortest span that adds all its edges. Outside that span it is no longer external."""
        for node, site in self.touches:
            if site != self.homes[node]:
                self.extents[node] = _hull([self.extents[node], site])
        self.order = {node: place for place, node in enumerate(sorted(self.homes, key=self._precedence))}
        """The order of external nodes: that of their words, and then the scopes."""

    def _precedence(self, node: int) -> tuple[bool, Span, str, int]:
        is_scope, (start, end) = node in self.sentence.scopes, self.homes[node]
        return is_scope, (-end, start) if is_scope else (start, end), self.sentence.predicate(node).label, node

    def boundaries(self, brackets: Sequence[tuple[int, int, int]]) -> list[list[int]]:
        """Return the external nodes of each constituent of a binary tree: (start, split or -1, end) in postorder."""
        beginning = defaultdict(list)
        for node, (start, end) in self.touches:
            beginning[start].append((node, end))
        found: dict[Span, list[int]] = {}
        for start, split, end in brackets:
            inside = {node for node, last in beginning.get(start, ()) if last <= end}
            if split >= 0:
                inside.update(found[start, split], found[split, end])
            outer = [node for node in inside if self.extents[node][0] < start or self.extents[node][1] > end]
            found[start, end] = sorted(outer, key=self.order.__getitem__) if len(outer) > 1 else outer
        return list(found.values())

    def places(self, brackets: Sequence[tuple[int, int, int]]) -> list[int]:
        """Return the constituent that adds each edge: the smallest around it. The start rule's comes after them all."""
        numbers = {(start, end): number for number, (start, _, end) in enumerate(brackets)}
        splits = {(start, end): split for start, split, end in brackets}
        found = []
        for edge, site in zip(self.sentence.graph.hypergraph.edges, self.sites, strict=True):
            first, last = site or _hull([self.homes[node] for node in edge.nodes])
            start, _, end = brackets[-1]
            while (first, last) not in numbers and last <= end and not first < (split := splits[start, end]) < last:
                start, end = (start, split) if last <= split else (split, end)
            found.append(len(brackets) if last > end else numbers.get((first, last), numbers[start, end]))
        return found

    def awaited(self, node: int, start: int, end: int) -> list[RoleEnd] | None:
        """Return the roles of a node that a span has yet to get, or `None` if its predicate is outside the span."""
        if self.homes[node][0] < start or self.homes[node][1] > end:
            return None
        return [link for link in self.links[node] if link.other[0] < start or link.other[1] > end]


def _hull(spans: Iterable[Span]) -> Span:
    starts, ends = zip(*spans, strict=True)
    return min(starts), max(ends)


def _leaves_of(span: Span, leaves: Sequence[Span]) -> Span:
    """Return the leaves that a span of characters overlaps or, if there are none, the nearest."""
    first = min(bisect_right(leaves, span[0], key=itemgetter(1)), len(leaves) - 1)
    return first, max(bisect_left(leaves, span[1], key=itemgetter(0)), first + 1)
