"""The derivation of a graph together with a sentence whose words are tied to its nodes.

It is CKY, in `aligned_kernel.py`. The words fix most of the nodes of each span, so only the nodes that no word says are
searched for, and the rule at each step is looked up by what it must add.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hrg.derivation import Derivation
from hrg.generation.search import aligned_kernel as kernel
from hrg.generation.search.aligned_kernel import MOST_RANK, MOST_UNSAID, NONE, ChartArrays, ChartLimits, SaidGraph
from hrg.generation.search.leaves import Leaves
from hrg.generation.search.orthography import Written
from hrg.generation.search.rule_index import Nodes, RuleIndex, code
from hrg.generation.search.wording import NO_NODE
from hrg.grammar import Nonterminal, Rule, Word
from hrg.hypergraph import AlignedGraph, Span

UNKNOWN_LABEL = "X"
"""The label of a word that no rule fits."""
CHART_LIMITS = (ChartLimits(rank=4, loose=False, width=6), ChartLimits(rank=MOST_RANK, loose=True, width=12))
"""The second is tried if the first finds no derivation."""
_STEPS = 100_000
"""The most pairs of items that are joined in one chart."""


class Derived(NamedTuple):
    derivation: Derivation
    homes: dict[int, Span]
    """For each node, the words of the step that adds it."""
    uses: list[tuple[int, frozenset[int], Nodes]]
    """For each step that is not made up, in postorder: its rule's number, all its nodes, and its external ones."""


class IndexedGraph:
    """What the charts of all sentences for one graph share."""

    def __init__(self, index: RuleIndex, graph: AlignedGraph) -> None:
        self.index, self.graph, self.leaves = index, graph, Leaves(index, graph)
        self.codes = np.zeros((graph.hypergraph.size,) * 2, np.int64)
        for edge in graph.hypergraph.edges:
            self.codes[edge.nodes[0], edge.nodes[-1]] += code(edge.label)
        self.adjacent = (self.codes != 0) | (self.codes.T != 0)


