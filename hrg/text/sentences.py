"""Splitting a paragraph into sentences.

The caller's model of abbreviations decides most stops. We add what such models lack: footnote marks, numbered lists,
missing spaces, scripts without spaces, and the grammar's knowledge of which words are no abbreviations.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate

from hrg.text import words
from hrg.text.tokens import Token, matches

_STOPS = frozenset([".", "!", "?", "...", ". . ."])
_UNSPACED_STOPS = frozenset("。！？")
_CLOSING = frozenset("\"')]}»」』")
_ORDINARY = 3
"""A word that the grammar has seen this often, and never with a stop of its own, is no abbreviation."""
_LONGEST_NOTE = 12
"""Tokens, in a mark like `[4, 7]` or `[citation needed]`."""

Proposer = Callable[[str], Iterable[tuple[int, int]]]
"""Gives the spans of a line's sentences."""


def split_sentences(
    tokens: Sequence[Token], propose: Proposer, weight: Callable[[str], float], nonbreaking: Sequence[str] = ()
) -> list[tuple[Token, ...]]:
    """Return the tokens of each sentence.

    `weight` tells how often the grammar has seen a word. No sentence ends inside a match of a `nonbreaking` pattern.
    """
    paragraph = _Paragraph(tokens, propose, weight, nonbreaking)
    sentences = []
    start = stop = 0
    while stop < len(tokens):
        end = stop + 1
        if paragraph.is_stop(stop):
            end = paragraph.after_closing(end)
            if start < stop and end < len(tokens) and paragraph.ends_sentence(start, stop, end):
                sentences.append(tuple(tokens[start:end]))
                start = end
        stop = end
    return [*sentences, tuple(tokens[start:])]


class _Paragraph:
    def __init__(
        self, tokens: Sequence[Token], propose: Proposer, weight: Callable[[str], float], nonbreaking: Sequence[str]
    ) -> None:
        self._tokens, self._weight = tokens, weight
        self._next_item = ""
        self._texts = [words.plain(token.text) or token.text for token in tokens]
        self._glued = [token.glued and not self._lacks_space(at) for at, token in enumerate(tokens)]
        line, ends = self._line(self._glued)
        proposed = {len(line[start:end].rstrip()) + start for start, end in propose(line)}
        self._proposed = {at for at, end in enumerate(ends, 1) if end in proposed}
        line, ends = self._line([token.glued for token in tokens])
        inside = {at for start, end in matches(nonbreaking, line) for at in range(start, end)}
        self._nonbreaking = {at for at, end in enumerate(ends) if end - 1 in inside}

    def _line(self, glued: Sequence[bool]) -> tuple[str, list[int]]:
        """Return the tokens as one line, and where each ends in it."""
        pieces = [text if is_glued else f" {text}" for text, is_glued in zip(self._texts, glued, strict=True)]
        return "".join(pieces), list(accumulate(map(len, pieces)))

    def _text(self, at: int) -> str:
        return self._texts[at] if 0 <= at < len(self._texts) else ""

    def _is_glued(self, at: int) -> bool:
        return at < len(self._tokens) and self._tokens[at].glued

    def _lacks_space(self, at: int) -> bool:
        """Whether a known word with a capital follows a stop directly, as in `1998.The`, and not in `Tree.Node()`."""
        word = self._text(at)
        return (
            self._text(at - 1) in _STOPS
            and (len(self._text(at - 2)) > 1 or self._text(at - 2) in _CLOSING or self._text(at - 2).isdigit())
            and word[:1].isupper()
            and (word[1:].islower() or len(word) == 1)
            and not (self._is_glued(at + 1) and self._text(at + 1) in ".(/")
            and self._weight(word) > 0
        )

    def _is_list_number(self, at: int) -> bool:
        return self._text(at).isdecimal() and len(self._text(at)) < 3 and self._text(at + 1) == "."

    def is_stop(self, at: int) -> bool:
        return self._texts[at] in _STOPS or self._tokens[at].text in _UNSPACED_STOPS

    def after_closing(self, at: int) -> int:
        """Pass over the further stops, closing marks and footnote marks that belong to the sentence before."""
        while self._is_glued(at):
            if self._texts[at] == "[" and "]" in (note := self._texts[at : at + _LONGEST_NOTE]):
                at += note.index("]") + 1
            elif self._texts[at] in _CLOSING or self.is_stop(at) or self._tokens[at].text[0] in "⁰¹²³⁴⁵⁶⁷⁸⁹":
                at += 1
            else:
                break
        return at

    def ends_sentence(self, start: int, stop: int, end: int) -> bool:
        """Whether the sentence that begins at `start` ends with the stop at `stop` and the marks up to `end`."""
        if self._tokens[stop].text in _UNSPACED_STOPS:
            return True
        before, mark, after = self._texts[stop - 1], self._texts[stop], self._texts[end]
        if self._glued[end] or stop in self._nonbreaking or after in (",", ")", "]", "."):
            return False
        if self._is_list_number(stop - 1) and (stop - 1 == start or self._text(stop - 2) in (":", ";")):
            self._next_item = str(int(before) + 1)
            return False
        if self._is_list_number(end) and after == self._next_item:
            return True
        if mark != ".":
            is_name = mark == "!" and before.istitle() and after.islower()
            return (end in self._proposed and not is_name) or (end > stop + 1 and after[0].isupper())
        if end > stop + 1 and (after[0].isupper() or self._is_list_number(end)):
            return True
        is_ordinary = len(before) > 1 and self._weight(before) >= _ORDINARY and not self._weight(f"{before}.")
        return end in self._proposed or (is_ordinary and before.isalpha() and end == stop + 1 and after[0].isalnum())
