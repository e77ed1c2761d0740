"""EDS and DMRS as their formats have them: named nodes, and links between the names. This module loads no PyDelphin."""

from collections.abc import Hashable, Iterable
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

from hrg.errors import FormatError
from hrg.frameworks.base import Predicate, predicates_by_node
from hrg.hypergraph import VARIABLE_TYPE, AlignedGraph, Edge, Hypergraph, Properties, Span

FIRST_DMRS_NODE = 10000
BARE_LINK = "MOD"
"""The role of a DMRS link that is written without one."""


class NamedNode(NamedTuple):
    name: Any
    """A string in EDS, and a number in DMRS."""
    predicate: str
    sort: str | None = None
    properties: Properties = ()
    constant: str | None = None
    span: Span | None = None


class NamedLink(NamedTuple):
    start: Any
    label: str
    end: Any


class Dependencies(NamedTuple):
    """A graph whose nodes are named."""

    nodes: list[NamedNode]
    links: list[NamedLink]
    top: Any = None
    index: Any = None

    def to_graph(self) -> AlignedGraph:
        """Raises `FormatError`, with the name, for a node that is declared twice or never."""
        number: dict[Hashable, int] = {}
        edges = []
        for place, node in enumerate(self.nodes):
            if number.setdefault(node.name, place) != place:
                raise FormatError(f"the node {node.name} is declared twice")
            _check_names((node.predicate, node.constant or "-"))
            if (properties := _with_sort(node.sort, node.properties)) is None:
                raise FormatError(f"the node {node.name} has a property twice")
            edges.append(Edge(node.predicate, (place,), node.constant, properties, node.span is not None))
        _check_names([link.label for link in self.links])
        try:
            edges += [Edge(label, (number[start], number[end])) for start, label, end in self.links]
            top = () if self.top is None else (number[self.top],)
            index = None if self.index is None else number[self.index]
        except KeyError as error:
            raise FormatError(f"the node {error.args[0]} is used, but never declared") from None
        spans = (*(node.span for node in self.nodes), *[None] * len(self.links))
        return AlignedGraph(Hypergraph(len(self.nodes), tuple(edges), top), spans, index)


@lru_cache(maxsize=1 << 10)
def _with_sort(sort: str | None, properties: Properties) -> Properties | None:
    """Return `None` if a property is named twice."""
    joined = ((VARIABLE_TYPE, sort), *properties) if sort else properties
    _check_names(part for pair in joined for part in pair)
    return joined if len(dict(joined)) == len(joined) else None


def _check_names(values: Iterable[object]) -> None:
    for value in values:
        if not (isinstance(value, str) and value):
            raise ValueError(f"{value!r} is no name")


def unwritable(reason: object) -> FormatError:
    """Return the error for a graph that a format cannot hold. It names the one that can."""
    return FormatError(f"{reason}: use --format plain")


def writable_nodes(graph: AlignedGraph, name: str) -> dict[int, Predicate]:
    """Return each node's predicate, or say why the format `name` cannot hold the graph."""
    try:
        nodes = predicates_by_node(graph, name)
    except FormatError as error:
        raise unwritable(error) from error
    if nodes and graph.top is not None and graph.top not in nodes:
        raise unwritable(f"{name} needs a predicate on the top")
    for edge in graph.hypergraph.edges:
        if not edge.label:
            raise unwritable(f"{name} has no empty labels")
        if (edge.properties or edge.constant is not None) and len(edge.nodes) == 2:
            raise unwritable(f"{name} has no constants or properties on a role, like {edge.label}")
    return nodes


@lru_cache(maxsize=1 << 10)
def sort_and_properties(properties: Properties) -> tuple[str | None, Properties]:
    """Part the sort from the other properties."""
    named = dict(properties)
    if len(named) < len(properties) or not all(map(all, properties)):
        raise unwritable("a node has a property twice, or an empty one")
    sort = named.pop(VARIABLE_TYPE, None)
    if sort is not None and not sort.isalpha():
        raise unwritable(f"a variable's type must be letters, like x or e, not {sort!r}")
    return sort, tuple(named.items())


def eds_ids(graph: AlignedGraph) -> list[str]:
    """Return the id of each predicate's node: its sort and a number, such as `x2`, or `_1` if it has no sort."""
    sorts = [sort_and_properties(edge.properties)[0] for edge, _ in graph.predicates()]
    with_sort, without = count(1), count(1)
    return [f"{sort}{next(with_sort)}" if sort else f"_{next(without)}" for sort in sorts]


def dmrs_dependencies(graph: AlignedGraph) -> Dependencies:
    """Number the nodes as DMRS does, and sort the links. Raises `FormatError` for what it cannot hold."""
    nodes = []
    number: dict[int | None, int] = {}
    for name, (node, (edge, span)) in enumerate(writable_nodes(graph, "DMRS").items(), FIRST_DMRS_NODE):
        number[node] = name
        nodes.append(NamedNode(name, edge.label, *sort_and_properties(edge.properties), edge.constant, span))
    links = [NamedLink(number[edge.nodes[0]], edge.label, number[edge.nodes[1]]) for edge in graph.roles()]
    links.sort(key=lambda link: (link.start, role_and_scope(link.label)[0]))
    return Dependencies(nodes, links, number.get(graph.top), number.get(graph.index))


@lru_cache(maxsize=1 << 10)
def role_and_scope(label: str) -> tuple[str, str]:
    """Return the two parts of a DMRS link's label, such as `ARG1/NEQ`."""
    role, _, scope = label.rpartition("/")
    if not (role and scope):
        raise FormatError(f"DMRS needs a scope label on each role, like {label}/NEQ: use a DMRS grammar")
    return role, scope
