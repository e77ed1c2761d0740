"""One recurrence over a forest, in three semirings: the best score, the total probability and the count.

    inside(item) = ⊕ over its arcs of  weight(arc) ⊗ inside(tail 1) ⊗ inside(tail 2)

Outside values obey the same recurrence, on the forest turned upside down.
"""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from hrg.errors import LimitError
from hrg.forest.packed import Arc, Forest

SCALE = 1 << 32
"""Best scores are whole multiples of 1 / SCALE, so that sums are exact and ties are ties."""
_ROUNDS = 10_000
_TOLERANCE = 1e-13

_Terms = Sequence[Sequence[tuple[float, tuple[int, ...]]]]
"""For each item, a sum of terms: a constant times the values of some items."""


class Semiring(NamedTuple):
    zero: float
    one: float
    sum: Callable[[list[float]], float]
    times: Callable[[float, float], float]
    weight: Callable[[Arc], float]
    close: Callable[[Iterator[float], int], None]
    """Goes round a cycle, whose size is given, for as long as it must, seeing the largest gain of each round."""


def _log_sum(values: list[float]) -> float:
    top = max(values)
    return top if len(values) == 1 or top == -math.inf else top + math.log(sum([math.exp(v - top) for v in values]))


def _until_exact(gains: Iterator[float], size: int) -> None:
    """A best derivation visits no item twice, unless going round pays."""
    if all(next(gains) > 0 for _ in range(size + 1)):
        raise LimitError("a cycle of rules raises the score each time round, so no derivation is the best")


def _until_close(gains: Iterator[float], size: int) -> None:
    for _ in range(_ROUNDS + size):
        if next(gains) <= _TOLERANCE:
            break


BEST = Semiring(-math.inf, 0, max, operator.add, lambda arc: round(arc.score * SCALE), _until_exact)
TOTAL = Semiring(-math.inf, 0.0, _log_sum, operator.add, lambda arc: arc.score, _until_close)
COUNT = Semiring(0, 1, sum, operator.mul, lambda _: 1, _until_exact)


def _solve(terms: _Terms, order: range, cycles: Sequence[range], semiring: Semiring) -> list[float]:
    """Return the least solution. Outside the `cycles`, an item needs only those before it in `order`."""
    values = [semiring.zero] * len(terms)
    total, times = semiring.sum, semiring.times

    def value(item: int) -> float:
        products = []
        for product, tails in terms[item]:
            for tail in tails:
                product = times(product, values[tail])
            products.append(product)
        return total(products)

    def rounds(cycle: range) -> Iterator[float]:
        while True:
            gain = 0.0
            for item in cycle:
                old, values[item] = values[item], value(item)
                if values[item] > old:
                    gain = max(gain, values[item] - old)
            yield gain

    cycle_of = {item: cycle[:: order.step] for cycle in cycles for item in cycle}
    for item in order:
        if item not in cycle_of:
            values[item] = value(item)
        elif item == (cycle := cycle_of[item])[0]:
            semiring.close(rounds(cycle), len(cycle))
    return values


def inside(forest: Forest, semiring: Semiring) -> list[float]:
    weight = semiring.weight
    terms = [[(weight(arc), arc.tails) for arc in arcs] for arcs in forest.arcs]
    return _solve(terms, range(len(terms)), forest.cycles, semiring)


def outside(forest: Forest, semiring: Semiring, insides: Sequence[float]) -> list[float]:
    terms: list[list[tuple[float, tuple[int, ...]]]] = [[] for _ in forest.arcs]
    terms[forest.root].append((semiring.one, ()))
    for head, arcs in enumerate(forest.arcs):
        for arc in arcs:
            weight = semiring.weight(arc)
            for place, tail in enumerate(arc.tails):
                product = weight
                for sibling in arc.tails[:place] + arc.tails[place + 1 :]:
                    product = semiring.times(product, insides[sibling])
                terms[tail].append((product, (head,)))
    return _solve(terms, range(forest.root, -1, -1), forest.cycles, semiring)


def count(forest: Forest) -> int | float:
    """Return the number of derivations: an exact integer, or `math.inf`."""
    if forest.cycles:  # Every item has a derivation and serves the root.
        return math.inf
    return -(-inside(forest, COUNT)[forest.root] // forest.copies)
