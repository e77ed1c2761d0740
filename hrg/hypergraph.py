"""Hypergraphs and hyperedge replacement (§2)."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import attrs

from hrg.errors import GrammarError

Span = tuple[int, int]
Properties = tuple[tuple[str, str], ...]
"""Name and value pairs, such as `("NUM", "pl")`."""

VARIABLE_TYPE = "type"
"""The property that holds the sort of a predicate's variable: `x`, `e`, `i`..."""


class Edge(NamedTuple):
    """A hyperedge. In a semantic graph, rank 1 is a predicate and rank 2 a role."""

    label: str
    nodes: tuple[int, ...]
    constant: str | None = None
    properties: Properties = ()
    aligned: bool = True
    """Whether the edge takes the span of the rule that adds it."""
    nonterminal: bool = False

    def moved(self, new_node: Sequence[int] | Mapping[int, int]) -> "Edge":
        """Return this edge with each node `n` changed to `new_node[n]`."""
        label, nodes, constant, properties, aligned, nonterminal = self
        moved = (new_node[nodes[0]],) if len(nodes) == 1 else tuple([new_node[node] for node in nodes])
        return tuple.__new__(Edge, (label, moved, constant, properties, aligned, nonterminal))  # `Edge()` is slower.

    def with_properties(self, properties: Properties) -> "Edge":
        """Return this edge with other properties."""
        return tuple.__new__(Edge, (self[0], self[1], self[2], properties, self[4], self[5]))


@attrs.frozen
class Hypergraph:
    """Nodes `0 … size - 1`, the edges on them, and an ordered list of distinct external nodes."""

    size: int
    edges: tuple[Edge, ...]
    external: tuple[int, ...] = ()

    def __attrs_post_init__(self) -> None:
        used = set(self.external).union(*[edge.nodes for edge in self.edges])
        if used and not 0 <= min(used) <= max(used) < self.size:
            raise GrammarError(f"a graph of {self.size} nodes uses a node that it does not have")
        if len(set(self.external)) != len(self.external):
            raise GrammarError("a node is listed twice among the external nodes")

    @property
    def rank(self) -> int:
        return len(self.external)

    def components(self, *, isolated: bool = False) -> list[list[int]]:
        """Return the nodes of each connected piece, in order; those on no edge only if `isolated`."""
        incident: dict[int, list[Edge]] = {node: [] for node in range(self.size)}
        for edge in self.edges:
            for node in edge.nodes:
                incident[node].append(edge)
        pieces = []
        seen = set()
        for first, edges in incident.items():
            if first not in seen and (edges or isolated):
                seen.add(first)
                piece = [first]
                for node in piece:
                    found = {other for edge in incident[node] for other in edge.nodes} - seen
                    seen |= found
                    piece += found
                pieces.append(sorted(piece))
        return pieces

    def replace(self, position: int, fragment: "Hypergraph") -> "Hypergraph":
        """Put `fragment` in place of the edge at `position`, fusing its external nodes with that edge's nodes."""
        replaced = self.edges[position]
        if len(replaced.nodes) != fragment.rank:
            raise GrammarError(f"a graph of rank {fragment.rank} cannot replace an edge of rank {len(replaced.nodes)}")
        new_node = dict(zip(fragment.external, replaced.nodes, strict=True))
        internal = [node for node in range(fragment.size) if node not in new_node]
        new_node.update((node, number) for number, node in enumerate(internal, self.size))
        added = (edge.moved(new_node) for edge in fragment.edges)
        edges = (*self.edges[:position], *added, *self.edges[position + 1 :])
        return Hypergraph(self.size + len(internal), edges, self.external)


class IndividualConstraint(NamedTuple):
    """An element of an MRS's ICONS, such as the *topic* that a passive gives its subject."""

    left: int
    relation: str
    right: int
    """Like `left`, a node; -1 for a variable that no predicate introduces."""


@attrs.frozen
class AlignedGraph:
    """A hypergraph whose edges point into a text. Its first external node is the top."""

    hypergraph: Hypergraph
    spans: tuple[Span | None, ...]
    """Character offsets for each edge; `None` for roles and unaligned predicates."""
    index: int | None = None
    """The main event or instance, in frameworks that point to one besides the top."""
    icons: tuple[IndividualConstraint, ...] | None = attrs.field(default=None, eq=False, repr=False)
    """The ICONS of the MRS that the graph was made from, or `None` if it came from no MRS."""

    @property
    def top(self) -> int | None:
        return self.hypergraph.external[0] if self.hypergraph.external else None

    def predicates(self) -> list[tuple[Edge, Span | None]]:
        """Return the edges of rank 1, in order, with their spans."""
        return [pair for pair in zip(self.hypergraph.edges, self.spans, strict=True) if len(pair[0].nodes) == 1]

    def roles(self) -> list[Edge]:
        """Return the edges of rank 2, in order."""
        return [edge for edge in self.hypergraph.edges if len(edge.nodes) == 2]
