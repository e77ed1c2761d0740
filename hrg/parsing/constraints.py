"""Constraints on a sentence's analysis, as users write them.

`<8:34>` says that these characters are one phrase, `_see_v_*<2:5>` that this predicate is on them, and
`ARG1(<16:20>, <12:15>)` that this role joins predicates on these spans.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

from hrg.derivation import Derivation
from hrg.errors import UsageError
from hrg.frameworks import VIEWS
from hrg.grammar import Settings
from hrg.hypergraph import AlignedGraph, Span
from hrg.text.tokens import Token
from hrg.traversal import postorder

_SPAN = r"<\s*([0-9]{1,9})\s*:\s*([0-9]{1,9})\s*>"
_ROLE = re.compile(rf"([^\s(]+)\s*\(\s*{_SPAN}\s*,\s*{_SPAN}\s*\)")
_PHRASE_OR_PREDICATE = re.compile(rf"((?:(?!<[0-9]+:)\S)*)(?<![(,])\s*{_SPAN}")
_FORMS = "a phrase such as <8:34>, a predicate such as _see_v_*<2:5>, or a role such as ARG1(<16:20>, <12:15>)"

Fact = tuple[str, tuple[Span, ...]]
"""A predicate or a role, or no label for a phrase, with its spans."""


class Constraint(NamedTuple):
    """A constraint whose spans count tokens."""

    written: str
    is_required: bool
    """Otherwise it is forbidden."""
    label: str
    """Its predicate or role, in which `*` stands for any characters. A phrase has none."""
    spans: tuple[Span, ...]
    """A role's source and target; a predicate's span; or a phrase's, with and without the punctuation around it."""
    is_role: bool = False

    def matches(self, label: str) -> bool:
        return re.fullmatch(".*".join(map(re.escape, re.split(r"\*+", self.label))), label, re.IGNORECASE) is not None

    def is_obeyed(self, facts: Iterable[Fact], tokens: Sequence[Token]) -> bool:
        """Tell whether an analysis with these facts, whose spans count characters, obeys the constraint."""
        spans = character_spans(self.spans, tokens)
        wanted = [spans] if self.label else [(span,) for span in spans]
        is_met = any(own in wanted and bool(label) == bool(self.label) and self.matches(label) for label, own in facts)
        return is_met == self.is_required

    def __str__(self) -> str:
        return f"{'requiring' if self.is_required else 'forbidding'} {self.written}"


def character_spans(spans: Iterable[Span], tokens: Sequence[Token]) -> tuple[Span, ...]:
    return tuple([(tokens[start].start, tokens[end - 1].end) for start, end in spans])


def facts_of(derivation: Derivation, graph: AlignedGraph, tokens: Sequence[Token], settings: Settings) -> set[Fact]:
    """Return the phrases of an analysis, and the predicates and roles of its graph and of each view of that."""
    facts: set[Fact] = {("", (span,)) for step in postorder(derivation) if (span := step.span(tokens))}
    for own in [graph, *(view.graph(graph) for (kind, _), view in VIEWS.items() if kind == settings.graph)]:
        spans: dict[int, list[Span]] = defaultdict(list)
        for edge, span in own.predicates():
            if span:
                spans[edge.nodes[0]].append(span)
                facts.add((edge.label, (span,)))
        for edge in own.roles():
            names = (edge.label, settings.framework.role_name(edge.label) or edge.label)
            facts.update(product(names, product(spans[edge.nodes[0]], spans[edge.nodes[1]])))
    return facts


def written(label: str, spans: Sequence[Span]) -> str:
    """Write a constraint on one or two spans of characters."""
    shown = [f"<{start}:{end}>" for start, end in spans]
    return f"{label}({', '.join(shown)})" if len(shown) == 2 else label + shown[0]


def read_constraints(
    require: Iterable[str], forbid: Iterable[str], text: str, tokens: Sequence[Token]
) -> tuple[Constraint, ...]:
    """Read what is required and then what is forbidden, or raise `UsageError`."""
    pairs = [(each, True) for each in require] + [(each, False) for each in forbid]
    return tuple(_read(each, is_required, text, tokens) for each, is_required in dict.fromkeys(pairs))


def _read(given: str, is_required: bool, text: str, tokens: Sequence[Token]) -> Constraint:
    if not (found := _ROLE.fullmatch(given) or _PHRASE_OR_PREDICATE.fullmatch(given)):
        raise UsageError(f"cannot read the constraint {given[:200]!r}: write {_FORMS}")
    label, *numbers = found.groups()
    try:
        spans = [
            token_span((int(start), int(end)), text, tokens)
            for start, end in zip(numbers[::2], numbers[1::2], strict=True)
        ]
    except UsageError as error:
        raise UsageError(f"in the constraint {given}, {error}") from None
    is_role = len(spans) == 2
    return Constraint(given, is_required, label, tuple(spans if label else _with_marks(spans[0], tokens)), is_role)


def token_span(span: Span, text: str, tokens: Sequence[Token]) -> Span:
    """Return the tokens within a span of characters, or raise `UsageError` if it fits none."""
    (start, end), shown = span, written("", [span])
    if end > len(text):
        raise UsageError(f"{shown} lies outside the text, which has {len(text)} characters")
    if start >= end:
        raise UsageError(f"{shown} must end after it starts")
    for token in tokens:
        if token.start < start < token.end or token.start < end < token.end:
            word = text[token.start : token.end]
            raise UsageError(f"{shown} cuts the word {word!r}, which is at <{token.start}:{token.end}>")
    if not (within := [place for place, token in enumerate(tokens) if start <= token.start and token.end <= end]):
        raise UsageError(f"{shown} holds no word")
    return within[0], within[-1] + 1


def _with_marks(span: Span, tokens: Sequence[Token]) -> list[Span]:
    """Return a span, and the wider ones that add only punctuation: a grammar may attach that to the nearest word."""

    def is_mark(place: int) -> bool:
        return 0 <= place < len(tokens) and all(unicodedata.category(each)[0] == "P" for each in tokens[place].text)

    first, last = span
    while is_mark(first - 1):
        first -= 1
    while is_mark(last):
        last += 1
    return [(start, end) for start in range(span[0], first - 1, -1) for end in range(span[1], last + 1)]
