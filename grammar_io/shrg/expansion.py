"""From a rule as written to the rules that it stands for: one for each alternative, and each row of its table."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from grammar_io.shrg.lexicon_table import LexiconTable
from grammar_io.shrg.quoting import name_text, quote
from grammar_io.shrg.statements import COLUMN, Group, OptionalPart, Part, WrittenNonterminal, WrittenRule
from grammar_io.spreadsheets import Row
from hrg.canonical import numbering
from hrg.errors import FormatError, GrammarError, LimitError
from hrg.grammar import PLACEHOLDER, Nonterminal, Origin, Rule, Template, Word
from hrg.hypergraph import Edge, Properties
from hrg.text import words

MOST_EDGES = 500
"""In one rule, nonterminals and words included."""
MOST_ALTERNATIVES = 5000
"""The string sides that one rule's shorthand stands for."""

_COLUMN = re.compile(COLUMN)
_STRAY = re.compile(rf"(?!{PLACEHOLDER.pattern})\{{(\w[\w -]*)\}}")
_FILLABLE = re.compile(r'"\{(?P<word>\w[\w -]*)\}"|\{(?P<name>\w[\w -]*)\}')

Side = tuple[WrittenNonterminal | Word | Template, ...]


class Expansion(NamedTuple):
    """One of the rules that a written rule stands for, with the author's names for its nodes."""

    head: WrittenNonterminal
    side: Side
    edges: tuple[Edge, ...]

    def rule(self, weight: float, origin: Origin | None) -> Rule:
        """Return the rule. Raises `GrammarError` if it is ill-formed."""
        head, side, edges = self
        if len(side) + len(edges) > MOST_EDGES:
            raise GrammarError(f"this rule is past the limit of {MOST_EDGES} edges and symbols")
        symbols: Any = [Nonterminal._make(part[:2]) if type(part) is WrittenNonterminal else part for part in side]
        features = [head.features, *[part.features for part in side if type(part) is WrittenNonterminal]]
        external: Any = head.nodes
        return Rule.of(head.name, external, symbols, edges, weight, features=features, origin=origin)

    def node_names(self) -> dict[int, str]:
        """Return what the author calls each node of the rule."""
        fixed = [
            name for part in (self.head, *self.side) if isinstance(part, WrittenNonterminal) for name in part.nodes
        ]
        names = dict.fromkeys([*fixed, *(name for edge in self.edges for name in edge.nodes)])
        numbers: dict[Any, int] = {name: number for number, name in enumerate(names)}
        canonical = numbering(
            numbers.values(), [edge.moved(numbers) for edge in self.edges], map(numbers.__getitem__, fixed)
        )
        return {canonical[number]: name for name, number in numbers.items()}


def string_sides(written: WrittenRule) -> list[Side]:
    """Return each different string side. Raises `GrammarError` if one is empty, and `LimitError` for too many."""
    parts: Any = written.parts
    sides = [parts] if {Group, OptionalPart}.isdisjoint(map(type, parts)) else _sides(parts)
    if len(sides) > 1 and () in sides:
        raise GrammarError("this rule could match nothing: leave one part that is not optional")
    return sides


def _sides(parts: Sequence[Part]) -> list[Side]:
    sides: list[Side] = [()]
    for part in parts:
        if isinstance(part, OptionalPart):
            ends = [*_sides([part.part]), ()]
        elif isinstance(part, Group):
            ends = [side for alternative in part.alternatives for side in _sides(alternative)]
        else:
            ends = [(part,)]
        if len(sides) * len(ends) > MOST_ALTERNATIVES:
            raise LimitError(f"this rule is past the limit of {MOST_ALTERNATIVES:,} alternatives: split it")
        sides = [(*side, *end) for side in sides for end in ends]
        if len(ends) > 1:
            sides = distinct(sides)
    return sides


def distinct(sides: list[Side]) -> list[Side]:
    """Keep the first of the sides that match the same words."""
    if len(sides) == 1:
        return sides
    firsts: dict[object, Side] = {}
    for side in sides:
        key: list[object] = []
        for is_word, run in groupby(side, lambda part: isinstance(part, Word)):
            parts = tuple(run)
            key.append(words.key(" ".join(word.text for word in parts if isinstance(word, Word))) if is_word else parts)
        firsts.setdefault(tuple(key), side)
    return list(firsts.values())


