"""Ordering the rivals of a best reading by how likely each is to be right instead.

A reading's score is a sum over its parts, and each part's score has an error of its own. So the doubt about a gap
between two readings grows as the square root of the number of predicates and roles in which they differ.
"""

import heapq
import math
from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from typing import NamedTuple

from hrg.derivation import Derivation
from hrg.frameworks import Framework
from hrg.hypergraph import AlignedGraph
from hrg.metrics.edm import core_triples

LOOKAHEAD = 10
"""So many readings wait for each place in the list."""


class Reading(NamedTuple):
    score: float
    derivation: Derivation
    graph: AlignedGraph


def likeliest_first(
    best: Reading, rivals: Iterable[Reading], framework: Framework
) -> Iterator[tuple[float, Derivation]]:
    """Reorder `rivals`, which come by falling score. Each gets the best's score less its discounted gap.

    The new scores never rise, and a short list is the beginning of a longer one.
    """
    own, score = core_triples(best.graph, framework), best.score
    waiting: list[tuple[float, int, Derivation]] = []
    for place, rival in enumerate(chain(rivals, repeat(None, LOOKAHEAD))):
        if rival:
            other = core_triples(rival.graph, framework)
            differences = max((own - other).total() + (other - own).total(), 1)
            heapq.heappush(waiting, ((best.score - rival.score) / math.sqrt(differences), place, rival.derivation))
        if waiting and place >= LOOKAHEAD - 1:
            gap, _, derivation = heapq.heappop(waiting)
            yield (score := min(score, best.score - gap)), derivation
