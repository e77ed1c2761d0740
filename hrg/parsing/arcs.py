"""A forest's steps with their rules: what to ask a scorer, and which of its answers are worth searching."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hrg.arrays import Doubles, Floats, Ints, Ragged, ints
from hrg.compiled.lexicon import Leaves
from hrg.compiled.tables import FALLBACK, INNER
from hrg.jit import kernel
from hrg.parsing.candidates import Candidates
from hrg.parsing.trees import END, HEAD, LEFT, NOTHING, RIGHT, START, SYMBOL, TOLERANCE, TreeForest
from hrg.scoring import RuleQuery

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
    nodes, labels, spans, splits, children, productions = _nodes(forest.items, forest.steps)
    if len(tables.unary_steps.offsets) - 1 > len(tables.labels):
        children, splits = _first_children(forest, len(tables.labels), forest.steps[nodes >= 0])
    others = ((splits < 0) | (productions == FALLBACK)).nonzero()[0]
    rows, borrowed = [], [False] * len(labels)
    for node, label, (start, end), below in zip(
        others.tolist(), labels[others].tolist(), spans[others].tolist(), children[others].tolist(), strict=True
    ):
        if below[0] < 0:
            row, borrowed[node] = candidates.for_leaf(leaves[start, end], label)
        else:
            row, borrowed[node] = candidates.for_glue(label, *below), True
        rows.append(row)
    productions[others] = [-1 - len(row) // productions.itemsize for row in rows]
    most = _MOST_PHRASAL if tables.grammar.settings.policy.prunes else len(tables.weights)
    listed = _gather(productions, tables.production_rules, most, np.frombuffer(bytearray().join(rows), np.int32))
    return Question(nodes, RuleQuery(labels, spans, splits, children, listed, borrowed))


@kernel
def _nodes(items: Ints, steps: Ints) -> tuple[Ints, Ints, Ints, Ints, Ints, Ints]:
    """Return the node of each step or -1, and then each node's label, span, split, children and production."""
    nodes, count = np.empty(len(steps), np.int32), 0
    labels, splits, productions = np.empty_like(nodes), np.empty_like(nodes), np.empty_like(nodes)
    spans, children = np.empty((len(steps), 2), np.int32), np.empty((len(steps), 2), np.int32)
    for step in range(len(steps)):
        head, left, right, production = steps[step]
        nodes[step] = -1 if production == INNER else count
        labels[count], splits[count], productions[count] = items[head, SYMBOL], items[left, END], production
        spans[count, 0], spans[count, 1] = items[head, START], items[head, END]
        children[count, 0], children[count, 1] = items[left, SYMBOL], items[right, SYMBOL]
        count += production != INNER
    return nodes, labels[:count], spans[:count], splits[:count], children[:count], productions[:count]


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
def _gather(productions: Ints, rules: Ragged, most: int, others: Ints) -> Ragged:
    """Return the first `most` rules of each production. In place of one, `-1 - n` takes the next `n` of `others`."""
    offsets = np.zeros(len(productions) + 1, np.int32)
    for row, each in enumerate(productions):
        size = -1 - each if each < 0 else min(rules.offsets[each + 1] - rules.offsets[each], most)
        offsets[row + 1] = offsets[row] + size
    gathered, taken = np.zeros(offsets[-1], np.int32), 0
    for row, each in enumerate(productions):
        for place in range(offsets[row + 1] - offsets[row]):
            gathered[offsets[row] + place] = others[taken] if each < 0 else rules.values[rules.offsets[each] + place]
            taken += each < 0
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
