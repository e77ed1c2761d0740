"""The CKY kernel of `aligned.py`.

An item is a span of words, a bit set of the *unsaid* nodes that it has besides those of its words, and its external
nodes. It has all the roles between its nodes. So a rule that joins two items must add exactly the roles between
them, and between them and any unsaid nodes that it brings. That graph is hashed, and the rule is looked up.

A graph's hash is a sum with a term for each edge: the `code` of its label times a random number for its nodes' places.
"""

from typing import NamedTuple

import numpy as np

from hrg.arrays import Doubles, Longs
from hrg.jit import as_long, inner_kernel, kernel

MOST_RANK, MOST_ADDED, MOST_UNSAID = 6, 8, 63
"""The most external nodes of an item, nodes that one rule adds, and nodes that no word of a sentence says."""
ANY_PLACE = 2 * MOST_RANK + MOST_ADDED
"""The place of an added node while the order of those is not yet known."""
HASH_MASK = (1 << 62) - 1
_MOST_SUBSETS = 256
"""The most sets of unsaid nodes that are tried in one join."""

START, END, UNSAID, REACH, FIRST_WAY, RANK, EXTERNAL = range(7)
"""The columns of an item. `REACH` is the bit set of the unsaid neighbours of its external nodes, which come last."""
LABEL, RULE, LEFT, RIGHT, ITEM, NEXT_WAY = range(6)
"""The columns of a way: the best derivation of an item with one label. Its children are ways, or `NONE`."""
BIT, NEIGHBOURS, LOWEST, HIGHEST = range(4)
"""The columns of a node: its own bit if it is unsaid, its unsaid neighbours, and its neighbours' outermost words."""
NONE = -1
_ITEMS, _WAYS, _STEPS = range(3)


class PhrasalRules(NamedTuple):
    """The binary rules of a grammar. A *shape* is a rule's graph with a list of its external nodes."""

    places: Longs
    """A random number for each pair of places among a rule's nodes: the left child's, the right child's, its own."""
    ranks: Longs
    """A random number for each pair of the children's ranks."""
    partial: Longs
    """Sorted: the hash of each rule's graph with any subset of its own nodes, which all stand at `ANY_PLACE`."""
    hashes: Longs
    """Sorted: the hash of each shape's graph."""
    shapes: Longs
    """For each of `hashes`: the shape's first row in `children`, the row after its last, its rank, and its places."""
    children: Longs
    """The labels of a rule's two children as one number, sorted within each shape."""
    heads: Doubles
    """For each of `children`: the rule's label, number and score."""


class SaidGraph(NamedTuple):
    """A graph, with the place of each node's word in one sentence."""

    codes: Longs
    """`[N, N]`: the sum of the codes of the roles from one node to another; on the diagonal, of its predicate."""
    nodes: Longs
    """`[N, 4]`."""
    unsaid: Longs
    """The node of each bit."""
    addable: int
    """The bit set of the unsaid nodes that a phrasal rule may add."""


class ChartLimits(NamedTuple):
    rank: int
    """The most external nodes of an item."""
    loose: bool
    """Whether two children may be unconnected, and an item may show a node that nothing outside needs."""
    width: int
    """The most items over one span."""


class ChartArrays(NamedTuple):
    """The chart, and the room that filling it needs."""

    items: Longs
    ways: Longs
    scores: Doubles
    """Of each way."""
    cells: Longs
    """`[T + 1, T + 1, 2]`: by span, the range of `order` that has its items."""
    order: Longs
    counts: Longs
    """The items and ways so far, and the steps left."""
    local: Longs
    """The nodes of the rule in hand, by place."""
    subsets: Longs
    """Rows of a set of unsaid nodes that the rule may add, its partial hash, and the unsaid neighbours."""
    alone: Longs
    """By bit: what an unsaid node adds to a partial hash."""

    @classmethod
    def empty(cls, words: int, steps: int) -> "ChartArrays":
        room = min(words * 200 + 2 * steps, 1 << 18)
        return cls(
            np.empty((room, EXTERNAL + MOST_RANK), np.int64),
            np.empty((room, NEXT_WAY + 1), np.int64),
            np.empty(room),
            np.zeros((words + 1, words + 1, 2), np.int64),
            np.empty(room, np.int64),
            np.array([0, 0, steps], np.int64),
            np.empty(ANY_PLACE, np.int64),
            np.empty((_MOST_SUBSETS, 3), np.int64),
            np.empty(MOST_UNSAID, np.int64),
        )


def children_key(left: int, right: int) -> int:
    return left << 24 | right


_children_key = inner_kernel(children_key)


