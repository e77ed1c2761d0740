"""Which other readings of a sentence to list, and in what order.

The next best derivations mostly repeat one doubt in many forms. So the candidates are the best derivation with each
link of a wide search, and the pairs of the best of those. A log-linear model says how likely each is to be right, given
that the first reading is wrong. Ambiguities of structure then go before those of a word's sense.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import chain, combinations, islice
from typing import NamedTuple

import numpy as np

from hrg.arrays import Doubles
from hrg.hypergraph import AlignedGraph
from hrg.memo import memoized
from hrg.parsing.cky_kernel import NOTHING
from hrg.parsing.constraints import Fact
from hrg.parsing.decoded import Decoded
from hrg.parsing.pipeline import Analysis
from hrg.parsing.search import ARC, FIRST_ROLE, ROLES, SCORE
from hrg.parsing.trees import HEAD, LEFT, RIGHT

READING_WEIGHTS = {
    "bias": -1.26, "trees": 0.03, "rules": -0.03, "predicates": 0.06, "roles": -0.04, "log_differences": -0.08,
    "unknown_words": -1.66, "lost_roles": -1.11, "moves_a_role": 0.37, "keeps_roles": 0.0, "keeps_predicates": -0.04,
    "surest_predicate": 0.3, "rarest_rule": 0.01, "log_gap": 0.39, "gap_by_length": -0.18, "log_rank": -1.63,
    "least_gap": 0.1, "least_gaps": 0.45,
}  # fmt: skip
"""The coefficient of each feature, for a model that has none of its own. `trees` to `roles` are the parts of a gap.

