"""What a look-up of words needs to know of each lexical rule, stored so that it needs no `Rule` objects."""

import zlib
from collections.abc import Iterable
from typing import NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from hrg.arrays import Ints, ints
from hrg.frameworks import Framework
from hrg.grammar import Rule, Template, as_stem, lexeme_of, main_predicate

_SEPARATOR = "\0"


class RuleWord(NamedTuple):
    """A lexical rule in brief."""

    lexeme: str
    frame: str
    """A checksum of the graph, less the lexeme and all properties."""
    template: Template | None

    @classmethod
    def of(cls, rule: Rule, framework: Framework) -> "RuleWord":
        main, symbol = main_predicate(rule.edges, rule.text, framework), rule.symbols[0]
        edges = sorted([f"{e.nodes}" if e is main else f"{e.label}{e.nodes}{e.constant}" for e in rule.edges])
        frame = zlib.crc32(ascii(edges).encode())
        return cls(lexeme_of(main, symbol), f"{frame:x}", symbol if isinstance(symbol, Template) else None)

    def lexeme_for(self, text: str) -> str:
        """Return the lexeme that the rule gives to a word."""
        if self.template is None:
            return self.lexeme
        filled = self.lexeme
        if "{lemma}" in filled:
            filled = filled.replace("{lemma}", as_stem(self.template.lemma(text)))
        if "{" in filled:
            filled = filled.replace("{lower}", as_stem(text)).replace("{text}", as_stem(text)).replace("{cased}", text)
        return filled.lower()


@attrs.frozen(eq=False)
class RuleWords:
    """The fields of each rule's `RuleWord`, as one run of UTF-8. A rule that is left out has no bytes."""

    offsets: Ints
    text: NDArray[np.uint8]

    @classmethod
    def of(cls, rule_words: Iterable[RuleWord | None]) -> "RuleWords":
        lines = [_line(word) if word else b"" for word in rule_words]
        return cls(ints(np.cumsum([0, *map(len, lines)])), np.frombuffer(b"".join(lines), np.uint8))

    def get(self, number: int) -> RuleWord | None:
        line = self.text.data[self.offsets.item(number) : self.offsets.item(number + 1)]
        fields = str(line, "utf-8", "replace").split(_SEPARATOR)
        if len(fields) not in (2, 2 + len(Template._fields)):
            return None
        return tuple.__new__(RuleWord, (*fields[:2], tuple.__new__(Template, fields[2:]) if fields[2:] else None))


def _line(word: RuleWord) -> bytes:
    fields = [word.lexeme, word.frame, *(word.template or ())]
    return _SEPARATOR.join(fields).encode() if "".join(fields).isprintable() else b""
