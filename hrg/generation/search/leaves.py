"""The parts of a graph that lexical rules give to a word, if the word says one of its nodes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from hrg.arrays import Doubles
from hrg.generation.search.rule_index import Nodes, Role, RuleIndex, WordBody
from hrg.generation.search.wording import NO_NODE
from hrg.hypergraph import AlignedGraph
from hrg.memo import memoized

_MOST_MATCHES = 3
"""A lexical rule that fits in more ways has a predicate that is not tied to its word, and would flood the chart."""
_MOST_PARTIAL = 200
"""The most matches of a lexical rule's first few predicates that are extended."""


class Leaf(NamedTuple):
    nodes: Nodes
    """The external ones first."""
    rank: int
    heads: Doubles
    """The label, number and score of each rule that gives it."""


class Leaves:
    """Matches lexical rules to one graph. Matches are remembered, as its sentences have most words in common."""

    def __init__(self, index: RuleIndex, graph: AlignedGraph) -> None:
        self._index = index
        self.names = {e.nodes[0]: (e.label, e.constant and e.constant.lower()) for e, _ in graph.predicates()}
        self.neighbours: dict[int, set[int]] = {node: set() for node in self.names}
        self._named: dict[tuple[str, str | None], list[int]] = defaultdict(list)
        self._roles: dict[int, list[tuple[int, str]]] = defaultdict(list)
        self._top, self._within_two = graph.top, memoized(self._find_within_two, 1 << 10)
        self._known: dict[tuple[int, str], list[list[Leaf]]] = {}
        self._free: dict[tuple[int, str, frozenset[int]], list[Leaf]] = {}
        for node, name in self.names.items():
            self._named[name].append(node)
        for edge in graph.roles():
            source, target = edge.nodes
            self._roles[source].append((target, edge.label))
            self.neighbours[source].add(target)
            self.neighbours[target].add(source)

    def of_word(self, node: int, text: str, unsaid: frozenset[int]) -> list[Leaf]:
        """Return the leaves of a word: its own node, with any `unsaid` ones that its rule has too."""
        if (found := self._free.get((node, text, unsaid))) is not None:
            return found
        if (by_body := self._known.get((node, text))) is None:
            bodies = self._index.words(text, None if node == NO_NODE else self.names[node][0])
            matches = ([Leaf(m, body.rank, heads) for m in self._matches(body, node)] for body, heads in bodies.items())
            by_body = self._known[node, text] = list(filter(None, matches))
        found = self._free[node, text, unsaid] = []
        allowed = unsaid | {node}
        for leaves in by_body:
            free = [leaf for leaf in leaves if allowed.issuperset(leaf.nodes)]
            if len(free) > _MOST_MATCHES:
                free = [leaf for leaf in free if self._is_close(leaf.nodes, node)]
            found += free if len(free) <= _MOST_MATCHES else ()
        return found

    def _between(self, nodes: Nodes) -> set[Role]:
        """Return the roles between some nodes, which are numbered by their places."""
        roles = self._roles
        return {
            (at, nodes.index(end), role) for at, node in enumerate(nodes) for end, role in roles[node] if end in nodes
        }

    def _is_close(self, match: Nodes, main: int) -> bool:
        """Whether each node is within two roles of the word's own, or of another such node."""
        close, far = [main], {*match} - {main}
        for node in close:
            found = far & self._within_two(node)
            close += found
            far -= found
        return not far

    def _find_within_two(self, node: int) -> set[int]:
        return self.neighbours[node].union(*[self.neighbours[each] for each in self.neighbours[node]])

    def _matches(self, body: WordBody, main: int) -> Iterator[Nodes]:
        """Yield the graph's nodes for a lexical rule's. They have just the rule's roles, and the inner ones no more."""
        if not all(map(self._named.__contains__, body.predicates)):
            return
        if len(body.predicates) == body.rank == 1 and not body.roles:  # By far the commonest.
            yield from [(main,)] if self.names.get(main) == body.predicates[0] and not self._between((main,)) else ()
            return
        matches: list[Nodes] = [()]
        for name in body.predicates:
            is_main = main != NO_NODE and name == self.names[main] and body.predicates.count(name) == 1
            fitting = [main] if is_main else self._named[name]
            matches = [(*match, node) for match in matches for node in fitting if node not in match]
            if len(matches) > 1 and len(matches[0]) > 1:
                matches = [match for match in matches if self._between(match) <= body.roles][:_MOST_PARTIAL]
        for match in matches:
            is_closed = all(node != self._top and self.neighbours[node] <= {*match} for node in match[body.rank :])
            if is_closed and (main in match or not match) and self._between(match) == body.roles:
                yield match
