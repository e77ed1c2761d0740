"""The CKY kernel, over the arrays of `hrg.compiled.tables`. Cells are sparse lists of items."""

from typing import NamedTuple

import numpy as np

from hrg.arrays import Doubles, Floats, Ints, Longs, Ragged
from hrg.compiled.tables import FALLBACK
from hrg.jit import as_long, inner_kernel, kernel
from hrg.parsing.chart_scores import ChartScores

SYMBOL, START, END, _PRODUCTION, _LEFT, _RIGHT = range(6)
"""The columns of an item."""
NOTHING = 0
"""The item that stands where a step has no child."""
_ITEMS, _MEMBERS = range(2)
_USUAL_ITEMS = 48
"""The most room that a chart begins with for each cell. Ties and unary steps take a cell past its width."""


class Steps(NamedTuple):
    """What the grammar allows."""

    entries: Ragged
    groups: Ragged
    binary: Ints
    unary: Ragged
    starts: Ints
    glued: Ints
    """The labels that fallback may build; none in a strict grammar."""


class CkyChart(NamedTuple):
    """A chart's *members* are the best item of each symbol in each cell, numbered from 1, cell after cell."""

    items: Ints
    totals: Doubles
    """The score of each item's tree."""
    members: Ints
    """Rows of (symbol, item)."""
    bounds: Ints
    """For each span, its first member and the end of its members."""
    best_members: Ints
    """For each span, the labelled member with the best figure of merit, or 0."""
    merits: Doubles


class Cell(NamedTuple):
    """Room to work on one cell in. All but `pairs` have a row for each symbol, and are left as they were found."""

    scores: Doubles
    sources: Longs
    """Rows of (production, left item, right item): with `scores`, the best way yet to each symbol."""
    at: Longs
    pairs: Longs
    """Rows of (left member, right member, first binary step, end of steps)."""

    @classmethod
    def empty(cls, steps: Steps) -> "Cell":
        symbols = len(steps.unary.offsets) - 1
        sources, pairs = np.empty((symbols, 3), np.int64), np.empty((len(steps.groups.values), 4), np.int64)
        return cls(np.full(symbols, -np.inf), sources, np.zeros(symbols, np.int64), pairs)


def fill_chart(length: int, steps: Steps, scores: ChartScores) -> CkyChart:
    """Run Viterbi CKY.

    An item's figure of merit is its score plus its label's outlook. It decides what a narrow cell keeps, and which
    items fallback glues together.
    """
    room, spans = (length + 1) * (length + 2) * min(2 * scores.width, _USUAL_ITEMS) // 2, (length + 1, length + 1)
    top = np.zeros(scores.width if scores.width < len(scores.outlook) else 0)
    while True:
        items, totals, members = np.empty((room, 6), np.int32), np.empty(room), np.empty((room, 2), np.int32)
        items[NOTHING], totals[NOTHING], members[NOTHING] = (-1, -1, -1, 0, NOTHING, NOTHING), 0, (-1, NOTHING)
        cells = np.zeros((*spans, 2), np.int32), np.zeros(spans, np.int32), np.full(spans, -np.inf)
        used = np.ones(2, np.int64)
        if _fill(steps, scores, CkyChart(items, totals, members, *cells), Cell.empty(steps), top, used):
            return CkyChart(items[: used[_ITEMS]], totals[: used[_ITEMS]], members[: used[_MEMBERS]], *cells)
        room *= 4


@kernel
def _fill(steps: Steps, scores: ChartScores, chart: CkyChart, cell: Cell, top: Doubles, used: Longs) -> bool:
    """Fill the cells from the shortest up, so that each reads only final items. Tell whether the chart had room."""
    length, has_long_rules = len(chart.bounds) - 1, len(scores.outlook) > scores.labels.shape[1]
    for size in range(1, length + 1):
        for start in range(length - size + 1):
            end = start + size
            row, leaf = scores.label_rows[start, end], scores.leaf_rows[start, end]
            if row >= 0 or leaf >= 0 or has_long_rules:
                _add_phrases(cell, steps, scores, chart, start, end)
                add_leaves(cell, steps, scores, leaf)
                least = _least_merit(cell.scores, scores.outlook, top) if size < length else -np.inf
                if not _finish(cell, steps.unary, scores, chart, start, end, least, used):
                    return False
    return True


