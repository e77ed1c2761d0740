"""Forests of trees, before any rule is chosen: one tree alone, or all that score nearly as well as the best."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hrg.arrays import Doubles, Ints, Longs, ints
from hrg.compiled.tables import FALLBACK, INNER
from hrg.derivation import Derivation
from hrg.grammar import Label
from hrg.jit import inner_kernel, kernel
from hrg.parsing.chart_scores import ChartScores
from hrg.parsing.cky_kernel import NOTHING, CkyChart, Steps
from hrg.traversal import bottom_up, pop_last, postorder

HEAD, LEFT, RIGHT, PRODUCTION = range(4)
SYMBOL, START, END = range(3)
TOLERANCE = 1e-3
"""Sums of scores that differ by less are equal but for rounding."""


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
        rows = self.steps[self.steps[:, PRODUCTION] == INNER]
        order = np.lexsort((-self.deficits[self.steps[:, PRODUCTION] == INNER], rows[:, HEAD]))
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

    def best(self) -> TreeForest:
        """Return the best tree alone."""
        items, totals = self.chart.items, self.chart.totals
        order = in_postorder(self.chart.root, items[:, 4:])
        nodes, places = items[order], np.zeros(len(items), np.int32)
        scores = totals[order] - totals[nodes[:, 4:]].sum(axis=1)
        places[order] = np.arange(1, len(order) + 1)
        nodes[:, 4:] = places[nodes[:, 4:]]
        return _one_tree(nodes, scores, self.labels)

    def within(self, margin: float, most: int) -> TreeForest:
        """Return the steps of the trees within `margin` of the best. If it has more than `most`, it is unfinished."""
        items, rows = _descend(self.chart, self.steps, self.scores, float(margin) + TOLERANCE, most)
        rows = rows[rows[:, HEAD].argsort(kind="stable")]
        return TreeForest(items, rows[:, :4].astype(np.int32), rows[:, 4].copy(), rows[:, 5].copy(), self.labels)


@kernel
def _descend(chart: CkyChart, steps: Steps, scores: ChartScores, margin: float, most: int) -> tuple[Ints, Doubles]:
    """Return the items, and rows of (head, left, right, production, score, deficit).

    Cells are visited from the widest down, so an item's deficit is final before its own steps are listed. A step's
    deficit is that of its head, plus what it loses to the head's best step. Member `m` of the chart is item `m`.
    """
    symbols, inside, bounds = chart.symbols, chart.scores, chart.bounds
    length, labels, count = len(bounds) - 1, scores.labels.shape[1], len(symbols)
    offsets, groups, binary, productions = steps.groups.offsets, steps.groups.values, steps.binary, scores.productions
    goal = count + 1
    items = np.full((goal + 1, 3), -1, np.int32)
    deficits = np.full(goal + 1, np.inf)
    heads, rights = np.zeros(len(scores.outlook), np.int32), np.zeros(len(scores.outlook), np.int32)
    found = [(0.0, 0.0, 0.0, 0.0, 0.0, 0.0)][:0]

    def add(head: int, left: int, right: int, production: int, score: float, deficit: float) -> None:
        if deficit <= margin and deficit < np.inf and len(found) <= most:
            found.append((float(head), float(left), float(right), float(production), score, deficit))
            deficits[left], deficits[right] = min(deficits[left], deficit), min(deficits[right], deficit)

    def offer(head: int, left: int, right: int, production: int, score: float) -> None:
        add(head, left, right, production, score, deficits[head] + inside[head] - score - inside[left] - inside[right])

    for member in range(bounds[0, length, 0], bounds[0, length, 1]):
        for symbol in steps.starts:
            if symbol == symbols[member]:
                add(goal, member, NOTHING, INNER, 0.0, chart.total - inside[member])
    if not found:  # Fallback puts the start symbol over the best item.
        items[count, SYMBOL], items[count, START], items[count, END] = steps.starts[0], 0, length
        add(goal, count, NOTHING, INNER, 0.0, 0.0)
        add(count, chart.best_members[0, length], NOTHING, FALLBACK, scores.fallback, 0.0)

    for size in range(length, 0, -1):
        for start in range(length - size + 1):
            end = start + size
            first, last, row = bounds[start, end, 0], bounds[start, end, 1], scores.label_rows[start, end]
            for member in range(first, last):
                heads[symbols[member]] = member
            before, is_settled = len(found), row < 0
            while not is_settled:  # A unary step may lower the deficit of a member that has been visited.
                is_settled = True
                while len(found) > before:
                    found.pop()
                for member in range(last - 1, first - 1, -1):
                    deficit = deficits[member]
                    for step in range(steps.unary.offsets[symbols[member]], steps.unary.offsets[symbols[member] + 1]):
                        symbol, production = steps.unary.values[step, 0], steps.unary.values[step, 1]
                        if heads[symbol]:
                            own = float(productions[production]) + scores.labels[row, symbol]
                            lost = max(inside[heads[symbol]] - own - inside[member], 0.0)
                            add(heads[symbol], member, NOTHING, production, own, deficits[heads[symbol]] + lost)
                    is_settled = is_settled and deficits[member] == deficit
            is_live = False
            for member in range(first, last):
                if deficits[member] < np.inf:
                    items[member, SYMBOL], items[member, START], items[member, END] = symbols[member], start, end
                    is_live = True
                else:
                    heads[symbols[member]] = NOTHING
            if not is_live:
                continue

            glue, glue_split = -np.inf, -1
            for split in range(start + 1, end):
                if chart.merits[start, split] + chart.merits[split, end] > glue:
                    glue, glue_split = chart.merits[start, split] + chart.merits[split, end], split
                if bounds[start, split, 0] == bounds[start, split, 1] or bounds[split, end, 0] == bounds[split, end, 1]:
                    continue
                for right in range(bounds[split, end, 0], bounds[split, end, 1]):
                    rights[symbols[right]] = right
                for left in range(bounds[start, split, 0], bounds[start, split, 1]):
                    for group in range(offsets[symbols[left]], offsets[symbols[left] + 1]):
                        right = rights[groups[group, 0]]
                        for step in range(groups[group, 1], groups[group, 2] if right else 0):
                            symbol, production = binary[step, 0], binary[step, 1]
                            if heads[symbol] and (symbol >= labels or row >= 0):
                                own = productions[production] + scores.labels[row, symbol] if symbol < labels else 0.0
                                offer(heads[symbol], left, right, production, own)
                for right in range(bounds[split, end, 0], bounds[split, end, 1]):
                    rights[symbols[right]] = NOTHING
            if glue_split >= 0 and row >= 0:
                left, right = chart.best_members[start, glue_split], chart.best_members[glue_split, end]
                for symbol in steps.glued:
                    if heads[symbol]:
                        own = glue - inside[left] - inside[right] + scores.fallback + scores.labels[row, symbol]
                        offer(heads[symbol], left, right, FALLBACK, own)

            leaf = scores.leaf_rows[start, end]
            for member in range(first, last if leaf >= 0 else 0):
                if heads[symbols[member]]:
                    own, production = _leaf_step(steps, scores, leaf, symbols[member])
                    offer(member, NOTHING, NOTHING, production, own)
            for member in range(first, last):
                heads[symbols[member]] = NOTHING

    rows = np.zeros((len(found), 6))
    for place, step_found in enumerate(found):
        for column in range(6):
            rows[place, column] = step_found[column]
    return items, rows


@inner_kernel
def _leaf_step(steps: Steps, scores: ChartScores, leaf: int, symbol: int) -> tuple[float, int]:
    """Return the best score and production of a symbol over a leaf. All its rules there compete under that one step."""
    entries, table = scores.leaf_entries, steps.entries.values
    best, chosen = -np.inf, INNER
    for place in range(entries.offsets[leaf], entries.offsets[leaf + 1]):
        for step in range(
            steps.entries.offsets[entries.values[place]], steps.entries.offsets[entries.values[place] + 1]
        ):
            if table[step, 0] == symbol:
                production, score = table[step, 1], 0.0
                if symbol < scores.leaves.shape[1]:
                    own = scores.fallback if production == FALLBACK else scores.productions[production]
                    score = own + scores.leaves[min(leaf, len(scores.leaves) - 1), symbol]
                if score > best:
                    best, chosen = score, production
    return best, chosen
