"""Where the words, predicates and arcs of a picture go. Lengths are in pixels, and levels count from 1."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple
from unicodedata import combining, east_asian_width

import attrs
import regex

from hrg.frameworks.base import Predicate
from hrg.frameworks.naming import UNDERSCORED
from hrg.hypergraph import Edge, Span

WORD_SIZE, PREDICATE_SIZE, ROLE_SIZE = 15, 13, 11
_GAP, _PADDING, _PORT_GAP = 7, 8, 7
_LONGEST = 40
"""Characters of a word or label."""


def text_width(text: str, size: int) -> float:
    """Estimate the width of a text in a face like Helvetica."""
    return size * sum(map(_ems, text))


def _ems(character: str) -> float:
    if combining(character):
        return 0
    if east_asian_width(character) in "WF" or character in "MW%@":
        return 1
    if character in "fijlrtI.,:;!'\"()/- ":
        return 0.32
    return 0.84 if character in "mw" else 0.72 if character.isupper() else 0.57


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 1]}…"


@attrs.define(eq=False)
class Column:
    """A predicate, or a word, or a predicate over its word."""

    node: int | None = None
    lines: tuple[str, ...] = ()
    """The predicate's label, on one line or two."""
    word: str = ""
    word_span: Span | None = None
    box_width: float = 0
    x: float = 0
    """Of its middle."""

    @property
    def word_width(self) -> float:
        return text_width(self.word, WORD_SIZE)

    @property
    def width(self) -> float:
        return max(self.box_width, self.word_width)


class PlacedArc(NamedTuple):
    """A role, from above one predicate to above another; or a pointer, which comes straight down to its `end`."""

    label: str
    start: float | None
    end: float
    level: int


def _lines(edge: Edge) -> tuple[str, ...]:
    """Two short lines keep a long sentence narrow."""
    if edge.constant is not None:
        return shortened(edge.label), f'"{shortened(edge.constant)}"'
    if (parts := UNDERSCORED.split(edge.label)) and len(edge.label) > 7:
        return shortened(f"_{parts.lemma}"), shortened(parts.rest)
    if len(edge.label) > 7 and (cut := edge.label.find("_", 4)) > 0:
        return shortened(edge.label[:cut]), shortened(edge.label[cut:])
    return (shortened(edge.label),)


def _words(text: str, within: Span, spans: Sequence[Span]) -> list[Span]:
    """Cut the text at spaces, and wherever a predicate begins."""
    starts = {start for start, _ in spans}
    words: list[Span] = []
    for start, end in (found.span() for found in regex.finditer(r"\S+", text, pos=within[0], endpos=within[1])):
        words += pairwise([start, *sorted(at for at in starts if start < at < end), end])
    return words


def is_lexical(edge: Edge) -> bool:
    """Tell whether a predicate is named for its word, or carries it as a constant."""
    return UNDERSCORED.is_surface(edge.label) or edge.constant is not None


def columns(predicates: dict[int, Predicate], roles: Sequence[Edge], text: str, within: Span) -> list[Column]:
    """Put each predicate before or over its first word: the widest first, and the word's own last.

    Those without a word come at the end.
    """
    arguments = {role.nodes[1] for role in roles}
    spans = {node: span for node, (_, span) in predicates.items() if span}
    waiting = sorted(spans, key=lambda n: (spans[n][0], -spans[n][1], is_lexical(predicates[n].edge), n in arguments))
    found: list[Column] = []
    for start, end in _words(text, within, list(spans.values())):
        own = [Column(node) for node in waiting if spans[node][0] < end]
        del waiting[: len(own)]
        found += own or [Column()]
        found[-1].word, found[-1].word_span = shortened(text[start:end]), (start, end)
    found += [Column(node) for node in (*waiting, *(node for node in predicates if node not in spans))]
    for column in found:
        if column.node is not None:
            column.lines = _lines(predicates[column.node].edge)
            column.box_width = max(text_width(line, PREDICATE_SIZE) for line in column.lines) + _PADDING
    return found


def levels(intervals: Sequence[tuple[float, float]]) -> list[int]:
    """Lift each interval just above the shorter ones that it overlaps."""
    found: dict[int, int] = {}
    for at in sorted(range(len(intervals)), key=lambda at: intervals[at][1] - intervals[at][0]):
        left, right = intervals[at]
        below = [level for other, level in found.items() if intervals[other][0] < right and left < intervals[other][1]]
        found[at] = max(below, default=0) + 1
    return [found[at] for at in range(len(intervals))]


def arrange(row: Sequence[Column], roles: Sequence[Edge], pointers: dict[int, str]) -> list[PlacedArc]:
    """Set the columns' `x`, leaving room for each role's label, and return the arcs."""
    place = {column.node: at for at, column in enumerate(row)}
    ends = [(place[role.nodes[0]], place[role.nodes[1]]) for role in roles]
    offsets = _ports(row, ends, [place[node] for node in pointers])
    labels = [shortened(role.label) for role in roles]
    arriving = defaultdict(list)
    for number, pair in enumerate(ends):
        arriving[max(pair)].append(number)
    right = 0.0
    for at, column in enumerate(row):
        column.x = right + _GAP + column.width / 2
        for number in arriving[at]:
            if (left := min(ends[number])) < at:
                side = ends[number].index(left)
                room = text_width(labels[number], ROLE_SIZE) + _PADDING
                column.x = max(column.x, row[left].x + offsets[number, side] + room - offsets[number, 1 - side])
        right = column.x + column.width / 2
    xs = [[row[at].x + offsets[number, side] for side, at in enumerate(pair)] for number, pair in enumerate(ends)]
    heights = levels([(min(pair), max(pair)) for pair in xs])
    arcs = [PlacedArc(label, start, end, level) for label, (start, end), level in zip(labels, xs, heights, strict=True)]
    for number, (node, label) in enumerate(pointers.items(), len(roles)):
        arcs.append(PlacedArc(label, None, row[place[node]].x + offsets[number, 0], max(heights, default=0) + 1))
    return arcs


def _ports(
    row: Sequence[Column], ends: Sequence[tuple[int, int]], pointed: Sequence[int]
) -> dict[tuple[int, int], float]:
    """Spread the ends of arcs along each box, the longest arcs innermost so that they nest, and widen it to fit.

    The keys are an arc's number, counting pointers last, and 0 for its start or 1 for its end.
    """
    ports = defaultdict(list)
    for number, pair in enumerate(ends):
        for side, (at, other) in enumerate((pair, pair[::-1])):
            direction = 1 if other > at else -1
            ports[at].append((direction, -other, -direction * number, (number, side)))
    for number, at in enumerate(pointed, len(ends)):
        ports[at].append((0, 0, 0, (number, 0)))
    offsets = {}
    for at, own in ports.items():
        row[at].box_width = max(row[at].box_width, _PORT_GAP * (len(own) + 1))
        for rank, (*_, key) in enumerate(sorted(own)):
            offsets[key] = (rank - (len(own) - 1) / 2) * _PORT_GAP
    return offsets
