"""Tokens with exact character offsets. The tokenizer splits finely; the parser joins tokens into leaves."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import count, pairwise, takewhile
from typing import NamedTuple

import attrs
import regex

from hrg.errors import GrammarError, LimitError
from hrg.text.cleaning import CLEANERS, cleaned
from hrg.text.rewriting import JOINT, Edit

UNSPACED_SCRIPTS = {
    "Han": "某",
    "Hiragana": "あ",
    "Katakana": "ア",
    "Thai": "ก",
    "Lao": "ກ",
    "Khmer": "ក",
    "Myanmar": "က",
}
"""Each with a letter for made-up words."""
UNSPACED = "".join(rf"\p{{{name}}}" for name in UNSPACED_SCRIPTS) + "ー"
"""Scripts written without spaces: each character is a token."""
LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}_]--[{UNSPACED}]]"


def _token_pattern(letter: str, word: str, alphabetic: str, other: str) -> str:
    """Return the pattern of a token, given those of a word's character, its first, a letter, and any other token."""
    clitic = rf"(?i:s|d|m|re|ve|ll)(?!{letter})"
    return rf"""
      [A-Za-z]++ (?=[ ,])  # The usual case, which the last but two would find as well.
    | (?:(?:https?|ftp)://|www\.) [^\s<>"”\0]* [\w/]
    | {letter}[\w.+-]{{0,63}} @ [\w-]+ (?:\.[\w-]+)+
    | \d{{1,3}} [ ] \d{{1,2}}/\d{{1,2}} (?![\w/])
    | \d+ (?:[.,:/]\d+)+ {letter}*
    | (?<![\w.]) \.\d+
    | [A-Za-z] (?:\.[A-Za-z])+ (?!{letter})
    | (?<=\S) ['’] {clitic}
    | {word} {letter}+ (?: ['’] (?!{clitic}) {alphabetic}{letter}* )*
    | -{{2,}} | \.(?:[ ]?\.){{2}} | `` | ''
    | {other}
    """


_TOKEN = regex.compile(
    _token_pattern(LETTER, r"(?=\P{M})", r"\p{L}", r"(?![\s\p{Cc}\p{Cf}]) \X"), regex.VERBOSE | regex.V1
)
_ASCII_TOKEN = re.compile("(?=[!-~])(?:" + _token_pattern(r"\w", "", "[A-Za-z]", ".") + ")", re.VERBOSE | re.ASCII)
"""The same tokens in ASCII text, several times as fast."""
_UNSPACED_CHARACTER = regex.compile(f"[{UNSPACED}]")
_SPACED = regex.compile(r"[^\s\0]+")
_COLOUR_CODE = r"\x1b\[[\d;]*[mK]"
"""What `grep --color` leaves in a line."""
_PATTERN_SECONDS = 2.0


class Token(NamedTuple):
    """A word or mark, as the plain sentence would have it, and where it stands in the line as given."""

    text: str
    start: int
    end: int
    glued: bool = False
    """Whether the token follows the one before with no space."""


def join(tokens: Sequence[Token]) -> str:
    """Return the text of a run of tokens, without markup and with single spaces."""
    if len(tokens) == 1:
        return tokens[0].text
    return "".join(token.text if token.glued else " " + token.text for token in tokens).lstrip(" ")


def run_together(tokens: Sequence[Token]) -> tuple[Token, ...]:
    """Return the tokens without the spaces that a treebank puts between the words of a script that has none."""
    later = [
        token._replace(glued=True) if _UNSPACED_CHARACTER.search(before.text[-1] + token.text[0]) else token
        for before, token in pairwise(tokens)
    ]
    return (*tokens[:1], *later)


def _check_patterns(_tokenizer: object, _field: object, patterns: tuple[str, ...]) -> None:
    for pattern in patterns:
        try:
            regex.compile(pattern)
        except (regex.error, RecursionError, OverflowError, ValueError) as error:
            raise GrammarError(f"the tokenizer's pattern {pattern!r} is not a regular expression: {error}") from error


def _check_cleaners(_tokenizer: object, _field: object, names: tuple[str, ...]) -> None:
    if unknown := set(names) - set(CLEANERS):
        raise GrammarError(f"the tokenizer cannot clean {min(unknown)!r}: expected some of {', '.join(CLEANERS)}")


_compiled = lru_cache(maxsize=256)(regex.compile)


def _matches(patterns: tuple[str, ...], text: str) -> list[tuple[int, int]]:
    spans = []
    for pattern in patterns:
        if len(pattern) == 1 and not pattern.isascii() and pattern not in text:
            continue
        try:
            spans += [match.span() for match in _compiled(pattern).finditer(text, timeout=_PATTERN_SECONDS)]
        except TimeoutError as error:
            raise LimitError(f"the tokenizer's pattern {pattern!r} took over {_PATTERN_SECONDS:g} s") from error
    return spans


def _widened(tokens: list[Token], clinging: set[int], hidden: set[int]) -> list[Token]:
    """Stretch each token over the `clinging` characters that it touches, directly or across `hidden` ones."""
    widened: list[Token] = []
    for token in tokens:
        before = takewhile(hidden.__contains__, range(token.start - 1, (widened[-1].end if widened else 0) - 1, -1))
        after = takewhile(hidden.__contains__, count(token.end))
        start = min(clinging.intersection(before), default=token.start)
        widened.append(token._replace(start=start, end=max(clinging.intersection(after), default=token.end - 1) + 1))
    return widened


@attrs.frozen
class Tokenizer:
    """Splits text. `skip`, `cling` and `clip` are regular expressions."""

    skip: tuple[str, ...] = attrs.field(default=(), validator=_check_patterns)
    """Markup: no part of any token's text, even inside a word."""
    cling: tuple[str, ...] = attrs.field(default=(), validator=_check_patterns)
    """Markup that is skipped too, but counts towards the span of the token that it, or markup beside it, touches."""
    clip: tuple[str, ...] = attrs.field(default=(), validator=_check_patterns)
    """Tokens whose span is their first character only."""
    clean: tuple[str, ...] = attrs.field(default=(), validator=_check_cleaners)
    """The kinds of odd text to read as the plain sentence, of `cleaning.CLEANERS`."""

    def __call__(self, text: str, *, tokenized: bool = False) -> tuple[Token, ...]:
        """Return the tokens of `text`; if it is already `tokenized`, the stretches between its spaces.

        Raises `LimitError` if one of the grammar's patterns takes too long.
        """
        clinging = _matches(self.cling, text)
        hidden = clinging + _matches((*self.skip, _COLOUR_CODE) if "\x1b" in text else self.skip, text)
        plain, starts, ends = cleaned(text, self.clean, [Edit(start, end) for start, end in hidden if start < end])
        pattern = _SPACED if tokenized else _ASCII_TOKEN if plain.isascii() else _TOKEN
        clipped = set(_matches(self.clip, plain))
        clipped_as_given = clipped if plain is text else set(_matches(self.clip, text))
        tokens = []
        reached = -2
        for match in pattern.finditer(plain):
            first, last = span = match.span()
            start, end = starts[first], ends[last - 1]
            if clipped_as_given or clipped:
                end = start + 1 if span in clipped or (start, end) in clipped_as_given else end
            glued = first == reached or (first == reached + 1 and plain[reached] == JOINT)
            tokens.append(tuple.__new__(Token, (match[0], start, end, glued)))  # Twice as fast as `Token(...)`.
            reached = last
        if clinging:
            places = [{place for span in spans for place in range(*span)} for spans in (clinging, hidden)]
            tokens = _widened(tokens, *places)
        return tuple(tokens)
