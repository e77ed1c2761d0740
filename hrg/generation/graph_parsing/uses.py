"""Asking a scorer about the uses of rules over parts of a graph."""

from collections.abc import Iterable, Mapping

import numpy as np

from hrg.arrays import Doubles, ints
from hrg.errors import ModelError
from hrg.generation.graph_parsing.chart import SubgraphChart
from hrg.scoring import UseQuery, UseState

_FORBIDDEN = -1e6
"""The score that replaces `-inf`, as an arc cannot be removed from a finished chart."""


def use_scores(state: UseState, query: UseQuery) -> Doubles:
    """Return the scorer's answer, checked."""
    scores = np.asarray(state.uses(query), np.float64)
    if scores.shape != query.numbers.shape or not (scores < np.inf).all():
        raise ModelError(f"the scorer did not give a number for each of {len(query.numbers)} uses of rules")
    return np.maximum(scores, _FORBIDDEN)


def rescore(state: UseState, chart: SubgraphChart, reached: Iterable[int], added: Mapping[int, float]) -> None:
    """Give the scorer's scores, in place of the grammar's, to the uses that build the `reached` items of a chart.

    `added` has what some rules score besides, by their numbers.
    """
    items, arcs = chart.items, chart.arcs
    found = [(item, place, arc.use) for item in reached for place, arc in enumerate(arcs[item]) if arc.use]
    rules, numbers = [use.rule for _, _, use in found], ints([use.number for _, _, use in found])
    parts = [items[item] for item, _, _ in found]
    query = UseQuery(rules, numbers, [each.edges for each in parts], [each.nodes for each in parts])
    for (item, place, use), score in zip(found, use_scores(state, query).tolist(), strict=True):
        arcs[item][place] = arcs[item][place]._replace(score=score + added.get(use.number, 0))
