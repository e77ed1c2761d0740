"""The CKY kernel, over the arrays of `hrg.compiled.tables`. Cells are sparse lists of items."""

from typing import NamedTuple

import numpy as np

from hrg.arrays import Doubles, Floats, Ints, Longs, Ragged
from hrg.compiled.tables import FALLBACK
from hrg.jit import as_long, inner_kernel, kernel
from hrg.parsing.chart_scores import ChartScores

_Item = tuple[int, int, int, int, int, int]
"""Symbol, start, end, production, and the left and right items."""
_SYMBOL, _LEFT = 0, 4
NOTHING = 0
"""The item that stands where a step has no child."""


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
    """A filled chart. Its *members* are the best item of each symbol in each cell, numbered from 1, cell after cell."""

    total: float
    root: int
    """The item of the best tree, or `NOTHING`."""
    items: Ints
    totals: Doubles
    """The score of each item's tree."""
    symbols: Ints
    scores: Doubles
    bounds: Ints
    """For each span, its first member and the end of its members."""
    best_members: Ints
    """For each span, the labelled member with the best figure of merit, or 0."""
    merits: Doubles


class _Cell(NamedTuple):
    """The best way yet to each symbol of the cell being filled."""

    scores: Doubles
    sources: Longs
    """Rows of (production, left item, right item)."""


@inner_kernel
def _offer(cell: _Cell, symbol: int, score: float, production: int, left: int, right: int) -> None:
    if score > cell.scores[symbol]:
        cell.scores[symbol] = score
        cell.sources[symbol, 0], cell.sources[symbol, 1], cell.sources[symbol, 2] = production, left, right


@inner_kernel
def _add_leaves(cell: _Cell, steps: Steps, scores: ChartScores, row: int) -> None:
    for entry in scores.leaf_entries.values[scores.leaf_entries.offsets[row] : scores.leaf_entries.offsets[row + 1]]:
        for step in range(steps.entries.offsets[entry], steps.entries.offsets[entry + 1]):
            symbol, production = steps.entries.values[step, 0], steps.entries.values[step, 1]
            score = 0.0
            if symbol < scores.leaves.shape[1]:
                own = scores.fallback if production == FALLBACK else scores.productions[production]
                score = own + scores.leaves[min(row, len(scores.leaves) - 1), symbol]
            _offer(cell, symbol, score, production, NOTHING, NOTHING)


@inner_kernel
def _least_merit(best: Doubles, outlook: Floats, top: Doubles) -> float:
    """Return the figure of merit of the last symbol that fits among the `top`, which is room to work in."""
    count = 0
    for symbol in range(len(best) if len(top) else 0):
        if best[symbol] > -np.inf:
            merit, place = best[symbol] + outlook[symbol], count
            while place and top[place - 1] < merit:
                if place < len(top):
                    top[place] = top[place - 1]
                place -= 1
            if place < len(top):
                top[place], count = merit, min(count + 1, len(top))
    return top[-1] if count and count == len(top) else -np.inf


@kernel
def _close(
    steps: Steps, scores: ChartScores, row: int, first: int, items: list[_Item], totals: list[float], at: Ints
) -> None:
    """Apply unary productions to the items from `first` on; `at` has each symbol's best. No chain repeats a symbol."""
    child = first
    while child < len(items):
        below, start, end = items[child][:3]
        for step in range(steps.unary.offsets[below], steps.unary.offsets[below + 1] if at[below] == child else 0):
            symbol, production = steps.unary.values[step, 0], steps.unary.values[step, 1]
            score = totals[child] + scores.productions[production] + scores.labels[row, symbol]
            link = child
            while link >= first and items[link][_SYMBOL] != symbol:
                link = items[link][_LEFT]
            if link < first and score > (totals[at[symbol]] if at[symbol] >= 0 else -np.inf):
                at[symbol] = len(items)
                items.append((as_long(symbol), start, end, as_long(production), child, NOTHING))
                totals.append(score)
        child += 1


