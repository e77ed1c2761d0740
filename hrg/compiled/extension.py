"""Adding lexical rules to a compiled grammar, without compiling the rest again."""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from typing import overload

import attrs
import numpy as np

from hrg.arrays import Ragged, ints
from hrg.compiled.rule_graphs import NO_TARGET, RuleGraphs, rule_graphs
from hrg.compiled.tables import Tables, numbered, template_entry
from hrg.grammar import Rule


class _Rules(Sequence[Rule]):
    """Stored rules, which are decoded only when they are used, and then some more."""

    def __init__(self, stored: Sequence[Rule], added: Sequence[Rule]) -> None:
        self._stored, self._added = stored, added

    def __len__(self) -> int:
        return len(self._stored) + len(self._added)

    def __iter__(self) -> Iterator[Rule]:
        return chain(self._stored, self._added)

    @overload
    def __getitem__(self, index: int) -> Rule: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Rule]: ...
    def __getitem__(self, index: int | slice) -> Rule | Sequence[Rule]:
        number, first = range(len(self))[index], len(self._stored)
        if not isinstance(number, int):
            return [self[each] for each in number]
        return self._stored[number] if number < first else self._added[number - first]


def _joined(first: Ragged, second: Ragged) -> Ragged:
    offsets = np.append(first.offsets, first.offsets[-1] + second.offsets[1:])
    return Ragged(ints(offsets), ints(np.concatenate([first.values, second.values])))


def with_entries(tables: Tables, entries: Sequence[Sequence[tuple[Rule, int]]]) -> Tables:
    """Return the tables with further entries, which no word matches of itself. All are numbered in order.

    Each has lexical rules, sorted by label and then heaviest first, and for each the rule that it was made from.
    """
    rules = [rule for entry in entries for rule, _ in entry]
    numbers = iter(range(len(tables.weights), len(tables.weights) + len(rules)))
    labels: list[int] = []
    productions, steps = [], []
    for entry in entries:
        first = len(labels)
        for label, own in groupby(entry, lambda pair: pair[0].label):
            labels.append(tables.label_numbers[label])
            productions.append([next(numbers) for _ in own])
        steps.append([(labels[n], len(tables.production_labels) + n) for n in range(first, len(labels))])
    grammar, stored = tables.grammar, tables.stored_words
    sources = [grammar.sources[model] for entry in entries for _, model in entry] if grammar.written else []
    return attrs.evolve(
        tables,
        grammar=attrs.evolve(grammar, rules=_Rules(grammar.rules, rules), sources=[*grammar.sources, *sources]),
        weights=np.append(tables.weights, [rule.weight for rule in rules]),
        production_labels=ints(np.append(tables.production_labels, labels)),
        production_children=_joined(tables.production_children, Ragged.of([()] * len(labels))),
        production_rules=_joined(tables.production_rules, Ragged.of(productions)),
        entries=(*tables.entries, *(template_entry("listed", str(number)) for number in range(len(entries)))),
        entry_steps=_joined(tables.entry_steps, Ragged.of(steps, 2)),
        stored_graphs=_graphs(tables, rules),
        stored_words=attrs.evolve(stored, offsets=np.pad(stored.offsets, (0, len(rules)), "edge")),
    )


def _graphs(tables: Tables, rules: Sequence[Rule]) -> RuleGraphs:
    """The two graphs of made-up rules stay last."""
    old, new = tables.rule_graphs, rule_graphs(rules, tables.roles, tables.grammar.settings.framework)
    numbers, kept = numbered([*old.predicates, *new.predicates]), ints(range(old.empty))
    rows = new.edges.values.copy()
    is_predicate = rows[:, 2] == NO_TARGET
    rows[is_predicate, 0] = ints([numbers[name] for name in new.predicates])[rows[is_predicate, 0]]
    is_new = np.array([numbers[name] >= len(old.predicates) for name in new.predicates])
    return RuleGraphs(
        ints(np.append(old.sizes[kept], new.sizes)),
        _joined(old.attachments.take(kept), new.attachments),
        _joined(old.edges.take(kept), Ragged(new.edges.offsets, rows)),
        tuple(numbers),
        np.append(old.instance_shares, new.instance_shares[is_new]),
    )
