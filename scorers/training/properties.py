"""Fitting a `PropertyTable` to a treebank's examples."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

import attrs
import numpy as np

from hrg.arrays import Floats, Ints, Ragged, ints
from hrg.grammar import Grammar
from hrg.hypergraph import Properties
from hrg.jit import kernel
from hrg.text.tokens import join
from scorers.neural.vocabulary import read_properties
from scorers.properties.features import LexicalEntries, SpannedPredicate, Surroundings
from scorers.properties.table import UNIT, PropertyTable
from scorers.training.examples import Example

_LEAST_USES = 2
_ENOUGH_TO_GO_ON = 2000
"""Sentences."""
_EPOCHS, _RATE = 3, 0.3
_LEAST_WEIGHT = 0.35
"""A feature is dropped unless it has a weight of so many nats."""
_NEGLIGIBLE = 0.002
"""A value that is this near its right probability teaches nothing."""


def learn_properties(
    grammar: Grammar, examples: Sequence[Example], earlier: PropertyTable | None
) -> PropertyTable | None:
    """Return the table for a treebank, if it has anything to teach.

    Fitting goes on from an `earlier` table. A small treebank only adds its constants to that, as it would add noise.
    Of a teacher's examples, only those count that are shown more than once: the readings that a user chose.
    """
    chosen = [each for each in examples if not each.is_counted and each.weight > 1 for _ in range(round(each.weight))]
    examples = [example for example in examples if example.is_counted]
    constants, fixed = _constants(grammar, examples)
    if earlier:
        constants, fixed = {**constants, **earlier.constants}, {**earlier.fixed_constants, **fixed}
        earlier = attrs.evolve(earlier, constants=constants, fixed_constants=fixed)
    if earlier and len(examples) < _ENOUGH_TO_GO_ON:
        return earlier
    checksums, offsets, answers = _described(grammar, examples + chosen)
    features, uses = np.unique(np.asarray(checksums), return_counts=True)
    if not len(features := features[uses >= _LEAST_USES]):
        return earlier
    pairs = {pair for properties in set(answers) for name, value in properties for pair in ((name, value), (name, ""))}
    values = sorted(pairs | {(name, value) for name, value in (earlier.values if earlier else ())})
    features = np.union1d(features, earlier.features) if earlier else features
    weights = np.zeros((len(features), len(values)), np.float32)
    if earlier:
        old_columns = [values.index((name, own)) for name, own in earlier.values]
        weights[features.searchsorted(earlier.features)[:, None], old_columns] = UNIT * earlier.weights
    table = PropertyTable(values, features, weights.astype(np.int8), constants, fixed)
    rows, random = Ragged(ints(offsets), table.rows([checksums]).values), np.random.default_rng(0)
    columns, squares = ints(list(map(cache(table.columns), answers))), np.ones(weights.shape, np.float32)
    for _ in range(_EPOCHS):
        _descend(rows, columns, table.groups, ints(random.permutation(len(answers))), weights, squares)
    sizes = np.abs(weights).max(axis=1)
    kept = sizes >= min(_LEAST_WEIGHT, sizes.max())
    stored = (weights[kept] / UNIT).round().clip(-127, 127).astype(np.int8)
    return attrs.evolve(table, features=table.features[kept], weights=stored)


def _described(grammar: Grammar, examples: Sequence[Example]) -> tuple[Sequence[int], list[int], list[Properties]]:
    """Return the features of each predicate that has properties, where those of each begin, and the properties."""
    entries, read = LexicalEntries(grammar.settings), cache(read_properties)
    checksums, offsets, answers = array("I"), [0], []
    for example in examples:
        predicates = [SpannedPredicate(*each[:3], read(each.properties)) for each in example.predicates]
        surroundings = Surroundings(entries, example.tokens, predicates, example.roles, example.event)
        for place, each in enumerate(predicates):
            if each.properties:
                checksums.extend(surroundings.features(place))
                offsets.append(len(checksums))
                answers.append(each.properties)
    return checksums, offsets, answers


@kernel
def _descend(rows: Ragged, answers: Ints, groups: Ints, order: Ints, weights: Floats, squares: Floats) -> None:
    """One pass of AdaGrad over a softmax for each property. `squares` has each weight's sum of squared gradients."""
    scores = np.zeros(weights.shape[1], np.float32)
    for example in order:
        own = rows.values[rows.offsets[example] : rows.offsets[example + 1]]
        scores[:] = 0
        for row in own:
            for column in range(len(scores) if row >= 0 else 0):
                scores[column] += weights[row, column]
        for group in range(len(groups) - 1):
            odds = scores[groups[group] : groups[group + 1]]
            best, total = odds.max(), 0.0
            for at in range(len(odds)):
                odds[at] = np.exp(odds[at] - best)
                total += odds[at]
            for column in range(groups[group], groups[group + 1]):
                gradient = scores[column] / total - (column == answers[example, group])
                for row in own[: len(own) if abs(gradient) > _NEGLIGIBLE else 0]:
                    if row >= 0:
                        squares[row, column] += gradient * gradient
                        weights[row, column] -= _RATE * gradient / np.sqrt(squares[row, column])


def _constants(grammar: Grammar, examples: Sequence[Example]) -> tuple[dict[str, str], dict[str, str]]:
    """Return the usual constants that differ from their words in letter case alone, and those that are fixed."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    respelled = set()
    has_constant = cache(lambda number: any(edge.constant for edge in grammar.rules[number].edges))
    for example in examples:
        for number, start, end, _ in example.steps:
            if has_constant(number):
                word = join(example.tokens[start:end])
                for label, _, constant, *_ in grammar.rules[number].edges_for(word):
                    if constant and constant.lower() == word.lower():
                        counts[f"{label} {word.lower()}"][constant] += 1
                        respelled |= {f"{label} {word.lower()}"} if constant != word else set()
    usual = {key: own.most_common(1)[0][0] for key, own in sorted(counts.items())}
    fixed = {key: constant for key, constant in usual.items() if key in respelled and len(counts[key]) == 1}
    return {key: each for key, each in usual.items() if key not in fixed and each != each.lower()}, fixed
