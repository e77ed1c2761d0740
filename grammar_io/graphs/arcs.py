"""A picture in SVG: the sentence on a line, with its predicates over their words and its roles as arcs above them."""

from collections.abc import Iterator, Sequence
from html import escape

import regex

from grammar_io.graphs import arc_layout
from grammar_io.graphs.arc_layout import PREDICATE_SIZE, ROLE_SIZE, WORD_SIZE, Column, PlacedArc, text_width
from grammar_io.graphs.records import EMPTY, GraphRecord
from hrg.errors import LimitError
from hrg.frameworks.base import Predicate, predicates_by_node
from hrg.hypergraph import Span

MOST_PARTS = 2000
"""Edges and words in one picture."""
_MARGIN, _LEVEL, _LINE, _BAR = 14, 19, 14, 4
_INK, _POINTER_INK, _FAINT = "#33506e", "#a23b2a", "#9aa5b1"
_NOT_XML = regex.compile(r"[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def encode(record: GraphRecord) -> str:
    """Return one `<svg>` element. Raises `FormatError` unless each node has one predicate."""
    graph, text = record.graph or EMPTY, record.text or ""
    within = record.part or (0, len(text))
    if len(graph.hypergraph.edges) + len(text[slice(*within)].split()) > MOST_PARTS:
        raise LimitError(f"a picture of arcs is limited to {MOST_PARTS:,} edges and words")
    predicates = predicates_by_node(graph, "a picture of arcs")
    pointers: dict[int, str] = {}
    for name, node in (("top", graph.top), ("index", graph.index)):
        if node is not None and node in predicates:
            pointers[node] = f"{pointers[node]}, {name}" if node in pointers else name
    row = arc_layout.columns(predicates, graph.roles(), text, within)
    arcs = arc_layout.arrange(row, graph.roles(), pointers)

    boxes_top = _MARGIN + _LEVEL * max((arc.level for arc in arcs), default=0)
    boxes_bottom = boxes_top + _LINE * max((len(column.lines) for column in row), default=0) + 6
    bars = _bars(row, predicates)
    bar_levels = arc_layout.levels([(left, right) for _, left, right in bars])
    words_top = boxes_bottom + _BAR * (max(bar_levels, default=0) + 1)
    parts = [_arrow(arc, boxes_top) for arc in arcs]
    parts += [_role(arc, boxes_top) for arc in arcs]
    for (x, left, right), level in zip(bars, bar_levels, strict=True):
        y = words_top - _BAR * (level - 1)
        path = f"M{x:.1f} {boxes_bottom}V{y}M{left:.1f} {y + 3}v-3H{right:.1f}v3"
        parts.append(f'<path d="{path}" fill="none" stroke="{_FAINT}"/>')
    for column in row:
        if column.node is not None:
            parts += _box(column, predicates[column.node], boxes_top, boxes_bottom)
        if column.word:
            parts.append(_text(column.word, column.x, words_top + WORD_SIZE + 2, WORD_SIZE, "black"))
    width = round(max((column.x + column.width / 2 for column in row), default=0)) + 2 * _MARGIN
    height = words_top + WORD_SIZE + _MARGIN
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="{-_MARGIN} 0 {width} {height}" font-family="Helvetica, Arial, sans-serif" text-anchor="middle">'
    )
    return "\n".join([head, f'<rect x="{-_MARGIN}" width="{width}" height="{height}" fill="white"/>', *parts, "</svg>"])


def _as_xml(text: str) -> str:
    return escape(_NOT_XML.sub("\ufffd", text), quote=False)


def _text(text: str, x: float, y: float, size: int, ink: str) -> str:
    return f'<text x="{x:.1f}" y="{y}" font-size="{size}" fill="{ink}">{_as_xml(text)}</text>'


def _arrow(arc: PlacedArc, bottom: int) -> str:
    top, tip = bottom - _LEVEL * arc.level, f"M{arc.end:.1f} {bottom}l-3-6h6z"
    if arc.start is None:
        path, ink = f"M{arc.end:.1f} {top + 8}V{bottom - 6}", _POINTER_INK
    else:
        bend = min(6, abs(arc.end - arc.start) / 2) * (1 if arc.end > arc.start else -1)
        path = f"M{arc.start:.1f} {bottom}V{top + 12}q0-6 {bend:g}-6H{arc.end - bend:.1f}q{bend:g} 0 {bend:g} 6"
        path, ink = f"{path}V{bottom - 6}", _INK
    return f'<path d="{path}" fill="none" stroke="{ink}"/><path d="{tip}" fill="{ink}"/>'


def _role(arc: PlacedArc, bottom: int) -> str:
    """The label stands above its arc, on white so that no other arc strikes it out."""
    x, ink = (arc.end, _POINTER_INK) if arc.start is None else ((arc.start + arc.end) / 2, _INK)
    y, width = bottom - _LEVEL * arc.level + 3, text_width(arc.label, ROLE_SIZE)
    ground = f'<rect x="{x - width / 2:.1f}" y="{y - 9}" width="{width:.1f}" height="11" fill="white"/>'
    return ground + _text(arc.label, x, y, ROLE_SIZE, ink)


def _box(column: Column, predicate: Predicate, top: int, bottom: int) -> Iterator[str]:
    """A predicate that is named for a word is tinted. Pointing at one shows all of it."""
    edge, span = predicate
    title = [edge.label + ("" if edge.constant is None else f'("{edge.constant}")')]
    title += ["<{}:{}>".format(*span)] if span else []
    title += [f"{name}={value}" for name, value in edge.properties]
    fill = "#e3eefa" if arc_layout.is_lexical(edge) else "#f4f4f2"
    yield f"<g><title>{_as_xml(' '.join(title))}</title>"
    yield (
        f'<rect x="{column.x - column.box_width / 2:.1f}" y="{top}" width="{column.box_width:.1f}" '
        f'height="{bottom - top}" rx="4" fill="{fill}" stroke="{_FAINT}"/>'
    )
    first = (top + bottom - _LINE * len(column.lines)) // 2 + PREDICATE_SIZE - 2
    for number, line in enumerate(column.lines):
        yield _text(line, column.x, first + _LINE * number, PREDICATE_SIZE, "black")
    yield "</g>"


def _bars(row: Sequence[Column], predicates: dict[int, Predicate]) -> list[tuple[float, float, float]]:
    """For each predicate that does not stand over all its words: its middle, and the ends of a bar over them."""
    bars = []
    for column in row:
        if column.node is not None and (span := predicates[column.node].span):
            words = [each for each in row if each.word_span and _overlap(each.word_span, span)]
            if words and words != [column]:
                right = words[-1].x + words[-1].word_width / 2
                bars.append((column.x, min(column.x, words[0].x - words[0].word_width / 2), right))
    return bars


def _overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]
