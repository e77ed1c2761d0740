"""The text of one `.shrg` file as statements: rules and directives as they are written, with their places.

    statement:  %directive (NAME | STRING | NAME=NAME)*
              | nonterminal -> part* [{ edge* }] [@ weight] [%from STRING (NAME=value)*]
    part:       nonterminal[?] | STRING[?] | (part* | part* ...)[?] | <shape [STRING [STRING]]>

Only between braces may a statement go on to another line.
"""

import re
from functools import partial
from typing import NamedTuple

from grammar_io.shrg.quoting import read_name, unquote
from grammar_io.shrg.scanner import (
    BLANK,
    NAME,
    NODES,
    PAIRS,
    QUOTED,
    STRING,
    Scanner,
    SyntaxMistake,
    node_names,
    pattern,
)
from grammar_io.shrg.writer import VERSION
from hrg.errors import FormatError, HrgError, LimitError
from hrg.grammar import Template, Word
from hrg.hypergraph import Edge, Properties
from hrg.text import forms, words

COLUMN = r"\{(\w[\w\x20-]*)\}"
"""A placeholder for a table's cell."""
HIGHEST_RANK = 100
_DEEPEST = 50
"""Groups within groups."""

_in_line = partial(pattern, space=r"[^\S\n]*+")
_NODE_LIST = rf"(?P<opening>\( {NODES} (?P<closing>\))?)"
_GROUP = r'\((?=[^()\n]*["|(\[])'
"""A parenthesis that cannot hold nodes."""
_QUESTION_MARK = r"""(?<=[")\]])\?(?=[\s"{}()|@%#]|\Z)(?! \([^()"|\[\n]*\))"""
"""One that begins no name."""
_LINE_END = r" (?:#.*+)?(?:\n|\Z)"

_START = _in_line(rf"{BLANK}(?P<directive>%[a-z]+)?")
_ARGUMENT = _in_line(rf" (?:({NAME}) = ({NAME})|({NAME}|{STRING}))")
_HEAD = _in_line(rf"(?P<name>{NAME})(?: {_NODE_LIST})?(?: {PAIRS})?(?P<arrow> ->)?")
_PART = _in_line(
    rf" (?:(?P<word>{STRING})|(?P<name>{NAME})(?: (?!{_GROUP}){_NODE_LIST})?(?: {PAIRS})?"
    rf"|(?P<template>< (?P<shape>{NAME}|{STRING}) (?P<ending>{STRING})? (?P<lemma>{STRING})? >?))"
    rf"(?P<optional>{_QUESTION_MARK})?"
)
_OPENING = _in_line(f" {_GROUP}")
_AFTER_ALTERNATIVE = _in_line(rf" (?:(\|)|\)({_QUESTION_MARK})?)")
_ENDING = _in_line(
    rf"(?: @ (?P<weight>[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|{COLUMN}))?"
    rf"(?P<table> %from\b (?P<path>{STRING})(?P<conditions>(?: {NAME} = (?:{NAME}|{STRING}))*+))?"
    rf"(?P<end>{_LINE_END})?"
)
_CONDITION = _in_line(rf"({NAME}) = ({NAME}|{STRING})")
_END_OF_LINE = _in_line(_LINE_END)
_GRAPH_SIDE = re.compile(
    rf"""[^\S\n]*+(?P<brace>\{{)(?:[^{{}}"`#-]++|{QUOTED}|#.*+|{COLUMN}|-(?!>))*+(?P<closing>[}}"`])?"""
)
"""However ill-formed its edges are. It is not closed if another rule begins first; a stray quote gets its own error."""
_BOLINAS = re.compile(r"^\S+\s*->\s*(?:\(|\S*\.\S*\s*:).*;", re.MULTILINE)


class WrittenNonterminal(NamedTuple):
    """A nonterminal, with the author's names for its nodes."""

    name: str
    nodes: tuple[str, ...] = ()
    features: Properties = ()


class Group(NamedTuple):
    """Alternatives on the string side."""

    alternatives: tuple[tuple["Part", ...], ...]


class OptionalPart(NamedTuple):
    part: "Part"


Part = WrittenNonterminal | Word | Template | Group | OptionalPart


