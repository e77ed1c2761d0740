"""Saying how the readings of one sentence differ."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from grammar_io.drawing.figures import preorder
from grammar_io.graphs.records import GraphRecord
from hrg.canonical import canonical
from hrg.hypergraph import Hypergraph
from hrg.text.tokens import join

_MOST_NAMED = 3
"""Differences from another reading."""


class Part(NamedTuple):
    """A phrase, an edge or a property, as readings are compared by it."""

    key: object
    text: str


class Outline(NamedTuple):
    """What tells a reading from the others."""

    score: float
    graph: Hypergraph
    phrases: list[Part]
    edges: list[Part]
    details: list[Part]
    """The top, and the properties of predicates."""


class Difference(NamedTuple):
    """How a reading differs from another."""

    steps: list[int]
    edges: list[int]
    """Both are what the other lacks."""
    text: str
    missing: str
    """The other's edges that this one lacks."""


def outline(record: GraphRecord) -> Outline:
    """Return the parts of a record that has a derivation."""
    assert record.derivation and record.graph
    phrases = []
    for step, _ in preorder(record.derivation):
        words = join(record.tokens[step.start : step.end])
        phrases.append(Part((step.rule, step.start, step.end), f"[{step.rule.name} {words}]"))
    names: dict[int, Part] = {}  # Known by its place, a node with another predicate still has the same roles.
    for edge, span in sorted(record.graph.predicates(), key=lambda pair: pair[0].constant is not None):
        names.setdefault(edge.nodes[0], Part(span[0] if span else edge.label, edge.constant or edge.label))
    graph, edges = record.graph.hypergraph, []
    details = [Part(names[node], f"the top {names[node].text}") for node in graph.external[:1] if node in names]
    for edge in graph.edges:
        ends = [names.get(node, Part(None, "_")) for node in edge.nodes]
        inner = [end.text for end in ends] if len(ends) > 1 else filter(None, [edge.constant])
        key, text = (edge.label, edge.constant, *(end.key for end in ends)), f"{edge.label}({', '.join(inner)})"
        edges.append(Part(key, text := text.removesuffix("()")))
        details += [Part((key, name, value), f"{text} {name}={value}") for name, value in edge.properties]
    return Outline(record.score or 0.0, graph, phrases, edges, details)


def differences(outlines: Sequence[Outline]) -> list[Difference]:
    """Compare each reading with the first, and the first with the second."""
    return [_difference(own, outlines[0 if at or len(outlines) == 1 else 1]) for at, own in enumerate(outlines)]


def _difference(own: Outline, other: Outline) -> Difference:
    steps = _beyond(own.phrases, other.phrases)
    bracketing = _named(own.phrases, steps[::-1])
    if len(own.edges) == len(other.edges) and canonical(own.graph) == canonical(other.graph):
        return Difference(steps, [], f"the same graph: {bracketing or 'other features'}", "")
    edges, missing = _beyond(own.edges, other.edges), _named(other.edges, _beyond(other.edges, own.edges))
    text = (
        _named(own.edges, edges)
        or (missing and f"without {missing}")
        or _named(own.details, _beyond(own.details, other.details))
        or ((details := _named(other.details, _beyond(other.details, own.details))) and f"without {details}")
        or "the same edges, joined otherwise"
    )
    return Difference(steps, edges, text, missing)


def _beyond(own: Sequence[Part], other: Sequence[Part]) -> list[int]:
    """Return the places in `own` of the parts that `other` lacks, or has fewer of."""
    left, places = Counter(part.key for part in other), []
    for place, part in enumerate(own):
        left[part.key] -= 1
        if left[part.key] < 0:
            places.append(place)
    return places


def _named(parts: Sequence[Part], places: Sequence[int]) -> str:
    return ", ".join(parts[place].text for place in places[:_MOST_NAMED]) + " …" * (len(places) > _MOST_NAMED)
