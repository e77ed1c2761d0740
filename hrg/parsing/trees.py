"""Forests of trees, before any rule is chosen: one tree alone, or all that score nearly as well as the best."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hrg.arrays import Doubles, Ints, Longs, ints
from hrg.compiled.tables import FALLBACK, INNER
from hrg.derivation import Derivation
from hrg.grammar import Label
from hrg.parsing.chart_scores import ChartScores
from hrg.parsing.cky_kernel import END, NOTHING, START, Cell, CkyChart, Steps
from hrg.parsing.near_best import Descent, descend
from hrg.traversal import bottom_up, pop_last, postorder

HEAD, LEFT, RIGHT, PRODUCTION = range(4)
TOLERANCE = 1e-3
"""Sums of scores that differ by less are equal but for rounding."""
_USUAL_STEPS = 8000


class TreeForest(NamedTuple):
    """Items come after those that they are built from, unless unary steps form a cycle.

    The last item is the goal, which has a step from each root.
    """

    items: Ints
    """Rows of (symbol, start, end). The symbol of `NOTHING` and of the goal is -1."""
    steps: Ints
    """Rows of (head, left, right, production), sorted by head."""
    scores: Doubles
    """Of each step alone."""
    deficits: Doubles
    """How far the best tree with each step scores below the best of all."""
    labels: Sequence[Label]
    """Of the symbols: the grammar's labels, and then any others that a given tree has."""

    def where(self, kept: np.ndarray) -> "TreeForest":
        return self._replace(steps=self.steps[kept], scores=self.scores[kept], deficits=self.deficits[kept])

    def without_cycles(self) -> "TreeForest":
        """Number the items so that each comes after its children, and drop the unary steps that close a cycle."""
        if (self.steps[:, HEAD] > self.steps[:, LEFT]).all():
            return self
        below: dict[int, list[int]] = defaultdict(list)
        for head, left, right, _ in self.steps.tolist():
            below[head] += [child for child in (left, right) if child]
        order, cycles = bottom_up(len(self.items) - 1, below.__getitem__)
        for cycle in cycles:  # In the chart's order, the best step to each item goes forward.
            order[cycle.start : cycle.stop] = sorted(order[cycle.start : cycle.stop])
        numbers, steps = np.zeros(len(self.items), np.int32), self.steps.copy()
        numbers[order] = np.arange(1, len(order) + 1)
        steps[:, :PRODUCTION] = numbers[steps[:, :PRODUCTION]]
        kept = np.flatnonzero(steps[:, HEAD] > steps[:, LEFT])
        renumbered = self._replace(items=self.items[[NOTHING, *order]], steps=steps)
        return renumbered.where(kept[steps[kept, HEAD].argsort(kind="stable")])

    def children(self, steps: Ints) -> list[list[int]]:
        """Return the labelled items below each of some steps, looking through the best steps inside long rules."""
        places = (self.steps[:, PRODUCTION] == INNER).nonzero()[0]
        rows = self.steps[places]
        order = np.lexsort((-self.deficits[places], rows[:, HEAD]))
        inner: dict[int, list[int]] = {NOTHING: []}
        for head, left, right, _ in rows[order].tolist():
            inner[head] = inner.get(left, [left]) + inner.get(right, [right])
        return [inner.get(left, [left]) + inner.get(right, [right]) for _, left, right, _ in steps.tolist()]


def in_postorder(root: int, children: Ints | Longs) -> list[int]:
    """List a binary tree's nodes, children first. Each node has a row of two `children`, which may be `NOTHING`."""
    order, pending = [], [root]
    while pending:
        if node := pending.pop():
            order.append(node)
            pending += children[node].tolist()
    return order[::-1]


def _one_tree(nodes: Ints, scores: Doubles, labels: Sequence[Label]) -> TreeForest:
    """`nodes` are rows of (symbol, start, end, production, left, right) in postorder, numbered from 1."""
    nodes = np.concatenate([nodes, ints([(-1, -1, -1, INNER, len(nodes), NOTHING)])])
    steps = ints(np.column_stack([np.arange(1, len(nodes) + 1), nodes[:, 4:], nodes[:, 3]]))
    items = np.concatenate([nodes[-1:, :3], nodes[:, :3]])
    return TreeForest(items, steps, np.append(scores, 0), np.zeros(len(steps)), labels)


