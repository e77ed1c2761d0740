"""The derivation of a graph together with a sentence whose words are tied to its nodes.

It is CKY. An item is a set of nodes, as a bit set, with all the roles between them. The words fix most of that set, so
only the nodes that no word says are searched for, and the rule at each step is looked up by what it must add.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hrg.derivation import Derivation
from hrg.forest.packed import Budget
from hrg.generation.search.joins import Joins, Subgraph, bits, members
from hrg.generation.search.orthography import Written
from hrg.generation.search.rule_index import Head, Nodes, Productions, WordBody
from hrg.generation.search.wording import NO_NODE
from hrg.grammar import Nonterminal, Rule, Word
from hrg.hypergraph import Span

UNKNOWN_LABEL = "X"
"""That of a word which no rule fits."""
_MOST_MATCHES = 3
"""A lexical rule that fits in more ways has a predicate that is not tied to its word, and would flood the chart."""
_MOST_BEGINNINGS = 200
"""Of the matches of a lexical rule's first few predicates, so many are kept."""


class ChartLimits(NamedTuple):
    """How much is searched."""

    rank: int
    """The most external nodes of an item."""
    loose: bool
    """Whether two children may be unconnected, and an item may show a node that nothing outside needs."""
    width: int
    """The most items over one span."""


CHART_LIMITS = (ChartLimits(rank=4, loose=False, width=6), ChartLimits(rank=6, loose=True, width=12))


class _Way(NamedTuple):
    """The best derivation of an item with one label."""

    score: float
    rule: int
    children: tuple[tuple["_Item", int], ...]
    """Each with its label."""


class _Item(NamedTuple):
    size: int
    """The number of its words."""
    nodes: int
    external: Nodes
    reach: int
    """The neighbours of the external nodes."""
    ways: dict[int, _Way]
    """By label."""


class Derived(NamedTuple):
    derivation: Derivation
    homes: dict[int, Span]
    """For each node, the words of the step that adds it."""
    uses: list[tuple[int, int, Nodes]]
    """For each step that is not made up, its rule's number, the bit set of all its nodes, and its external ones."""


_Cell = dict[Subgraph, _Item]
_NO_ITEMS: _Cell = {}


class Phrases:
    """The cells of one graph's charts, by their words. Its sentences have most of their phrases in common."""

    def __init__(self, joins: Joins) -> None:
        self.joins = joins
        self.cells: dict[tuple[int, ChartLimits | None], dict[tuple[int, ...], _Cell]] = defaultdict(dict)
        """By the nodes that no word says and the limits, which is `None` for leaves, and by the words' numbers."""
        self.numbers: dict[tuple[int, str], int] = {}


