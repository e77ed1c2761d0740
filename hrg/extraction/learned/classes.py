"""Classes of predicates, in a hierarchy: those that are named alike and have the same roles belong together."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import chain

import numpy as np

from hrg.arrays import Doubles
from hrg.extraction.learned.layout import Layout
from hrg.hypergraph import Edge
from hrg.text.words import shape

_CLASSES, _FEATURES, _ROUNDS = 48, 300, 3
_NAME_WEIGHT = 3
"""How many roles a feature of a predicate's name counts for."""
_LEAST_PREDICATES = 3
"""A piece of a name is a feature if so many predicates have it."""
_PIECES = re.compile(r"[^\W_]+")

Classes = Mapping[Edge, tuple[int, ...]]
"""The classes of each `predicate_type`, from the widest to the narrowest."""


def predicate_type(edge: Edge) -> Edge:
    """Return what a class has as a member: a predicate on no node."""
    return Edge(edge.label, (), edge.constant, edge.properties)


def learn_classes(layouts: Sequence[Layout]) -> Classes:
    """Put the predicates of a bank into classes.

    The most frequent predicates each found a class, and all are then assigned by hard EM under a mixture of
    multinomials. The hierarchy joins, again and again, the two classes whose union loses the least likelihood.
    """
    frequencies: Counter[Edge] = Counter()
    counts: Counter[tuple[Edge, Hashable]] = Counter()
    for predicate, features in chain.from_iterable(map(_uses, layouts)):
        frequencies[predicate] += 1
        counts.update([(predicate, feature) for feature in features])
    names = {predicate: _name_features(predicate) for predicate in frequencies}
    sharing = Counter(chain.from_iterable(names.values()))
    for predicate, own in names.items():
        counts.update(
            {
                (predicate, each): _NAME_WEIGHT * frequencies[predicate]
                for each in own
                if sharing[each] >= _LEAST_PREDICATES
            }
        )
    totals: Counter[Hashable] = Counter()
    for (_, feature), count in counts.items():
        totals[feature] += count
    rows = {predicate: row for row, (predicate, _) in enumerate(frequencies.most_common())}
    columns = {feature: column for column, (feature, _) in enumerate(totals.most_common(_FEATURES))}
    table = np.zeros((len(rows), len(columns) + 1), np.float32)
    for (predicate, feature), count in counts.items():
        table[rows[predicate], columns.get(feature, -1)] += count
    classes, profiles = _clusters(table)
    paths = _hierarchy(profiles)
    return {predicate: paths[own] for predicate, own in zip(rows, classes, strict=True)}


def _uses(layout: Layout) -> Iterator[tuple[Edge, list[Hashable]]]:
    """Yield each node's predicate, with its roles and attributes."""
    sentence = layout.sentence
    features: dict[int, list[Hashable]] = {node: [link[:3] for link in layout.links[node]] for node in layout.homes}
    for place, edge in enumerate(sentence.graph.hypergraph.edges):
        if len(edge.nodes) == 1 and sentence.predicates[edge.nodes[0]] != place:
            features[edge.nodes[0]].append((edge.label,))
    return ((predicate_type(sentence.predicate(node)), own) for node, own in features.items())


def _name_features(predicate: Edge) -> list[Hashable]:
    pieces = _PIECES.findall(predicate.label)
    return [shape(predicate.label), *enumerate(reversed(pieces)), *predicate.properties]


def _clusters(table: np.ndarray) -> tuple[list[int], Doubles]:
    """Return the class of each row of counts, of which the first are the most frequent, and each class's counts."""
    usual = (table.sum(axis=0) + 1) / (table.sum() + 1)
    profiles = table[:_CLASSES].astype(np.float64)
    for _ in range(_ROUNDS):
        smoothed = profiles / (profiles.sum(axis=1, keepdims=True) + 1) + 0.05 * usual
        classes = np.unique((table @ np.log(smoothed, dtype=np.float32).T).argmax(axis=1), return_inverse=True)[1]
        profiles = np.array([table[classes == each].sum(axis=0, dtype=np.float64) for each in range(classes.max() + 1)])
    return classes.tolist(), profiles


def _cost(counts: Doubles) -> Doubles:
    """Return the nats that each row of counts takes under its own distribution."""
    totals = counts.sum(axis=-1)
    return np.asarray(totals * np.log(np.maximum(totals, 1)) - (counts * np.log(np.maximum(counts, 1))).sum(axis=-1))


def _hierarchy(profiles: Doubles) -> list[tuple[int, ...]]:
    """Return the groups above each class, and the class itself. Groups are numbered after the classes."""
    paths: list[tuple[int, ...]] = [(number,) for number in range(len(profiles))]
    groups = [[number] for number in range(len(profiles))]
    for group in range(len(paths), 2 * len(paths) - 2):
        losses = _cost(profiles[:, None] + profiles) - _cost(profiles)[:, None] - _cost(profiles)
        np.fill_diagonal(losses, np.inf)
        one, other = sorted(divmod(int(losses.argmin()), len(losses)))
        groups[one] += groups.pop(other)
        profiles[one] += profiles[other]
        profiles = np.delete(profiles, other, axis=0)
        for member in groups[one]:
            paths[member] = (group, *paths[member])
    return paths
