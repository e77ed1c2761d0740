"""Reading `.shrg` grammars, with the files that they include and their lexicon tables."""

from collections.abc import Callable, Hashable
from pathlib import Path
from typing import NamedTuple

import attrs

from grammar_io.files import DEFAULT_ENCODING
from grammar_io.shrg import expansion
from grammar_io.shrg.directives import DIRECTIVES
from grammar_io.shrg.expansion import Expansion, RowFiller
from grammar_io.shrg.folders import Disk, Folder, Texts, read_grammar_text
from grammar_io.shrg.lexicon_table import LexiconTable
from grammar_io.shrg.quoting import unquote
from grammar_io.shrg.statements import (
    Group,
    OptionalPart,
    SourceFile,
    Statement,
    WrittenDirective,
    WrittenRule,
    read_statements,
)
from grammar_io.shrg.upgrade import upgraded_settings, upgraded_statements
from grammar_io.shrg.writer import VERSION
from grammar_io.spreadsheets import Row
from hrg.errors import FormatError, GrammarError, LimitError
from hrg.grammar import Grammar, Origin, Rule, Settings
from hrg.hypergraph import Edge

MOST_RULES = 500_000
"""What shorthand and tables may add to a grammar."""
_DEEPEST = 50
"""Files that include each other."""
_KNOWN = ", ".join(["%format", "%include", *DIRECTIVES])


class RuleSource(NamedTuple):
    """Where a rule of the grammar comes from."""

    file: SourceFile
    written: WrittenRule
    expansion: Expansion
    table: LexiconTable | None = None
    row: Row | None = None
    weight_place: int | None = None
    """The column of its weight, if the table has that."""


class Reference(NamedTuple):
    """A path in one file that leads to another."""

    file: SourceFile
    path: str
    """As it is written."""
    start: int
    target: SourceFile


class LocatedGrammar(NamedTuple):
    """A grammar, and all that is known of its text."""

    grammar: Grammar
    places: list[RuleSource]
    """Of each rule, if the rules have their origins."""
    files: list[SourceFile]
    """The grammar's own file first."""
    references: list[Reference]


def load(path: Path, encoding: str = DEFAULT_ENCODING) -> Grammar:
    """Read a `.shrg` file, and those that it names. Raises `FormatError`, with the place, if one is ill-formed."""
    return locate(read_grammar_text(path, encoding), str(path), Disk(encoding)).grammar


def loads(text: str, name: str = "<text>", folder: Folder | None = None) -> Grammar:
    """Read a grammar from its text. `name` stands for it in messages. It may name only the files of `folder`."""
    return locate(text, name, folder).grammar


def locate(text: str, name: str = "<text>", folder: Folder | None = None, *, origins: bool = False) -> LocatedGrammar:
    """Read a grammar as `loads` does. With `origins`, even the rules of format 1 know where they were written."""
    return _Reader(folder or Texts(), origins).read(SourceFile(name, text.replace("\r\n", "\n")))


