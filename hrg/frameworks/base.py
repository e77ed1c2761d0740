"""A framework, in MRP's sense: the conventions of one kind of graph, as a value."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import attrs

from hrg.errors import FormatError
from hrg.frameworks.clauses import Clauses
from hrg.frameworks.naming import UNDERSCORED, Naming
from hrg.hypergraph import VARIABLE_TYPE, AlignedGraph, Edge, Hypergraph, Properties, Span


def _no_index(_graph: Hypergraph) -> None:
    return None


def _unchanged(graph: AlignedGraph) -> AlignedGraph:
    return graph


def _sort(_predicate: str, properties: Properties) -> str:
    return dict(properties).get(VARIABLE_TYPE, "")


def _never(_predicate: str) -> bool:
    return False


@attrs.frozen(kw_only=True, cache_hash=True)
class Framework:
    """What a kind of graph allows."""

    unknown_word: Edge
    """The predicate, on node 0, that fallback gives a word without a rule."""
    naming: Naming = UNDERSCORED
    """How predicates are named for words."""
    is_dependency: bool = True
    """Whether each node has one predicate, and each other edge is a role between two nodes."""
    has_roles: bool = True
    """Whether an edge of rank 2 is a role, which needs a predicate at both ends."""
    has_attributes: bool = False
    """Whether an edge of rank 1 that has a constant is an attribute of its node, and not its predicate."""
    is_connected: bool = False
    """Whether a graph must be one piece."""
    is_bilexical: bool = False
    """Whether its nodes are the words of a sentence that is already split into words."""
    is_learned: bool = False
    """Whether extraction must learn how predicates are spelled and which roles repeat, as no grammar lays that down."""
    normal_edge: Callable[[Edge], Edge] | None = None
    """Gives an edge that may be written in several ways its one form."""
    synonym: Callable[[Edge], Edge | None] = lambda _edge: None
    """Gives the role that says the same as this one from its other end, where a grammar may use either."""
    repeatable: frozenset[str] = frozenset()
    """The roles that one node may have several of."""
    scope_mark: str | None = None
    """What parts a role from its scope label, in an edge's label."""
    has_index: bool = False
    """Whether a graph points to a node besides its top."""
    guess_index: Callable[[Hypergraph], int | None] = _no_index
    """Finds that node where no trained scorer does."""
    binding_role: str | None = None
    """The role from a quantifier to the instance that it binds, if there are quantifiers."""
    bound_sort: str | None = None
    """The sort of an instance: a variable that exactly one quantifier must bind."""
    is_quantifier: Callable[[str], bool] = _never
    is_conjunction: Callable[[str], bool] = _never
    """Whether a predicate takes its sort from its arguments, so that its rules cannot tell whether it is bound."""
    clauses: Callable[[AlignedGraph], Clauses] = Clauses
    """Reads what a graph demands of its sentence."""
    complement: Callable[[str, Properties], str] = _sort
    """Names the kind of phrase that a node is as an argument, on which a selected word may depend."""
    modernised: Callable[[AlignedGraph], AlignedGraph] = _unchanged
    """Rewrites a graph that follows older conventions."""

    def is_predicate(self, edge: Edge) -> bool:
        """Whether an edge names its node."""
        return len(edge.nodes) == 1 and not (self.has_attributes and edge.constant is not None)

    def role_name(self, label: str) -> str | None:
        """Return what a node may have only one edge of: the role without its scope label. `None` if it may repeat."""
        name = label.partition(self.scope_mark)[0] if self.scope_mark else label
        return None if name in self.repeatable else name


IsTaken = Callable[[int, str], bool]
"""Tells whether a node's role holds an argument of a definite sort that the graph does not show."""


class _ViewOfGraph(Protocol):
    def __call__(self, graph: AlignedGraph, is_taken: IsTaken | None = None) -> AlignedGraph: ...


class GraphView(NamedTuple):
    """How the analyses of one framework are read as those of another, which says less. Nodes keep their numbers."""

    rule_edges: Callable[[Sequence[Edge]], list[Edge | None]]
    """Gives what each edge of a rule becomes, if anything."""
    graph: _ViewOfGraph
    """Gives the view of a whole graph, which may decide more than each of its rules could."""


class Predicate(NamedTuple):
    """A node of a dependency graph: its one edge of rank 1, and where that points in the text."""

    edge: Edge
    span: Span | None


def predicates_by_node(graph: AlignedGraph, name: str = "a dependency graph") -> dict[int, Predicate]:
    """Return each node's predicate, in the order of the edges. With `graph.roles()`, that is all of the graph.

    Raises `FormatError`, which says what `name` does not allow, if the graph is not a dependency graph.
    """
    found: dict[int, Predicate] = {}
    for edge, span in zip(graph.hypergraph.edges, graph.spans, strict=True):
        if len(edge.nodes) not in (1, 2):
            raise FormatError(f"{name} has no edges of rank {len(edge.nodes)}, like {edge.label}")
        if len(edge.nodes) == 1:
            if edge.nodes[0] in found:
                both = f"{found[edge.nodes[0]].edge.label} and {edge.label}"
                raise FormatError(f"{name} allows one predicate a node, but {both} share one")
            found[edge.nodes[0]] = Predicate(edge, span)
    for edge in graph.roles():
        if not (edge.nodes[0] in found and edge.nodes[1] in found):
            raise FormatError(f"{name} needs a predicate at both ends of {edge.label}")
    return found