def stray_column(written: WrittenRule) -> str | None:
    """Return a placeholder that only a table could fill. Within quotes, braces may be meant as they stand."""
    found = _STRAY.search(written.source) and _STRAY.search(written.unquoted_text)
    return found[1] if found else None


class _EmptyCell(Exception):
    """A row lacks what the rule cannot do without."""


class RowFiller:
    """Fills a written rule from the rows of its table."""

    def __init__(self, written: WrittenRule, table: LexiconTable) -> None:
        """Raises `GrammarError` if the table lacks a column."""
        assert written.table
        self._written, self._table, self.sides = written, table, string_sides(written)
        self._text = written.text
        self._places = {name: place for name in _COLUMN.findall(self._text) if (place := table.place(name)) is not None}
        for name in (*_STRAY.findall(self._text), *(name for name, _ in written.table.conditions)):
            if table.place(name) is None:
                has = ", ".join(filter(None, table.header.cells))
                raise GrammarError(f"{table.file.name} has no column {name}: its line {table.header.line} names {has}")
        self.conditions = [(table.place(name) or 0, value.casefold()) for name, value in written.table.conditions]
        weight = _COLUMN.fullmatch(written.weight or "")
        self.weight_place = table.place(weight[1]) if weight else None

    def takes(self, row: Row) -> bool:
        """Whether a row meets the rule's conditions."""
        return all(row.cells[place].casefold() == value for place, value in self.conditions)

    def empty_columns(self, row: Row) -> list[str]:
        """Return the columns that the rule names, and that are empty in a row."""
        return [name for name, place in self._places.items() if not words.key(row.cells[place])]

    def weight(self, row: Row) -> float:
        if self.weight_place is None:
            return float(self._written.weight or 1)
        cell = row.cells[self.weight_place]
        try:
            return float((cell.replace(",", ".") if self._table.separator == ";" else cell) or 1)
        except ValueError:
            raise FormatError.at(f"expected a weight, but found {cell!r}", self._table.file.name, row.line) from None

    def text(self, row: Row) -> str:
        """Return the rule's text, with the row's cells in it."""

        def shown(found: re.Match[str]) -> str:
            if (place := self._places.get(found["word"] or found["name"])) is None:
                return found[0]
            return quote(row.cells[place]) if found["word"] else row.cells[place] and name_text(row.cells[place])

        return re.sub(r"[^\s\[]+=(?=[\s,\]]) ?", "", _FILLABLE.sub(shown, self._text))

    def expansions(self, row: Row) -> list[Expansion]:
        """An empty cell leaves a feature or property out. Anywhere else, it leaves the whole alternative out."""

        def cell(found: re.Match[str]) -> str:
            if (place := self._places.get(found[1])) is None:
                return found[0]
            if not words.key(row.cells[place]):
                raise _EmptyCell
            return row.cells[place]

        def fill(text: str) -> str:
            return _COLUMN.sub(cell, text) if "{" in text else text

        sides = []
        for side in self.sides:
            try:
                sides.append(tuple([_filled_part(part, fill) for part in side]))
            except _EmptyCell:
                continue
        try:
            head, edges = _filled_part(self._written.head, fill), [_filled_edge(e, fill) for e in self._written.edges]
        except _EmptyCell:
            return []
        return [Expansion(head, side, tuple(edges)) for side in distinct(sides)]


def _filled_part(part: Any, fill: Callable[[str], str]) -> Any:
    if isinstance(part, WrittenNonterminal):
        return WrittenNonterminal(fill(part.name), part.nodes, _filled_pairs(part.features, fill))
    return Word(fill(part.text)) if isinstance(part, Word) else part


def _filled_edge(edge: Edge, fill: Callable[[str], str]) -> Edge:
    constant = edge.constant and fill(edge.constant)
    return Edge(fill(edge.label), edge.nodes, constant, _filled_pairs(edge.properties, fill), edge.aligned)


def _filled_pairs(pairs: Properties, fill: Callable[[str], str]) -> Properties:
    filled = []
    for name, value in pairs:
        try:
            filled.append((fill(name), fill(value)))
        except _EmptyCell:
            continue
    return tuple(filled)
