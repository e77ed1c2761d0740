"""One sentence on its way through the joint decoder, and the derivations that come out of it."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np

from hrg.arrays import Doubles, Ints, Longs, Ragged
from hrg.derivation import Derivation
from hrg.forest.packed import Budget, Forest, Use, pack
from hrg.grammar import Label, Rule
from hrg.parsing.arcs import Arcs, Question
from hrg.parsing.candidates import Candidates
from hrg.parsing.readings import Best, best_reading
from hrg.parsing.search import ARC, CLASHES, INVALID, SCORE, Search
from hrg.parsing.subgraphs import Parts
from hrg.parsing.trees import END, HEAD, LEFT, NOTHING, RIGHT, START, TreeForest
from hrg.text.tokens import Token, join

SHARPNESS = 0.5
"""Scores count some evidence twice, so they are multiplied by this before they are taken as log-probabilities."""
Instance = tuple[str, int, int]
"""A predicate on a span of tokens."""


class Shortlist(NamedTuple):
    """What the search of a sentence chooses from."""

    tokens: Sequence[Token]
    forest: TreeForest
    question: Question
    arcs: Arcs
    graphs: Ints
    """The graph of each arc, in `RuleGraphs`."""
    instances: dict[Instance, int]
    predicates: Ragged
    """The instances of each arc."""
    constraints: Longs


@attrs.frozen(eq=False, slots=False)
class Decoded:
    """A finished search. A derivation is a list of its links, in postorder."""

    candidates: Candidates
    shortlist: Shortlist
    parts: Parts
    search: Search
    is_wide: bool

    @cached_property
    def best(self) -> Best:
        return best_reading(self.search, len(self.shortlist.graphs), SHARPNESS)

    @property
    def score(self) -> float:
        return float(self.search.insides[-1])

    @property
    def is_sound(self) -> bool:
        """Whether the best derivation has no clash and no invalid node."""
        return not self.search.links[self.best.links, CLASHES : INVALID + 1].any()

    def nodes(self, arcs: Ints | Longs) -> Ints:
        """Return the place of each arc's step in the rule query, or -1."""
        return self.shortlist.question.nodes[self.shortlist.arcs.steps[arcs]]

    def derivation(self, links: Sequence[int] | Longs) -> Derivation:
        """Build a derivation. If the grammar allows fallback, a step at which rules clash is marked as one."""
        rows = self.search.links[links]
        marks = self.candidates.tables.grammar.settings.fallback
        rules = self.candidates.tables.grammar.rules
        built: dict[int, tuple[Derivation, ...]] = {NOTHING: ()}
        for (label, start, end, number, is_borrowed), (head, left, right, _, _, clashes, _), score in zip(
            self._uses(rows[:, ARC]), rows.tolist(), self.search.scores[links, SCORE].tolist(), strict=True
        ):
            children = built[left] + built[right]
            if label >= 0:
                below = [child.rule.label for child in children] if is_borrowed else []
                rule = self._borrowed(label, start, end, number, below) if is_borrowed else rules[number]
                children = (Derivation(rule, children, start, end, score, is_borrowed or (marks and clashes > 0)),)
            built[head] = children
        [root] = children  # The last link is the goal's.
        return attrs.evolve(root, score=root.score + score, fallback=root.fallback or (marks and clashes > 0))

    def _uses(self, arcs: Longs) -> list[tuple[int, int, int, int, bool]]:
        """Return each arc's label, span and rule, and whether that is borrowed.

        The label is -1 inside a long rule, and at the goal.
        """
        forest, question = self.shortlist.forest, self.shortlist.question
        items = forest.items[forest.steps[self.shortlist.arcs.steps[arcs], HEAD]].tolist()
        rules, borrowed = self.shortlist.arcs.rules[arcs].tolist(), question.query.fallback
        return [
            (label if node >= 0 else -1, start, end, rule, node >= 0 and borrowed[node])
            for (label, start, end), rule, node in zip(items, rules, self.nodes(arcs).tolist(), strict=True)
        ]

    def _borrowed(self, label: int, start: int, end: int, rule: int, children: Sequence[Label]) -> Rule:
        text = join(self.shortlist.tokens[start:end])
        return self.candidates.borrowed(rule, self.candidates.tables.labels[label], children, text)

    def forest(self, budget: Budget) -> Forest:
        """Return the search as a packed forest, whose best derivation is this one's."""
        links, trees = self.search.links, self.shortlist.forest
        labels, query = self.candidates.tables.labels, self.shortlist.question.query
        rules = self.candidates.tables.grammar.rules
        budget.spend(len(links))
        arcs = np.unique(links[:, ARC])
        steps = trees.steps[self.shortlist.arcs.steps[arcs]]
        uses: dict[int, Use] = {}
        for arc, (label, start, end, number, is_borrowed), node, tails in zip(
            arcs.tolist(), self._uses(arcs), self.nodes(arcs).tolist(), steps[:, LEFT : RIGHT + 1].tolist(), strict=True
        ):
            if label >= 0:
                below = [labels[child] for child in query.children[node].tolist() if child >= 0]
                rule = self._borrowed(label, start, end, number, below) if is_borrowed else rules[number]
                spans = [(trees.items.item(tail, START), trees.items.item(tail, END)) for tail in tails if tail]
                uses[arc] = Use(number, rule, None, (start, end), tuple(spans), is_borrowed)
        ways: list[list[tuple[float, tuple[int, ...], Use | None]]] = [[] for _ in self.search.insides]
        for (head, *tails, arc), score in zip(
            links[:, : ARC + 1].tolist(), self.search.scores[:, SCORE].tolist(), strict=True
        ):
            ways[head].append((score, tuple([tail for tail in tails if tail != NOTHING]), uses.get(arc)))
        return attrs.evolve(pack(len(ways) - 1, ways.__getitem__), pruned=True)

    def posteriors(self) -> Doubles:
        """Return the probability of each instance."""
        predicates = self.shortlist.predicates
        totals = np.bincount(predicates.values, self.best.arcs[predicates.owners()], len(self.shortlist.instances))
        return totals.astype(np.float64)
