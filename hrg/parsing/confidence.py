"""The probability that a predicate or a whole graph is right: a logistic function of what the search has seen."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np

from hrg.arrays import Doubles, Longs
from hrg.hypergraph import AlignedGraph, Span
from hrg.jit import inlined, kernel
from hrg.parsing.decoded import Decoded
from hrg.parsing.search import ARC, CLASHES, INVALID, ROLES
from hrg.text.tokens import join

PREDICATE_FEATURES = (
    "bias", "log_odds", "posterior", "phrasal_log_odds", "own_score", "negative_own_score", "phrasal_own_score",
    "is_phrasal", "rule_score", "rule_weight", "word_weight", "is_guessed", "width", "is_fallback",
    "sentence_doubt", "roles", "phrasal_roles",
)  # fmt: skip
GRAPH_FEATURES = ("bias", "log_odds", "log_posterior", "predicates", "length", "is_unsound", "weak_roles")
_SUREST = 1e-4
"""Pruning hides all smaller probabilities."""


class Features(NamedTuple):
    """What is known of a search's best derivation."""

    predicates: Doubles
    """A row of `PREDICATE_FEATURES` for each predicate of the graph, in order."""
    graph: Doubles
    """`GRAPH_FEATURES`, where `predicates` is still 0: it is the sum of the logs of their confidences."""

    def of_graph(self, confidences: Iterable[float]) -> Doubles:
        """Return the features of the whole graph, with its predicates' confidences among them."""
        whole = self.graph.copy()
        whole[GRAPH_FEATURES.index("predicates")] = sum(map(math.log, confidences))
        return whole


def _logistic(scores: Doubles) -> Doubles:
    chances: Doubles = 1 / (1 + np.exp(np.minimum(-scores, 30)))
    return chances


class _Uses(NamedTuple):
    """The best derivation's links, and the predicates that they add."""

    links: Longs
    role_scores: Doubles
    rule_scores: Doubles
    rule_weights: Doubles
    """Those four are for each link."""
    predicates: Doubles
    """Rows of (its link's place, posterior, own score, word's weight, tokens, is phrasal, is borrowed)."""


def features(found: Decoded, graph: AlignedGraph) -> Features:
    """Describe the best derivation of a search, whose finished graph is `graph`. An attribute is as its node."""
    shortlist, candidates, best = found.shortlist, found.candidates, found.best
    assert found.instances and found.parts
    links, tokens, instances = found.search.links[best], shortlist.tokens, list(found.instances.numbers)
    arcs, query, weight = links[:, ARC], shortlist.question.query, candidates.lexicon.weight
    offsets, numbers = (array.tolist() for array in found.instances.of_arcs)
    posteriors, own, splits = found.posteriors().tolist(), found.parts.predicates.tolist(), query.splits.tolist()
    rows: dict[tuple[str, Span | None], tuple[float, ...]] = {}
    for place, (arc, node) in enumerate(zip(arcs.tolist(), found.nodes(arcs).tolist(), strict=True)):
        for number in numbers[offsets[arc] : offsets[arc + 1]]:
            (label, start, end), is_phrasal = instances[number], splits[node] >= 0
            seen = 0.0 if is_phrasal else weight(join(tokens[start:end]))
            row = (place, posteriors[number], own[number], seen, end - start, is_phrasal, query.fallback[node])
            rows[label, None] = rows[label, (tokens[start].start, tokens[end - 1].end)] = row
    is_predicate, edges = candidates.tables.grammar.settings.framework.is_predicate, graph.predicates()
    of_node = {edge.nodes: rows[edge.label, span] for edge, span in edges if is_predicate(edge)}
    predicates = np.array([value for edge, _ in edges for value in of_node[edge.nodes]], np.float64)
    scores = (found.search.scores[best, ROLES], shortlist.arcs.rule_scores[arcs])
    uses = _Uses(links, *scores, candidates.tables.weights[shortlist.arcs.rules[arcs]], predicates.reshape(-1, 7))
    return _features(uses, found.marginals.same, len(tokens))


@inlined
def _log_odds(chance: float) -> float:
    return math.log((chance + _SUREST) / (1 + _SUREST - min(chance, 1)))


@kernel
def _features(uses: _Uses, same: float, length: int) -> Features:
    log_same, weak_roles, is_unsound = math.log(same + _SUREST**2), 0.0, 0.0
    for link in range(len(uses.links)):
        weak_roles += min(uses.role_scores[link], 0.0)
        is_unsound = 1.0 if uses.links[link, CLASHES] or uses.links[link, INVALID] else is_unsound
    rows, whole = np.empty((len(uses.predicates), len(PREDICATE_FEATURES))), np.empty(len(GRAPH_FEATURES))
    for place in range(len(rows)):
        at, posterior, own, seen, width, is_phrasal, is_borrowed = uses.predicates[place]
        link, log_odds = int(at), _log_odds(posterior)
        is_fallback = 1.0 if is_borrowed or uses.links[link, CLASHES] else 0.0
        row = (
            1.0, log_odds, posterior, log_odds * is_phrasal, own, min(own, 0.0), own * is_phrasal,
            is_phrasal, uses.rule_scores[link], math.log1p(uses.rule_weights[link]), math.log1p(seen),
            0.0 if seen or is_phrasal else 1.0, math.log(width), is_fallback,
            log_same / length, weak_roles / length, min(uses.role_scores[link], 2.0),
        )  # fmt: skip
        for column, value in enumerate(row):
            rows[place, column] = value
    for column, value in enumerate((1.0, _log_odds(same), log_same, 0.0, math.log(length), is_unsound, weak_roles)):
        whole[column] = value
    return Features(rows, whole)


@attrs.frozen(slots=False)
class Calibration:
    """The coefficient of each feature, by name. One that is left out is 0."""

    predicate: dict[str, float] = attrs.field(factory=dict)
    graph: dict[str, float] = attrs.field(factory=dict)

    @cached_property
    def _vectors(self) -> tuple[Doubles, Doubles]:
        return (
            np.array([self.predicate.get(name, 0.0) for name in PREDICATE_FEATURES]),
            np.array([self.graph.get(name, 0.0) for name in GRAPH_FEATURES]),
        )

    def of_predicates(self, known: Features) -> Doubles:
        return _logistic(known.predicates.dot(self._vectors[0]))

    def confidences(self, found: Decoded, graph: AlignedGraph) -> tuple[float, tuple[float | None, ...]]:
        """Return the confidence of the graph, and that of each edge that is a predicate."""
        known = features(found, graph)
        each = self.of_predicates(known).tolist()
        whole = min([float(_logistic(known.of_graph(each).dot(self._vectors[1]))), *each])
        remaining = iter(each)
        return whole, tuple([next(remaining) if len(edge.nodes) == 1 else None for edge in graph.hypergraph.edges])