@kernel
def fill_chart(length: int, steps: Steps, scores: ChartScores) -> CkyChart:
    """Run Viterbi CKY.

    Cells are filled from the shortest up, so every item that a cell reads is final. An item's figure of merit is its
    score plus its label's outlook: it decides what a narrow cell keeps, and which items fallback glues together.
    """
    symbols, labels = len(scores.outlook), scores.labels.shape[1]
    items: list[_Item] = [(0, 0, 0, 0, 0, 0)]
    totals = [0.0]
    members = [(0, 0)]  # Symbol and item, cell after cell.
    bounds = np.zeros((length + 1, length + 1, 2), np.int32)
    best_item = np.full((length + 1, length + 1), -1, np.int32)
    best_members = np.zeros((length + 1, length + 1), np.int32)
    merit = np.full((length + 1, length + 1), -np.inf)
    at = np.full(symbols, -1, np.int32)
    cell = _Cell(np.full(symbols, -np.inf), np.zeros((symbols, 3), np.int64))
    top = np.zeros(scores.width if scores.width < symbols else 0)
    offsets, groups, binary = steps.groups.offsets, steps.groups.values, steps.binary
    best, sources, productions = cell.scores, cell.sources, scores.productions

    for size in range(1, length + 1):
        for start in range(length - size + 1):
            end = start + size
            row, leaf = scores.label_rows[start, end], scores.leaf_rows[start, end]
            if row < 0 and leaf < 0 and symbols == labels:
                continue
            label_scores = scores.labels[max(row, 0)]
            glue, glue_split = -np.inf, -1
            for split in range(start + 1, end):
                joined = merit[start, split] + merit[split, end]
                if joined > glue:
                    glue, glue_split = joined, split
                if bounds[start, split, 0] == bounds[start, split, 1] or bounds[split, end, 0] == bounds[split, end, 1]:
                    continue
                for place in range(bounds[split, end, 0], bounds[split, end, 1]):
                    at[members[place][0]] = members[place][1]
                for place in range(bounds[start, split, 0], bounds[start, split, 1]):
                    left_symbol, left = members[place]
                    for group in range(offsets[left_symbol], offsets[left_symbol + 1]):
                        right = at[groups[group, 0]]
                        if right < 0:
                            continue
                        below = totals[left] + totals[right]
                        for step in range(groups[group, 1], groups[group, 2]):
                            symbol, score = binary[step, 0], below
                            if symbol < labels:
                                score += productions[binary[step, 1]] + label_scores[symbol] if row >= 0 else -np.inf
                            if score > best[symbol]:  # As `_offer` does; a call here would cost a third of the time.
                                best[symbol] = score
                                sources[symbol, 0], sources[symbol, 1], sources[symbol, 2] = (
                                    binary[step, 1],
                                    left,
                                    right,
                                )
                for place in range(bounds[split, end, 0], bounds[split, end, 1]):
                    at[members[place][0]] = -1
            if glue_split >= 0 and row >= 0:
                left, right = best_item[start, glue_split], best_item[glue_split, end]
                for symbol in steps.glued:
                    score = glue + scores.fallback + label_scores[symbol]
                    if score > best[symbol]:
                        _offer(cell, symbol, score, FALLBACK, left, right)
            if leaf >= 0:
                _add_leaves(cell, steps, scores, leaf)

            first, least = len(items), _least_merit(best, scores.outlook, top) if size < length else -np.inf
            for symbol in range(symbols):
                if best[symbol] > -np.inf and best[symbol] + scores.outlook[symbol] >= least:
                    at[symbol] = len(items)
                    items.append((symbol, start, end, sources[symbol, 0], sources[symbol, 1], sources[symbol, 2]))
                    totals.append(best[symbol])
                best[symbol] = -np.inf
            if row >= 0:
                _close(steps, scores, row, first, items, totals, at)
            bounds[start, end, 0] = len(members)
            for item in range(first, len(items)):
                symbol = items[item][_SYMBOL]
                if at[symbol] == item:
                    at[symbol] = -1
                    members.append((symbol, item))
                    if symbol < labels and totals[item] + scores.outlook[symbol] > merit[start, end]:
                        merit[start, end], best_item[start, end] = totals[item] + scores.outlook[symbol], item
                        best_members[start, end] = len(members) - 1
            bounds[start, end, 1] = len(members)

    root, total = as_long(NOTHING), -np.inf
    for symbol, item in members[bounds[0, length, 0] : bounds[0, length, 1]]:
        for start_symbol in steps.starts:
            if symbol == start_symbol and totals[item] > total:
                root, total = item, totals[item]
    if root == NOTHING and len(steps.glued) and len(steps.starts) and best_item[0, length] >= 0:
        root, total = len(items), totals[best_item[0, length]] + scores.fallback
        items.append((as_long(steps.starts[0]), 0, length, FALLBACK, as_long(best_item[0, length]), NOTHING))
        totals.append(total)
    member_symbols, member_scores = np.zeros(len(members), np.int32), np.zeros(len(members))
    for member, (symbol, item) in enumerate(members):
        member_symbols[member], member_scores[member] = symbol, totals[item]
    rows, row_totals = np.zeros((len(items), 6), np.int32), np.zeros(len(items))
    for item in range(len(items)):
        row_totals[item] = totals[item]
        for column in range(6):
            rows[item, column] = items[item][column]
    return CkyChart(total, root, rows, row_totals, member_symbols, member_scores, bounds, best_members, merit)
