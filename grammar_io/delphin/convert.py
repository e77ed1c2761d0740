"""EDS and DMRS: both ways between PyDelphin's objects and hypergraphs."""

from collections.abc import Iterable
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
    eds_dependencies,
    links_by_start,
    role_and_scope,
)
from hrg.errors import UsageError
from hrg.frameworks import GraphKind
from hrg.hypergraph import AlignedGraph, IndividualConstraint, Span


def from_mrs(source: Any, kind: GraphKind) -> AlignedGraph:
    """Convert a PyDelphin MRS."""
    if kind == "amr":
        raise UsageError("an MRS gives EDS and DMRS, but no AMR")
    graph = from_eds(eds.from_mrs(source)) if kind == "eds" else from_dmrs(dmrs.from_mrs(source))
    nodes = {each.iv: node for node, each in enumerate(source.rels) if not each.is_quantifier()}
    icons = (IndividualConstraint(nodes[a], name, nodes.get(b, -1)) for a, name, b in source.icons if a in nodes)
    return attrs.evolve(graph, icons=tuple(icons))


def from_eds(source: Any) -> AlignedGraph:
    """Convert a PyDelphin EDS. Only its nodes are read, since `eds.from_mrs` leaves a stale index of them."""
    roles = (NamedLink(node.id, role, target) for node in source.nodes for role, target in node.edges.items())
    return _graph(source.nodes, roles, source.top, None)


def from_dmrs(source: Any) -> AlignedGraph:
    """Convert a PyDelphin DMRS. A link's role and scope label make one edge label, such as `ARG1/NEQ`."""
    roles = (NamedLink(link.start, f"{link.role or BARE_LINK}/{link.post}", link.end) for link in source.links)
    return _graph(source.nodes, roles, source.top, source.index)


def _graph(nodes: list[Any], links: Iterable[NamedLink], top: Any, index: Any) -> AlignedGraph:
    """What points to no node is left out: PyDelphin's conversions keep an MRS's dangling arguments."""
    names = {node.id for node in nodes}
    own = [
        NamedNode(
            n.id, n.predicate, n.type, tuple(n.properties.items()), n.carg, (n.cfrom, n.cto) if n.cfrom >= 0 else None
        )
        for n in nodes
    ]
    kept = [link for link in links if link.start in names and link.end in names]
    return Dependencies(own, kept, top if top in names else None, index if index in names else None).to_graph()


def _lnk(span: Span | None) -> Any:
    return Lnk.charspan(*span) if span else None


def to_eds(graph: AlignedGraph, text: str | None = None, identifier: str | None = None) -> Any:
    """Return a PyDelphin EDS."""
    named = eds_dependencies(graph)
    roles = {name: {link.label: link.end for link in links} for name, links in links_by_start(named).items()}
    nodes = [
        eds.Node(n.name, n.predicate, n.sort, roles[n.name], dict(n.properties), n.constant, _lnk(n.span))
        for n in named.nodes
    ]
    return eds.EDS(named.top, nodes, surface=text, identifier=identifier)


def to_dmrs(graph: AlignedGraph, text: str | None = None, identifier: str | None = None) -> Any:
    """Return a PyDelphin DMRS."""
    named = dmrs_dependencies(graph)
    nodes = [dmrs.Node(n.name, n.predicate, n.sort, dict(n.properties), n.constant, _lnk(n.span)) for n in named.nodes]
    links = [dmrs.Link(link.start, link.end, *role_and_scope(link.label)) for link in named.links]
    return dmrs.DMRS(named.top, named.index, nodes, links, surface=text, identifier=identifier)
