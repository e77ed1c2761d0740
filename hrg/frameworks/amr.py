"""AMR. An edge of rank 1 is a concept or, with a constant, an attribute. One of rank 2 is a role."""

import re
from typing import NamedTuple

import attrs

from hrg.errors import FormatError
from hrg.frameworks.banks import ANCHORED
from hrg.hypergraph import Edge, Hypergraph

_NOT_INVERSE = frozenset({"consist-of", "prep-on-behalf-of", "prep-out-of"})
_MODES = frozenset({"expressive", "imperative", "interrogative"})
_LITERAL = re.compile(r"[-+]|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")


def normal_edge(edge: Edge) -> Edge:
    """Turn an inverse role round: `ARG0-of(x, e)` is `ARG0(e, x)`."""
    while len(edge.nodes) == 2 and edge.label.endswith("-of") and edge.label not in _NOT_INVERSE:
        edge = edge._replace(label=edge.label.removesuffix("-of"), nodes=edge.nodes[::-1])
    return edge


def synonym(edge: Edge) -> Edge | None:
    """Return the other way to write a role, if it has one: `mod(x, y)` is `domain(y, x)`."""
    label = {"mod": "domain", "domain": "mod"}.get(edge.label)
    return edge._replace(label=label, nodes=edge.nodes[::-1]) if label and len(edge.nodes) == 2 else None


def is_bare(attribute: Edge) -> bool:
    """Whether an attribute's value is written without quotes: a number, `-`, `+` or a mode."""
    value = attribute.constant or ""
    return bool(_LITERAL.fullmatch(value)) or (attribute.label == "mode" and value in _MODES)


class Node(NamedTuple):
    concept: str
    attributes: list[Edge]


def nodes(graph: Hypergraph) -> dict[int, Node]:
    """Return each node's concept and attributes. Raises `FormatError` if the graph is no AMR."""
    found: dict[int, Node] = {}
    for edge in graph.edges:
        if len(edge.nodes) not in (1, 2):
            raise FormatError(f"AMR has no edges of rank {len(edge.nodes)}, like {edge.label}")
        if len(edge.nodes) == 2 and edge.constant is not None:
            raise FormatError(f"in AMR a role has no constant, but {edge.label} has one")
        if len(edge.nodes) == 1 and edge.constant is None:
            if other := found.get(edge.nodes[0]):
                raise FormatError(f"AMR allows one concept a node, but {other.concept} and {edge.label} share one")
            found[edge.nodes[0]] = Node(edge.label, [])
    for edge in graph.edges:
        if not found.keys() >= set(edge.nodes):
            raise FormatError(f"AMR needs a concept on every node of {edge.label}")
        if edge.constant is not None:
            found[edge.nodes[0]].attributes.append(edge)
    return found


AMR = attrs.evolve(
    ANCHORED, is_dependency=False, has_attributes=True, is_connected=True, normal_edge=normal_edge, synonym=synonym
)
