"""A grammar compiled to arrays, for CKY and for scorers.

A *production* is the string side of a rule with its left-hand label; rules that differ only in their graphs share
one. An *entry* is a run of words, or a template's shape and ending. For the chart, long productions are split into
binary steps through inner symbols, which are numbered after the labels and never shown.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import TypeVar

import attrs
import numpy as np
from numpy.typing import NDArray

from hrg.arrays import Ints, Ragged, ints
from hrg.compiled.listed import Listed
from hrg.compiled.rule_graphs import NO_TARGET, RuleGraphs, rule_graphs
from hrg.compiled.rule_words import RuleWord, RuleWords
from hrg.features import without_features
from hrg.grammar import PLACEHOLDER, Grammar, Label, Nonterminal, Rule, Settings, Template, Word, written_name
from hrg.memo import memoized
from hrg.text import words

INNER = -1
"""In place of a production: a step inside a long one."""
FALLBACK = -2
"""In place of a production: a step that the grammar lacks."""

UNKNOWN_WORD, UNKNOWN_MARK = "\0word", "\0mark"
"""The entries of tokens that match no other."""

_Key = TypeVar("_Key", bound=Hashable)


def template_entry(*parts: str) -> str:
    """Return the entry of a shape and an ending. Under a SEM-I, a replacement and a sense may follow them."""
    return "\0" + "\0".join(parts)


def _entry(template: Template, rule: Rule, settings: Settings) -> str:
    """Under a SEM-I each sense has its own entry, so that a word can match just those that exist for its lemma."""
    if template.is_one_word:
        return template_entry(template.shape, words.key(template.ending))
    ending = template.ending.lower()
    for edge in rule.edges if settings.semi else ():
        found = settings.framework.naming.split(edge.label)
        if found and PLACEHOLDER.fullmatch(found.lemma) and not found.is_unknown:
            replacement = template.replacement if found.lemma == "{lemma}" else ending
            return template_entry(template.shape, ending, replacement, found.rest)
    return template_entry(template.shape, ending)


def numbered(keys: Iterable[_Key]) -> dict[_Key, int]:
    """Number the distinct keys in the order of their first appearance."""
    return {key: number for number, key in enumerate(dict.fromkeys(keys))}


@attrs.frozen(eq=False, slots=False)
class Tables:
    """Rules are numbered as in `grammar.rules`, and labels and roles as here."""

    grammar: Grammar
    labels: tuple[Label, ...]
    roles: tuple[str, ...]
    """The labels of terminal edges of rank 2."""
    weights: NDArray[np.float64]
    """Of each rule."""
    production_labels: Ints
    production_children: Ragged
    """The labels of each production's nonterminals."""
    production_rules: Ragged
    """Heaviest first."""
    entries: tuple[str, ...]
    entry_steps: Ragged
    """For each entry, rows of (symbol, production)."""
    binary_groups: Ragged
    """For each left symbol, rows of (right symbol, first step, end of steps) that point into `binary_steps`."""
    binary_steps: Ints
    """Rows of (symbol, production)."""
    unary_steps: Ragged
    """For each child symbol, rows of (symbol, production)."""
    lexemes: tuple[str, ...]
    lexeme_weights: NDArray[np.float64]
    stored_words: RuleWords
    """What `rule_word` returns."""
    stored_graphs: RuleGraphs | None = None
    """`rule_graphs`, if a file had them."""
    listed: Listed | None = None
    """What a user's list of words has added."""

    @cached_property
    def rule_word(self) -> Callable[[int], RuleWord]:
        """Returns the lexical rule of a number, in brief."""
        return memoized(self._rule_word, 1 << 14)

    def _rule_word(self, number: int) -> RuleWord:
        stored = self.stored_words.get(number)
        return stored or RuleWord.of(self.grammar.rules[number], self.grammar.settings.framework)

    def __getstate__(self) -> dict[str, object]:
        return attrs.asdict(self, recurse=False)

    @cached_property
    def rule_graphs(self) -> RuleGraphs:
        return self.stored_graphs or rule_graphs(self.grammar.rules, self.roles, self.grammar.settings.framework)

    @cached_property
    def is_instance(self) -> Callable[[str, bool | None], bool | None]:
        """Tells whether a quantifier must bind a predicate or must not; `None` if it may be either.

        The second argument is the answer for a predicate that no rule has.
        """
        return memoized(self._is_instance, 1 << 13)

    def _is_instance(self, predicate: str, default: bool | None) -> bool | None:
        if self.grammar.settings.framework.is_conjunction(predicate):
            return None
        return self.rule_graphs.is_instance(predicate, default)

    @cached_property
    def commonest_role(self) -> str:
        """The role that has the most weight in the rules."""
        edges = self.rule_graphs.edges
        is_role = edges.values[:, 2] != NO_TARGET
        weights = np.bincount(edges.values[is_role, 0], self.weights[edges.owners()[is_role]])
        return self.roles[weights.argmax()] if len(weights) else "link"

    @cached_property
    def entry_numbers(self) -> dict[str, int]:
        return dict(zip(self.entries, range(len(self.entries)), strict=True))

    @cached_property
    def label_numbers(self) -> dict[Label, int]:
        return numbered(self.labels)

    @cached_property
    def lexeme_weight(self) -> dict[str, float]:
        """The weight of all the rules for words that give each predicate."""
        return dict(zip(self.lexemes, self.lexeme_weights.tolist(), strict=True))

    @cached_property
    def production_weights(self) -> NDArray[np.float64]:
        rules = self.production_rules
        return np.bincount(rules.owners(), self.weights[rules.values], len(self.production_labels)).astype(np.float64)

    @cached_property
    def label_weights(self) -> NDArray[np.float64]:
        own = np.bincount(self.production_labels, self.production_weights, len(self.labels)).astype(np.float64)
        if not self.grammar.written:
            return own
        totals = self.grammar.written.label_totals  # Features do not divide a nonterminal's weight.
        names = [Label(written_name(label.name), label.rank) for label in self.labels]
        return np.array([totals[name] if weight else 0.0 for name, weight in zip(names, own, strict=True)])

    @cached_property
    def entry_weights(self) -> NDArray[np.float64]:
        productions = self.entry_steps.values[:, 1]
        weights = np.where(productions >= 0, self.production_weights[np.maximum(productions, 0)], 0)
        return np.bincount(self.entry_steps.owners(), weights, len(self.entries)).astype(np.float64)

    @cached_property
    def start_labels(self) -> Ints:
        return ints([number for number, label in enumerate(self.labels) if self.grammar.settings.is_start(label)])


