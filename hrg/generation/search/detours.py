"""Sentences that leave a good one once, and come back to it.

A wide beam fills with all the combinations of a few cheap changes. But a sentence that the grammar does not derive has
usually one fault, so what it needs is many different single changes.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from heapq import nlargest
from typing import NamedTuple

from hrg.generation.search.wording import NO_NODE

Style = Sequence[int]
"""A word's case, and whether it is glued to the one before."""


class _Step(NamedTuple):
    """A beginning of a sentence. Two that have said the same nodes and end in the same word can go on alike."""

    score: float
    said: int
    """The bit set of its nodes."""
    word: int
    before: "_Step | None"
    style: Style
    """That of the word before, since the scorer gives it a step late."""


class Detour(NamedTuple):
    score: float
    """An estimate: the scorer has not seen its end after its beginning."""
    words: list[int]
    styles: list[Style]


class WordLattice:
    """The beginnings that a beam search has met. `nodes` has the node of each word that it may choose."""

    def __init__(self, nodes: Sequence[int]) -> None:
        self._nodes = nodes
        self._beam = [_Step(0.0, 0, 0, None, ())]
        self._steps: dict[tuple[int, int], list[_Step]] = defaultdict(list)
        self._ends: list[_Step] = []

    def advance(self, offers: Iterable[tuple[float, int, int]], styles: Sequence[Style], width: int) -> list[int]:
        """Make the next beam, and return the places of its offers. Of those that can go on alike, it has the best.

        An offer is a score, a place in the beam and a word, and the best comes first. `styles` is by place in the beam.
        """
        kept: dict[int, _Step] = {}
        for place, (score, parent, word) in enumerate(offers):
            before, node = self._beam[parent], self._nodes[word]
            step = _Step(score, before.said | (0 if node == NO_NODE else 1 << node), word, before, styles[parent])
            alike = self._steps[step.said, word]
            if len(kept) < width and all(score > other.score for other in alike):
                kept[place] = step
            alike.append(step)
        self._beam = list(kept.values())
        return list(kept)

    def end(self, score: float, parent: int, style: Style) -> None:
        """Note that a beginning in the beam is a whole sentence."""
        self._ends.append(_Step(score, -1, 0, self._beam[parent], style))

    def detours(self, most: int) -> list[Detour]:
        """Return the best of the sentences that reach a step of the best one in another way."""
        if not self._ends:
            return []
        steps = _path(end := max(self._ends, key=lambda step: step.score))
        others = [
            (end.score - step.score + other.score, place, other)
            for place, step in enumerate(steps)
            for other in self._steps[step.said, step.word]
            if other is not step
        ]
        ways = [(score, _path(other) + steps[at + 1 :]) for score, at, other in nlargest(most, others, lambda o: o[0])]
        return [Detour(score, [s.word for s in way[:-1]], [s.style for s in way[1:]]) for score, way in ways]


def _path(end: _Step) -> list[_Step]:
    steps = []
    while end.before is not None:
        steps.append(end)
        end = end.before
    return steps[::-1]
