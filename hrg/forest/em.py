"""Learning weights by inside-outside expectation maximisation."""

import math
from collections.abc import Sequence

from hrg.forest.packed import Forest
from hrg.forest.semirings import TOTAL, inside, outside
from hrg.grammar import Rule, log_probabilities


def improve(
    rules: Sequence[Rule], weights: Sequence[float], forests: Sequence[Forest], smoothing: float = 0.0
) -> tuple[float, list[float]]:
    """Return the log-likelihood of the forests under `weights`, and better weights: probabilities.

    `smoothing` is added to the expected count of each rule that has any weight. A nonterminal that no forest uses
    keeps its proportions.
    """
    labels = [rule.label for rule in rules]
    scores = log_probabilities(labels, weights)
    semiring = TOTAL._replace(weight=lambda arc: scores[arc.use.number] if arc.use else 0.0)
    counts = [0.0] * len(rules)
    likelihood = 0.0
    for forest in forests:
        insides = inside(forest, semiring)
        total = insides[forest.root]
        likelihood += total - math.log(forest.copies)
        for arcs, around in zip(forest.arcs, outside(forest, semiring, insides), strict=True):
            for _, tails, use, _ in arcs:
                if use:
                    counts[use.number] += math.exp(
                        around + scores[use.number] + sum([insides[t] for t in tails]) - total
                    )
    used = {label for label, count in zip(labels, counts, strict=True) if count}
    counts = [
        count + smoothing * (weight > 0) if label in used else weight
        for label, count, weight in zip(labels, counts, weights, strict=True)
    ]
    return likelihood, [math.exp(score) for score in log_probabilities(labels, counts)]
