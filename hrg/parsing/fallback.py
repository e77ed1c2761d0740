"""What parsing does where the grammar has no rule: it borrows one or makes one up."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np

from hrg.arrays import Floats, Ints, ints
from hrg.compiled.lexicon import Lexicon
from hrg.compiled.tables import Tables
from hrg.frameworks import Framework
from hrg.grammar import Label, Nonterminal, Rule, Word
from hrg.memo import memoized

_MOST_BORROWED = 24
_NEAREST = 60
"""How many of the nearest productions of the right ranks are borrowed from."""
_PARENT_FACTOR, _WEIGHT_POWER, _DECAY = 4, 0.3, 6
"""A rule's vote grows slowly with its weight, and falls fast with its labels' distance, above all the parent's."""


class Backoff:
    """Finds the rules that a tree node may borrow, the likeliest first."""

    def __init__(self, tables: Tables, lexicon: Lexicon) -> None:
        self.tables = tables
        self._lexicon = lexicon
        self.for_phrase = memoized(self._borrow, 1 << 10)
        self._of_ranks = memoized(self._with_ranks, 1 << 8)
        self._distances = memoized(self._distances_from, 1 << 8)

    @cached_property
    def productions(self) -> dict[tuple[int, ...], int]:
        """The heaviest production of each sequence of labels, parent first."""
        found: dict[tuple[int, ...], int] = {}
        for size in np.unique(np.diff(self.tables.production_children.offsets)).tolist():
            numbers, labels = self._with_children(size)
            found.update(zip(map(tuple, labels[::-1].tolist()), numbers[::-1].tolist(), strict=True) if size else ())
        return found

    def _with_children(self, count: int) -> tuple[Ints, Ints]:
        """Return the productions with `count` children, from the heaviest down, and their labels, parent first."""
        tables = self.tables
        numbers = ints(np.flatnonzero(np.diff(tables.production_children.offsets) == count))
        numbers = numbers[(-tables.production_weights[numbers]).argsort(kind="stable")]
        children = tables.production_children.take(numbers).values.reshape(len(numbers), count)
        return numbers, np.column_stack([tables.production_labels[numbers], children])

    def _with_ranks(self, *ranks: int) -> tuple[Ints, Ints]:
        """Return those of `_with_children` whose labels have these ranks."""
        numbers, labels = self._with_children(len(ranks) - 1)
        fits = (ints([label.rank for label in self.tables.labels])[labels] == ranks).all(axis=1)
        return numbers[fits], labels[fits]

    @cached_property
    def _chains(self) -> list[frozenset[str]]:
        return [frozenset(label.name.split("+")) for label in self.tables.labels]

    def _distances_from(self, name: str) -> Floats:
        """The Jaccard distance of every label, taken as the set of names in its unary chain."""
        chain = frozenset(name.split("+"))
        return np.array([len(chain ^ other) / len(chain | other) for other in self._chains], np.float32)

    def _borrow(self, label: Label, children: tuple[Label, ...]) -> list[int]:
        """Return distinct graphs from productions of the same ranks, by the votes of those with the nearest labels."""
        productions, keys = self._of_ranks(label.rank, *(child.rank for child in children))
        distances = _PARENT_FACTOR * self._distances(label.name)[keys[:, 0]]
        for column, child in enumerate(children, 1):
            distances += self._distances(child.name)[keys[:, column]]
        votes: dict[object, float] = defaultdict(float)
        rule_of: dict[object, int] = {}
        for row in distances.argsort(kind="stable")[:_NEAREST].tolist():
            for number in self.tables.production_rules.row(productions[row])[:4].tolist():
                rule = self.tables.grammar.rules[number]
                graph = (tuple(child.nodes for child in rule.nonterminals), tuple(edge[:3] for edge in rule.edges))
                rule_of.setdefault(graph, number)
                votes[graph] += rule.weight**_WEIGHT_POWER * math.exp(-_DECAY * distances[row])
        return [rule_of[graph] for graph in sorted(votes, key=votes.__getitem__, reverse=True)[:_MOST_BORROWED]]

    def for_leaf(self, entries: tuple[int, ...], rank: int) -> list[int]:
        """Return the word's own rules of this rank under other labels or, if it has none, its templates."""
        for group in (entries[:1], entries):
            labels = {label for entry in group for label in self.tables.entry_steps.row(entry)[:, 0].tolist()}
            fitting = [n for n in sorted(labels) if n < len(self.tables.labels) and self.tables.labels[n].rank == rank]
            if rules := [rule for label in fitting for rule in self._lexicon.rules(group, label)]:
                return sorted(rules, key=lambda rule: -self.tables.weights[rule])[:_MOST_BORROWED]
        return []


def relabelled(rule: Rule, label: Label, children: Sequence[Label]) -> Rule:
    """Return a borrowed rule under the labels of the node that borrows it."""
    if not children:
        return attrs.evolve(rule, name=label.name)
    renamed = (Nonterminal(child.name, old.nodes) for child, old in zip(children, rule.nonterminals, strict=True))
    return attrs.evolve(rule, name=label.name, symbols=tuple(renamed))


def made_up(label: Label, children: Sequence[Label], text: str, framework: Framework) -> Rule:
    """Make a rule up. A leaf gets a predicate named for its text; a phrase passes up its children's first nodes."""
    external = range(label.rank)
    if not children:
        edges = [framework.unknown_word] if label.rank else []
        return Rule.of(label.name, external, [Word(text.lower())], edges)
    nodes = iter(range(sum(child.rank for child in children)))
    symbols = [Nonterminal(child.name, tuple(next(nodes) for _ in range(child.rank))) for child in children]
    return Rule.of(label.name, external, symbols, [])
