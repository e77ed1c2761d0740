"""The rules that fit each step of a forest, with borrowed ones where the grammar has none."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hrg.arrays import Ints, Ragged, ints
from hrg.compiled.lexicon import Leaves, Lexicon
from hrg.compiled.tables import FALLBACK, INNER, Tables
from hrg.derivation import Derivation
from hrg.grammar import Label, Rule
from hrg.memo import memoized
from hrg.parsing import fallback
from hrg.parsing.cky_kernel import END, NOTHING, START, SYMBOL
from hrg.parsing.trees import HEAD, LEFT, PRODUCTION, RIGHT, TreeForest, given_tree
from hrg.scoring import RuleQuery
from hrg.text.tokens import Token, join

MADE_UP = -1
"""In place of a rule's number, at a step that has no candidate or is inside a long rule."""
ALL = 1 << 30
"""In place of a limit on a number."""


class Question(NamedTuple):
    """The steps that end a production, as the nodes of a query."""

    nodes: Ints
    """The node of each step, or -1."""
    query: RuleQuery


class RuleCandidates:
    """Looks rules up for the forests of one grammar. What it remembers are the bytes of int32 numbers."""

    def __init__(self, tables: Tables, lexicon: Lexicon) -> None:
        self.tables, self.lexicon = tables, lexicon
        self._backoff = fallback.Backoff(tables, lexicon)
        self._for_leaf = memoized(self._leaf_rules, 1 << 13)
        self._rule_counts = np.diff(tables.production_rules.offsets)
        self._has_long_rules = len(tables.unary_steps.offsets) - 1 > len(tables.labels)

    def _leaf_rules(self, entries: tuple[int, ...], label: int, rank: int) -> tuple[bytes, bool]:
        """Return the rules of a leaf with these entries and this label, and whether they are borrowed."""
        rules = self.lexicon.rules(entries, label)
        return ints(rules or self._backoff.for_leaf(entries, rank)).tobytes(), not rules

    def of_leaf(self, entries: tuple[int, ...], label: int) -> list[int]:
        """Return the rules of a leaf with these entries and this label."""
        return memoryview(self._for_leaf(entries, label, self.tables.labels[label].rank)[0]).cast("i").tolist()

    def tree(self, derivation: Derivation) -> TreeForest:
        """Return the tree of a derivation, with nothing of its graph."""
        return given_tree(derivation, self.tables.label_numbers, self._backoff.productions)

    def question(self, tokens: Sequence[Token], leaves: Leaves, forest: TreeForest, most: int = ALL) -> Question:
        """List the rules that fit each step of a forest: of a phrase's production, the `most` heaviest."""
        is_node = forest.steps[:, PRODUCTION] != INNER
        steps, items = forest.steps[is_node], forest.items
        heads, children = items[steps[:, HEAD]], steps[:, LEFT : RIGHT + 1]
        if self._has_long_rules:
            children = ints([[*own, NOTHING, NOTHING][:2] for own in forest.children(steps)], 2)
        splits = items[children[:, 0], END]
        is_special = (splits < 0) | (steps[:, PRODUCTION] == FALLBACK)
        special, rows, borrowed = is_special.nonzero()[0], [], [False] * len(steps)
        is_glued = is_special & (splits >= 0)
        glued = iter(forest.children(steps[is_glued]) if is_glued.any() else ())
        for node, (symbol, start, end), split in zip(
            special.tolist(), heads[special].tolist(), splits[special].tolist(), strict=True
        ):
            if split >= 0:
                below = next(glued)
                labels = tuple([forest.labels[items.item(child, SYMBOL)] for child in below])
                row, borrowed[node] = ints(self._backoff.for_phrase(forest.labels[symbol], labels)).tobytes(), True
            else:
                entries = leaves.get((start, end)) or self.lexicon.entries(join(tokens[start:end]), end - start == 1)
                row, borrowed[node] = self._for_leaf(entries, symbol, forest.labels[symbol].rank)
            rows.append(row)
        rules = self._gathered(np.maximum(steps[:, PRODUCTION], 0), most, is_special, rows)
        known = np.where(items[:, SYMBOL] < len(self.tables.labels), items[:, SYMBOL], -1)
        query = RuleQuery(known[steps[:, HEAD]], heads[:, START:].copy(), splits, known[children], rules, borrowed)
        return Question(ints(np.where(is_node, is_node.cumsum() - 1, -1)), query)

    def _gathered(self, productions: Ints, most: int, is_special: np.ndarray, rows: list[bytes]) -> Ragged:
        """Return the first `most` rules of each production or, where it `is_special`, the next of `rows`."""
        table, lengths = self.tables.production_rules, np.minimum(self._rule_counts[productions], most)
        lengths[is_special] = [len(row) // lengths.itemsize for row in rows]
        offsets = np.zeros(len(lengths) + 1, np.int32)
        lengths.cumsum(out=offsets[1:])
        places = (table.offsets[productions] - offsets[:-1]).repeat(lengths) + np.arange(offsets[-1])
        rules = table.values.take(places, mode="clip")
        rules[is_special.repeat(lengths)] = np.frombuffer(b"".join(rows), np.int32)
        return Ragged(offsets, rules)

    def borrowed(self, number: int, label: Label, children: Sequence[Label], text: str) -> Rule:
        """Return rule `number` under other labels or, for `MADE_UP`, a made-up rule."""
        if number == MADE_UP:
            return fallback.made_up(label, children, text, self.tables.grammar.settings.framework)
        return fallback.relabelled(self.tables.grammar.rules[number], label, children)