@inner_kernel
def find_pairs(cell: Cell, groups: Ragged, chart: CkyChart, start: int, split: int, end: int) -> int:
    """List the members on the two sides of a split that some binary steps join. Return how many pairs there are."""
    bounds, members, count = chart.bounds, chart.members, 0
    if bounds[start, split, 0] == bounds[start, split, 1] or bounds[split, end, 0] == bounds[split, end, 1]:
        return 0
    for right in range(bounds[split, end, 0], bounds[split, end, 1]):
        cell.at[members[right, 0]] = right
    for left in range(bounds[start, split, 0], bounds[start, split, 1]):
        for group in range(groups.offsets[members[left, 0]], groups.offsets[members[left, 0] + 1]):
            if cell.at[groups.values[group, 0]]:
                cell.pairs[count, 0], cell.pairs[count, 1] = left, cell.at[groups.values[group, 0]]
                cell.pairs[count, 2], cell.pairs[count, 3] = groups.values[group, 1], groups.values[group, 2]
                count += 1
    for right in range(bounds[split, end, 0], bounds[split, end, 1]):
        cell.at[members[right, 0]] = NOTHING
    return count


@inner_kernel
def best_split(merits: Doubles, start: int, end: int) -> tuple[float, int]:
    """Return the best sum of two merits that fallback could glue over a span, and where they meet."""
    best, chosen = -np.inf, start
    for split in range(start + 1, end):
        if merits[start, split] + merits[split, end] > best:
            best, chosen = merits[start, split] + merits[split, end], split
    return best, chosen


@inner_kernel
def step_score(scores: ChartScores, row: int, symbol: int, production: int) -> float:
    """Return the score of a step over a span with this row of label scores. One inside a long rule scores 0."""
    if symbol >= scores.labels.shape[1]:
        return 0.0
    return np.float64(scores.productions[production]) + scores.labels[row, symbol] if row >= 0 else -np.inf


@inner_kernel
def _offer(cell: Cell, symbol: int, score: float, production: int, left: int, right: int) -> None:
    if score > cell.scores[symbol]:
        cell.scores[symbol] = score
        cell.sources[symbol, 0], cell.sources[symbol, 1], cell.sources[symbol, 2] = production, left, right


@inner_kernel
def _add_phrases(cell: Cell, steps: Steps, scores: ChartScores, chart: CkyChart, start: int, end: int) -> None:
    row, members = as_long(scores.label_rows[start, end]), chart.members
    for split in range(start + 1, end):
        for pair in range(find_pairs(cell, steps.groups, chart, start, split, end)):
            left, right = as_long(members[cell.pairs[pair, 0], 1]), as_long(members[cell.pairs[pair, 1], 1])
            below = chart.totals[left] + chart.totals[right]
            for step in range(cell.pairs[pair, 2], cell.pairs[pair, 3]):
                symbol, production = as_long(steps.binary[step, 0]), as_long(steps.binary[step, 1])
                _offer(cell, symbol, below + step_score(scores, row, symbol, production), production, left, right)
    glue, split = best_split(chart.merits, start, end)
    left, right = (
        as_long(members[chart.best_members[start, split], 1]),
        as_long(members[chart.best_members[split, end], 1]),
    )
    for place in range(len(steps.glued) if row >= 0 else 0):
        symbol = as_long(steps.glued[place])
        _offer(cell, symbol, glue + scores.fallback + scores.labels[row, symbol], as_long(FALLBACK), left, right)


