"""Reading the steps of the nearly best trees off a filled chart, from the top down.

A step's *deficit* is how far the best tree with it scores below the best of all: that of its head, plus what it loses
to the head's best step. Cells are visited from the widest down, so a member's deficit is final before its own steps
are listed.
"""

from typing import NamedTuple

import numpy as np

from hrg.arrays import Doubles, Ints, Longs
from hrg.compiled.tables import FALLBACK
from hrg.jit import as_long, inner_kernel, kernel
from hrg.parsing.chart_scores import ChartScores
from hrg.parsing.cky_kernel import NOTHING, Cell, CkyChart, Steps, add_leaves, best_split, find_pairs, step_score


class Descent(NamedTuple):
    """The steps that have been found, over the members of a chart."""

    margin: float
    insides: Doubles
    deficits: Doubles
    """Those two are for each member. A deficit is infinite until a step within the margin needs the member."""
    heads: Longs
    """The member of each symbol in the cell that is being visited."""
    steps: Ints
    """Rows of (head, left, right, production)."""
    values: Doubles
    """Rows of (score, deficit)."""
    total: Longs
    """How many steps there are, whether or not they had room."""


@kernel
def descend(found: Descent, chart: CkyChart, steps: Steps, scores: ChartScores, cell: Cell) -> None:
    """List the steps below the members that have a deficit already."""
    length = len(chart.bounds) - 1
    for size in range(length, 0, -1):
        for start in range(length - size + 1):
            first, last = as_long(chart.bounds[start, start + size, 0]), as_long(chart.bounds[start, start + size, 1])
            is_needed = False
            for member in range(first, last):
                found.heads[chart.members[member, 0]] = member
                is_needed |= found.deficits[member] < np.inf
            if is_needed:
                _unary_steps(
                    found, chart.members, steps, scores, as_long(scores.label_rows[start, start + size]), first, last
                )
                _binary_steps(found, chart, steps, scores, cell, start, start + size)
                _leaf_steps(found, steps, scores, cell, scores.leaf_rows[start, start + size])
            for member in range(first, last):
                found.heads[chart.members[member, 0]] = NOTHING


@inner_kernel
def _offer(found: Descent, symbol: int, left: int, right: int, production: int, score: float) -> None:
    head, place = found.heads[symbol], found.total[0]
    lost = max(found.insides[head] - score - found.insides[left] - found.insides[right], 0.0)
    deficit = found.deficits[head] + lost
    if head and deficit <= found.margin and deficit < np.inf:
        found.deficits[left] = min(found.deficits[left], deficit)
        found.deficits[right] = min(found.deficits[right], deficit)
        found.total[0] = place + 1
        if place < len(found.steps):
            found.steps[place, 0], found.steps[place, 1], found.steps[place, 2] = head, left, right
            found.steps[place, 3], found.values[place, 0], found.values[place, 1] = production, score, deficit


@inner_kernel
def _unary_steps(
    found: Descent, members: Ints, steps: Steps, scores: ChartScores, row: int, first: int, last: int
) -> None:
    """A step may lower the deficit of a member that has been visited, so they are listed anew until none does."""
    before, is_settled, unary = found.total[0], False, steps.unary
    while not is_settled:
        found.total[0], is_settled = before, True
        for member in range(last - 1, first - 1, -1):
            deficit = found.deficits[member]
            for step in range(unary.offsets[members[member, 0]], unary.offsets[members[member, 0] + 1]):
                symbol, production = as_long(unary.values[step, 0]), as_long(unary.values[step, 1])
                _offer(found, symbol, member, as_long(NOTHING), production, step_score(scores, row, symbol, production))
            is_settled &= found.deficits[member] == deficit


@inner_kernel
def _binary_steps(
    found: Descent, chart: CkyChart, steps: Steps, scores: ChartScores, cell: Cell, start: int, end: int
) -> None:
    row = as_long(scores.label_rows[start, end])
    for split in range(start + 1, end):
        for pair in range(find_pairs(cell, steps.groups, chart, start, split, end)):
            left, right = cell.pairs[pair, 0], cell.pairs[pair, 1]
            for step in range(cell.pairs[pair, 2], cell.pairs[pair, 3]):
                symbol, production = as_long(steps.binary[step, 0]), as_long(steps.binary[step, 1])
                if found.heads[symbol]:
                    _offer(found, symbol, left, right, production, step_score(scores, row, symbol, production))
    glue, split = best_split(chart.merits, start, end)
    left, right = as_long(chart.best_members[start, split]), as_long(chart.best_members[split, end])
    for place in range(len(steps.glued) if row >= 0 else 0):
        symbol = as_long(steps.glued[place])
        if found.heads[symbol]:
            score = glue - found.insides[left] - found.insides[right] + scores.fallback + scores.labels[row, symbol]
            _offer(found, symbol, left, right, as_long(FALLBACK), score)


@inner_kernel
def _leaf_steps(found: Descent, steps: Steps, scores: ChartScores, cell: Cell, leaf: int) -> None:
    add_leaves(cell, steps, scores, leaf)
    for symbol in range(len(cell.scores) if leaf >= 0 else 0):
        if found.heads[symbol]:
            _offer(found, symbol, as_long(NOTHING), as_long(NOTHING), cell.sources[symbol, 0], cell.scores[symbol])
        cell.scores[symbol] = -np.inf
