"""The paper's measure as a search sees it: very many subsets of the candidates, on one text."""

from math import inf

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from cxg.arrays import Flags, Floats, Ints, Longs, group
from cxg.grammar import MAX_WIDTH
from cxg.matching import Matches
from cxg.mdl import marginal_regret, pointer_cost, regret_cost
from cxg.tiling import Chart
from hrg.jit import kernel

_SCALE = 1 << 10
"""Tiling compares costs in whole fractions of a nat."""

_USE_BITS = 24
"""A path's score keeps its number of uses in the low bits, under its savings."""


class PaperObjective:
    """L1 + L2 for subsets of the candidates. It counts its evaluations.

    Matches are found once. All uses cost the same, so an evaluation needs only the set of widths that the
    chosen candidates can cover from each position.
    """

    def __init__(self, matches: Matches, costs: Floats, positions: int, words: int) -> None:
        """Take all the candidates' matches in a text of `words` words, and the cost of each candidate."""
        self.costs = costs
        self.evaluations = 0
        self._matches = matches
        self._words = words
        self._first, order = group(matches.construction, len(costs))
        self._start = matches.start[order]
        self._width = (matches.stop - matches.start).astype(np.int8)[order]
        self._widths = np.zeros(positions, np.int64)
        self._scores = np.zeros(positions + MAX_WIDTH + 1, np.int64)
        self._regret = round(_SCALE * marginal_regret(words // 3))  # `mdl.describe` refines this price.

    def __call__(self, chosen: Longs, bound: float = inf) -> float:
        """Return the MDL of the chosen candidates, or infinity if their own cost already reaches `bound`."""
        self.evaluations += 1
        cost = float(self.costs[chosen].sum())
        if cost >= bound:
            return inf
        pointer = pointer_cost(len(chosen))
        use = round(_SCALE * pointer)
        _mark(chosen, self._first, self._start, self._width, self._widths)
        saved, uses = divmod(_best_score(self._widths, self._scores, use, self._regret), 1 << _USE_BITS)
        covered = (saved + uses * use) // self._regret
        return cost + uses * pointer + regret_cost(self._words - covered)

    def prospects(self, kept: Flags) -> Floats:
        """Estimate from one tiling how much the MDL would fall if each candidate alone were flipped."""
        size = int(np.count_nonzero(kept))
        pointer = pointer_cost(size)
        active = self._matches.take(np.flatnonzero(kept[self._matches.construction]))
        chart = Chart(active, np.full(len(active.start), pointer), np.full(len(self._widths), self._regret / _SCALE))
        gains = np.bincount(self._matches.construction, np.maximum(chart.room(self._matches) - pointer, 0), len(kept))
        losses = np.bincount(active.construction[chart.used], chart.losses(), len(kept))
        keep = self.costs + len(chart.used) / max(size, 1)  # One more construction lengthens every pointer.
        return np.where(kept, keep - losses, gains - keep)


@kernel
def _mark(chosen: Longs, first: Longs, start: Ints, width: NDArray[np.int8], widths: Longs) -> None:
    widths[:] = 0
    for candidate in chosen:
        for match in range(first[candidate], first[candidate + 1]):
            widths[np.uint32(start[match])] |= 1 << width[match]


@kernel
def _best_score(widths: Longs, scores: Longs, use: int, regret: int) -> int:
    """Return the greatest saving over leaving every word undescribed, with its uses in the low bits."""
    per_word, per_use = regret << _USE_BITS, 1 - (use << _USE_BITS)
    best = 0
    for position in range(len(widths) - 1, -1, -1):
        remaining = widths[position]
        while remaining:
            width = trailing_zeros(remaining)
            remaining &= remaining - 1
            best = max(best, scores[np.uint64(position + width)] + width * per_word + per_use)
        scores[np.uint64(position)] = best
    return best