class AlignedChart:
    """One graph with one sentence."""

    def __init__(self, phrases: Phrases, words: Sequence[Written], budget: Budget) -> None:
        joins, numbers = phrases.joins, phrases.numbers
        self._phrases, self._joins, self._words, self._budget = phrases, joins, words, budget
        self._index, self._graph, self._names = joins.index, joins.graph, joins.names
        self._whole = bits(self._names)
        self._unsaid = self._whole & ~bits(word.node for word in words if word.node != NO_NODE)
        self._known = joins.known[self._unsaid]
        self._numbers = tuple([numbers.setdefault(word[:2], len(numbers)) for word in words])
        self._cells: dict[Span, _Cell] = {}
        leaves = phrases.cells[self._unsaid, None]
        for place, number in enumerate(self._numbers):
            if (number,) not in leaves:
                leaves[number,] = self._leaf(place)
            self._cells[place, place + 1] = leaves[number,]

    def _item(self, size: int, part: Subgraph) -> _Item:
        return _Item(size, *part, self._joins.reach(part.external), {})

    def _leaf(self, place: int) -> _Cell:
        node, text, _ = self._words[place]
        cell: _Cell = {}
        for body, heads in self._index.words(text, None if node == NO_NODE else self._names[node][0]).items():
            matches = list(self._matches(body, node))
            if len(matches) > _MOST_MATCHES:
                matches = [match for match in matches if self._is_close(match, node)]
            for match in matches if len(matches) <= _MOST_MATCHES else ():
                part = Subgraph(bits(match), match[: body.rank])
                if all(not self._joins.neighbours[each] & ~part.nodes for each in match[body.rank :]):
                    item = cell.setdefault(part, self._item(1, part))
                    for label, score, rule in heads:
                        if label not in item.ways or score > item.ways[label].score:
                            item.ways[label] = _Way(score, rule, ())
        return cell

    def _is_close(self, match: Nodes, main: int) -> bool:
        """Whether each node is within two roles of the word's own, or of another such node."""
        close = 1 << main
        for _ in match:
            near = close | self._joins.reach(tuple(members(close))) & self._whole
            close |= bits(node for node in match if self._joins.neighbours[node] & near)
        return close == bits(match)

    def _matches(self, body: WordBody, main: int) -> Iterator[Nodes]:
        """Yield the graph's nodes for a lexical rule's: the word's own, and unsaid ones with just the rule's roles."""
        free = [] if main == NO_NODE else [main, *(members(self._unsaid) if len(body.predicates) > 1 else ())]
        matches: list[Nodes] = [()]
        for name in body.predicates:
            fitting = [node for node in free if self._names[node] == name]
            matches = [(*match, node) for match in matches for node in fitting if node not in match]
            matches = [match for match in matches if body.roles.issuperset(self._joins.between(match))]
            del matches[_MOST_BEGINNINGS:]
        return (each for each in matches if (main in each or not free) and body.roles == {*self._joins.between(each)})

    def derive(self, limits: ChartLimits) -> Derived | None:
        """Return the likeliest derivation of the whole, if there is one."""
        cells, length = self._cells, len(self._words)
        if not all(cells[place, place + 1] for place in range(length)):
            return None
        ends, known = [[start + 1] for start in range(length)], self._phrases.cells[self._unsaid, limits]
        for size in range(2, length + 1):
            for start in range(length - size + 1):
                end = start + size
                if (cell := known.get(phrase := self._numbers[start:end])) is None:
                    cell = {}
                    for split in ends[start]:
                        if rights := cells[split, end]:
                            self._join(cells[start, split], rights, cell, limits)
                    kept = sorted(cell.items(), key=lambda pair: (len(pair[1].external), -pair[1].nodes.bit_count()))
                    cell = known[phrase] = dict(kept[: limits.width]) if cell else _NO_ITEMS
                cells[start, end] = cell
                if cell:
                    ends[start].append(end)
        roots = [
            (way.score + head.score, head, item, label)
            for item in cells.get((0, length), {}).values()
            if item.nodes == self._whole and item.external[:1] == self._graph.hypergraph.external
            for label, way in item.ways.items()
            for head in self._index.roots.get(label, ())
        ]
        if not roots:
            return None
        _, head, item, label = max(roots, key=lambda root: root[0])
        child, homes, uses = self._built(item, label, 0)
        root = Derivation(self._index.tables.grammar.rules[head.rule], (child,), 0, length)
        return Derived(root, homes, [*uses, (head.rule, item.nodes, item.external)])

    def _join(self, lefts: _Cell, rights: _Cell, cell: _Cell, limits: ChartLimits) -> None:
        for first, left in lefts.items():
            bridges = left.reach & self._unsaid & ~left.nodes
            for second, right in rights.items():
                is_near = left.reach & right.nodes or bridges & right.reach or not (left.nodes and right.nodes)
                if left.nodes & right.nodes or not (is_near or limits.loose):
                    continue
                self._budget.spend(1)
                if (joins := self._known.get((first, second))) is None:
                    joins = self._known[first, second] = self._joins.find(first, second, self._unsaid)
                for part, productions, is_loose in joins:
                    if len(part.external) <= limits.rank and (limits.loose or not is_loose):
                        item = cell.get(part) or self._item(left.size + right.size, part)
                        _apply(productions, left, right, item.ways)
                        if item.ways:
                            cell[part] = item

    def _built(self, top: _Item, top_label: int, first: int) -> Derived:
        """Return the derivation of an item whose words begin at `first`."""
        order, pending = [], [(top, top_label, first)]
        while pending:
            item, label, start = pending.pop()
            order.append((item, item.ways[label], start))
            for child, own_label in item.ways[label].children:
                pending.append((child, own_label, start))
                start += child.size
        stack: list[Derivation] = []
        homes: dict[int, Span] = {}
        for item, way, start in reversed(order):
            children = tuple([stack.pop() for _ in way.children][::-1])
            stack.append(Derivation(self._index.tables.grammar.rules[way.rule], children, start, start + item.size))
            own = item.nodes & ~sum(child.nodes for child, _ in way.children)
            homes |= dict.fromkeys(members(own), (start, start + item.size))
        return Derived(stack[0], homes, [(way.rule, item.nodes, item.external) for item, way, _ in reversed(order)])

    def pieced(self) -> Derived:
        """Join the longest phrases that were found by one made-up rule, which adds all that they lack."""
        edges, length = self._graph.hypergraph.edges, len(self._words)
        pieces: list[tuple[Derived, Nodes]] = []
        start = taken = 0
        while start < length:
            items = (item for end in range(length, start, -1) for item in self._cells.get((start, end), {}).values())
            if item := next((item for item in items if not item.nodes & taken), None):
                label = max(item.ways, key=lambda n: item.ways[n].score)
                pieces.append((self._built(item, label, start), item.external))
            else:
                node, text, _ = self._words[start]
                own = () if node == NO_NODE else (node,)
                rule = Rule.of(UNKNOWN_LABEL, own, [Word(text)], [edge for edge in edges if {*edge.nodes} == {*own}])
                leaf = Derivation(rule, (), start, start + 1, fallback=True)
                pieces.append((Derived(leaf, dict.fromkeys(own, (start, start + 1)), []), own))
            start, taken = pieces[-1][0].derivation.end, taken | bits(pieces[-1][0].homes)
        rest = [edge for edge in edges if not any(each.homes.keys() >= {*edge.nodes} for each, _ in pieces)]
        symbols = [Nonterminal(each.derivation.rule.name, external) for each, external in pieces]
        rule = Rule.of(self._index.tables.grammar.settings.start, self._graph.hypergraph.external, symbols, rest)
        homes = dict.fromkeys(self._names, (0, length)) | {n: s for each, _ in pieces for n, s in each.homes.items()}
        root = Derivation(rule, tuple([each.derivation for each, _ in pieces]), 0, length, fallback=True)
        return Derived(root, homes, [use for each, _ in pieces for use in each.uses])


def _apply(productions: Productions, left: _Item, right: _Item, ways: dict[int, _Way]) -> None:
    """Add to `ways` what the productions make of two children."""
    for first in productions.keys() & left.ways.keys():
        seconds: dict[int, list[Head]] = productions[first]
        for second in seconds.keys() & right.ways.keys():
            below = left.ways[first].score + right.ways[second].score
            for label, score, rule in seconds[second]:
                if label not in ways or below + score > ways[label].score:
                    ways[label] = _Way(below + score, rule, ((left, first), (right, second)))