class TableClause(NamedTuple):
    """`%from "FILE" column=value`."""

    path: str
    """With its quotes."""
    conditions: Properties
    start: int
    """The offset of the path."""


class WrittenRule(NamedTuple):
    """A rule before its shorthand and its table are expanded."""

    head: WrittenNonterminal
    parts: tuple[Part, ...]
    edges: tuple[Edge, ...]
    """With names in place of the numbers of their nodes."""
    weight: str | None
    table: TableClause | None
    source: str
    """Its text, up to the end of its weight or, if it has none, to the place for one."""
    start: int
    line: int

    @property
    def text(self) -> str:
        """On one line, without its comments and its table."""
        return re.sub(rf"({QUOTED})|(?:\s|#.*)+", lambda found: found[1] or " ", self.source)

    @property
    def unquoted_text(self) -> str:
        """Without its comments, quoted words and quoted names."""
        return re.sub(rf"{QUOTED}|#.*", " ", self.source)


class WrittenDirective(NamedTuple):
    name: str
    arguments: tuple[str | tuple[str, str], ...]
    """Names and words with any quotes that they have, and pairs."""
    start: int
    line: int


Statement = WrittenRule | WrittenDirective


class SourceFile(NamedTuple):
    """A file's text, and what messages call it."""

    name: str
    text: str

    def error(self, offset: int, message: str, kind: type[HrgError] = FormatError) -> HrgError:
        """Return an error that shows a place in the text."""
        start = self.text.rfind("\n", 0, offset) + 1
        first = max(start, offset - 79)
        shown = self.text[first : first + 120].partition("\n")[0].replace("\t", " ")
        line = self.text.count("\n", 0, offset) + 1
        return kind.at(f"{message}\n  {shown}\n  {'^':>{offset - first + 1}}", self.name, line, offset - start + 1)


