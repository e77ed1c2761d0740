"""Reading a text from left to right with regular expressions, and the syntax of an edge, which rules and graphs share.

A Lark parser took twenty times as long over a large grammar, as it makes an object of every token. Here one match
takes a whole edge or nonterminal. Closing brackets are optional in the patterns, so that a match ends just where a
mistake is.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from grammar_io.shrg.quoting import read_name, unquote
from hrg.errors import FormatError
from hrg.hypergraph import Edge, Properties, Span

T = TypeVar("T")

BARE = r"""(?!')(?:[^\s(){}\[\]<>"`“”‘’#@,~%=|;$\\-]++|-(?!>)|\{\w[\w-]*+\})++"""
NAME = rf"(?:{BARE}|`(?:[^`\\\n]|\\.)++`)"
STRING = r'"(?:[^"\\\n]++|\\.)*+"'
QUOTED = rf"{STRING}|`(?:[^`\\\n]|\\.)*+`"
NODES = rf"(?P<nodes>{BARE}(?: , {BARE})*+)?"
PAIRS = rf"(?P<pairs>\[(?: {NAME} = {NAME} ,?)*+ \]?)"
BLANK = r"(?:\s++|#.*+)*+"
"""Any space, line breaks and comments."""


def pattern(source: str, space: str = r"\s*+") -> re.Pattern[str]:
    """Compile a regular expression in which each blank stands for optional `space`."""
    return re.compile(source.replace(" ", space))


_BEFORE_EDGE = r"(?:[\s,]++|#.*+)*+"
_EDGE = pattern(
    rf"{_BEFORE_EDGE}(?P<unaligned>~ )?(?P<label>{NAME}) (?:<(?P<start>\d{{1,9}}):(?P<end>\d{{1,9}})> )?"
    rf"(?P<opening>\( {NODES} (?:(?(nodes), )(?P<constant>{STRING}) )?(?P<closing>\)(?: {PAIRS})?)?)?"
)
_END_OF_EDGES = pattern(rf"{_BEFORE_EDGE}(\}})?")
_PAIR = pattern(rf"({NAME}) = ({NAME})")
_NEXT = pattern(rf"(?:[^\S\n]++|#.*+)*+(?P<token>->|{NAME}|{STRING}|(?s:.)|)")
_HINTS = {
    "“”‘’'": 'words take straight double quotes, like "this"',
    '"': "this quote is not closed on its line",
    "|": 'alternatives stand in parentheses, like ("a" | "an")',
}


class SyntaxMistake(FormatError):
    """A mistake at an offset in a text. Whoever knows the text's file puts the place before the message."""

    def __init__(self, message: str, text: str, offset: int) -> None:
        super().__init__(message)
        self.offset, self.line, self.column = (
            offset,
            text.count("\n", 0, offset) + 1,
            offset - text.rfind("\n", 0, offset),
        )


class WrittenEdge(NamedTuple):
    edge: Edge
    """With names in place of the numbers of its nodes."""
    span: Span | None


class Scanner:
    """A text and a place in it. Its methods raise `SyntaxMistake`."""

    def __init__(self, text: str) -> None:
        if "\ufeff" in text:  # Joined files keep their byte-order marks.
            text = re.sub(rf"({QUOTED})|\ufeff", lambda found: found[1] or " ", text)
        self.text, self.at = text, 0
        self._values: dict[str, dict[str, Any]] = defaultdict(dict)

    def accept(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Pass over `pattern` if it comes next."""
        if found := pattern.match(self.text, self.at):
            self.at = found.end()
        return found

    def expect(self, pattern: re.Pattern[str], wanted: str) -> re.Match[str]:
        """Pass over `pattern`, or say what was `wanted`."""
        if found := pattern.match(self.text, self.at):
            self.at = found.end()
            return found
        raise self.expected(wanted)

    def read(self, pattern: re.Pattern[str], value_of: Callable[[re.Match[str]], T]) -> T | None:
        """Pass over `pattern` if it comes next, and return its value. That of each distinct text is made only once."""
        if not (found := pattern.match(self.text, self.at)):
            return None
        self.at, known, written = found.end(), self._values[value_of.__name__], found[0]
        value: T = known[written] if written in known else known.setdefault(written, value_of(found))
        return value

    def repeat(self, pattern: re.Pattern[str], value_of: Callable[[re.Match[str]], T]) -> list[T]:
        """Return the values of as many matches of `pattern` as come next."""
        values = []
        while (value := self.read(pattern, value_of)) is not None:
            values.append(value)
        return values

    def expected(self, wanted: str) -> SyntaxMistake:
        """Return the error for finding something else than `wanted` here."""
        found = _NEXT.match(self.text, self.at)
        assert found
        token = found["token"]
        shown = {"": "the end of the text", "\n": "the end of the line"}.get(token, repr(token[:40]))
        hints = "".join(f"; {hint}" for marks, hint in _HINTS.items() if token in [*marks])
        return SyntaxMistake(f"expected {wanted}, but found {shown}{hints}", self.text, found.start("token"))

    def unclosed_nodes(self) -> SyntaxMistake:
        """Return the error for a match of `NODES` that ends here, with no parenthesis after it."""
        return self.expected("a node's name" if self.accept(pattern(" ,")) else "')' or ','")

    def edges(self) -> list[WrittenEdge]:
        """Read what follows an opening brace, and the closing one."""
        edges = self.repeat(_EDGE, self._edge)
        if not self.expect(_END_OF_EDGES, "")[1]:
            raise self.expected("'}' or an edge like ARG1(a, b)")
        return edges

    def _edge(self, found: re.Match[str]) -> WrittenEdge:
        unaligned, label, start, end, opening, nodes, constant, closing, pairs = found.groups()
        if not closing:
            self.at = found.start() + len(found[0].rstrip())
            raise self.unclosed_nodes() if opening else self.expected(f"'(' and the nodes of {label[:40]}")
        names: Any = node_names(nodes)
        edge = Edge(read_name(label), names, constant and unquote(constant), self.pairs(pairs), not unaligned)
        return WrittenEdge(edge, (int(start), int(end)) if start else None)

    def pairs(self, written: str | None) -> Properties:
        """Return the features or properties in a match of `PAIRS` that ends here."""
        if written and not written.endswith("]"):
            raise self.expected("']' or a pair like NUM=sg")
        return _pairs(written) if written else ()


@lru_cache(maxsize=1 << 12)
def _pairs(written: str) -> Properties:
    return tuple([(read_name(name), read_name(value)) for name, value in _PAIR.findall(written)])


@lru_cache(maxsize=1 << 12)
def node_names(written: str | None) -> tuple[str, ...]:
    """Return the names in a match of `NODES`."""
    return tuple(re.findall(BARE, written or ""))