@kernel
def fill(
    chart: ChartArrays, rules: PhrasalRules, graph: SaidGraph, leaves: Longs, heads: Doubles, limits: ChartLimits
) -> None:
    """Fill an empty chart, until it has no more steps or room.

    `leaves` has the items of single words in order. In place of its first way, each has the number of its `heads`.
    """
    length, head, leaf = len(chart.cells) - 1, as_long(0), 0
    for start in range(length):
        first = chart.counts[_ITEMS]
        while leaf < len(leaves) and leaves[leaf, START] == start:
            for column in range(leaves.shape[1]):
                chart.items[chart.counts[_ITEMS], column] = leaves[leaf, column]
            item = _item(chart, graph, first)
            for _ in range(leaves[leaf, FIRST_WAY]):
                _offer(chart, item, heads, head, as_long(NONE), as_long(NONE))
                head += 1
            leaf += 1
        _close_cell(chart, start, start + 1, first, len(leaves))
    for size in range(2, length + 1):
        for start in range(length - size + 1):
            first, end = chart.counts[_ITEMS], start + size
            for split in range(start + 1, end):
                for left in range(chart.cells[start, split, 0], chart.cells[start, split, 1]):
                    for right in range(chart.cells[split, end, 0], chart.cells[split, end, 1]):
                        _join(chart, rules, graph, chart.order[left], chart.order[right], first, limits)
            _close_cell(chart, start, end, first, limits.width)
            if chart.counts[_STEPS] < 0:
                return


@inner_kernel
def _lower_bound(keys: Longs, key: int, low: int, high: int) -> int:
    while low < high:
        middle = (low + high) >> 1
        if keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low


@inner_kernel
def _is_partial(rules: PhrasalRules, total: int) -> bool:
    place = _lower_bound(rules.partial, total & HASH_MASK, as_long(0), len(rules.partial))
    return place < len(rules.partial) and rules.partial[place] == total & HASH_MASK


@inner_kernel
def _item(chart: ChartArrays, graph: SaidGraph, first: int) -> int:
    """Return the number of the item that is drafted in the first free row. It is added unless its cell has it."""
    items, new = chart.items, chart.counts[_ITEMS]
    for old in range(first, new):
        same = items[old, UNSAID] == items[new, UNSAID] and items[old, RANK] == items[new, RANK]
        for place in range(items[new, RANK] if same else 0):
            same = same and items[old, EXTERNAL + place] == items[new, EXTERNAL + place]
        if same:
            return old
    items[new, FIRST_WAY], items[new, REACH] = NONE, 0
    for place in range(items[new, RANK]):
        items[new, REACH] |= graph.nodes[items[new, EXTERNAL + place], NEIGHBOURS]
    chart.counts[_ITEMS] = min(new + 1, len(items) - 1)
    return int(new)


@inner_kernel
def _offer(chart: ChartArrays, item: int, heads: Doubles, head: int, left: int, right: int) -> None:
    """Derive an item by a rule from two ways, and keep that if it is the best with its label."""
    ways, label, score = chart.ways, int(heads[head, 0]), heads[head, 2]
    if left != NONE:
        score += chart.scores[left] + chart.scores[right]
    way = chart.items[item, FIRST_WAY]
    while way != NONE and ways[way, LABEL] != label:
        way = ways[way, NEXT_WAY]
    if way == NONE:
        way = chart.counts[_WAYS]
        if way == len(ways):
            chart.counts[_STEPS] = -1
            return
        chart.counts[_WAYS] += 1
        ways[way, LABEL], ways[way, ITEM], ways[way, NEXT_WAY] = label, item, chart.items[item, FIRST_WAY]
        chart.items[item, FIRST_WAY] = way
    elif score <= chart.scores[way]:
        return
    ways[way, RULE], ways[way, LEFT], ways[way, RIGHT], chart.scores[way] = int(heads[head, 1]), left, right, score


@inner_kernel
def _merit(items: Longs, item: int) -> int:
    """Rank a cell's items: first those with few external nodes, and of those the ones that have most nodes."""
    merit, nodes = -items[item, RANK] * (MOST_UNSAID + 1), items[item, UNSAID]
    while nodes:
        merit, nodes = merit + 1, nodes & (nodes - 1)
    return int(merit)


@inner_kernel
def _close_cell(chart: ChartArrays, start: int, end: int, first: int, width: int) -> None:
    """Sort the items from `first` on, and keep the best `width` as the cell of a span."""
    for item in range(first, chart.counts[_ITEMS]):
        place, merit = item, _merit(chart.items, item)
        while place > first and _merit(chart.items, chart.order[place - 1]) < merit:
            chart.order[place] = chart.order[place - 1]
            place -= 1
        chart.order[place] = item
    chart.cells[start, end, 0], chart.cells[start, end, 1] = first, min(chart.counts[_ITEMS], first + width)


@inner_kernel
def _edge_terms(rules: PhrasalRules, graph: SaidGraph, local: Longs, node: int, place: int, others: int) -> int:
    """Return the hash of the roles between a node at some place, and the nodes at the first `others` places."""
    total = 0
    for other in range(others):
        total += graph.codes[node, local[other]] * rules.places[place, other]
        total += graph.codes[local[other], node] * rules.places[other, place]
    return total


