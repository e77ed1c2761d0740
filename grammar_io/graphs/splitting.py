"""Cutting a file into the texts of its graphs as it is read, so that memory is flat and a bad graph spoils no other."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from grammar_io.formats import Notation
from hrg.errors import LimitError

LONGEST_GRAPH = 10_000_000
"""Characters."""
_LOOKAHEAD = 64
"""Characters after a token that may be needed to tell what it is."""


class Piece(NamedTuple):
    """The text of one graph, with the comments before it, and the line on which that text begins."""

    line: int
    text: str


def split(chunks: Iterable[str], syntax: Notation, source: str) -> Iterator[Piece]:
    """Yield a piece where the outermost bracket closes. One that never closes ends where the next graph begins."""
    opening, closing = syntax.brackets[:1], syntax.brackets[1:]
    tokens = re.compile("|".join([syntax.opaque, *map(re.escape, syntax.brackets), syntax.boundary, syntax.empty]))
    filler, empty = re.compile(rf"(?:[\s\ufeff]++|{syntax.filler})*+"), re.compile(syntax.empty)
    held, line, scanned, depth = "", 1, 0, 0
    for chunk in chain(chunks, [None]):
        held += chunk or ""
        start, safe = 0, len(held) - (0 if chunk is None else _LOOKAHEAD)
        for token in tokens.finditer(held, scanned):
            if token.end() > safe:
                safe = min(safe, token.start())
                break
            mark, scanned = token[0], token.end()
            if mark == opening:
                depth += 1
                continue
            if mark == closing:
                depth -= 1
                ends = depth <= 0
            elif mark == "\n":
                ends = not filler.fullmatch(held, start, scanned)
            else:
                ends = not depth and bool(empty.fullmatch(mark))
            if ends:
                yield _piece(line, held[start:scanned])
                line += held.count("\n", start, scanned)
                start, depth = scanned, 0
        held, scanned = held[start:], max(scanned, safe) - start
        if len(held) > LONGEST_GRAPH:
            raise LimitError.at(f"no graph ends within the limit of {LONGEST_GRAPH:,} characters", source, line)
    if not filler.fullmatch(held):
        yield _piece(line, held)


def _piece(line: int, text: str) -> Piece:
    """Drop the blank lines before a graph, and the byte-order mark that a file keeps when it is joined to another."""
    text = text.rstrip()
    blank = text.rfind("\n", 0, len(text) - len(text.lstrip(" \t\n\ufeff"))) + 1
    return Piece(line + text.count("\n", 0, blank), text[blank:].lstrip("\ufeff"))
