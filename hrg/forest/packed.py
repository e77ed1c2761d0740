"""A packed forest: items, each with the arcs that build it from other items."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import attrs

from hrg.errors import LimitError
from hrg.grammar import Rule
from hrg.hypergraph import Span
from hrg.traversal import bottom_up

BUDGET = 2_000_000
"""Steps of search for one input, unless the caller gives another number."""


@attrs.frozen(eq=False)
class Use:
    """A rule at work in a forest."""

    number: int
    """Its place in the grammar, or -1 if it was made up."""
    rule: Rule
    order: tuple[int, ...] | None = None
    """For each nonterminal, its place among the finished derivations under the arc; `None` if they are in order."""
    span: Span = (0, 0)
    parts: tuple[Span, ...] = ()
    """The spans of the children in the best derivation with this use."""
    fallback: bool = False


class Arc(NamedTuple):
    """One way to build an item. Without a `use` it is a step inside a rule, and only gathers children."""

    score: float
    tails: tuple[int, ...]
    use: Use | None = None
    number: int = -1
    """What the forest's maker knows it by, if anything."""


@attrs.frozen(eq=False)
class Forest:
    """Every item has a derivation and serves the root, which is the last.

    An item comes after those it is built from, except within one of the `cycles`.
    """

    arcs: Sequence[Sequence[Arc]]
    cycles: Sequence[range] = ()
    pruned: bool = False
    """Whether the search left some derivations out."""
    copies: int = 1
    """How often the forest holds each derivation: once for each symmetry of the parsed graph."""

    @property
    def root(self) -> int:
        return len(self.arcs) - 1


class Budget:
    """Counts the steps of one search."""

    def __init__(self, steps: int = BUDGET) -> None:
        self.steps = self.left = steps

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise self.error()

    def error(self) -> LimitError:
        return LimitError(f"the search stopped at its budget of {self.steps:,} steps: give it a larger budget")


def pack(root: int, ways: Callable[[int], Sequence[Arc]]) -> Forest:
    """Return the forest of the items that `root` needs, numbered anew. `ways` gives the arcs of each."""
    items, cycles = bottom_up(root, lambda item: [tail for way in ways(item) for tail in way.tails])
    number = {item: place for place, item in enumerate(items)}
    arcs = [[Arc(way.score, tuple([number[t] for t in way.tails]), *way[2:]) for way in ways(each)] for each in items]
    return Forest(arcs, cycles)
