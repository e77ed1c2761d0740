"""The upgrade step for grammars of formats 1 and 2. A file that names no format is of format 1."""

from typing import Any

import attrs

from grammar_io.languages import upgraded_tokenizer
from grammar_io.shrg.statements import OptionalPart, Part, Statement, WrittenNonterminal, WrittenRule
from hrg.grammar import Settings

_QUESTION_MARK = WrittenNonterminal("?")


def upgraded_statements(statements: list[Statement], version: int) -> list[Statement]:
    """Return one file's statements as today's format would have them."""
    if version == 1 and _QUESTION_MARK in {each[0] for each in statements}:
        statements = [_without_optional(each) if isinstance(each, WrittenRule) else each for each in statements]
    return [_with_todays_cleaners(each) if each[0] == "%clean" and version < 3 else each for each in statements]


def upgraded_settings(settings: Settings, version: int) -> Settings:
    """Before format 3, the tokenizer's tables for English were built in."""
    if version >= 3:
        return settings
    return attrs.evolve(settings, tokenizer=upgraded_tokenizer(attrs.asdict(settings.tokenizer)))


def _without_optional(rule: WrittenRule) -> WrittenRule:
    """In format 1, `?` is a name like any other. It stays one in a file that has a rule for it."""
    parts: list[Part] = []
    for part in rule.parts:
        parts += [part.part, _QUESTION_MARK] if isinstance(part, OptionalPart) else [part]
    return rule._replace(parts=tuple(parts))


def _with_todays_cleaners(directive: Any) -> Any:
    return directive._replace(
        arguments=tuple("characters" if each == "english" else each for each in directive.arguments)
    )
