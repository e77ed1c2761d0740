"""The probability that a predicate or a whole graph is right: a logistic function of what the search has seen."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np

from hrg.arrays import Doubles
from hrg.hypergraph import AlignedGraph, Span
from hrg.parsing.decoded import Decoded
from hrg.parsing.search import ARC, CLASHES, ROLES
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


def features(found: Decoded, graph: AlignedGraph) -> Features:
    """Describe the best derivation of a search, whose finished graph is `graph`. An attribute is as its node."""
    assert found.instances and found.parts
    (tokens, _, question, arcs), tables, weight = (
        found.shortlist,
        found.candidates.tables,
        found.candidates.lexicon.weight,
    )
    links, instances = found.best, list(found.instances.numbers)
    rows, role_scores = found.search.links[links], found.search.scores[links, ROLES]
    log_same, weak_roles = math.log(found.marginals.same + _SUREST**2), float(np.minimum(role_scores, 0).sum())
    offsets, numbers = (array.tolist() for array in found.instances.of_arcs)
    posteriors, own_scores, nodes = found.posteriors, found.parts.predicates, found.nodes(rows[:, ARC]).tolist()
    described: dict[tuple[str, Span | None], tuple[float, ...]] = {}
    for (arc, clashes), node, roles in zip(rows[:, [ARC, CLASHES]].tolist(), nodes, role_scores.tolist(), strict=True):
        for number in numbers[offsets[arc] : offsets[arc + 1]]:
            (label, start, end), is_phrasal = instances[number], question.query.splits.item(node) >= 0
            seen = 0.0 if is_phrasal else weight(join(tokens[start:end]))
            posterior, own = posteriors.item(number), own_scores.item(number)
            log_odds, rule_weight = _log_odds(posterior), tables.weights.item(arcs.rules.item(arc))
            described[label, None] = described[label, (tokens[start].start, tokens[end - 1].end)] = (
                1.0, log_odds, posterior, log_odds * is_phrasal, own, min(own, 0.0), own * is_phrasal,
                is_phrasal, arcs.rule_scores.item(arc), math.log1p(rule_weight), math.log1p(seen),
                not (seen or is_phrasal), math.log(end - start), bool(question.query.fallback[node] or clashes),
                log_same / len(tokens), weak_roles / len(tokens), min(roles, 2.0),
            )  # fmt: skip
    is_predicate, edges = tables.grammar.settings.framework.is_predicate, graph.predicates()
    of_node = {edge.nodes: described[edge.label, span] for edge, span in edges if is_predicate(edge)}
    predicates = np.array([of_node[edge.nodes] for edge, _ in edges], np.float64).reshape(-1, len(PREDICATE_FEATURES))
    is_unsound = not found.is_sound
    whole = (1.0, _log_odds(found.marginals.same), log_same, 0.0, math.log(len(tokens)), is_unsound, weak_roles)
    return Features(predicates, np.array(whole, np.float64))


def _log_odds(chance: float) -> float:
    return math.log((chance + _SUREST) / (1 + _SUREST - min(chance, 1)))


@attrs.frozen(slots=False)
class Calibration:
    """The coefficient of each feature, by name. One that is left out is 0."""

    predicate: dict[str, float] = attrs.field(factory=dict)
    graph: dict[str, float] = attrs.field(factory=dict)
    reading: dict[str, float] = attrs.field(factory=dict)
    """For the other readings. Here one that is left out is as in `READING_WEIGHTS`."""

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
