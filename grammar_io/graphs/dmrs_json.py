"""DMRS in PyDelphin's JSON, one object a line."""

from collections.abc import Iterator
from typing import Any

from grammar_io.delphin.dependencies import (
    BARE_LINK,
    Dependencies,
    NamedLink,
    NamedNode,
    dmrs_dependencies,
    role_and_scope,
    unwritable,
)
from grammar_io.graphs.json_lines import json_line, json_record, json_span, json_values, required
from grammar_io.graphs.records import GraphRecord
from hrg.frameworks import GraphKind

_SORT = "cvarsort"
_TOP_LINK = 0
"""Older files mark the top by a link from this node."""


def _node(node: NamedNode) -> dict[str, Any]:
    written: dict[str, Any] = {"nodeid": node.name, "predicate": node.predicate}
    if node.sort or node.properties:
        written["sortinfo"] = sortinfo = dict(node.properties)
        if _SORT in sortinfo:
            raise unwritable(f"DMRS keeps the name {_SORT} for a node's type")
        if node.sort:
            sortinfo[_SORT] = node.sort
    if node.constant is not None:
        written["carg"] = node.constant
    if node.span:
        written["lnk"] = {"from": node.span[0], "to": node.span[1]}
    return written


def encode(record: GraphRecord) -> str:
    if record.graph is None:
        return "null"
    graph = dmrs_dependencies(record.graph)
    links = []
    for start, label, end in graph.links:
        role, scope = role_and_scope(label)
        links.append({"from": start, "to": end, "rargname": role, "post": scope})
    nodes = list(map(_node, graph.nodes))
    fields = {"surface": record.surface, "nodes": nodes, "links": links, "top": graph.top, "index": graph.index}
    return json_line(record, {key: value for key, value in fields.items() if value is not None})


def decode(text: str, kind: GraphKind) -> Iterator[GraphRecord]:
    for value in json_values(text):
        if value is None:
            yield GraphRecord(None)
        else:
            yield json_record(value, _graph(value).to_graph(), value.get("surface"), value["nodes"])


def _graph(value: dict[str, Any]) -> Dependencies:
    nodes = []
    for node in required(value, "nodes", list):
        properties = {name: str(setting) for name, setting in (node.get("sortinfo") or {}).items()}
        sort, name = properties.pop(_SORT, None), int(node["nodeid"])
        nodes.append(
            NamedNode(name, node["predicate"], sort, tuple(properties.items()), node.get("carg"), json_span(node))
        )
    top, index = (None if value.get(key) is None else int(value[key]) for key in ("top", "index"))
    links = []
    for link in value.get("links") or ():
        start, end = int(link["from"]), int(link["to"])
        if start != _TOP_LINK:
            links.append(NamedLink(start, "/".join([link.get("rargname") or BARE_LINK, link["post"]]), end))
        elif top is None:
            top = end
    return Dependencies(nodes, links, top, index)
