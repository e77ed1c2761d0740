"""From the heads' outputs to a decoder's scores."""

import math
from typing import NamedTuple

import numpy as np

from hrg.arrays import Floats, Ints, Ragged
from hrg.jit import dot_kernel, inner_kernel, kernel

_NEGLIGIBLE = -20.0
"""A score this far below the best adds nothing to a sum of exponents in single precision."""


@inner_kernel
def _log_total(scores: Floats, best: np.float32) -> float:
    total = 0.0
    for score in scores:
        if score - best > _NEGLIGIBLE:
            total += math.exp(score - best)
    return math.log(total)


class LabelWeights(NamedTuple):
    """How the labels of leaves, or those of phrases, are scored."""

    label: float
    bracket: float
    margin: float
    """A label that scores so far below its span's best is forbidden."""
    normalise: bool


def spread_labels(
    scores: Floats, brackets: Floats, rows: Ints, labels: Ints, weights: LabelWeights, shape: tuple[int, int]
) -> Floats:
    """Return a table that has each span's scores for `labels` in its row, and forbids all else."""
    table = np.full(shape, -np.inf, np.float32)
    _spread(scores, brackets, rows, labels, weights, table)
    return table


@kernel
def _spread(scores: Floats, brackets: Floats, rows: Ints, labels: Ints, weights: LabelWeights, table: Floats) -> None:
    for span in range(len(scores)):
        own, best = scores[span], np.float32(-np.inf)
        for score in own:
            best = score if score > best else best
        shift = best + _log_total(own, best) if weights.normalise else 0.0
        row, added = table[rows[span]], np.float32(weights.bracket) * brackets[span]
        for column in range(len(labels)):
            if own[column] >= best - weights.margin:
                row[labels[column]] = weights.label * (own[column] - shift) + added


@dot_kernel
def _dot(one: Floats, other: Floats) -> float:
    total = np.float32(0)
    for column in range(len(one)):
        total += one[column] * other[column]
    return total  # type: ignore[return-value]


def add_bags(vectors: Floats, nodes: Ints, rules: Ragged, bags: Ragged, features: Floats, scores: Floats) -> None:
    """Add the vector of each of `nodes` times its candidates' bags. A feature is multiplied out once a node."""
    known, products = np.zeros(len(features), np.int32), np.empty(len(features), np.float32)
    _add_bags(vectors, nodes, rules, bags, features, scores, known, products)


@kernel
def _add_bags(
    vectors: Floats,
    nodes: Ints,
    rules: Ragged,
    bags: Ragged,
    features: Floats,
    scores: Floats,
    known: Ints,
    products: Floats,
) -> None:
    """`known` counts the nodes up to the last for which each feature's product was taken."""
    for row in range(len(nodes)):
        for place in range(rules.offsets[nodes[row]], rules.offsets[nodes[row] + 1]):
            rule = rules.values[place]
            for at in range(bags.offsets[rule], bags.offsets[rule + 1] if scores[place] > -np.inf else 0):
                feature = bags.values[at]
                if known[feature] <= row:
                    known[feature], products[feature] = row + 1, _dot(features[feature], vectors[row])
                scores[place] += products[feature]


@kernel
def compare_rules(offsets: Ints, scores: Floats, weight: float, margin: float, normalise: bool) -> None:
    """Make each node's scores relative to its best, or to their total, and forbid those that are `margin` below."""
    for node in range(len(offsets) - 1):
        own, best = scores[offsets[node] : offsets[node + 1]], np.float32(-np.inf)
        for score in own:
            best = max(best, score)
        shift = best + _log_total(own, best) if normalise else best
        for place in range(len(own)):
            is_kept = own[place] > -np.inf and own[place] >= best - margin
            own[place] = weight * (own[place] - shift) if is_kept else -np.inf


@kernel
def fill_distances(spans: Ints, gaps: Ints, classes: Ints) -> None:
    """Fill `classes` with what `features.distances` returns. `gaps` has the class of each gap to a later span."""
    for one in range(len(spans)):
        for other in range(len(spans)):
            start, end, other_start, other_end = spans[one, 0], spans[one, 1], spans[other, 0], spans[other, 1]
            gap = max(other_start - end, start - other_end)
            if gap >= 0:
                classes[one, other] = gaps[min(gap, len(gaps) - 1)] + (11 if other_start < start else 0)
            else:
                classes[one, other] = 26 + 3 * np.sign(other_start - start) + np.sign(other_end - end)
