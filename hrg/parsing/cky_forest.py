"""The forest of a sentence: CKY that keeps every arc, over the spans, labels and width that a scorer allows."""

from collections.abc import Sequence
from typing import NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from hrg.arrays import Ints, ints
from hrg.compiled.lexicon import Leaves
from hrg.compiled.tables import FALLBACK, INNER, Tables
from hrg.errors import NoParseError
from hrg.forest.packed import Arc, Budget, Forest, Use, pack
from hrg.hypergraph import Span
from hrg.parsing.candidates import Candidates
from hrg.parsing.tree import TreeNode, chart_scores, checked
from hrg.scoring import RuleState, SyntaxScores
from hrg.text.tokens import Token

MOST_STEPS = 3000
"""Of the tree steps in a pruned forest, so many stay: those in the best trees."""
MOST_RULES = 12
"""At each step of a pruned forest."""

_Scores = NDArray[np.float64]


class _Step(NamedTuple):
    """One way to build an item, before rules are chosen."""

    score: float
    production: int
    tails: tuple[int, ...]


class _Cell(NamedTuple):
    """The items over one span, and the steps that build them."""

    first: int
    """The number of its first item; the others follow."""
    symbols: Ints
    steps: Ints
    """Rows of (item, production, left item or -1, right item or -1)."""
    scores: _Scores
    """Of each step alone."""


def string_forest(
    candidates: Candidates,
    tokens: Sequence[Token],
    leaves: Leaves,
    scores: SyntaxScores,
    state: RuleState,
    budget: Budget,
) -> Forest:
    """`state` is a scorer's for this sentence alone. The forest is pruned if the scorer sets a width."""
    chart = _Chart(candidates.tables, len(tokens), leaves, scores, budget)
    whole = chart.cells.get((0, len(tokens)))
    starts = candidates.tables.start_labels
    roots = ints([] if whole is None else whole.first + np.flatnonzero(np.isin(whole.symbols, starts)))
    if not len(roots):
        raise NoParseError("the grammar's own rules give the sentence no derivation")
    ways: dict[int, list[_Step]] = {-1: [_Step(0.0, INNER, (int(root),)) for root in roots]}
    steps, step_scores = chart.useful_steps(roots)
    for (item, production, *tails), score in zip(steps.tolist(), step_scores.tolist(), strict=True):
        ways.setdefault(item, []).append(_Step(score, production, tuple([tail for tail in tails if tail >= 0])))
    ways[-1] = [way for way in ways[-1] if way.tails[0] in ways]
    arcs = _with_rules(candidates, tokens, state, chart, ways)
    budget.spend(sum(map(len, arcs.values())))
    return attrs.evolve(pack(-1, arcs.__getitem__), pruned=chart.pruned or scores.spans is not None)


def _with_rules(
    candidates: Candidates,
    tokens: Sequence[Token],
    state: RuleState,
    chart: "_Chart",
    ways: dict[int, list[_Step]],
) -> dict[int, list[Arc]]:
    """Give each step that ends a production an arc for each of its rules. An item's best step comes first."""
    labels = candidates.tables.labels
    placed = [(item, way) for item, own in ways.items() for way in own if way.production != INNER]
    node_of = {item: place for place, (item, _) in enumerate(placed)}

    def children(tails: tuple[int, ...]) -> tuple[int, ...]:
        found, pending = [], list(tails)
        while pending:
            if (tail := pending.pop()) in node_of:
                found.append(node_of[tail])
            else:
                pending += ways[tail][0].tails
        return tuple(found[::-1])

    nodes = [
        TreeNode(labels[chart.symbols[item]], *chart.spans[item], children(tails), production)
        for item, (_, production, tails) in placed
    ]
    options = candidates.options(tokens, nodes)
    offsets, numbers = options.query.candidates
    scores = checked(state.rules([options.query])[0], numbers.shape, "rule scores")
    order = np.lexsort((-scores, options.query.candidates.owners()))
    ranked = list(zip(scores[order].tolist(), numbers[order].tolist(), strict=True))
    arcs = {item: [Arc(score, tails) for score, kind, tails in own if kind == INNER] for item, own in ways.items()}
    for place, ((item, (score, _, tails)), node) in enumerate(zip(placed, nodes, strict=True)):
        rules = ranked[offsets[place] : offsets[place + 1]][: MOST_RULES if chart.pruned else None]
        parts = tuple([nodes[child].span for child in node.children])
        fallback = options.query.fallback[place]
        for own, number in [rule for rule in rules if rule[0] > -np.inf] or [(0.0, rules[0][1] if rules else -1)]:
            use = Use(number, candidates.rule(options, place, number), None, node.span, parts, fallback)
            arcs[item].append(Arc(score + own, tails, use))
    return arcs


