"""What a finished search says: its best derivation, the next ones that mean something else, and posteriors."""

from collections.abc import Iterator
from heapq import heapify, heappop, heappush
from itertools import count
from typing import NamedTuple

import numpy as np

from hrg.arrays import Doubles, Longs
from hrg.jit import kernel
from hrg.parsing.search import ARC, KEY, SCORE, Search
from hrg.parsing.trees import HEAD, LEFT, NOTHING, RIGHT


class Best(NamedTuple):
    """The best derivation, among all those of the search, each as probable as `exp(sharpness * score)`."""

    links: Longs
    """In postorder."""
    same: float
    """The probability of the derivations with its predicates and roles."""
    arcs: Doubles
    """The probability of each arc."""


@kernel
def best_reading(found: Search, arcs: int, sharpness: float) -> Best:
    """Inside-outside over the links. Masses are relative to each hypothesis's best derivation."""
    links, scores, insides, best_links = found
    masses, same, keys = np.zeros(len(insides)), np.zeros(len(insides)), np.zeros(len(insides), np.int64)
    masses[NOTHING] = same[NOTHING] = 1
    for head in range(1, len(insides)):
        link = best_links[head]
        keys[head] = links[link, KEY] + keys[links[link, LEFT]] + keys[links[link, RIGHT]]
    shares = np.zeros(len(links))
    for link in range(len(links)):
        head, left, right = links[link, HEAD], links[link, LEFT], links[link, RIGHT]
        weight = np.exp(sharpness * (scores[link, SCORE] + insides[left] + insides[right] - insides[head]))
        shares[link] = weight * masses[left] * masses[right]
        masses[head] += shares[link]
        if links[link, KEY] + keys[left] + keys[right] == keys[head]:
            same[head] += weight * same[left] * same[right]
    posteriors, of_arcs = np.zeros(len(insides)), np.zeros(arcs)
    posteriors[-1] = 1
    for link in range(len(links) - 1, -1, -1):
        share = posteriors[links[link, HEAD]] * shares[link] / masses[links[link, HEAD]]
        of_arcs[links[link, ARC]] += share
        posteriors[links[link, LEFT]] += share
        posteriors[links[link, RIGHT]] += share

    order, pending = np.zeros(len(insides), np.int64), np.zeros(len(insides) + 1, np.int64)
    place, depth = len(order), 1
    pending[0] = len(insides) - 1
    while depth:
        place, depth = place - 1, depth - 1
        link = order[place] = best_links[pending[depth]]
        for child in (links[link, LEFT], links[link, RIGHT]):
            if child != NOTHING:
                pending[depth], depth = child, depth + 1
    return Best(order[place:], same[-1] / masses[-1], of_arcs)


class _Entry(NamedTuple):
    """A derivation of a hypothesis: a link, with a place in the list of each child."""

    score: float
    key: int
    link: int
    places: tuple[int, int]


class Readings:
    """The derivations whose predicates or roles differ, found lazily (Huang and Chiang 2005, algorithm 3)."""

    def __init__(self, found: Search) -> None:
        self._found = found
        links, heads = found.links, found.links[:, HEAD]
        totals = found.scores[:, SCORE] + found.insides[links[:, LEFT]] + found.insides[links[:, RIGHT]]
        self._order = np.lexsort((-totals, heads))
        self._totals, self._starts = totals, np.searchsorted(heads[self._order], np.arange(len(found.insides) + 1))
        self._lists: dict[int, list[_Entry]] = {NOTHING: [_Entry(0.0, 0, -1, (0, 0))]}
        self._agendas: dict[int, list[tuple[float, int, tuple[int, int]]]] = {NOTHING: []}
        self._unexpanded: dict[int, tuple[int, tuple[int, int]]] = {}
        self._keys: set[tuple[int, int]] = set()

    def __iter__(self) -> Iterator[tuple[float, list[int]]]:
        """Yield each reading's score, and its links in postorder, best first."""
        goal = len(self._found.insides) - 1
        for place in count():
            if (entry := self._entry(goal, place)) is None:
                return
            links, pending = [], [entry]
            while pending:
                _, _, link, places = pending.pop()
                links.append(link)
                pending += [self._lists[c][at] for c, at in zip(self._children(link), places, strict=True) if c]
            yield entry.score, links[::-1]

    def _children(self, link: int) -> tuple[int, int]:
        return self._found.links.item(link, LEFT), self._found.links.item(link, RIGHT)

    def _entry(self, head: int, place: int) -> _Entry | None:
        if head not in self._lists:
            own = self._order[self._starts[head] : self._starts[head + 1]]
            pairs = zip(self._totals[own].tolist(), own.tolist(), strict=True)
            self._lists[head], self._agendas[head] = [], [(-total, link, (0, 0)) for total, link in pairs]
            heapify(self._agendas[head])
        entries, agenda = self._lists[head], self._agendas[head]
        while len(entries) <= place:
            if head in self._unexpanded:
                link, (i, j) = self._unexpanded.pop(head)
                left, right = self._children(link)
                for places in [(i, j + 1)] if j else [(i, 1), (i + 1, 0)]:  # Each pair follows from exactly one other.
                    if (one := self._entry(left, places[0])) and (other := self._entry(right, places[1])):
                        total = self._found.scores.item(link, SCORE) + one.score + other.score
                        heappush(agenda, (-total, link, places))
            if not agenda:
                return None
            cost, link, places = heappop(agenda)
            self._unexpanded[head] = (link, places)
            left, right = self._children(link)
            one, other = self._entry(left, places[0]), self._entry(right, places[1])
            key = self._found.links.item(link, KEY) + (one.key + other.key if one and other else 0)
            if (head, key) not in self._keys:
                self._keys.add((head, key))
                entries.append(_Entry(-cost, key, link, places))
        return entries[place]
