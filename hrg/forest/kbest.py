"""The best derivations of a forest, in order, whether or not it has cycles.

Each item keeps a list of its derivations, seeded with its best. One agenda holds the candidates for all the lists,
by the score of the best whole derivation that each is part of. So whatever leaves the agenda belongs to one of the
answers, and the work after the seeding is proportional to their size (k-best A*, with exact outside scores).
"""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import islice
from typing import Any, NamedTuple

from hrg.derivation import Derivation
from hrg.forest.packed import Arc, Forest, Use
from hrg.forest.semirings import BEST, SCALE, inside, outside

Naming = Callable[[Use, tuple[Hashable, ...]], Hashable]
"""Names a derivation from its children's names. Of those with one name, only the best is listed."""

_Candidate = tuple[int, int, tuple[int, ...]]
"""An item, one of its arcs, and a place in the list of each tail."""


Extending = Callable[[Arc, tuple[Any, ...], tuple[Any, ...]], tuple[tuple[Hashable, ...], tuple[Any, ...]]]
"""Gives a derivation's names and values, from its last arc and those of its tails, one after the other."""


class _Entry(NamedTuple):
    score: float
    names: tuple[Hashable, ...]
    values: tuple[Any, ...]


def best_first(forest: Forest, extend: Extending, k: float = math.inf) -> Iterator[tuple[float, tuple[Any, ...]]]:
    """Yield the score and values of each derivation whose names are new, best first. Only the first `k` are right."""
    return ((entry.score / SCALE, entry.values) for entry in _Lists(forest, k, extend).answers())


def best_derivations(forest: Forest, k: int, naming: Naming | None = None) -> list[tuple[float, Derivation]]:
    """Return at most `k` different derivations with their scores, best first."""
    numbers: dict[Hashable, int] = {}
    name = naming or (lambda use, names: numbers.setdefault((use, names), len(numbers)))

    def extend(arc: Arc, names: tuple[Any, ...], children: tuple[Any, ...]) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
        if not (use := arc.use):
            return names, children
        if use.order:
            children, names = tuple([children[at] for at in use.order]), tuple([names[at] for at in use.order])
        return (name(use, names),), (Derivation(use.rule, children, *use.span, arc.score, use.fallback),)

    return [(score, derivation) for score, (derivation,) in islice(best_first(forest, extend, k), k)]


class _Lists:
    def __init__(self, forest: Forest, k: float, extend: Extending) -> None:
        self._forest, self._k, self._extend = forest, k, extend
        self._insides = inside(forest, BEST)
        self._outsides: list[float] = []
        self._lists: list[list[_Entry]] = [[] for _ in forest.arcs]
        self._listed: set[tuple[int, Hashable]] = set()
        self._agenda: list[tuple[float, int, int, tuple[int, ...]]] = []
        self._waiting: dict[int, list[_Candidate]] = defaultdict(list)

    def answers(self) -> Iterator[_Entry]:
        forest = self._forest
        self._seed()
        yield self._lists[forest.root][0]
        self._outsides = outside(forest, BEST, self._insides)
        for item, arcs in enumerate(forest.arcs):
            for number, arc in enumerate(arcs):
                self._offer(item, number, (0,) * len(arc.tails))
        while self._agenda:
            _, depth, number, places = heappop(self._agenda)
            item = forest.root - depth
            arc = forest.arcs[item][number]
            if arc.use and len(self._lists[item]) >= self._k:
                continue
            if self._add(item, arc, places):
                if item == forest.root:
                    yield self._lists[item][-1]
                for candidate in self._waiting.pop(item, ()):
                    self._offer(*candidate)
            for at, place in enumerate(places):  # Each candidate follows from exactly one other.
                self._offer(item, number, (*places[:at], place + 1, *places[at + 1 :]))
                if place:
                    break

    def _seed(self) -> None:
        cycle_at = {cycle[0]: cycle for cycle in self._forest.cycles}
        for first in range(len(self._lists)):
            group: Sequence[int] = cycle_at.get(first, (first,))
            while group := tuple([item for item in group if not (self._lists[item] or self._add_best(item))]):
                pass

    def _add_best(self, item: int) -> bool:
        lists, insides = self._lists, self._insides
        for arc in self._forest.arcs[item]:
            score = BEST.weight(arc) + sum([insides[tail] for tail in arc.tails])
            if score == insides[item] and all(lists[tail] for tail in arc.tails):
                return self._add(item, arc, (0,) * len(arc.tails))
        return False

    def _offer(self, item: int, number: int, places: tuple[int, ...]) -> None:
        """Among equals, the item nearest the root goes first, so that ties cost no extra work."""
        arc = self._forest.arcs[item][number]
        score = BEST.weight(arc) + self._outsides[item]
        for tail, place in zip(arc.tails, places, strict=True):
            if place == len(self._lists[tail]):
                self._waiting[tail].append((item, number, places))
                return
            score += self._lists[tail][place].score
        heappush(self._agenda, (-score, self._forest.root - item, number, places))

    def _add(self, item: int, arc: Arc, places: tuple[int, ...]) -> bool:
        score = BEST.weight(arc)
        names: tuple[Hashable, ...] = ()
        values: tuple[Any, ...] = ()
        for tail, place in zip(arc.tails, places, strict=True):
            below = self._lists[tail][place]
            score, names, values = score + below.score, names + below.names, values + below.values
        names, values = self._extend(arc, names, values)
        if (item, names) in self._listed:
            return False
        self._listed.add((item, names))
        self._lists[item].append(_Entry(score, names, values))
        return True
