"""What is in a grammar."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import attrs
import numpy as np

from grammar_io.drawing import figures, pages
from grammar_io.drawing.readings import place_text
from grammar_io.files import DEFAULT_ENCODING
from grammar_io.shrg.writer import rule_text, shown_text
from hrg.compiled.tables import Tables, compile_grammar, template_entry
from hrg.diagnosis import checks
from hrg.errors import UsageError
from hrg.grammar import Grammar, Rule, Word
from hrg.text import words
from hrgkit.options import find_source
from hrgkit.runtime.loading import load_tables
from hrgkit.workbench.drawing import Picture

if TYPE_CHECKING:
    from grammar_io.shrg.source import Source

_CHECKED_ON_PAGE = 5000
"""A larger grammar's page has no line numbers and problems, which need the file to be read afresh."""


def summarize(tables: Tables) -> dict[str, Any]:
    """Count rules by kind, and phrasal rules and their uses by rank, as the paper's Table 3 does.

    Only arrays are read, since it takes seconds to unpack a model's rules.
    """
    weights = tables.weights
    if tables.grammar.written or not weights.all():  # Tables have each rule once only if it is plain and has weight.
        grammar = tables.grammar.as_written
        weights = np.array([rule.weight for rule in grammar.rules])
        plain = tuple(attrs.evolve(rule, features=(), weight=1) for rule in grammar.rules)
        tables = compile_grammar(Grammar(plain, grammar.settings))
    productions = tables.entry_steps.values[:, 1]
    kinds = np.zeros(len(tables.production_labels), int)
    is_template = np.array([entry.startswith(template_entry()) for entry in tables.entries])
    kinds[productions[productions >= 0]] = 1 + is_template[tables.entry_steps.owners()[productions >= 0]]
    owners = tables.production_rules.owners()
    is_phrasal = kinds[owners] == 0
    ranks = np.array([label.rank for label in tables.labels])[tables.production_labels[owners[is_phrasal]]]
    rules, totals = np.bincount(ranks), np.bincount(ranks, weights[tables.production_rules.values[is_phrasal]])
    return {
        "rules": len(weights),
        **dict(zip(("phrasal", "lexical", "templates"), np.bincount(kinds[owners], minlength=3).tolist(), strict=True)),
        "nonterminals": len(set(tables.production_labels.tolist())),
        "productions": int((kinds == 0).sum()),
        "by_rank": {rank: {"rules": n, "weight": totals.item(rank)} for rank, n in enumerate(rules.tolist()) if n},
    }


class Finding(NamedTuple):
    """A likely mistake in a grammar."""

    file: str
    line: int
    kind: checks.Kind | Literal["row"]
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


def findings(source: "Source", problems: Sequence[checks.Problem]) -> list[Finding]:
    """Place problems at their lines. One that many alternatives or rows of a written rule have is reported once."""
    rows: dict[tuple[str, int], set[str]] = defaultdict(set)
    for origin in map(source.origin, range(len(source.grammar.rules))):
        rows[origin.file, origin.line].add(origin.row)
    found: dict[Finding, dict[str, None]] = defaultdict(dict)
    for rule, kind, message in problems:
        origin = source.origin(rule)
        found[Finding(origin.file, origin.line, kind, message)][origin.row] = None
    placed = []
    for finding, (first, *others) in found.items():
        if finding.kind not in ("unreachable", "unproductive") and len(others) + 1 < len(rows[finding[:2]]):
            where = f"{first} and {len(others):,} more rows" if others else first
            finding = finding._replace(message=f"with {where}, {finding.message}")
        placed.append(finding)
    return placed + [Finding(file, line, "row", message) for file, line, message in source.doubtful_rows()]


def check_grammar(path: str | PathLike[str], *, encoding: str = DEFAULT_ENCODING) -> list[Finding]:
    """Return the likely mistakes in a `.shrg` file, by line. Bad syntax raises `FormatError`."""
    return GrammarFile(path, encoding).findings()