A fact's least gap is that of the best reading without it. The last two are the smallest and the sum of those that a
reading removes: one whose gap is all needed is likelier than one that pays more for the same change.
"""
_WIDEST_PAIR = 22.0
"""The most that the gaps of two changes may add up to, for them to be tried together."""
_STRUCTURAL = 2
"""How many places after the first are kept for readings that differ in structure."""
_NEAR, _FAR = 9, 20
"""Those are taken from this many of the likeliest readings; a change of attachment from the larger number."""

Links = tuple[int, ...]
Difference = tuple[frozenset[Fact], frozenset[Fact]]
"""What a reading adds to the first, and what it removes."""


class Pool(NamedTuple):
    """How many of the best links each give a candidate, and how many of those are also tried in pairs."""

    singles: int
    combined: int


SMALL_POOL, LARGE_POOL = Pool(50, 9), Pool(140, 22)


class Reading(NamedTuple):
    """A derivation, by how it differs from the first reading."""

    links: Links
    score: float
    added: frozenset[Fact]
    removed: frozenset[Fact]
    features: tuple[float, ...]
    """In the order of `READING_WEIGHTS`."""
    changes: set[str]
    """Further features: each role or class of predicate that it adds, as `+_*_v_1`, or removes, as `-ARG1`."""

    @property
    def difference(self) -> Difference:
        return self.added, self.removed


class Readings:
    """The readings of one search, beside the analysis that plain parsing gave."""

    def __init__(self, found: Decoded, first: Analysis) -> None:
        assert found.instances and found.parts
        self._found, self._framework = found, found.candidates.tables.grammar.settings.framework
        self._names = [self._framework.role_name(role) for role in found.candidates.tables.roles]
        tokens, forest, _, arcs = found.shortlist
        self._instances = [(label, ((tokens[i].start, tokens[j - 1].end),)) for label, i, j in found.instances.numbers]
        self._of_arcs, links = found.instances.of_arcs, found.search.links
        own = np.bincount(self._of_arcs.owners(), found.parts.predicates[self._of_arcs.values], len(arcs.steps))
        of_arcs = np.column_stack([forest.scores[arcs.steps], arcs.rule_scores, own])
        self._scores = np.column_stack([of_arcs[links[:, ARC]], found.search.scores[:, [ROLES, SCORE]]])
        self._best_scores = self._scores[found.best].sum(axis=0)
        self._facts_of_link, self._class = memoized(self._facts, 1 << 16), cache(self._framework.naming.word_class)
        self._below: dict[int, Links] = {NOTHING: ()}
        self._best, self._log_length = frozenset(found.best), math.log(len(tokens))
        rules = arcs.rules[links[:, ARC]]
        counts = np.log1p(found.candidates.tables.weights[rules])
        self._counts = np.where(np.isin(rules, rules[found.best]), counts.max(), counts)
        """For each link whose rule the best derivation lacks, the log of how often that was seen."""
        self.first, best = self.facts_of(first.graph), self._facts_of(self._best)
        self._best_adds, self._best_removes = best - self.first, self.first - best
        edges = zip(first.graph.hypergraph.edges, first.graph.spans, first.confidences, strict=False)
        self.confidences: dict[Fact, float] = {
            (e.label, (span,)): own for e, span, own in edges if span and own is not None
        }
        """Of the first reading's predicates."""
        self._first_roles = self._roles(self.first)
        self._least_gaps, self._gaps = dict.fromkeys(self.first, math.inf), list[float]()

    def facts_of(self, graph: AlignedGraph) -> frozenset[Fact]:
        """Return a graph's predicates and roles."""
        at = {edge.nodes[0]: span for edge, span in graph.predicates() if span}
        is_predicate = self._framework.is_predicate
        facts: list[Fact] = [(e.label, (span,)) for e, span in graph.predicates() if span and is_predicate(e)]
        for edge in graph.roles():
            if (name := self._framework.role_name(edge.label)) and at.keys() >= {*edge.nodes}:
                facts.append((name, (at[edge.nodes[0]], at[edge.nodes[1]])))
        return frozenset(facts)

    def candidates(self, pool: Pool = SMALL_POOL) -> list[Reading]:
        """Return the best derivation with each of the best links, and the pairs of the very best."""
        marginals, search = self._found.marginals, self._found.search
        order = marginals.deficits.argsort(kind="stable")
        order = order[np.sort(np.unique(marginals.readings[order], return_index=True)[1])[: pool.singles]]
        order = order[marginals.deficits[order] < np.inf]
        paths, goal = [self._path(link) for link in order.tolist()], len(search.best_links) - 1
        derivations = [self._derivation(goal, path) for path in paths]
        deficits, best = marginals.deficits[order].tolist(), search.best_links.item
        combined = paths[: 1 + pool.combined]
        changes = [{head: link for head, link in path.items() if link != best(head)} for path in combined]
        for one, other in combinations(range(1, len(changes)), 2):
            if deficits[one] + deficits[other] <= _WIDEST_PAIR:
                derivations.append(self._derivation(goal, paths[one] | paths[other] | changes[one]))
        found: dict[object, Reading] = {}
        for reading in self.described(derivations):
            found.setdefault(reading.difference, reading)
        return [reading for reading in found.values() if reading.added or reading.removed]

    def _path(self, link: int) -> dict[int, int]:
        """Return the links from one up to the goal, by their heads, in the best derivation that has it."""
        links, parents = self._found.search.links, self._found.marginals.parents
        path = {(head := links.item(link, HEAD)): link}
        while head < len(parents) - 1:
            link = parents.item(head)
            path[head := links.item(link, HEAD)] = link
        return path

    def _derivation(self, head: int, path: Mapping[int, int]) -> Links:
        """Return the derivation of a hypothesis that takes the best links, except on a `path` down from it."""
        if head not in path and head in self._below:
            return self._below[head]
        search = self._found.search
        link, rest = (path[head], path) if head in path else (search.best_links.item(head), {})
        left, right = search.links.item(link, LEFT), search.links.item(link, RIGHT)
        links = (*self._derivation(left, rest), *self._derivation(right, rest), link)
        return links if head in path else self._below.setdefault(head, links)

    def _facts_of(self, links: Iterable[int]) -> frozenset[Fact]:
        return frozenset[Fact]().union(*map(self._facts_of_link, links))

    def _facts(self, link: int) -> frozenset[Fact]:
        search, instances = self._found.search, self._instances
        row = search.links[link].tolist()
        facts: list[Fact] = [instances[number] for number in self._of_arcs.row(row[ARC]).tolist()]
        for role, source, target in search.roles[row[FIRST_ROLE] : row[FIRST_ROLE + 1]].tolist():
            facts += [(name, instances[source][1] + instances[target][1])] if (name := self._names[role]) else []
        return frozenset(facts)

    def described(self, derivations: Sequence[Links]) -> list[Reading]:
        """Compare some derivations with the first reading."""
        links, starts = np.array(list(chain(*derivations))), np.cumsum([0, *map(len, derivations[:-1])])
        gaps = self._best_scores - np.add.reduceat(self._scores[links], starts)
        counts = np.minimum.reduceat(self._counts[links], starts)
        differences, least = list(map(self._difference, derivations)), self._least_gaps
        self._gaps = sorted(self._gaps + (totals := gaps[:, -1].tolist()))
        for (_, removed), gap in zip(differences, totals, strict=True):
            least.update([(fact, gap) for fact in removed if gap < least[fact]])
        return list(map(self._reading, derivations, differences, gaps.tolist(), counts.tolist()))

    def _difference(self, links: Links) -> Difference:
        """Only the links in which a derivation differs from the search's best are looked at."""
        new, gone = self._facts_of(set(links) - self._best), self._facts_of(self._best.difference(links))
        return (self._best_adds - gone) | (new - self.first), (self._best_removes | (gone & self.first)) - new

    def _reading(self, links: Links, difference: Difference, gaps: list[float], count: float) -> Reading:
        (added, removed), gap = difference, gaps.pop()
        least = [self._least_gaps[fact] for fact in removed] or [0.0]
        changes = [(1, *fact) for fact in added] + [(-1, *fact) for fact in removed]
        predicates = [(sign, label) for sign, label, spans in changes if len(spans) == 1]
        unknown = sum([sign for sign, label in predicates if self._framework.naming.is_unknown(label)])
        lost = sum([sign if len(spans) == 1 else -sign for sign, _, spans in changes])
        moves = not set(self._sources(added)).isdisjoint(self._sources(removed))
        surest = max([self.confidences.get(fact, 0.0) for fact in removed], default=0.0)
        features = (
            1, *gaps, math.log(len(changes) or 1), max(unknown, 0), max(lost, 0), moves,
            len(predicates) == len(changes), not surest, -math.log(1.001 - surest), count,
            math.log1p(max(gap, 0)), gap * self._log_length / 3, math.log1p(bisect_left(self._gaps, gap)) / 2,
            min(least) / 6, math.fsum(least) / 20,
        )  # fmt: skip
        named = {"-+"[sign > 0] + self._class(label) for sign, label, _ in changes}
        return Reading(links, self._found.score - gap, added, removed, features, named)

    def _sources(self, facts: frozenset[Fact]) -> list[Fact]:
        """Return the roles among some facts, without their targets. Those of quantifiers are left out."""
        binding = self._framework.binding_role
        return sorted([(label, spans[:1]) for label, spans in facts if len(spans) == 2 and label != binding])

    def _roles(self, facts: frozenset[Fact]) -> list[tuple[str, int, int]]:
        """Return the roles among some facts, with where their two ends begin. Those of quantifiers are left out."""
        binding = self._framework.binding_role
        return [(label, spans[0][0], spans[1][0]) for label, spans in facts if len(spans) == 2 and label != binding]

    def _joined(self, facts: frozenset[Fact]) -> set[frozenset[int]]:
        """Return the pairs of words that the roles among some facts join, either way."""
        return {frozenset(ends) for _, *ends in self._roles(facts)}

    def _reattaches(self, reading: Reading) -> bool:
        """Whether a reading only moves a role to another word, perhaps with the loss of roles to that role's source.

        The role may not reach over a word that governs its new target, as from an adjunct over a verb to its subject.
        """
        added, removed = set(self._roles(reading.added)), set(self._roles(reading.removed))
        if len(added - removed) != 1:
            return False
        [(label, source, target)], lost = added - removed, removed - added
        old = {role for role in lost if role[:2] == (label, source)}
        between = range(min(source, target) + 1, max(source, target))
        is_governed = any(start in between and end == target for _, start, end in self._first_roles)
        return bool(old) and not is_governed and all(end == source for _, _, end in lost - old)

    def structure_first(self, order: Sequence[Reading]) -> list[Reading]:
        """Of readings in the order of their odds, bring forward the likeliest that join new pairs of words.

        A change of attachment is one of those even if it is less likely.
        """
        firsts = list(islice(filter(self._reattaches, order[:_FAR]), 1))
        joined = self._joined(self.first.union(*[each.added for each in firsts]))
        for reading in order[:_NEAR]:
            if len(firsts) < _STRUCTURAL and not (own := self._joined(reading.added)) <= joined:
                firsts.append(reading)
                joined |= own
        return sorted(order, key=lambda each: each not in firsts)


def odds_of(readings: Sequence[Reading], weights: Mapping[str, float]) -> Doubles:
    """Return how much likelier each reading is than that none of the candidates is right."""
    rows = np.array([reading.features for reading in readings], np.float64).reshape(-1, len(READING_WEIGHTS))
    scores = rows @ [weights.get(name, usual) for name, usual in READING_WEIGHTS.items()]
    scores += [math.fsum([weights.get(name, 0.0) for name in reading.changes]) for reading in readings]
    odds: Doubles = np.exp(scores.clip(max=30))
    return odds
