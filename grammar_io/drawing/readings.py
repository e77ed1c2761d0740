"""One reading of a sentence, as the page of parses and the playground show it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePath
from typing import NamedTuple

from grammar_io.drawing import figures
from grammar_io.drawing.comparison import Outline, outline
from grammar_io.drawing.trees import tree_svg
from grammar_io.graphs import dot, svg
from grammar_io.graphs.records import GraphRecord
from grammar_io.shrg.writer import shown_text
from hrg.derivation import Derivation, expand
from hrg.errors import LimitError
from hrg.forest.alternatives import Alternatives, StepAlternatives
from hrg.grammar import Origin
from hrg.hypergraph import AlignedGraph, Span
from hrg.text.tokens import Token, join

MOST_ALTERNATIVES = 6
_POINTS = re.compile(r'(width|height)="(\d+)pt"')
_TAGS_BEFORE, _TAGS_AFTER = re.compile(r"(?:>[^<>]*[^<>/]<)+"), re.compile(r"(?:</[^<>]*>)+")
"""Opening tags, read backwards, and closing ones."""
_PIXELS = 1.15
"""For each of Graphviz's points, so that its labels are as large as the tree's."""


class Alternative(NamedTuple):
    rule: str
    parts: str
    score: float
    margin: float


class Step(NamedTuple):
    last: int
    """The last step under this one."""
    text: str
    rule: str
    origin: Origin | None
    place: str
    fallback: bool
    score: float
    alternatives: list[Alternative]
    more: int


class Section(NamedTuple):
    """A reading, or a sentence that has none."""

    text: str
    note: str
    rank: int = 1
    outline: Outline | None = None
    words: Sequence[tuple[str, int | None]] = ()
    """The text, cut at its tokens, each with the step whose rule has it."""
    tree: str = ""
    graph: str = ""
    steps: Sequence[Step] = ()
    rewriting: str = ""
    boxes: Sequence[Sequence[figures.Occupant]] = ()


def drawn(source: str) -> str:
    """Lay DOT out, or say that it is too large."""
    with suppress(LimitError):
        return _POINTS.sub(lambda size: f'{size[1]}="{int(size[2]) * _PIXELS:.0f}"', svg.render(source), count=2)
    return "<p class='muted'>Too large to draw.</p>"


def place_text(origin: Origin | None) -> str:
    """Name a rule's file and line. A page may be passed on, so it names no folders."""
    return origin._replace(file=PurePath(origin.file).name, row=PurePath(origin.row).name).place if origin else ""


def section(record: GraphRecord, note: str, alternatives: Alternatives | None) -> Section:
    """Return the view of a record that has a derivation."""
    assert record.derivation and record.graph
    tokens, text = record.tokens, record.text or ""
    order = figures.preorder(record.derivation)
    last = list(range(len(order)))
    for number in range(len(order) - 1, 0, -1):
        last[order[number][1]] = max(last[order[number][1]], last[number])
    holders = [0] * len(tokens)
    for number, (step, _) in enumerate(order):
        holders[step.start : step.end] = [number] * (step.end - step.start)
    words: list[tuple[str, int | None]] = []
    at, end = _extent(record)
    for token, holder in zip(tokens, holders, strict=True):
        words += [(text[at : token.start], None), (text[max(at, token.start) : token.end], holder)]
        at = max(at, token.end)
    words.append((text[at:end], None))
    adders = _adders([step for step, _ in order], tokens, record.graph)
    figure, boxes = figures.rewriting_figure(record.derivation, tokens)
    return Section(
        text,
        note,
        record.rank,
        outline(record),
        words,
        tree_svg(record.derivation, tokens),
        drawn(dot.encode(record, [f'"s{step} e{place}"' for place, step in enumerate(adders)])),
        [_step(step, below, tokens, alternatives) for (step, _), below in zip(order, last, strict=True)],
        drawn(figure),
        boxes,
    )


def _extent(record: GraphRecord) -> Span:
    """Return where a sentence lies in its line, with the tags around it, which are no tokens."""
    text = record.text or ""
    if record.part is None:
        return 0, len(text)
    before, after = _TAGS_BEFORE.match(text[: record.part[0]][::-1]), _TAGS_AFTER.match(text, record.part[1])
    return record.part[0] - (before.end() if before else 0), after.end() if after else record.part[1]


def _step(step: Derivation, last: int, tokens: Sequence[Token], alternatives: Alternatives | None) -> Step:
    score, others = alternatives.at(step) if alternatives else StepAlternatives(step.score, [])
    shown = []
    for other in others:
        parts = " ".join(f"[{join(tokens[start:end])}]" for start, end in other.use.parts)
        shown.append(Alternative(shown_text(other.use.rule, weighted=False), parts, other.score, other.margin))
    words, rule = join(tokens[step.start : step.end]), shown_text(step.rule, weighted=False)
    more = max(0, len(shown) - MOST_ALTERNATIVES)
    return Step(
        last,
        words,
        rule,
        step.rule.origin,
        place_text(step.rule.origin),
        step.fallback,
        score,
        shown[:MOST_ALTERNATIVES],
        more,
    )


def _adders(steps: Sequence[Derivation], tokens: Sequence[Token], graph: AlignedGraph) -> list[int]:
    """Return the step that added each edge, or else the first step."""
    built, _ = expand(steps[0], tokens)
    numbers = (number for number, step in enumerate(steps) for _ in step.rule.edges)
    adder = {(edge.label, edge.nodes): number for edge, number in zip(built.edges, numbers, strict=True)}
    return [adder.get((edge.label, edge.nodes), 0) for edge in graph.hypergraph.edges]
