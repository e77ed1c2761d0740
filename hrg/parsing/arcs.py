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
    found = _within(forest.steps, forest.scores, asked.nodes, asked.query.candidates, scores, margin + TOLERANCE, rules)
    order = np.lexsort((found.deficits, forest.steps[found.steps, HEAD]))
    order = order[found.deficits[order] <= cut(found.deficits, most) + TOLERANCE]
    return Arcs(*(column[order] for column in found))  # type: ignore[arg-type]


@kernel
def _within(
    steps: Ints, step_scores: Doubles, nodes: Ints, candidates: Ragged, scores: Floats, margin: float, most: int
) -> Arcs:
    """Viterbi inside scores with each step's best rule, and then deficits from the top down."""
    offsets, goal = candidates.offsets, steps[-1, HEAD]
    inside, deficits = np.full(goal + 1, -np.inf), np.full(goal + 1, np.inf)
    inside[NOTHING] = deficits[goal] = 0
    best_rules = np.zeros(len(steps))
    for step in range(len(steps)):
        node, head = nodes[step], steps[step, HEAD]
        if node >= 0 and offsets[node] < offsets[node + 1]:
            best_rules[step] = -np.inf
            for place in range(offsets[node], offsets[node + 1]):
                best_rules[step] = max(best_rules[step], scores[place])
        total = step_scores[step] + best_rules[step] + inside[steps[step, LEFT]] + inside[steps[step, RIGHT]]
        inside[head] = max(inside[head], total)

    room, count = len(steps) + len(scores), 0
    arcs = Arcs(np.zeros(room, np.int32), np.zeros(room, np.int32), np.zeros(room), np.zeros(room))
    taken = np.zeros(len(scores), np.bool_)
    for step in range(len(steps) - 1, -1, -1):
        node, head, left, right = nodes[step], steps[step, HEAD], steps[step, LEFT], steps[step, RIGHT]
        deficit = deficits[head] + inside[head] - step_scores[step] - inside[left] - inside[right]
        least = deficit - best_rules[step]
        if not least <= margin:
            continue
        deficits[left], deficits[right] = min(deficits[left], least), min(deficits[right], least)
        has_rules = node >= 0 and offsets[node] < offsets[node + 1]
        for _ in range(most if has_rules else 1):
            rule, score = MADE_UP, 0.0
            if has_rules:
                chosen, score = -1, -np.inf
                for place in range(offsets[node], offsets[node + 1]):
                    if scores[place] > score and not taken[place]:
                        chosen, score = place, scores[place]
                if chosen < 0 or deficit - score > margin:
                    break
                rule, taken[chosen] = candidates.values[chosen], True
            arcs.steps[count], arcs.rules[count], arcs.rule_scores[count] = step, rule, score
            arcs.deficits[count] = deficit - score
            count += 1
    return Arcs(arcs.steps[:count], arcs.rules[:count], arcs.rule_scores[:count], arcs.deficits[:count])