class _Reader:
    def __init__(self, folder: Folder, origins: bool) -> None:
        self._folder, self._origins = folder, origins
        self._files: dict[Hashable, SourceFile] = {}
        self._tables: dict[SourceFile, LexiconTable] = {}
        self._references: list[Reference] = []
        self._included: set[SourceFile] = set()
        self._rules: list[Rule] = []
        self._places: list[RuleSource] = []
        self._added = 0
        self._version = 1
        """The newest format that any of the files names."""
        self._settings = Settings("")
        self._given: dict[str, tuple[SourceFile, WrittenDirective]] = {}

    def read(self, main: SourceFile) -> LocatedGrammar:
        self._files[self._folder.identity(main.name)] = main
        self._read_file([main])
        if not self._rules:
            raise FormatError(f"{main.name} has no rules")
        settings = upgraded_settings(self._settings, self._version)
        if "%start" not in self._given:
            own = (rule for rule, place in zip(self._rules, self._places, strict=False) if place.file is main)
            if not (first := next(own, None)):
                raise FormatError(f"{main.name} has no rule of its own, so it must name its start symbol with %start")
            settings = attrs.evolve(settings, start=first.name)
        elif not any(settings.is_start(rule.label) for rule in self._rules):
            raise main.error(self._given["%start"][1].start, "no rule has this start symbol on its left")
        if normal := settings.framework.normal_edge:
            self._normalise(normal)
        grammar = Grammar(tuple(self._rules), settings)
        if grammar.is_synchronous and (empty := next((p for p in self._places if not p.expansion.side), None)):
            message = "expected a word or a nonterminal after '->', since the grammar has words"
            raise empty.file.error(empty.written.start, message)
        return LocatedGrammar(grammar, self._places, list(self._files.values()), self._references)

    def _normalise(self, normal: Callable[[Edge], Edge]) -> None:
        for number, (rule, place) in enumerate(zip(self._rules, self._places, strict=True)):
            if (edges := tuple(map(normal, place.expansion.edges))) != place.expansion.edges:
                self._places[number] = place = place._replace(expansion=place.expansion._replace(edges=edges))
                self._rules[number] = place.expansion.rule(rule.weight, rule.origin)

    def _read_file(self, chain: list[SourceFile]) -> None:
        """Read the last of a `chain` of files, each of which includes the next."""
        file = chain[-1]
        self._included.add(file)
        version = _version(file, statements := read_statements(file))
        statements, self._version = upgraded_statements(statements, version), max(self._version, version)
        self._origins = self._origins or _is_shown_as_written(statements)
        given: dict[str, WrittenDirective] = {}
        for statement in statements:
            if isinstance(statement, WrittenRule):
                self._add_rules(file, statement)
                continue
            name, _, start, _ = statement
            repeats = name == "%include" or (name in DIRECTIVES and DIRECTIVES[name].repeats)
            if given.setdefault(name, statement) is not statement and not repeats:
                raise file.error(start, f"{name} is already given on line {given[name].line}")
            if name == "%include":
                self._include(chain, statement)
            elif name != "%format" and (name != "%start" or len(chain) == 1):
                self._apply(file, statement)

    def _apply(self, file: SourceFile, directive: WrittenDirective) -> None:
        name, arguments, start, _ = directive
        if not (row := DIRECTIVES.get(name)):
            hint = "; %from stands at the end of its rule's last line" if name == "%from" else ""
            raise file.error(start, f"expected one of {_KNOWN}{hint}")
        try:
            settings = row.read(self._settings, *arguments)
        except GrammarError as error:
            raise file.error(start, str(error)) from error
        except (TypeError, ValueError, AttributeError) as error:
            raise file.error(start, f"expected {name} {row.usage}") from error
        other, first = self._given.setdefault(name, (file, directive))
        if first is not directive and not row.repeats and settings != self._settings:
            raise file.error(start, f"{other.name}:{first.line} gives {name} another value")
        self._settings = settings

    def _open(self, file: SourceFile, path: str, start: int) -> SourceFile:
        name = self._folder.name(file.name, unquote(path))
        try:
            identity = self._folder.identity(name)
            if identity not in self._files:
                self._files[identity] = SourceFile(name, self._folder.read(name))
        except FormatError as error:
            raise file.error(start, str(error)) from error
        except OSError as error:
            raise file.error(start, f"cannot read {name}: {error.strerror}") from error
        self._references.append(Reference(file, path, start, self._files[identity]))
        return self._files[identity]

    def _include(self, chain: list[SourceFile], directive: WrittenDirective) -> None:
        file, (_, arguments, start, _) = chain[-1], directive
        if len(arguments) != 1 or not isinstance(path := arguments[0], str) or not path.startswith('"'):
            raise file.error(start, 'expected %include "FILE"')
        target = self._open(file, path, start := file.text.index(path, start))
        if target in chain:
            cycle = " -> ".join(each.name for each in (*chain[chain.index(target) :], target))
            raise file.error(start, f"these files include each other in a cycle: {cycle}")
        if len(chain) >= _DEEPEST:
            raise file.error(start, f"files are included past the limit of {_DEEPEST} deep", LimitError)
        if target not in self._included:
            self._read_file([*chain, target])

    def _add_rules(self, file: SourceFile, written: WrittenRule) -> None:
        try:
            (self._add_rows if written.table else self._add_alternatives)(file, written)
        except GrammarError as error:
            raise file.error(written.start, str(error)) from error
        except LimitError as error:
            raise file.error(written.start, str(error), LimitError) from error

    def _count(self, rules: int) -> None:
        self._added += rules - 1
        if self._added > MOST_RULES:
            raise LimitError(f"shorthand and tables expand the grammar past the limit of {MOST_RULES:,} rules")

    def _add_alternatives(self, file: SourceFile, written: WrittenRule) -> None:
        if column := expansion.stray_column(written):
            raise GrammarError(f'{{{column}}} needs a table: end the rule with %from "FILE"')
        sides = expansion.string_sides(written)
        self._count(len(sides))
        origin = Origin(file.name, written.line, written.text) if self._origins else None
        for side in sides:
            each = Expansion(written.head, side, written.edges)
            self._rules.append(each.rule(float(written.weight or 1), origin))
            if self._origins or not side or not self._places:  # Of a large extracted grammar, only these are needed.
                self._places.append(RuleSource(file, written, each))

    def _add_rows(self, file: SourceFile, written: WrittenRule) -> None:
        """Rows that give the same rule give it once, unless each has a weight."""
        assert written.table
        source = self._open(file, written.table.path, written.table.start)
        table = self._tables.get(source) or self._tables.setdefault(source, LexiconTable(source))
        filler = RowFiller(written, table)
        rows, weighted = list(filter(filler.takes, table.rows)), filler.weight_place is not None
        self._count(len(rows) * len(filler.sides))
        seen: set[Expansion] = set()
        for row in rows:
            origin = Origin(file.name, written.line, filler.text(row), f"{table.file.name}:{row.line}", weighted)
            for each in filler.expansions(row):
                if weighted or each not in seen:
                    seen.add(each)
                    self._rules.append(each.rule(filler.weight(row), origin))
                    self._places.append(RuleSource(file, written, each, table, row, filler.weight_place))
        if not seen:
            raise GrammarError(f"no row of {table.file.name} meets this rule's conditions and fills its columns")


def _is_shown_as_written(statements: list[Statement]) -> bool:
    """Whether a file has what `hrg extract` never writes, so that its rules are best shown in their author's words."""
    rules = [each for each in statements if isinstance(each, WrittenRule)]
    directives = {each[:2] for each in statements if isinstance(each, WrittenDirective)}
    parts = {part for rule in rules for part in (rule.head, *rule.parts)}
    return (
        any(name == "%include" or (name, *arguments) == ("%graph", "amr") for name, arguments in directives)
        or any(rule.table for rule in rules)
        or any(isinstance(part, Group | OptionalPart) or getattr(part, "features", ()) for part in parts)
    )


def _version(file: SourceFile, statements: list[Statement]) -> int:
    """Return the format that a file names, or else 1."""
    named = next((each for each in statements if each[0] == "%format"), None)
    if named and named[1] not in [(str(version),) for version in range(1, VERSION + 1)]:
        raise file.error(named.start, f"expected %format N, from 1 to {VERSION}")
    return int(str(named[1][0])) if named else 1