class AlignedChart:
    """One graph with one sentence."""

    def __init__(self, indexed: IndexedGraph, words: Sequence[Written]) -> None:
        self._index, self._graph, self._words = indexed.index, indexed.graph, words
        self._names, places = indexed.leaves.names, np.full(len(indexed.codes), NONE)
        said = [(word.node, place) for place, word in enumerate(words) if word.node != NO_NODE]
        places[[node for node, _ in said]] = [place for _, place in said]
        self._unsaid = sorted(self._names.keys() - {node for node, _ in said})
        self._is_too_large = len(self._unsaid) > MOST_UNSAID
        del self._unsaid[MOST_UNSAID:]
        bits = {node: 1 << bit for bit, node in enumerate(self._unsaid)}
        nodes = np.zeros((len(places), 4), np.int64)
        nodes[self._unsaid, kernel.BIT] = list(bits.values())
        nodes[:, kernel.NEIGHBOURS] = indexed.adjacent @ nodes[:, kernel.BIT]
        nodes[:, kernel.LOWEST] = np.where(indexed.adjacent & (places != NONE), places, len(words)).min(1)
        nodes[:, kernel.HIGHEST] = np.where(indexed.adjacent, places, NONE).max(1)
        nodes[list(self._graph.hypergraph.external), kernel.LOWEST] = -1  # The top stays external in every span.
        addable = sum(bit for node, bit in bits.items() if self._names[node][1] is None)
        self._said_graph = SaidGraph(indexed.codes, nodes, np.array(self._unsaid, np.int64), addable)
        rows, heads, free = [], [np.zeros((0, 3))], frozenset(self._unsaid)
        for place, (node, text, _) in enumerate(words):
            for match, rank, own in indexed.leaves.of_word(node, text, free):
                unsaid = sum([bits.get(each, 0) for each in match])
                rows.append([place, place + 1, unsaid, 0, len(own), rank, *match[:rank], *[0] * (MOST_RANK - rank)])
                heads.append(own)
        self._leaves = np.array(rows, np.int64).reshape(-1, kernel.EXTERNAL + MOST_RANK)
        self._heads = np.concatenate(heads)
        self._has_all_words = len({row[0] for row in rows}) == len(words)
        self._chart: ChartArrays | None = None

    def _filled(self, limits: ChartLimits) -> ChartArrays:
        chart = self._chart = ChartArrays.empty(len(self._words), _STEPS)
        kernel.fill(chart, self._index.phrases, self._said_graph, self._leaves, self._heads, limits)
        return chart

    def derive(self, limits: Sequence[ChartLimits] = CHART_LIMITS) -> Derived | None:
        """Return the likeliest derivation of the whole under the first of `limits` that allows one."""
        length, whole = len(self._words), (1 << len(self._unsaid)) - 1
        for chart in map(self._filled, limits if self._has_all_words and not self._is_too_large else ()):
            roots = [
                (chart.scores[way] + score, way, rule)
                for item in _items(chart, 0, length)
                if item[kernel.UNSAID] == whole and _external(item)[:1] == self._graph.hypergraph.external
                for way in _ways(chart, item)
                for score, rule in self._index.roots.get(chart.ways.item(way, kernel.LABEL), ())
            ]
            if roots:
                _, way, rule = max(roots)
                child, homes, uses = self._built(chart, way)
                root = Derivation(self._index.rule(rule), (child,), 0, length)
                return Derived(root, homes, [*uses, (rule, *uses[-1][1:])])
        return None

    def _built(self, chart: ChartArrays, top: int) -> Derived:
        """Return the derivation of a way."""
        order, pending = [], [top]
        while pending:
            order.append(way := chart.ways[pending.pop()].tolist())
            pending += () if way[kernel.LEFT] == NONE else (way[kernel.LEFT], way[kernel.RIGHT])
        stack: list[tuple[Derivation, int, frozenset[int]]] = []
        homes: dict[int, Span] = {}
        uses = []
        children: tuple[Derivation, ...]
        for way in reversed(order):
            item = chart.items[way[kernel.ITEM]].tolist()
            start, end, added = item[kernel.START], item[kernel.END], item[kernel.UNSAID]
            if way[kernel.LEFT] == NONE:
                node, text, _ = self._words[start]
                rule = self._index.word_rule(way[kernel.RULE], text, None if node == NO_NODE else self._names[node][0])
                children, own, below = (), {node} - {NO_NODE}, frozenset[int]()
            else:
                rule = self._index.rule(way[kernel.RULE])
                (right, in_right, of_right), (left, in_left, of_left) = stack.pop(), stack.pop()
                children, own, below, added = (left, right), set(), of_left | of_right, added & ~in_left & ~in_right
            own.update([node for bit, node in enumerate(self._unsaid) if added >> bit & 1] if added else ())
            homes |= dict.fromkeys(own, (start, end))
            step = Derivation(rule, children, start, end)
            stack.append((step, item[kernel.UNSAID], below | own))
            uses.append((way[kernel.RULE], stack[-1][2], _external(item)))
        return Derived(stack[0][0], homes, uses)

    def pieced(self) -> Derived:
        """Join the longest phrases that the chart has by one made-up rule, which adds all that they lack."""
        chart = self._chart or self._filled(CHART_LIMITS[0])
        edges, length = self._graph.hypergraph.edges, len(self._words)
        pieces: list[tuple[Derived, Nodes]] = []
        start = taken = 0
        while start < length:
            items = (item for end in range(length, start, -1) for item in _items(chart, start, end))
            free = (item for item in items if not item[kernel.UNSAID] & taken and item[kernel.FIRST_WAY] != NONE)
            if item := next(free, None):
                pieces.append((self._built(chart, max(_ways(chart, item), key=chart.scores.item)), _external(item)))
                taken |= item[kernel.UNSAID]
            else:
                node, text, _ = self._words[start]
                own = () if node == NO_NODE else (node,)
                rule = Rule.of(UNKNOWN_LABEL, own, [Word(text)], [edge for edge in edges if {*edge.nodes} == {*own}])
                leaf = Derivation(rule, (), start, start + 1, fallback=True)
                pieces.append((Derived(leaf, dict.fromkeys(own, (start, start + 1)), []), own))
            start = pieces[-1][0].derivation.end
        rest = [edge for edge in edges if not any(each.homes.keys() >= {*edge.nodes} for each, _ in pieces)]
        symbols = [Nonterminal(each.derivation.rule.name, external) for each, external in pieces]
        rule = Rule.of(self._index.tables.grammar.settings.start, self._graph.hypergraph.external, symbols, rest)
        homes = dict.fromkeys(self._names, (0, length)) | {n: s for each, _ in pieces for n, s in each.homes.items()}
        root = Derivation(rule, tuple([each.derivation for each, _ in pieces]), 0, length, fallback=True)
        return Derived(root, homes, [use for each, _ in pieces for use in each.uses])


def _items(chart: ChartArrays, start: int, end: int) -> list[list[int]]:
    """Return the rows of a span's items, the best first."""
    first, last = chart.cells[start, end].tolist()
    return chart.items[chart.order[first:last]].tolist() if first < last else []


def _ways(chart: ChartArrays, item: list[int]) -> Iterator[int]:
    way = item[kernel.FIRST_WAY]
    while way != NONE:
        yield way
        way = chart.ways.item(way, kernel.NEXT_WAY)


def _external(item: list[int]) -> Nodes:
    return tuple(item[kernel.EXTERNAL : kernel.EXTERNAL + item[kernel.RANK]])