class _StatementScanner(Scanner):
    def statements(self) -> list[Statement]:
        found: list[Statement] = []
        line, counted = 1, 0
        while (directive := self.expect(_START, "")["directive"]) or self.at < len(self.text):
            start = self.at - len(directive or "")
            line, counted = line + self.text.count("\n", counted, start), start
            found.append(self._directive(directive, start, line) if directive else self._rule(start, line))
        return found

    def _directive(self, name: str, start: int, line: int) -> WrittenDirective:
        arguments = self.repeat(_ARGUMENT, _argument)
        self.expect(_END_OF_LINE, "a name, a quoted word or the end of the line")
        return WrittenDirective(name, tuple(arguments), start, line)

    def _rule(self, start: int, line: int) -> WrittenRule:
        if (head := self.read(_HEAD, self._head)) is None:
            raise self.expected("a %directive or a rule like S(e) -> NP(x) VP(e)")
        parts = self._parts(0)
        edges = self.read(_GRAPH_SIDE, self._graph_side)
        ending = self.expect(_ENDING, "")
        if ending["end"] is None:
            raise self._bad_ending(edges is not None or bool(ending[0]))
        table, end = None, ending.end("weight") if ending["weight"] else ending.start()
        if ending["table"]:
            pairs = ((read_name(name), read_name(value)) for name, value in _CONDITION.findall(ending["conditions"]))
            table = TableClause(ending["path"], tuple(pairs), ending.start("path"))
        return WrittenRule(head, parts, edges or (), ending["weight"], table, self.text[start:end], start, line)

    def _head(self, found: re.Match[str]) -> WrittenNonterminal:
        self.at = found.start("arrow") if found["arrow"] else self.at
        head = self._nonterminal(found)
        self.expect(_in_line(" ->"), "'->'")
        return head

    def _bad_ending(self, is_past_parts: bool) -> SyntaxMistake:
        if self.accept(_in_line(" @")):
            return self.expected("one weight after '@', a number or a {column}")
        if self.accept(_in_line(r" %from\b")):
            return self.expected("a file's name in double quotes")
        if is_past_parts:
            return self.expected("the end of the line")
        if self.accept(_in_line(r"(?= \()")):
            return self.expected("a group that holds a quoted word or '|'")
        return self.expected("a nonterminal, a quoted word, '{', '@' or the end of the line")

    def _parts(self, depth: int) -> tuple[Part, ...]:
        """Read a string side, or one alternative of a group."""
        parts = self.repeat(_PART, self._part)
        while self.accept(_OPENING):
            parts += [self._group(depth + 1), *self.repeat(_PART, self._part)]
        return tuple(parts)

    def _group(self, depth: int) -> Part:
        if depth > _DEEPEST:
            raise LimitError(f"these groups are nested past the limit of {_DEEPEST}")
        alternatives = []
        while True:
            alternatives.append(self._parts(depth))
            is_bar, is_optional = self.expect(_AFTER_ALTERNATIVE, "'|' or ')'").groups()
            if not is_bar:
                return OptionalPart(Group(tuple(alternatives))) if is_optional else Group(tuple(alternatives))

    def _part(self, found: re.Match[str]) -> Part:
        if found["template"]:
            return self._template(found)
        if found["word"] and not words.key(unquote(found["word"])):
            raise SyntaxMistake("a quoted word cannot be empty", self.text, found.start("word"))
        part = Word(unquote(found["word"])) if found["word"] else self._nonterminal(found)
        return OptionalPart(part) if found["optional"] else part

    def _nonterminal(self, found: re.Match[str]) -> WrittenNonterminal:
        if found["opening"] and not found["closing"]:
            self.at = found.end("opening")
            raise self.unclosed_nodes()
        features = self.pairs(found["pairs"])
        if len(dict(features)) < len(features):
            twice = next(name for place, (name, _) in enumerate(features) if name in dict(features[:place]))
            raise SyntaxMistake(f"the feature {twice} is given twice", self.text, found.start("pairs"))
        self._check_rank(len(nodes := node_names(found["nodes"])), found)
        return WrittenNonterminal(read_name(found["name"]), nodes, features)

    def _template(self, found: re.Match[str]) -> Template:
        shape, ending, at = found["shape"], unquote(found["ending"] or '""'), found.start("shape")
        if not found["template"].endswith(">"):
            raise self.expected("'>' or a quoted ending")
        if shape not in (words.WORD, words.ANY, forms.FORM) and not shape.startswith('"'):
            message = f'expected {words.WORD}, {words.ANY}, {forms.FORM} or a quoted shape such as "Xx"'
            raise SyntaxMistake(message, self.text, at)
        if shape == forms.FORM and not words.key(ending):
            raise SyntaxMistake('expected a word or a pattern after form, as in <form "di{1}" "{1}">', self.text, at)
        return Template(read_name(shape), ending, unquote(found["lemma"] or '""'))

    def _graph_side(self, found: re.Match[str]) -> tuple[Edge, ...]:
        self.at = found.end("brace")
        if not found["closing"]:
            raise SyntaxMistake("this '{' is never closed: expected '}'", self.text, self.at - 1)
        edges = self.edges()
        if any(span for _, span in edges):
            raise SyntaxMistake(
                "a rule's edges take their spans from its words: leave out <…>", self.text, found.end("brace")
            )
        self._check_rank(max([len(edge.nodes) for edge, _ in edges], default=0), found)
        return tuple([edge for edge, _ in edges])

    def _check_rank(self, rank: int, found: re.Match[str]) -> None:
        if rank > HIGHEST_RANK:
            raise SyntaxMistake(f"a rank of {rank} is past the limit of {HIGHEST_RANK}", self.text, found.start())


def _argument(found: re.Match[str]) -> str | tuple[str, str]:
    return found[3] or (read_name(found[1]), read_name(found[2]))


def read_statements(file: SourceFile) -> list[Statement]:
    """Return a file's statements. Raises `FormatError`, which says where and what was expected, for bad syntax."""
    newer = re.search(r"^%format[ \t]+(\d{1,9})\b", file.text, re.MULTILINE)
    if newer and int(newer[1]) > VERSION:
        raise FormatError(
            f"{file.name} is in .shrg format {newer[1]}, but this release reads up to {VERSION}: upgrade hrgkit"
        )
    scanner = _StatementScanner(file.text)
    try:
        return scanner.statements()
    except SyntaxMistake as error:
        if _BOLINAS.search(file.text):
            advice = f"use hrg convert {file.name} --from bolinas"
            raise FormatError(f"{file.name} looks like a Bolinas grammar: {advice}") from error
        raise file.error(error.offset, str(error)) from error
    except LimitError as error:
        raise file.error(scanner.at, str(error), LimitError) from error
