"""The pairs of a step and a rule that score well enough to be searched."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hrg.arrays import Doubles, Floats, Ints, Ragged
from hrg.jit import kernel
from hrg.parsing.candidates import MADE_UP, Question
from hrg.parsing.cky_kernel import NOTHING
from hrg.parsing.trees import HEAD, LEFT, RIGHT, TOLERANCE, TreeForest
from hrg.text.tokens import Token


class Arcs(NamedTuple):
    """Steps with a rule each, sorted by head, and then the most promising first."""

    steps: Ints
    rules: Ints
    rule_scores: Doubles
    deficits: Doubles
    """How far the best derivation with each arc scores below the best of all, by trees and rules alone."""


class Shortlist(NamedTuple):
    """What the search of a sentence chooses from."""

    tokens: Sequence[Token]
    forest: TreeForest
    question: Question
    arcs: Arcs


def cut(deficits: Doubles, most: int) -> float:
    """Return the largest of the `most` smallest deficits. All that a tree needs lies within its own deficit."""
    return float(np.partition(deficits, most)[most]) if len(deficits) > most else np.inf


def best_arcs(forest: TreeForest, asked: Question, scores: Floats, margin: float, rules: int, most: int) -> Arcs:
    """Return about `most` arcs of the derivations within `margin` of the best, with at most `rules` for a step."""
    room, items, offsets = len(forest.steps) + len(scores), len(forest.items), asked.query.candidates.offsets
    has_rules, best = offsets[1:] > offsets[:-1], np.zeros(len(offsets))  # The last is for the steps that are no node.
    best[:-1][has_rules] = np.maximum.reduceat(scores, offsets[:-1][has_rules])
    deficits, own = np.empty(len(forest.steps)), best[asked.nodes]
    _find_deficits(forest.steps, forest.scores + own, np.full(items, -np.inf), np.full(items, np.inf), deficits)
    bare = deficits + np.where(own > -np.inf, own, 0)
    found = Arcs(np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room), np.empty(room))
    count = _choose(asked.nodes, asked.query.candidates, scores.copy(), bare, margin + TOLERANCE, rules, found)
    order = np.lexsort((found.deficits[:count], forest.steps[found.steps[:count], HEAD]))
    order = order[found.deficits[order] <= cut(found.deficits[:count], most) + TOLERANCE]
    return Arcs(*(column[order] for column in found))  # type: ignore[arg-type]


@kernel
def _find_deficits(steps: Ints, scores: Doubles, insides: Doubles, least: Doubles, deficits: Doubles) -> None:
    """Fill in each item's Viterbi inside score and, from the top down, its `least` deficit and those of its steps."""
    insides[NOTHING] = least[len(least) - 1] = 0
    for step in range(len(steps)):
        deficits[step] = scores[step] + insides[steps[step, LEFT]] + insides[steps[step, RIGHT]]
        insides[steps[step, HEAD]] = max(insides[steps[step, HEAD]], deficits[step])
    for step in range(len(steps) - 1, -1, -1):
        head, left, right = steps[step, HEAD], steps[step, LEFT], steps[step, RIGHT]
        deficits[step] = least[head] + insides[head] - deficits[step] if deficits[step] > -np.inf else np.inf
        least[left], least[right] = min(least[left], deficits[step]), min(least[right], deficits[step])


@kernel
def _choose(
    nodes: Ints, candidates: Ragged, scores: Floats, bare: Doubles, margin: float, most: int, arcs: Arcs
) -> int:
    """Fill in each step's best arcs, and count them. A step's `bare` deficit is that of a rule that scores 0."""
    count = 0
    for step in range(len(nodes) - 1, -1, -1):
        node = nodes[step]
        first, last = (candidates.offsets[node], candidates.offsets[node + 1]) if node >= 0 else (node, node)
        for _ in range(most if first < last else 1):
            chosen, score = -1, -np.inf if first < last else 0.0
            for place in range(first, last):
                if scores[place] > score:
                    chosen, score = place, scores[place]
            if not (score > -np.inf and bare[step] - score <= margin):
                break
            arcs.steps[count], arcs.rule_scores[count], arcs.deficits[count] = step, score, bare[step] - score
            arcs.rules[count] = MADE_UP
            if chosen >= 0:
                arcs.rules[count], scores[chosen] = candidates.values[chosen], -np.inf
            count += 1
    return count