@inner_kernel
def _join(
    chart: ChartArrays, rules: PhrasalRules, graph: SaidGraph, left: int, right: int, first: int, limits: ChartLimits
) -> None:
    """Apply each rule that fits two neighbouring items, with each set of unsaid nodes that some rule may add."""
    items, local, subsets = chart.items, chart.local, chart.subsets
    if items[left, UNSAID] & items[right, UNSAID]:
        return
    inside, left_rank, right_rank = items[left, UNSAID] | items[right, UNSAID], items[left, RANK], items[right, RANK]
    attached, crossing = left_rank + right_rank, as_long(0)
    for place in range(attached):
        local[place] = (
            items[left, EXTERNAL + place] if place < left_rank else items[right, EXTERNAL + place - left_rank]
        )
        if place >= left_rank:
            crossing += _edge_terms(rules, graph, local, local[place], place, left_rank)
    is_bridged = items[left, REACH] & items[right, REACH] & ~inside
    if not (limits.loose or crossing or is_bridged or left_rank == 0 or right_rank == 0):
        return
    chart.counts[_STEPS] -= 1
    crossing += rules.ranks[left_rank, right_rank]
    if not _is_partial(rules, crossing):
        return
    subsets[0, 0], subsets[0, 1], subsets[0, 2] = 0, crossing, items[left, REACH] | items[right, REACH]
    done, count = 0, 1
    while done < count:
        added = subsets[done, 0]
        _apply(chart, rules, graph, left, right, added, crossing, first, limits)
        free, bit = subsets[done, 2] & graph.addable & ~inside & ~added, -1
        while free and count < len(subsets):
            bit, is_new, free = bit + 1, bool(free & 1), free >> 1
            for other in range(done + 1, count if is_new else 0):
                is_new = is_new and subsets[other, 0] != added | 1 << bit
            if is_new:
                node = graph.unsaid[bit]
                own = graph.codes[node, node] * rules.places[ANY_PLACE, ANY_PLACE]
                chart.alone[bit] = own + _edge_terms(rules, graph, local, node, as_long(ANY_PLACE), attached)
                if _is_partial(rules, subsets[done, 1] + chart.alone[bit]):
                    subsets[count, 0], subsets[count, 1] = added | 1 << bit, subsets[done, 1] + chart.alone[bit]
                    subsets[count, 2] = subsets[done, 2] | graph.nodes[node, NEIGHBOURS]
                    count += 1
        done += 1


@inner_kernel
def _apply(
    chart: ChartArrays,
    rules: PhrasalRules,
    graph: SaidGraph,
    left: int,
    right: int,
    added: int,
    crossing: int,
    first: int,
    limits: ChartLimits,
) -> None:
    """Apply the rules that join two items and add the nodes `added`, which are put in the order of their hashes."""
    items, local, ways = chart.items, chart.local, chart.ways
    size, total, rest = items[left, RANK] + items[right, RANK], crossing, added
    while rest:
        best = NONE
        for bit in range(len(graph.unsaid)):
            if rest >> bit & 1 and (best == NONE or chart.alone[bit] & HASH_MASK < chart.alone[best] & HASH_MASK):
                best = bit
        node = local[size] = graph.unsaid[best]
        total += graph.codes[node, node] * rules.places[size, size] + _edge_terms(rules, graph, local, node, size, size)
        size, rest = size + 1, rest & ~(1 << best)
    start, end, unsaid = items[left, START], items[right, END], items[left, UNSAID] | items[right, UNSAID] | added
    needed = 0
    for place in range(size):
        node = local[place]
        lowest, highest = graph.nodes[node, LOWEST], graph.nodes[node, HIGHEST]
        if graph.nodes[node, NEIGHBOURS] & ~unsaid or lowest < start or highest >= end:
            needed |= 1 << place
    shape = _lower_bound(rules.hashes, total & HASH_MASK, as_long(0), len(rules.hashes)) - 1
    while shape + 1 < len(rules.hashes) and rules.hashes[shape + 1] == total & HASH_MASK:
        shape += 1
        low, high, rank = rules.shapes[shape, 0], rules.shapes[shape, 1], rules.shapes[shape, 2]
        new, shown, item = chart.counts[_ITEMS], 0, as_long(NONE)
        items[new, START], items[new, END], items[new, UNSAID], items[new, RANK] = start, end, unsaid, rank
        for place in range(rank):
            items[new, EXTERNAL + place] = local[rules.shapes[shape, 3 + place]]
            shown |= 1 << rules.shapes[shape, 3 + place]
        fits = rank <= limits.rank and (needed & ~shown == 0 if limits.loose else needed == shown)
        one = items[left, FIRST_WAY] if fits else NONE
        while one != NONE:
            other = items[right, FIRST_WAY]
            while other != NONE:
                key = _children_key(ways[one, LABEL], ways[other, LABEL])
                row = _lower_bound(rules.children, key, low, high)
                while row < high and rules.children[row] == key:
                    item = _item(chart, graph, first) if item == NONE else item
                    _offer(chart, item, rules.heads, row, one, other)
                    row += 1
                other = ways[other, NEXT_WAY]
            one = ways[one, NEXT_WAY]