def _string_side(rule: Rule, labels: dict[Label, int], settings: Settings) -> tuple[int | str, ...]:
    """Return label numbers and entries, with each run of words as one entry."""
    side: list[int | str] = []
    run: list[str] = []
    for symbol in rule.symbols:
        if isinstance(symbol, Word):
            run.append(symbol.text)
            side[len(side) - (len(run) > 1) :] = [words.key(" ".join(run))]
        else:
            side.append(labels[symbol.label] if isinstance(symbol, Nonterminal) else _entry(symbol, rule, settings))
            run = []
    return tuple(side)


class _Steps:
    """Splits productions into the chart's lexical, unary and binary steps."""

    def __init__(self, labels: int) -> None:
        self.size = labels
        self.inner: dict[str | tuple[int, int], int] = {}
        self.lexical: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self.unary: dict[int, list[tuple[int, int]]] = defaultdict(list)
        self.binary: dict[tuple[int, int], list[tuple[int, int]]] = defaultdict(list)

    def add(self, production: int, label: int, side: tuple[int | str, ...]) -> None:
        if len(side) == 1:
            (self.lexical[side[0]] if isinstance(side[0], str) else self.unary[side[0]]).append((label, production))
        elif side:
            left, *middle, right = (self._inner(symbol) if isinstance(symbol, str) else symbol for symbol in side)
            for symbol in middle:
                left = self._inner((left, symbol))
            self.binary[left, right].append((label, production))

    def _inner(self, source: str | tuple[int, int]) -> int:
        if source not in self.inner:
            self.inner[source] = self.size
            (self.lexical[source] if isinstance(source, str) else self.binary[source]).append((self.size, INNER))
            self.size += 1
        return self.inner[source]

    def add_unknown(self, labels: list[Label]) -> None:
        lexical = sorted({label for steps in self.lexical.values() for label, production in steps if production >= 0})
        for entry, rank in ((UNKNOWN_WORD, 1), (UNKNOWN_MARK, 0)):
            fitting = [label for label in lexical if labels[label].rank == rank] or range(len(labels))
            self.lexical[entry] = [(label, FALLBACK) for label in fitting]

    def binary_arrays(self) -> tuple[Ragged, Ints]:
        groups: list[list[tuple[int, int, int]]] = [[] for _ in range(self.size)]
        flat: list[tuple[int, int]] = []
        for (left, right), steps in self.binary.items():
            groups[left].append((right, len(flat), len(flat) + len(steps)))
            flat += steps
        return Ragged.of(groups, 3), ints(flat, 2)


def compile_grammar(grammar: Grammar) -> Tables:
    """Index a grammar for parsing. Its features, if it has any, are compiled away first."""
    grammar = without_features(grammar)
    rules = list(grammar.rules)
    heads = numbered(rule.label for rule in rules)
    labels = numbered(
        [*heads, *[child.label for rule in rules for child in rule.symbols if type(child) is Nonterminal]]
    )
    weights = np.array([rule.weight for rule in rules], dtype=np.float64)
    framework = grammar.settings.framework
    rule_words = RuleWords.of(RuleWord.of(rule, framework) if rule.is_lexical else None for rule in rules)
    productions = defaultdict(list)
    lexemes: dict[str, float] = defaultdict(float)
    for number in np.argsort(-weights, kind="stable").tolist():
        if (rule := rules[number]).weight > 0:
            productions[labels[rule.label], _string_side(rule, labels, grammar.settings)].append(number)
        if rule.is_lexical and isinstance(rule.symbols[0], Word):
            lexemes[(rule_words.get(number) or RuleWord.of(rule, framework)).lexeme] += rule.weight
    steps = _Steps(len(labels))
    for production, (label, side) in enumerate(productions):
        steps.add(production, label, side)
    steps.add_unknown(list(labels))
    return Tables(
        grammar,
        tuple(labels),
        tuple(sorted({edge.label for rule in rules for edge in rule.edges if len(edge.nodes) == 2})),
        weights,
        ints([label for label, _ in productions]),
        Ragged.of([[symbol for symbol in side if isinstance(symbol, int)] for _, side in productions]),
        Ragged.of(list(productions.values())),
        tuple(steps.lexical),
        Ragged.of(list(steps.lexical.values()), 2),
        *steps.binary_arrays(),
        Ragged.of([steps.unary[symbol] for symbol in range(steps.size)], 2),
        tuple(lexemes),
        np.array(list(lexemes.values()), dtype=np.float64),
        rule_words,
    )