class _Chart:
    """Fills the cells that end at each place from the right, each with a few array operations."""

    def __init__(self, tables: Tables, length: int, leaves: Leaves, given: SyntaxScores, budget: Budget) -> None:
        self._tables, self._length, self._budget = tables, length, budget
        self._labels, self._size = len(tables.labels), len(tables.unary_steps.offsets) - 1
        self.pruned = given.width is not None
        self._scores = scores = chart_scores(tables, length, leaves, given)
        self._productions = np.append(scores.productions, [0, 0])
        self._productions[FALLBACK] = scores.fallback
        self.cells: dict[Span, _Cell] = {}
        self.symbols: list[int] = []
        self.spans: list[Span] = []
        self._best = np.zeros(1024)
        """Of each item. The last place is never used, so that item -1 adds nothing."""
        lefts = [np.zeros((0, 4), np.int32)] * length
        for end in range(1, length + 1):
            rights = np.full((end + 1, self._size), -1, np.int32)
            for start in range(end - 1, -1, -1):
                if cell := self._fill((start, end), lefts[start], rights, leaves.get((start, end), ())):
                    items = cell.first + np.arange(len(cell.symbols), dtype=np.int32)
                    rights[start, cell.symbols] = items
                    lefts[start] = np.concatenate([lefts[start], self._wants(cell.symbols, items, end)])

    def _padded(self, labels: NDArray[np.floating]) -> _Scores:
        """Inner symbols score nothing."""
        return np.concatenate([labels, np.zeros(self._size - self._labels)])

    def _wants(self, symbols: Ints, items: Ints, end: int) -> Ints:
        """Return rows of (item, its end, a symbol that may follow it, the group of steps that joins the two)."""
        offsets, groups = self._tables.binary_groups
        owners, rows = _ranges(offsets[symbols], offsets[symbols + 1])
        return ints(np.column_stack([items[owners], np.full(len(rows), end), groups[rows, 0], rows]))

    def _fill(self, span: Span, wants: Ints, rights: Ints, entries: tuple[int, ...]) -> _Cell | None:
        tables = self._tables
        row = self._scores.label_rows[span]
        if row < 0 and not entries and self._size == self._labels:
            return None
        labels = self._padded(self._scores.labels[row] if row >= 0 else np.full(self._labels, -np.inf))
        right = rights[wants[:, 1], wants[:, 2]]
        met = np.flatnonzero(right >= 0)
        if not (len(met) or entries):
            return None
        groups = tables.binary_groups.values[wants[met, 3]]
        owners, rows = _ranges(groups[:, 1], groups[:, 2])
        steps = np.column_stack([tables.binary_steps[rows], wants[met, 0][owners], right[met][owners]])
        scores = self._productions[steps[:, 1]] + labels[steps[:, 0]]
        if entries:
            leaf_steps, leaf_scores = self._leaf_steps(span, entries)
            steps, scores = np.concatenate([steps, leaf_steps]), np.concatenate([scores, leaf_scores])
        best = np.full(self._size, -np.inf)
        np.maximum.at(best, steps[:, 0], scores + self._best[steps[:, 2]] + self._best[steps[:, 3]])
        width = self._scores.width
        if span != (0, self._length) and np.count_nonzero(best > -np.inf) > width:
            merit = best + self._scores.outlook
            best[merit < np.partition(merit, -width)[-width]] = -np.inf
        kept = (best[steps[:, 0]] > -np.inf) & (scores > -np.inf)
        return self._close(span, best, labels, steps[kept], scores[kept]) if kept.any() else None

    def _leaf_steps(self, span: Span, entries: tuple[int, ...]) -> tuple[Ints, _Scores]:
        """A label has one step over a word, however many entries match: its rules are weighed against each other."""
        steps = np.concatenate([self._tables.entry_steps.row(entry) for entry in entries])
        row = min(self._scores.leaf_rows[span], len(self._scores.leaves) - 1)
        scores = self._productions[steps[:, 1]] + self._padded(self._scores.leaves[row])[steps[:, 0]]
        order = np.argsort(-scores, kind="stable")
        firsts = order[np.unique(steps[order, 0], return_index=True)[1]]
        return np.column_stack([steps[firsts], np.full((len(firsts), 2), -1, np.int32)]), scores[firsts]

    def _close(self, span: Span, best: _Scores, labels: _Scores, steps: Ints, scores: _Scores) -> _Cell:
        """Add the unary steps, and number the items."""
        offsets, values = self._tables.unary_steps
        for _ in range(self._labels + 1):
            symbols = ints(np.flatnonzero(best > -np.inf))
            owners, rows = _ranges(offsets[symbols], offsets[symbols + 1])
            unary, below = values[rows], symbols[owners]
            added = self._productions[unary[:, 1]] + labels[unary[:, 0]]
            if not (added + best[below] > best[unary[:, 0]]).any():
                break
            np.maximum.at(best, unary[:, 0], added + best[below])
        first, allowed = len(self.symbols), added > -np.inf
        unary = np.column_stack([unary, first + np.searchsorted(symbols, below), np.full(len(below), -1)])
        steps, scores = ints(np.concatenate([steps, unary[allowed]])), np.concatenate([scores, added[allowed]])
        steps[:, 0] = first + np.searchsorted(symbols, steps[:, 0])
        self._budget.spend(len(steps) // (100 if self.pruned else 10))  # Arrays are that much cheaper than arcs.
        self.symbols += symbols.tolist()
        self.spans += [span] * len(symbols)
        if len(self.symbols) >= len(self._best):
            self._best = np.concatenate([self._best, np.zeros(len(self.symbols))])
        self._best[first : len(self.symbols)] = best[symbols]
        self.cells[span] = _Cell(first, symbols, steps, scores)
        return self.cells[span]

    def useful_steps(self, roots: Ints) -> tuple[Ints, _Scores]:
        """Return the steps of complete trees, and their scores, by the best tree that each is in."""
        best = self._best
        around = np.full(len(best), -np.inf)
        around[roots] = 0
        found = []
        for cell in reversed(self.cells.values()):
            heads, _, left, right = cell.steps.T
            below = cell.scores + best[left] + best[right]
            unary = np.flatnonzero(left >= cell.first)
            for _ in range(len(cell.symbols) if len(unary) else 0):
                offered = around[heads[unary]] + cell.scores[unary]
                if not (offered > around[left[unary]]).any():
                    break
                np.maximum.at(around, left[unary], offered)
            totals = around[heads] + below
            useful = np.flatnonzero(totals > -np.inf)
            for tails in (left[useful], right[useful]):
                np.maximum.at(around, tails, totals[useful] - best[tails])
            found.append((cell.steps[useful], cell.scores[useful], totals[useful]))
        steps, scores, totals = (np.concatenate(column) for column in zip(*found, strict=True))
        order = np.argsort(-totals, kind="stable")
        if self.pruned and len(order) > MOST_STEPS:
            cut = np.flatnonzero(
                np.diff(totals[order[MOST_STEPS - 1 :]]) < -1e-9
            )  # Never between the steps of one tree.
            order = order[: MOST_STEPS + cut[0]] if len(cut) else order
        self._budget.spend(len(order))
        return steps[order], scores[order]


def _ranges(starts: Ints, ends: Ints) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Join the ranges `starts[i]:ends[i]`. Return each member's `i`, and the members."""
    lengths = ends - starts
    owners = np.repeat(np.arange(len(starts)), lengths)
    return owners, np.arange(len(owners)) + (ends - np.cumsum(lengths))[owners]
