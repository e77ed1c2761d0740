"""EDS and DMRS: both ways between PyDelphin's objects and hypergraphs."""

from typing import Any

import attrs
from delphin import dmrs, eds
from delphin.lnk import Lnk

from grammar_io.delphin.dependencies import (
    BARE_LINK,
    Dependencies,
    NamedLink,
    NamedNode,
    dmrs_dependencies,
    eds_ids,
    role_and_scope,
    sort_and_properties,
    unwritable,
    writable_nodes,
)
from hrg.errors import UsageError
from hrg.frameworks import GraphKind
from hrg.hypergraph import AlignedGraph, IndividualConstraint, Span


def from_mrs(source: Any, kind: GraphKind) -> AlignedGraph:
    """Convert a PyDelphin MRS."""
    if kind not in ("eds", "dmrs"):
        raise UsageError(f"an MRS gives EDS and DMRS, but no {kind.upper()}")
    graph = from_structure(eds.from_mrs(source, unique_ids=False) if kind == "eds" else dmrs.from_mrs(source))
    nodes = {each.iv: node for node, each in enumerate(source.rels) if not each.is_quantifier()}
    icons = (IndividualConstraint(nodes[a], name, nodes.get(b, -1)) for a, name, b in source.icons if a in nodes)
    return attrs.evolve(graph, icons=tuple(icons))


def from_structure(source: Any) -> AlignedGraph:
    """Convert a PyDelphin EDS or DMRS, less what points to no node, such as an MRS's dangling arguments."""
    nodes, links, top, index = named(source)
    names = {node.name for node in nodes}
    kept = [link for link in links if link.start in names and link.end in names]
    return Dependencies(nodes, kept, top if top in names else None, index if index in names else None).to_graph()


def named(source: Any) -> Dependencies:
    """Return the parts of a PyDelphin EDS or DMRS. A link's role and scope label make one label, such as `ARG1/NEQ`.

    Only the list of nodes is read, since `eds.from_mrs` leaves a stale index of them.
    """
    nodes = [NamedNode(n.id, n.predicate, n.type, (*n.properties.items(),), n.carg, _span(n)) for n in source.nodes]
    if isinstance(source, eds.EDS):
        roles = [NamedLink(node.id, role, end) for node in source.nodes for role, end in node.edges.items()]
        return Dependencies(nodes, roles, source.top)
    links = [NamedLink(link.start, "/".join([link.role or BARE_LINK, link.post]), link.end) for link in source.links]
    return Dependencies(nodes, links, source.top, source.index)


def _span(node: Any) -> Span | None:
    return (start, node.cto) if (start := node.cfrom) >= 0 else None


def _lnk(span: Span | None) -> Any:
    return Lnk.charspan(*span) if span else None


def to_eds(graph: AlignedGraph, text: str | None = None, identifier: str | None = None) -> Any:
    """Return a PyDelphin EDS, whose nodes are named by their sorts. Raises `FormatError` for what it cannot hold."""
    nodes: dict[int | None, Any] = {}
    for name, (node, (edge, span)) in zip(eds_ids(graph), writable_nodes(graph, "EDS").items(), strict=True):
        sort, properties = sort_and_properties(edge.properties)
        nodes[node] = eds.Node(name, edge.label, sort, {}, dict(properties), edge.constant, _lnk(span))
    for edge in graph.roles():
        head, dependent = nodes[edge.nodes[0]], nodes[edge.nodes[1]].id
        if head.edges.setdefault(edge.label, dependent) != dependent:
            raise unwritable(f"EDS allows one {edge.label} a node, but {head.predicate} has two")
    top = nodes[graph.top].id if graph.top in nodes else None
    return eds.EDS(top, list(nodes.values()), surface=text, identifier=identifier)


def to_dmrs(graph: AlignedGraph, text: str | None = None, identifier: str | None = None) -> Any:
    """Return a PyDelphin DMRS."""
    parts = dmrs_dependencies(graph)
    nodes = [dmrs.Node(n.name, n.predicate, n.sort, dict(n.properties), n.constant, _lnk(n.span)) for n in parts.nodes]
    links = [dmrs.Link(link.start, link.end, *role_and_scope(link.label)) for link in parts.links]
    return dmrs.DMRS(parts.top, parts.index, nodes, links, surface=text, identifier=identifier)
