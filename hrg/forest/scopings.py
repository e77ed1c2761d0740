"""The scope readings of a dominance graph, packed into a forest.

A chart over subgraphs has 2ⁿ items for a verb with n quantifiers. So this forest is built bottom-up, by nested Cooper
storage (Keller 1988). An item is a fragment with a *store*: the quantifiers, outermost first, that will stand above it.
The stores of a fragment's children are interleaved in every way, and at each hole any number of the innermost
quantifiers are taken out. Items record only the length of a store, so the forest is quadratic in the quantifiers.

The exception is a variable that is used in the restrictions of other quantifiers. Until all its uses are in, an item
also records where in the store those quantifiers are: each one that is open multiplies the items by the store's length.
"""

import math
import operator
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

from hrg.forest.packed import Arc, Budget, Forest
from hrg.forest.semirings import COUNT, inside
from hrg.frameworks.dominance import DominanceGraph, Placement
from hrg.traversal import pop_last

_Store = tuple[tuple[int, int], ...]
"""For each quantifier, as bit sets: itself if others still need it, and those that must outscope it."""
_Items = dict[tuple[_Store, int], int]
"""By their store, and the quantifiers that the rest of the subformula needs."""
_Partial = tuple[tuple[int, ...], Placement]
"""Part of one reading: the quantifiers in store, and those that are placed."""


class Scopings:
    """All readings of a dominance graph that has some. Raises `LimitError` if the forest grows past its budget."""

    def __init__(self, graph: DominanceGraph) -> None:
        self._graph, self._budget = graph, Budget()
        self._arcs: list[list[Arc]] = [[Arc(0.0, ())] for _ in range(4)]
        self._actions: list[Callable[..., Any]] = [lambda: (0,), lambda: (1,), tuple, lambda: ((), {})]
        """How each item makes its value from its tails'. The first four are constants: see `_interleavings`."""
        self._interleaved: dict[tuple[_Store, _Store], dict[_Store, int]] = {((), ()): {(): 2}}
        items: dict[int, _Items] = {}
        for number in reversed(graph.order):
            own: _Items = {((), graph.needs[number]): 3}
            for child in graph.children[number]:
                own = self._merged(own, items.pop(child))
            items[number] = self._finished(own, number)
        self._root = items[graph.top][(), 0]
        self._counts: list[Any] = inside(Forest(self._arcs[: self._root + 1]), COUNT)
        self.count = int(self._counts[self._root])

    def __iter__(self) -> Iterator[Placement]:
        return map(self._reading, range(self.count))

    def _add(self, items: dict[Any, int], key: object, action: Callable[..., Any], *tails: int) -> None:
        self._budget.spend(1)
        if key not in items:
            items[key] = len(self._arcs)
            self._arcs.append([])
            self._actions.append(action)
        self._arcs[items[key]].append(Arc(0.0, tails))

    def _interleavings(self, left: _Store, right: _Store) -> dict[_Store, int]:
        """Return an item for each store that two give. Its values say, by a 0 or a 1, which gave each quantifier."""
        if (left, right) not in self._interleaved:
            rests = [(0, left[0], self._interleavings(left[1:], right))] if left else []
            rests += [(1, right[0], self._interleavings(left, right[1:]))] if right else []
            found = self._interleaved[left, right] = {}
            for side, first, rest in rests:
                for store, item in rest.items():
                    self._add(found, (first, *store), operator.add, side, item)
        return self._interleaved[left, right]

    def _merged(self, lefts: _Items, rights: _Items) -> _Items:
        pairs = [(left, right, self._interleavings(left[0], right[0])) for left, right in product(lefts, rights)]
        found: _Items = {}
        for left, right, stores in pairs:
            for store, item in stores.items():
                self._add(found, (store, left[1] | right[1]), _merge, lefts[left], rights[right], item)
        return found

    def _finished(self, items: _Items, number: int) -> _Items:
        """Put a quantifier in store. Above any other fragment, take quantifiers out."""
        fragment, unfinished = self._graph.fragments[number], self._graph.unfinished(number)
        found: _Items = {}
        for (before, wanted), item in items.items():
            whole = (*before, (1 << number, wanted)) if fragment.is_quantifier else before
            if not _is_ordered(whole):
                continue
            store = tuple([(own & unfinished, needs & unfinished) for own, needs in whole])
            if fragment.is_quantifier:
                self._add(found, (store, 0), partial(_put, number), item)
                continue
            needs = wanted & unfinished
            for kept in range(len(store), -1, -1):
                if number != self._graph.top or not kept:
                    self._add(found, (store[:kept], needs), partial(_take, number, kept), item)
                if not kept or fragment.is_fixed or store[kept - 1][0]:
                    break
                needs |= store[kept - 1][1]
        return found

    def _reading(self, rank: int) -> Placement:
        """Return the reading with this number: the counts tell which arc of each item it takes."""
        steps, agenda = [], [(self._root, rank)]
        while agenda:
            item, rank = agenda.pop()
            for arc in self._arcs[item]:
                if rank < (count := math.prod([self._counts[tail] for tail in arc.tails])):
                    break
                rank -= count
            steps.append((self._actions[item], len(arc.tails)))
            for tail in arc.tails:
                rank, own = divmod(rank, self._counts[tail])
                agenda.append((tail, own))
        values: list[Any] = []
        for action, arity in reversed(steps):
            values.append(action(*pop_last(values, arity)))
        return dict(values[0][1])


def _is_ordered(store: _Store) -> bool:
    """Tell whether no quantifier of a store comes after one that needs it."""
    needed = 0
    for own, needs in store:
        if own & needed:
            return False
        needed |= needs
    return True


def _merge(left: _Partial, right: _Partial, sides: tuple[int, ...]) -> _Partial:
    stores = iter(left[0]), iter(right[0])
    return tuple([next(stores[side]) for side in sides]), left[1] | right[1]


def _put(quantifier: int, below: _Partial) -> _Partial:
    return (*below[0], quantifier), below[1]


def _take(fragment: int, kept: int, below: _Partial) -> _Partial:
    return below[0][:kept], below[1] | {fragment: below[0][kept:]}
