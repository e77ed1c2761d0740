"""Inside-outside over a finished search: how probable each link is, and how good its best derivation."""

import math
from typing import NamedTuple

import numpy as np

from hrg.arrays import Doubles, Longs
from hrg.jit import kernel
from hrg.parsing.cky_kernel import NOTHING
from hrg.parsing.search import KEY, SCORE, Search
from hrg.parsing.trees import HEAD, LEFT, RIGHT

SHARPNESS = 0.5
"""A model's scores count some evidence twice, so they are multiplied by this to be taken as log-probabilities."""
_BEST, _MASS, _SAME, _POSTERIOR, _LEAST = range(5)
"""What is known of each hypothesis: three inside values, its probability, and its least deficit."""


class Marginals(NamedTuple):
    chances: Doubles
    """The probability of the derivations with each link."""
    deficits: Doubles
    """How far the best derivation with each link scores below the best of all."""
    readings: Longs
    """A hash of that derivation's predicates and roles."""
    parents: Longs
    """For each hypothesis, the link above it in the best derivation that has it."""
    same: float
    """The probability of the derivations that have the best one's predicates and roles."""


def marginals(found: Search, sharpness: float) -> Marginals:
    """Take each derivation to be as probable as `exp(sharpness * score)`. The search must have no cycle."""
    links, hypotheses = len(found.links), len(found.best_links)
    result = Marginals(np.zeros(links), np.zeros(links), np.zeros(links, np.int64), np.zeros(hypotheses, np.int64), 0.0)
    values, keys = np.zeros((5, hypotheses)), np.zeros((2, hypotheses), np.int64)
    values[_LEAST, :-1], values[_POSTERIOR, -1], values[_MASS : _SAME + 1, NOTHING] = np.inf, 1, 1
    _inside_outside(found, sharpness, values, keys, result)
    return result._replace(same=values[_SAME, -1] / values[_MASS, -1])


@kernel
def _inside_outside(found: Search, sharpness: float, values: Doubles, keys: Longs, result: Marginals) -> None:
    """Masses are relative to each hypothesis's best derivation. `keys` has those of its inside and of its outside."""
    links, scores, best_links, _ = found
    chances, deficits, readings, parents, _ = result
    for head in range(1, len(best_links)):
        link = best_links[head]
        left, right = links[link, LEFT], links[link, RIGHT]
        values[_BEST, head] = scores[link, SCORE] + values[_BEST, left] + values[_BEST, right]
        keys[0, head] = links[link, KEY] + keys[0, left] + keys[0, right]
    for link in range(len(links)):
        head, left, right = links[link, HEAD], links[link, LEFT], links[link, RIGHT]
        deficits[link] = values[_BEST, head] - scores[link, SCORE] - values[_BEST, left] - values[_BEST, right]
        readings[link] = links[link, KEY] + keys[0, left] + keys[0, right]
        weight = math.exp(-sharpness * deficits[link])
        chances[link] = weight * values[_MASS, left] * values[_MASS, right]
        values[_MASS, head] += chances[link]
        if readings[link] == keys[0, head]:
            values[_SAME, head] += weight * values[_SAME, left] * values[_SAME, right]
    for link in range(len(links) - 1, -1, -1):
        head = links[link, HEAD]
        chances[link] *= values[_POSTERIOR, head] / values[_MASS, head]
        deficits[link] += values[_LEAST, head]
        readings[link] += keys[1, head]
        for side in range(LEFT, RIGHT + 1):
            child = links[link, side]
            values[_POSTERIOR, child] += chances[link]
            if deficits[link] < values[_LEAST, child]:
                values[_LEAST, child], keys[1, child], parents[child] = (
                    deficits[link],
                    readings[link] - keys[0, child],
                    link,
                )