class GrammarFile:
    """A grammar, with its author's text where that is wanted. Rules are named by their places in it."""

    def __init__(self, path: str | PathLike[str], encoding: str = DEFAULT_ENCODING) -> None:
        self._name, self._path, self._encoding = str(path), find_source(path), encoding

    @cached_property
    def tables(self) -> Tables:
        return load_tables(self._path, self._encoding)

    @property
    def grammar(self) -> Grammar:
        return self.tables.grammar.as_written

    @cached_property
    def _source(self) -> "Source":
        from grammar_io.shrg.source import Source

        if self._path.is_dir():
            raise UsageError(f"{self._name} is a folder: --check takes a .shrg file")
        return Source.load(self._path, self._encoding)

    @cached_property
    def _problems(self) -> list[checks.Problem]:
        return checks.check(self._source.grammar, self._source.node_names)

    def findings(self) -> list[Finding]:
        return findings(self._source, self._problems)

    def find(self, query: str) -> list[int]:
        """Return the rules that have `query` as their head, a word or an edge's label, heaviest first."""
        key = words.key(query)
        found = [
            (-rule.weight, number)
            for number, rule in enumerate(self.grammar.rules)
            if query in (rule.name, str(rule.label))
            or any(edge.label == query for edge in rule.edges)
            or any(isinstance(symbol, Word) and words.key(symbol.text) == key for symbol in rule.symbols)
        ]
        return [number for _, number in sorted(found)]

    def listing(self, numbers: Sequence[int]) -> list[str]:
        """Return the text of some rules: as written and with their places, where those are known."""
        rules = (self.grammar.rules[number] for number in numbers)
        lines = [f"{rule.origin.text}  # {rule.origin.place}" if rule.origin else rule_text(rule) for rule in rules]
        return list(dict.fromkeys(lines)) if self.grammar.rules[0].origin else lines

    @property
    def _as_written(self) -> bool:
        return len(self.grammar.rules) <= _CHECKED_ON_PAGE and not self._path.is_dir()

    def _shown(self, number: int) -> tuple[Rule, dict[int, str], str]:
        rule = self.grammar.rules[number]
        if self._as_written:
            return rule, self._source.node_names(number), self._source.origin(number).text
        return rule, figures.letters(rule), shown_text(rule)

    def picture(self, numbers: Sequence[int]) -> Picture:
        figures.check_count(len(numbers))
        return Picture(tuple([figures.rule_figure(*self._shown(number)) for number in numbers]))

    def page(self, numbers: Sequence[int]) -> str:
        """Return a page of some rules: in the order given if all can be drawn, and else heaviest first."""
        rules = list(self.grammar.rules)
        scores = self.grammar.log_probabilities
        firsts: dict[object, int] = {}
        card_of = {number: firsts.setdefault(rules[number].origin or number, number) for number in numbers}
        chances: dict[int, float] = defaultdict(float)
        for number, card in card_of.items():  # The alternatives of one piece of shorthand share a card.
            chances[card] += math.exp(scores[number])
        numbers = list(chances)
        if len(numbers) > pages.MOST_DRAWN:
            numbers.sort(key=lambda number: -rules[number].weight)
        problems: dict[int, dict[str, None]] = defaultdict(dict)
        for problem in self._problems if self._as_written else ():
            problems[card_of.get(problem.rule, -1)][problem.message] = None
        cards = []
        for number in numbers[: pages.MOST_DRAWN]:
            rule, names, text = self._shown(number)
            origin = self._source.origin(number) if self._as_written else rule.origin
            figure = figures.rule_figure(rule, names)
            cards.append(pages.Card(text, place_text(origin), chances[number], figure, list(problems[number])))
        others = [shown_text(rules[number]) for number in numbers[pages.MOST_DRAWN : pages.MOST_LISTED]]
        summary = {"rules": len(numbers), "nonterminals": len({rules[number].label for number in numbers})}
        return pages.rules_page(self._path.name, summary, cards, others)
