"""A finished search, and the derivations that are read off it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from math import inf
from typing import Any

import attrs
import numpy as np

from hrg.arrays import Doubles, Ints, Longs
from hrg.derivation import Derivation
from hrg.forest.kbest import best_first
from hrg.forest.packed import Arc, Forest, Use, pack
from hrg.grammar import Label, Rule
from hrg.parsing.arcs import Shortlist, cut
from hrg.parsing.candidates import RuleCandidates
from hrg.parsing.cky_kernel import NOTHING, START
from hrg.parsing.instances import Instances
from hrg.parsing.marginals import SHARPNESS, Marginals, marginals
from hrg.parsing.search import ARC, CLASHES, FIRST_ROLE, INVALID, KEY, SCORE, Search
from hrg.parsing.subgraphs import Parts
from hrg.parsing.trees import HEAD, LEFT, RIGHT, TOLERANCE, in_postorder
from hrg.text.tokens import join

_FIRST_LINKS = 200
"""Derivations are listed from this many of the best links, and then from four times as many, and so on."""


@attrs.frozen(eq=False, slots=False)
class Decoded:
    """A derivation is a list of the search's links, in postorder."""

    candidates: RuleCandidates
    shortlist: Shortlist
    search: Search
    instances: Instances | None = None
    parts: Parts | None = None
    """Both are there if predicates and roles were scored."""

    @cached_property
    def best(self) -> list[int]:
        chosen = self.search.best_links
        return list(chosen[in_postorder(len(chosen) - 1, self.search.links[chosen, LEFT : RIGHT + 1])].tolist())

    @cached_property
    def score(self) -> float:
        return float(self.search.scores[self.best, SCORE].sum())

    @cached_property
    def marginals(self) -> Marginals:
        return marginals(self.search, SHARPNESS if self.candidates.tables.grammar.settings.policy.prunes else 1.0)

    @cached_property
    def is_sound(self) -> bool:
        """Whether the best derivation has no clash and no invalid node."""
        return not self.search.links[self.best, CLASHES : INVALID + 1].any()

    def nodes(self, arcs: Ints | Longs) -> Ints:
        """Return the place of each arc's step in the rule query, or -1."""
        return self.shortlist.question.nodes[self.shortlist.arcs.steps[arcs]]

    def roles(self) -> tuple[Longs, Longs]:
        """Return the link that completes each role, and the roles, as rows of (role, source, target)."""
        firsts, lasts = self.search.links[:, FIRST_ROLE:].T
        owners = np.arange(len(firsts)).repeat(lasts - firsts)
        return owners, self.search.roles[np.arange(len(owners)) + (lasts - (lasts - firsts).cumsum())[owners]]

    @cached_property
    def posteriors(self) -> Doubles:
        """The probability of each instance."""
        assert self.instances
        of_arcs = self.instances.of_arcs
        chances = np.bincount(self.search.links[:, ARC], self.marginals.chances, len(self.instances.graphs))
        return np.bincount(of_arcs.values, chances[of_arcs.owners()], len(self.instances.numbers)).astype(np.float64)

    def derivation(self, links: Sequence[int]) -> Derivation:
        """Build a derivation. If the grammar allows fallback, a step at which rules clash is marked as one."""
        rows = self.search.links[list(links)]
        marks = self.candidates.tables.grammar.settings.fallback
        built: dict[int, tuple[Derivation, ...]] = {NOTHING: ()}
        for (label, start, end, number, is_borrowed), (head, left, right, _, _, clashes, *_), score in zip(
            self._uses(rows[:, ARC]), rows.tolist(), self.search.scores[list(links), SCORE].tolist(), strict=True
        ):
            children = built[left] + built[right]
            if label:
                below = [child.rule.label for child in children] if is_borrowed else None
                rule = self._rule(number, label, start, end, below)
                children = (Derivation(rule, children, start, end, score, is_borrowed or (marks and clashes > 0)),)
            built[head] = children
        [root] = children  # The last link is the goal's.
        return attrs.evolve(root, score=root.score + score, fallback=root.fallback or (marks and clashes > 0))

    def _uses(self, arcs: Longs) -> list[tuple[Label | None, int, int, int, bool]]:
        """Return each arc's label, span and rule, and whether that is borrowed.

        There is no label inside a long rule, or at the goal.
        """
        _, forest, question, chosen = self.shortlist
        items, borrowed = forest.items[forest.steps[chosen.steps[arcs], HEAD]].tolist(), question.query.fallback
        return [
            (forest.labels[symbol], start, end, rule, borrowed[node]) if node >= 0 else (None, start, end, rule, False)
            for (symbol, start, end), rule, node in zip(
                items, chosen.rules[arcs].tolist(), self.nodes(arcs).tolist(), strict=True
            )
        ]

    def _rule(self, number: int, label: Label, start: int, end: int, children: Sequence[Label] | None) -> Rule:
        """Return a rule of the grammar or, if `children` are given, that rule as a step borrows it."""
        if children is None:
            return self.candidates.tables.grammar.rules[number]
        return self.candidates.borrowed(number, label, children, join(self.shortlist.tokens[start:end]))

    def forest(self) -> Forest:
        """Return the search as a packed forest of rules."""
        trees, arcs = self.shortlist.forest, np.unique(self.search.links[:, ARC])
        items, uses = trees.items.tolist(), {}
        below = trees.children(trees.steps[self.shortlist.arcs.steps[arcs]])
        for arc, (label, start, end, number, is_borrowed), children in zip(
            arcs.tolist(), self._uses(arcs), below, strict=True
        ):
            if label:
                labels = [trees.labels[items[child][0]] for child in children] if is_borrowed else None
                spans = tuple([tuple(items[child][START:]) for child in children])
                rule = self._rule(number, label, start, end, labels)
                uses[arc] = Use(number, rule, None, (start, end), spans, is_borrowed)
        return self._packed(np.arange(len(self.search.links)), uses)

    def _packed(self, links: Longs, uses: Mapping[int, Use]) -> Forest:
        """Return the forest of some links, whose arcs are numbered as the links are."""
        ways: dict[int, list[Arc]] = defaultdict(list)
        rows, scores = self.search.links[links, : ARC + 1].tolist(), self.search.scores[links, SCORE].tolist()
        for link, (head, left, right, arc), score in zip(links.tolist(), rows, scores, strict=True):
            ways[head].append(Arc(score, (left, right) if right else (left,) if left else (), uses.get(arc), link))
        return pack(len(self.search.best_links) - 1, ways.__getitem__)

    def ranked(self) -> Iterator[tuple[float, tuple[int, ...]]]:
        """Yield derivations with their scores, best first.

        Of those with the same predicates and roles, a search that scored these yields only the best, unless the grammar
        is hand-written: its graphs may differ in more.
        """
        policy, links = self.candidates.tables.grammar.settings.policy, self.search.links
        keys = links[:, KEY].tolist() if self.parts and policy.soft_properties else None

        def extend(arc: Arc, names: tuple[Any, ...], below: tuple[int, ...]) -> tuple[tuple[Any, ...], tuple[int, ...]]:
            own = (*below, arc.number)
            return (keys[arc.number] + sum(names),) if keys else own, own

        deficits = self.marginals.deficits if policy.prunes else np.zeros(len(links))
        most, margin, listed = _FIRST_LINKS, 0.0, set()
        while margin < inf:
            margin, most = cut(deficits, most) if policy.prunes else inf, 4 * most
            forest = self._packed(np.flatnonzero(deficits <= margin + TOLERANCE), {})
            for score, own in best_first(forest, extend):
                if margin < inf and score < self.score - margin:
                    break
                if (name := sum([keys[link] for link in own]) if keys else own) not in listed:
                    listed.add(name)
                    yield score, own
