"""Tokens with exact character offsets. The tokenizer splits finely; the parser joins tokens into leaves."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import count, pairwise, takewhile
from typing import Any, NamedTuple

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


@lru_cache(maxsize=16)
def _token_pattern(own: tuple[str, ...]) -> str:
    """Return the pattern of a token. A grammar's `own` patterns are tried first, and at each apostrophe in a word."""
    first = "|".join(f"(?-x:{pattern})" for pattern in own) or "(?!)"
    return rf"""(?V1x) (?![\s\p{{Cc}}\p{{Cf}}]) (?:
      {first}
    | [A-Za-z]++ (?=[ ,])  # The usual case, which the last but two would find as well.
    | (?:(?:https?|ftp)://|www\.) [^\s<>"”\0]* [\w/]
    | {LETTER}[\w.+-]{{0,63}} @ [\w-]+ (?:\.[\w-]+)+
    | \d{{1,3}} [ ] \d{{1,2}}/\d{{1,2}} (?![\w/])
    | \d+ (?:[.,:/]\d+)+ {LETTER}*
    | (?<![\w.]) \.\d+
    | [A-Za-z] (?:\.[A-Za-z])+ (?!{LETTER})
    | (?=\P{{M}}) {LETTER}+ (?: (?=['’]) (?!{first}) . \p{{L}}{LETTER}* )*
    | -{{2,}} | \.(?:[ ]?\.){{2}} | `` | '{{2}}
    | \X
    )"""


_UNSPACED_CHARACTER = regex.compile(f"[{UNSPACED}]")
_SPACED = r"[^\s\0]+"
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


def _check_patterns(_tokenizer: object, _field: object, patterns: Iterable[str]) -> None:
    for pattern in patterns:
        try:
            _compiled(pattern)
        except (regex.error, RecursionError, OverflowError, ValueError) as error:
            raise GrammarError(f"the tokenizer's pattern {pattern!r} is not a regular expression: {error}") from error


def _check_cleaners(_tokenizer: object, _field: object, names: tuple[str, ...]) -> None:
    if unknown := set(names) - set(CLEANERS):
        raise GrammarError(f"the tokenizer cannot clean {min(unknown)!r}: expected some of {', '.join(CLEANERS)}")


_compiled = lru_cache(maxsize=256)(regex.compile)


def _found(pattern: str, text: str) -> list[regex.Match[str]]:
    if len(pattern) == 1 and not pattern.isascii() and pattern not in text:
        return []
    try:
        return list(_compiled(pattern).finditer(text, timeout=_PATTERN_SECONDS))
    except TimeoutError as error:
        raise LimitError(f"the tokenizer's pattern {pattern!r} took over {_PATTERN_SECONDS:g} s") from error


def matches(patterns: Iterable[str], text: str) -> list[tuple[int, int]]:
    """Return the spans where a grammar's patterns match. Raises `LimitError` if one takes too long."""
    return [match.span() for pattern in patterns for match in _found(pattern, text)]


def _widened(tokens: list[Token], clinging: set[int], hidden: set[int]) -> list[Token]:
    """Stretch each token over the `clinging` characters that it touches, directly or across `hidden` ones."""
    widened: list[Token] = []
    for token in tokens:
        before = takewhile(hidden.__contains__, range(token.start - 1, (widened[-1].end if widened else 0) - 1, -1))
        after = takewhile(hidden.__contains__, count(token.end))
        start = min(clinging.intersection(before), default=token.start)
        widened.append(token._replace(start=start, end=max(clinging.intersection(after), default=token.end - 1) + 1))
    return widened


def _patterns() -> Any:
    return attrs.field(default=(), converter=tuple, validator=_check_patterns)


def _pairs(pairs: Iterable[Sequence[str]]) -> tuple[tuple[str, str], ...]:
    return tuple((pattern, replacement) for pattern, replacement in pairs)


@attrs.frozen
class Tokenizer:
    """Splits text. All but `clean` are regular expressions."""

    skip: tuple[str, ...] = _patterns()
    """Markup: no part of any token's text, even inside a word."""
    cling: tuple[str, ...] = _patterns()
    """Markup that is skipped too, but counts towards the span of the token that it, or markup beside it, touches."""
    clip: tuple[str, ...] = _patterns()
    """Tokens whose span is their first character only."""
    clean: tuple[str, ...] = attrs.field(default=(), converter=tuple[str, ...], validator=_check_cleaners)
    """The kinds of odd text to read as the plain sentence, of `cleaning.CLEANERS`."""
    rewrite: tuple[tuple[str, str], ...] = attrs.field(default=(), converter=_pairs)
    """Patterns with their replacements, which are applied in order to the cleaned text."""
    token: tuple[str, ...] = _patterns()
    """Tokens of the language, such as its clitics. One may begin where any token does, or at an apostrophe."""
    nonbreaking: tuple[str, ...] = _patterns()
    """Text in which a stop ends no sentence."""

    def __attrs_post_init__(self) -> None:
        _check_patterns(self, None, dict(self.rewrite))
        for pattern, replacement in self.rewrite:
            try:
                _compiled(f"|(?:{pattern})").sub(replacement, "")
            except (regex.error, IndexError) as error:
                raise GrammarError(f"{replacement!r} cannot replace the pattern {pattern!r}: {error}") from error

    def joined(self, other: "Tokenizer") -> "Tokenizer":
        """Return the tokenizer that has these patterns, and then those that only the `other` has."""
        pairs = zip(attrs.astuple(self, recurse=False), attrs.astuple(other, recurse=False), strict=True)
        return Tokenizer(*(tuple(dict.fromkeys([*first, *second])) for first, second in pairs))

    def __call__(self, text: str, *, tokenized: bool = False) -> tuple[Token, ...]:
        """Return the tokens of `text`; if it is already `tokenized`, the stretches between its spaces.

        Raises `LimitError` if one of the grammar's patterns takes too long.
        """
        clinging = matches(self.cling, text)
        hidden = clinging + matches((*self.skip, _COLOUR_CODE) if "\x1b" in text else self.skip, text)
        result = cleaned(text, self.clean, [Edit(start, end) for start, end in hidden if start < end])
        for pattern, replacement in self.rewrite:
            if edits := [Edit(*f.span(), f.expand(replacement)) for f in _found(pattern, result.text) if f[0]]:
                result = result.edited(edits)
        plain, starts, ends = result
        clipped = set(matches(self.clip, plain))
        clipped_as_given = clipped if plain is text else set(matches(self.clip, text))
        tokens = []
        reached = -2
        for match in _found(_SPACED if tokenized else _token_pattern(self.token), plain):
            first, last = span = match.span()
            if first == last:
                continue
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
