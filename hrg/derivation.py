"""Derivations, and their interpretation into a graph aligned to the text."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import attrs

from hrg.grammar import Rule
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph, Span
from hrg.text.tokens import Token, join
from hrg.traversal import pop_last, postorder


@attrs.frozen(eq=False)
class Derivation:
    """A rule used over the tokens `start:end`, with a derivation for each of its nonterminals."""

    rule: Rule
    children: tuple["Derivation", ...] = ()
    start: int = 0
    end: int = 0
    score: float = 0.0
    """The score of this step alone. Equality ignores it."""
    fallback: bool = False
    """Whether the rule was made up because the grammar has none that fits."""

    def span(self, tokens: Sequence[Token]) -> Span | None:
        """Return the character offsets of this step, if it covers any token."""
        return (tokens[self.start].start, tokens[self.end - 1].end) if self.start < self.end else None

    def _flat(self) -> tuple[object, ...]:
        """A long sentence's steps are nested too deeply to recur on, so they are compared and copied as a list."""
        return tuple([(step.rule, len(step.children), step.start, step.end, step.fallback) for step in postorder(self)])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Derivation) and self._flat() == other._flat()

    def __hash__(self) -> int:
        return hash(self._flat())

    def __reduce__(self) -> tuple[object, ...]:
        shallow = partial(attrs.asdict, recurse=False)
        return _nested, ([shallow(step) | {"children": len(step.children)} for step in postorder(self)],)


def _nested(steps: list[dict[str, Any]]) -> Derivation:
    built: list[Derivation] = []
    for fields in steps:
        fields["children"] = pop_last(built, fields["children"])
        built.append(Derivation(**fields))
    return built[0]


def expand(derivation: Derivation, tokens: Sequence[Token] = ()) -> tuple[Hypergraph, list[Derivation]]:
    """Carry out every replacement, outer and earlier steps first. Return the graph, and the step of each edge."""
    size = derivation.rule.rank
    edges: list[Edge] = []
    steps: list[Derivation] = []
    stack = [(derivation, list(range(size)))]
    while stack:
        step, nodes = stack.pop()
        rule = step.rule
        nodes += range(size, size + rule.size - rule.rank)
        size += rule.size - rule.rank
        for edge in rule.edges_for(join(tokens[step.start : step.end])) if rule.has_placeholders else rule.edges:
            edges.append(edge.moved(nodes))
            steps.append(step)
        if step.children:
            for child, symbol in zip(step.children[::-1], rule.nonterminals[::-1], strict=True):
                stack.append((child, [nodes[node] for node in symbol.nodes]))
    return Hypergraph(size, tuple(edges), tuple(range(derivation.rule.rank))), steps


def align(graph: Hypergraph, steps: Sequence[Derivation], tokens: Sequence[Token]) -> AlignedGraph:
    """Give each predicate of an expanded derivation the span of its step."""
    pairs = zip(graph.edges, steps, strict=True)
    return AlignedGraph(
        graph, tuple([step.span(tokens) if len(e.nodes) == 1 and e.aligned else None for e, step in pairs])
    )


def interpret(derivation: Derivation, tokens: Sequence[Token] = ()) -> AlignedGraph:
    """Return the graph that `derivation` builds, aligned to the text of `tokens`."""
    return align(*expand(derivation, tokens), tokens)


def fallback_spans(derivation: Derivation, tokens: tuple[Token, ...]) -> list[Span]:
    """Return the character spans of the steps that the grammar has no rule for."""
    return sorted({span for step in postorder(derivation) if step.fallback and (span := step.span(tokens))})
