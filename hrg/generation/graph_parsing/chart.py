"""A chart over subgraphs (Chiang et al. 2013).

An item is a fragment of a rule matched to a subgraph. A node may be forgotten only once the subgraph has all its edges,
so every subgraph is fixed by its boundary: the nodes that the item still shows, and which of their edges are inside.
There are polynomially many of those if degree and treewidth are bounded. The chart writes each as the bit set of its
edges, which makes the test for overlap one instruction, and serves disconnected graphs as well.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from hrg.forest.packed import Arc, Budget
from hrg.generation.graph_parsing.decomposition import UNBOUND, Fragment, Merge, Nodes, Port

_MORE_INSIDE = 4
"""How many times more items are kept for a fragment inside a rule than for a nonterminal."""


class SubgraphItem(NamedTuple):
    """A fragment of a rule, matched to a subgraph."""

    fragment: Fragment
    edges: int
    """The subgraph, as a bit set."""
    nodes: Nodes


class _Member(NamedTuple):
    """An item, as the index by port holds it."""

    number: int
    edges: int
    nodes: Nodes


class ChartBeams(NamedTuple):
    """The beams that limit a `PrunedChart`."""

    width: int
    """The most items kept over one subgraph."""
    margin: float
    """How far an item may score below the best one over its subgraph."""
    spread: int
    """The most items kept that have the same number of edges and share an edge."""


class SubgraphChart:
    """The exhaustive chart.

    `incident` has the bit set of the edges at each node. With `fusing`, a nonterminal may have a node twice.
    """

    def __init__(self, incident: Sequence[int], whole: int, budget: Budget, *, fusing: bool) -> None:
        self._incident, self._whole, self._budget, self._fusing = [*incident, 0], whole, budget, fusing
        self.numbers: dict[tuple[Fragment, int, Nodes], int] = {}
        self.items: list[SubgraphItem] = []
        self.arcs: list[list[Arc]] = []
        self._pending: list[int] = []
        self._at: dict[Nodes, dict[int, list[_Member]]] = defaultdict(dict)
        """By the nodes at a port, and the port."""
        self._loose: dict[int, list[_Member]] = {}
        """By port: the items that have an unbound node there."""
        self._bound: dict[int, list[_Member]] = defaultdict(list)

    def offer(self, fragment: Fragment, edges: int, nodes: Nodes, arc: Arc) -> None:
        key = (fragment, edges, nodes)
        number = self.numbers.setdefault(key, len(self.items))
        if number < len(self.items):
            self.arcs[number].append(arc)
        else:
            self.items.append(SubgraphItem(*key))
            self.arcs.append([arc])
            self._pending.append(number)

    def fill(self) -> None:
        while self._pending:
            self._use(self._pending.pop())

    def _use(self, number: int) -> None:
        fragment, edges, nodes = self.items[number]
        self._budget.spend(1 + self._complete(number, fragment, edges, (*nodes, UNBOUND)))
        member = _Member(number, edges, nodes)
        for port in fragment.ports.values():
            key = tuple([nodes[place] for place in port.places])
            if UNBOUND in key:
                self._meet(member, port, self._bound)
                self._loose.setdefault(port.number, []).append(member)
            else:
                self._at[key].setdefault(port.number, []).append(member)
                self._bound[port.number].append(member)
                self._meet(member, port, self._at[key])
            if self._loose:
                self._meet(member, port, self._loose)

    def _complete(self, number: int, fragment: Fragment, edges: int, nodes: Nodes) -> int:
        """Apply the rules whose body is this fragment, and return how many."""
        for _, score, use, head, places in fragment.completions:
            self.offer(head, edges, tuple([nodes[place] for place in places]), Arc(score, (number,), use))
        return len(fragment.completions)

    def _meet(self, member: _Member, port: Port, others: dict[int, list[_Member]]) -> None:
        """Join an item with each of `others` that fits its port. One without edges may join itself, but once."""
        for partner in sorted(port.partners.keys() & others.keys()):
            joins = port.partners[partner]
            self._budget.spend(len(others[partner]))
            for other in others[partner]:
                if not member.edges & other.edges:
                    self._budget.left -= len(joins)
                    for merge, made, on_left in joins:
                        if on_left:
                            self._join(merge, made, member, other)
                        elif other is not member or partner != port.number:
                            self._join(merge, made, other, member)

    def _join(self, merge: Merge, made: Fragment, left: _Member, right: _Member) -> None:
        edges = left.edges | right.edges
        both: Sequence[int] = left.nodes + right.nodes
        if merge.repeats or UNBOUND in both:
            both = list(both)
            for places in merge.same:
                bound = {both[place] for place in places} - {UNBOUND}
                if len(bound) > 1:
                    return
                both[places[0]] = bound.pop() if bound else UNBOUND
        forgotten = [both[place] for place in merge.forget]
        for node in forgotten:
            if self._incident[node] & ~edges:
                return
        nodes = tuple([both[place] for place in merge.keep])
        distinct = [*forgotten, *(set(nodes) if self._fusing else nodes)]
        if len(set(distinct)) == len(distinct) or _distinct(distinct):
            self.offer(made, edges, nodes, Arc(0.0, (left.number, right.number)))


def _distinct(nodes: Sequence[int]) -> bool:
    bound = [node for node in nodes if node != UNBOUND]
    return len(set(bound)) == len(bound)


class PrunedChart(SubgraphChart):
    """A chart for a treebank's grammar: it takes small subgraphs first, and keeps items by their figure of merit.

    As in every extracted derivation, a nonterminal shows only the nodes that have edges outside it, and the top.
    """

    def __init__(
        self, incident: Sequence[int], costs: Sequence[float], budget: Budget, beam: ChartBeams, *, fusing: bool
    ) -> None:
        """`costs` guesses what each edge takes from any derivation's score, so that subgraphs can be compared."""
        super().__init__(incident, (1 << len(costs)) - 1, budget, fusing=fusing)
        self._beam, self._costs = beam, costs
        self._served: Counter[tuple[int, int, int]] = Counter()
        """By size, kind of fragment and edge."""
        self._scores: list[float] = []
        self._agenda: list[tuple[int, float, int]] = []
        self._floors: dict[int, float] = {}
        """By cell: the least figure of merit. A subgraph has a cell for its nonterminals, and one for the rest."""
        self._taken: Counter[int] = Counter()
        self._used: set[int] = set()

    def offer(self, fragment: Fragment, edges: int, nodes: Nodes, arc: Arc) -> None:
        score = arc.score + (self._costs[edges.bit_length() - 1] if edges and not arc.tails else 0)
        for tail in arc.tails:
            score += self._scores[tail]
        key, merit = (fragment, edges, nodes), score + fragment.prior if arc.tails else math.inf
        if (number := self.numbers.get(key)) is None:
            if arc.tails and not self._admits(edges if fragment.label else ~edges, merit):
                return
            if (
                fragment.label
                and edges != self._whole
                and any(0 < self._incident[n] & edges == self._incident[n] for n in nodes)
            ):
                return
            number = self.numbers[key] = len(self.items)
            self.items.append(SubgraphItem(*key))
            self.arcs.append([])
            self._scores.append(-math.inf)
        self.arcs[number].append(arc)
        if score > self._scores[number]:
            self._scores[number] = score
            heappush(self._agenda, (edges.bit_count(), -merit, number))

    def _admits(self, cell: int, merit: float) -> bool:
        if cell in (0, ~0):  # Words that add no edge fit anywhere, so they do not compete.
            return True
        floor = self._floors.get(cell, -math.inf)
        self._floors[cell] = max(floor, merit - self._beam.margin * (2 if cell in (self._whole, ~self._whole) else 1))
        return merit >= floor

    def _complete(self, number: int, fragment: Fragment, edges: int, nodes: Nodes) -> int:
        """Apply the likely rules whose body is this fragment, and return how many. The likeliest come first."""
        floor = self._floors.get(edges, -math.inf) - self._scores[number]
        for count, (prior, score, use, head, places) in enumerate(fragment.completions):
            if prior < floor and edges != self._whole:
                return count
            self.offer(head, edges, tuple([nodes[place] for place in places]), Arc(score, (number,), use))
        return len(fragment.completions)

    def fill(self) -> None:
        while self._agenda:
            _, cost, number = heappop(self._agenda)
            if number in self._used:
                continue
            fragment, edges, _ = self.items[number]
            if edges not in (0, self._whole) and cost > -math.inf:
                cell = edges if fragment.label else ~edges
                scale = 1 if fragment.label else _MORE_INSIDE
                if -cost < self._floors[cell] or not self._has_room(edges, scale):
                    continue
                self._taken[cell] += 1
                if self._taken[cell] >= self._beam.width * scale:
                    self._floors[cell] = math.inf
            self._used.add(number)
            self._use(number)

    def _has_room(self, edges: int, scale: int) -> bool:
        """Count an item against the quota of each of its edges, so that an easy part cannot crowd out a hard one."""
        size = edges.bit_count()
        keys = [(size, scale, place) for place in range(edges.bit_length()) if edges >> place & 1]
        if all(self._served[key] >= self._beam.spread * scale for key in keys):
            return False
        self._served.update(keys)
        return True
