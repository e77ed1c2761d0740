"""A forest's steps with their rules: what to ask a scorer, and which of its answers are worth searching."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hrg.arrays import Doubles, Floats, Ints, Ragged, ints
from hrg.jit import kernel
from hrg.lexicon import Leaves
from hrg.parsing.candidates import Candidates
from hrg.parsing.joint.trees import END, HEAD, LEFT, NOTHING, PRODUCTION, RIGHT, START, SYMBOL, TOLERANCE, TreeForest
from hrg.scoring import RuleQuery
from hrg.tables import FALLBACK, INNER

MADE_UP = -1
"""In place of a rule's number, at a step that has no candidate or is inside a long rule."""
_MOST_PHRASAL = 40
"""Of the rules of a production, a pruning search looks at so many of the heaviest."""


class Question(NamedTuple):
    """The steps that end a production, as the nodes of a query."""

    nodes: Ints
    """The node of each step, or -1."""
    query: RuleQuery


class Arcs(NamedTuple):
    """Steps with a rule each, sorted by head, and then the most promising first."""

    steps: Ints
    rules: Ints
    rule_scores: Doubles
    deficits: Doubles
    """How far the best derivation with each arc scores below the best of all, by trees and rules alone."""


def question(candidates: Candidates, leaves: Leaves, forest: TreeForest) -> Question:
    """List the rules that fit each step of a forest."""
    tables = candidates.tables
    asked = ints(np.flatnonzero(forest.steps[:, PRODUCTION] != INNER))
    steps = forest.steps[asked]
    heads, left, productions = forest.items[steps[:, HEAD]], steps[:, LEFT], steps[:, PRODUCTION]
    children, splits = forest.items[steps[:, LEFT : RIGHT + 1], SYMBOL], forest.items[left, END]
    if len(tables.unary_steps.offsets) - 1 > len(tables.labels):
        children, splits = _first_children(forest, len(tables.labels), steps)

    offsets, rules = tables.production_rules
    starts = offsets[productions]
    sizes = offsets[productions + 1] - starts
    if tables.grammar.settings.policy.prunes:
        np.minimum(sizes, _MOST_PHRASAL, out=sizes)
    others = np.flatnonzero((splits < 0) | (productions == FALLBACK))
    rows, borrowed = [], [False] * len(steps)
    for node, (label, start, end), below in zip(
        others.tolist(), heads[others].tolist(), children[others].tolist(), strict=True
    ):
        if below[0] < 0:
            row, borrowed[node] = candidates.for_leaf(leaves[start, end], label)
        else:
            row, borrowed[node] = candidates.for_glue(label, *below), True
        rows.append(row)
    sizes[others], starts[others] = [len(row) // rules.itemsize for row in rows], -1
    listed = _gather(starts, sizes, rules, np.frombuffer(bytearray().join(rows), np.int32))
    query = RuleQuery(heads[:, SYMBOL].copy(), heads[:, START:].copy(), splits, children, listed, borrowed)
    nodes = np.full(len(forest.steps), -1, np.int32)
    nodes[asked] = np.arange(len(asked))
    return Question(nodes, query)


def _first_children(forest: TreeForest, labels: int, steps: Ints) -> tuple[Ints, Ints]:
    """Return the labels of each step's first two children, and where the first ends, looking through inner items."""
    items = forest.items.tolist()
    inner: dict[int, list[int]] = {NOTHING: []}

    def children(tails: Sequence[int]) -> list[int]:
        return [child for tail in tails for child in inner.get(tail, [tail])]

    for head, *tails, _ in forest.steps[(-forest.deficits).argsort(kind="stable")].tolist():
        if items[head][SYMBOL] >= labels:
            inner[head] = tails
    for head in sorted(inner):
        inner[head] = children(inner[head])
    firsts = ints([[*children(tails), NOTHING, NOTHING][:2] for tails in steps[:, LEFT : RIGHT + 1].tolist()], 2)
    return forest.items[firsts, SYMBOL], forest.items[firsts[:, 0], END]


@kernel
def _gather(starts: Ints, sizes: Ints, values: Ints, others: Ints) -> Ragged:
    """Return rows of `values`. A row whose start is -1 comes from `others`, in turn."""
    offsets = np.zeros(len(sizes) + 1, np.int32)
    for row in range(len(sizes)):
        offsets[row + 1] = offsets[row] + sizes[row]
    gathered, taken = np.zeros(offsets[-1], np.int32), 0
    for row in range(len(sizes)):
        for place in range(sizes[row]):
            gathered[offsets[row] + place] = values[starts[row] + place] if starts[row] >= 0 else others[taken + place]
        taken += sizes[row] if starts[row] < 0 else 0
    return Ragged(offsets, gathered)


def cut(deficits: Doubles, most: int) -> float:
    """Return the largest of the `most` smallest deficits. All that a tree needs lies within its own deficit."""
    return float(np.partition(deficits, most)[most]) if len(deficits) > most else np.inf


def shortlist(forest: TreeForest, asked: Question, scores: Floats, margin: float, rules: int, most: int) -> Arcs:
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