@inner_kernel
def add_leaves(cell: Cell, steps: Steps, scores: ChartScores, leaf: int) -> None:
    """Offer the symbols of a leaf's entries. All of a label's rules there compete under its one best step."""
    if leaf < 0:
        return
    row, none = min(leaf, len(scores.leaves) - 1), as_long(NOTHING)
    for place in range(scores.leaf_entries.offsets[leaf], scores.leaf_entries.offsets[leaf + 1]):
        entry = scores.leaf_entries.values[place]
        for step in range(steps.entries.offsets[entry], steps.entries.offsets[entry + 1]):
            symbol, production = as_long(steps.entries.values[step, 0]), as_long(steps.entries.values[step, 1])
            score = 0.0
            if symbol < scores.leaves.shape[1]:
                own = scores.fallback if production == FALLBACK else np.float64(scores.productions[production])
                score = own + scores.leaves[row, symbol]
            _offer(cell, symbol, score, production, none, none)


@inner_kernel
def _least_merit(best: Doubles, outlook: Floats, top: Doubles) -> float:
    """Return the figure of merit of the last symbol that fits among the `top`, which is room to work in."""
    for place in range(len(top)):
        top[place] = -np.inf
    for symbol in range(len(best) if len(top) else 0):
        merit, place = best[symbol] + outlook[symbol], len(top) - 1
        if merit > top[place]:
            while place and top[place - 1] < merit:
                top[place], place = top[place - 1], place - 1
            top[place] = merit
    return top[len(top) - 1] if len(top) else -np.inf


@inner_kernel
def _finish(
    cell: Cell, unary: Ragged, scores: ChartScores, chart: CkyChart, start: int, end: int, least: float, used: Longs
) -> bool:
    """Make items of the symbols whose merit is at `least` so high, close them, and make members of the best."""
    first, items, totals = used[_ITEMS], chart.items, chart.totals
    for symbol in range(len(cell.scores)):
        if cell.scores[symbol] > -np.inf and cell.scores[symbol] + scores.outlook[symbol] >= least:
            _add_item(cell, chart, symbol, start, end, used)
        cell.scores[symbol] = -np.inf
    _close(cell, unary, scores, chart, first, used)
    if used[_ITEMS] == len(items):
        return False
    chart.bounds[start, end, 0] = member = used[_MEMBERS]
    for item in range(first, used[_ITEMS]):
        symbol = items[item, SYMBOL]
        if cell.at[symbol] == item:
            cell.at[symbol], chart.members[member, 0], chart.members[member, 1] = NOTHING, symbol, item
            if symbol < scores.labels.shape[1] and totals[item] + scores.outlook[symbol] > chart.merits[start, end]:
                chart.merits[start, end], chart.best_members[start, end] = totals[item] + scores.outlook[symbol], member
            member += 1
    chart.bounds[start, end, 1] = used[_MEMBERS] = member
    return True


@inner_kernel
def _add_item(cell: Cell, chart: CkyChart, symbol: int, start: int, end: int, used: Longs) -> None:
    """Make an item of the best way to a symbol, unless the chart is full."""
    item = used[_ITEMS]
    if item < len(chart.items):
        chart.items[item, SYMBOL], chart.items[item, START], chart.items[item, END] = symbol, start, end
        for column in range(3):
            chart.items[item, _PRODUCTION + column] = cell.sources[symbol, column]
        chart.totals[item], cell.at[symbol], used[_ITEMS] = cell.scores[symbol], item, item + 1


@inner_kernel
def _close(cell: Cell, unary: Ragged, scores: ChartScores, chart: CkyChart, first: int, used: Longs) -> None:
    """Apply unary productions to the items from `first` on. No chain repeats a symbol."""
    child, items = first, chart.items
    while child < used[_ITEMS]:
        below, start, end = items[child, SYMBOL], as_long(items[child, START]), as_long(items[child, END])
        for step in range(unary.offsets[below], unary.offsets[below + 1] if cell.at[below] == child else 0):
            symbol, production = as_long(unary.values[step, 0]), as_long(unary.values[step, 1])
            score = chart.totals[child] + step_score(scores, as_long(scores.label_rows[start, end]), symbol, production)
            link = child
            while link >= first and items[link, SYMBOL] != symbol:
                link = items[link, _LEFT]
            if link < first and score > (chart.totals[cell.at[symbol]] if cell.at[symbol] else -np.inf):
                _offer(cell, symbol, score, production, child, as_long(NOTHING))
                _add_item(cell, chart, symbol, start, end, used)
                cell.scores[symbol] = -np.inf
        child += 1
