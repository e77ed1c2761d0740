"""Inside-outside over a finished search: how probable each link is, and how good its best derivation."""

from typing import NamedTuple

import numpy as np

from hrg.arrays import Doubles
from hrg.jit import kernel
from hrg.parsing.cky_kernel import NOTHING
from hrg.parsing.search import KEY, SCORE, Search
from hrg.parsing.trees import HEAD, LEFT, RIGHT

SHARPNESS = 0.5
"""A model's scores count some evidence twice, so they are multiplied by this to be taken as log-probabilities."""


class Marginals(NamedTuple):
    chances: Doubles
    """The probability of the derivations with each link."""
    deficits: Doubles
    """How far the best derivation with each link scores below the best of all."""
    same: float
    """The probability of the derivations that have the best one's predicates and roles."""


@kernel
def marginals(found: Search, sharpness: float) -> Marginals:
    """The search must have no cycle. Masses are relative to each hypothesis's best derivation."""
    links, scores, best_links, _ = found
    insides, keys = np.zeros(len(best_links)), np.zeros(len(best_links), np.int64)
    for head in range(1, len(best_links)):
        link = best_links[head]
        insides[head] = scores[link, SCORE] + insides[links[link, LEFT]] + insides[links[link, RIGHT]]
        keys[head] = links[link, KEY] + keys[links[link, LEFT]] + keys[links[link, RIGHT]]
    masses, same = np.zeros(len(insides)), np.zeros(len(insides))
    masses[NOTHING] = same[NOTHING] = 1
    chances, deficits = np.zeros(len(links)), np.zeros(len(links))
    for link in range(len(links)):
        head, left, right = links[link, HEAD], links[link, LEFT], links[link, RIGHT]
        deficits[link] = insides[head] - scores[link, SCORE] - insides[left] - insides[right]
        weight = np.exp(-sharpness * deficits[link])
        chances[link] = weight * masses[left] * masses[right]
        masses[head] += chances[link]
        if links[link, KEY] + keys[left] + keys[right] == keys[head]:
            same[head] += weight * same[left] * same[right]
    posteriors, least = np.zeros(len(insides)), np.full(len(insides), np.inf)
    posteriors[-1], least[-1] = 1, 0
    for link in range(len(links) - 1, -1, -1):
        head = links[link, HEAD]
        chances[link] *= posteriors[head] / masses[head]
        deficits[link] += least[head]
        for child in (links[link, LEFT], links[link, RIGHT]):
            posteriors[child] += chances[link]
            least[child] = min(least[child], deficits[link])
    return Marginals(chances, deficits, same[-1] / masses[-1])
