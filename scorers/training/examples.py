"""A training sentence with its gold analysis, as plain values that JSON can hold."""

import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hrg.arrays import Ints, ints
from hrg.compiled.tables import Tables
from hrg.derivation import Derivation, expand
from hrg.extraction.derive import Item
from hrg.frameworks import PLAIN, Framework
from hrg.grammar import Rule
from hrg.hypergraph import Span
from hrg.text.tokens import Token
from hrg.traversal import postorder
from scorers.neural.vocabulary import write_properties


class GoldStep(NamedTuple):
    """A rule, by its number, over some tokens."""

    rule: int
    start: int
    end: int
    chain: str
    """All that the treebank's tree has over this span, from its entry or lowest rule up, with spaces between."""


class GoldPredicate(NamedTuple):
    label: str
    start: int
    end: int
    properties: str


class GoldRole(NamedTuple):
    """A role between two places in an example's `predicates`."""

    source: int
    label: str
    target: int


class Example(NamedTuple):
    """One derivation, in postorder, and the parts of its graph. Spans count tokens."""

    tokens: tuple[Token, ...]
    steps: list[GoldStep]
    predicates: list[GoldPredicate]
    roles: list[GoldRole]
    top: int
    event: int
    """The index. Like `top`, a place in `predicates`, or -1 if there is none."""
    icons: Sequence[Sequence[Any]] | None = None
    """The ICONS of its MRS, if it has one: a place in `predicates`, a relation, and another place or -1."""
    weight: float = 1.0
    """How often it is shown in an epoch, on average."""
    is_counted: bool = True
    """Whether the grammar's counts include it, as they do a treebank's sentences and not a teacher's."""

    @classmethod
    def of(
        cls,
        tokens: tuple[Token, ...],
        derivation: Derivation,
        item: Item | None,
        number: Callable[[Rule], int],
        framework: Framework = PLAIN,
    ) -> "Example":
        """Describe a derivation. The `item` that it came from adds the index, and the tree's own labels."""
        graph, steps = expand(derivation, tokens)
        source = item.graph.predicates() if item else []
        named = {edge.nodes[0]: (edge.label, span) for edge, span in source}
        chains: dict[Span | None, list[str]] = defaultdict(list)
        for node in postorder(item.tree) if item and item.tree and not item.is_condensed else ():
            chains[node.start, node.end].append(node.label)
        pairs = [(edge, step) for edge, step in zip(graph.edges, steps, strict=True) if framework.is_predicate(edge)]
        place = {edge.nodes[0]: at for at, (edge, _) in enumerate(pairs)}
        places = {(edge.label, step.span(tokens)): at for at, (edge, step) in reversed(list(enumerate(pairs)))}
        of_item: dict[int | None, int] = {node: places[key] for node, key in named.items() if key in places}
        icons = item.graph.icons if item else None
        roles = [edge for edge in graph.edges if len(edge.nodes) == 2 and place.keys() >= {*edge.nodes}]
        return cls(
            tokens,
            [
                GoldStep(number(step.rule), step.start, step.end, sys.intern(" ".join(chains[step.span(tokens)])))
                for step in postorder(derivation)
            ],
            [
                GoldPredicate(edge.label, step.start, step.end, sys.intern(write_properties(edge.properties)))
                for edge, step in pairs
            ],
            [GoldRole(place[edge.nodes[0]], edge.label, place[edge.nodes[1]]) for edge in roles],
            place.get(0, -1) if graph.external else -1,
            of_item.get(item.graph.index, -1) if item else -1,
            icons and [(of_item[a], relation, of_item.get(b, -1)) for a, relation, b in icons if a in of_item],
        )

    def renumbered(self, numbers: Sequence[int]) -> "Example":
        """Return the example with each rule `n` changed to `numbers[n]`."""
        return self._replace(
            steps=[GoldStep(numbers[rule], start, end, chain) for rule, start, end, chain in self.steps]
        )


def left_out(tables: Tables, rules: Ints, own: Sequence[int]) -> NDArray[np.float64]:
    """Return the weights that `rules` would have if the uses in `own` had not been counted."""
    weights: NDArray[np.float64] = np.maximum(tables.weights[rules] - (rules[:, None] == ints(own)).sum(1), 0)
    return weights