def given_tree(
    derivation: Derivation, numbers: Mapping[Label, int], productions: Mapping[tuple[int, ...], int]
) -> TreeForest:
    """Return the tree of a derivation, with no scores. `productions` are by their labels' `numbers`, parent first."""
    symbols, stack = dict(numbers), list[int]()
    nodes: list[tuple[int, ...]] = []
    for step in postorder(derivation):
        key = tuple([symbols.setdefault(each.rule.label, len(symbols)) for each in (step, *step.children)])
        children = pop_last(stack, len(step.children))
        while len(children) > 2:
            nodes.append((-1, step.start, nodes[children[1] - 1][END], INNER, *children[:2]))
            children = (len(nodes), *children[2:])
        nodes.append((key[0], step.start, step.end, productions.get(key, FALLBACK), *children, NOTHING, NOTHING)[:6])
        stack.append(len(nodes))
    return _one_tree(ints(nodes), np.zeros(len(nodes)), list(symbols))


class Trees(NamedTuple):
    """A sentence's filled chart, with what filled it."""

    chart: CkyChart
    steps: Steps
    scores: ChartScores
    labels: Sequence[Label]
    roots: Ints
    """The members over the whole sentence that have a start label. Without any, fallback puts one over the best."""

    def best(self) -> TreeForest:
        """Return the best tree alone."""
        items, totals = self.chart.items, self.chart.totals
        tops = self.chart.members[self.roots if len(self.roots) else self.chart.best_members[:1, -1], 1]
        order = in_postorder(tops[totals[tops].argmax()], items[:, 4:])
        nodes, places = items[order], np.zeros(len(items), np.int32)
        scores = totals[order] - totals[nodes[:, 4:]].sum(axis=1)
        places[order] = np.arange(1, len(order) + 1)
        nodes[:, 4:] = places[nodes[:, 4:]]
        if not len(self.roots):
            root = (self.steps.starts[0], *nodes[-1, START : END + 1], FALLBACK, len(nodes), NOTHING)
            nodes, scores = np.concatenate([nodes, ints([root])]), np.append(scores, self.scores.fallback)
        return _one_tree(nodes, scores, self.labels)

    def within(self, margin: float, most: int) -> TreeForest | None:
        """Return the steps of the trees within `margin` of the best, unless they are more than `most`."""
        chart, margin, room = self.chart, margin + TOLERANCE, _USUAL_STEPS
        insides, heads = chart.totals[chart.members[:, 1]], np.zeros(len(self.scores.outlook), np.int64)
        top = self._top(insides, margin)
        while True:
            deficits, count = np.full(len(top.items), np.inf), np.zeros(1, np.int64)
            deficits[top.steps[:, LEFT]] = top.deficits
            found = Descent(margin, insides, deficits, heads, np.empty((room, 4), np.int32), np.empty((room, 2)), count)
            descend(found, chart, self.steps, self.scores, Cell.empty(self.steps))
            if count[0] > most:
                return None
            if count[0] <= room:
                break
            room = count[0]
        order = found.steps[: count[0], HEAD].argsort(kind="stable")
        steps, (scores, deficits) = np.concatenate([found.steps[order], top.steps]), found.values[order].T
        return top._replace(
            steps=steps, scores=np.append(scores, top.scores), deficits=np.append(deficits, top.deficits)
        )

    def _top(self, insides: Doubles, margin: float) -> TreeForest:
        """Return a forest of the members, a root for fallback and the goal, with the steps of the last two."""
        chart, root = self.chart, len(insides)
        added = ints([(self.steps.starts[0], 0, len(chart.bounds) - 1), (-1, -1, -1)])
        items = np.concatenate([chart.items[chart.members[:, 1], : END + 1], added])
        if not len(self.roots):
            steps = ints([(root, chart.best_members[0, -1], NOTHING, FALLBACK), (root + 1, root, NOTHING, INNER)])
            return TreeForest(items, steps, np.array([self.scores.fallback, 0]), np.zeros(2), self.labels)
        steps = ints([(root + 1, member, NOTHING, INNER) for member in self.roots.tolist()])
        deficits = insides[self.roots].max() - insides[self.roots]
        return TreeForest(items, steps, np.zeros(len(steps)), deficits, self.labels).where(deficits <= margin)
