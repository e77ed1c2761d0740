"""EDS in PyDelphin's JSON, one object a line."""

from collections.abc import Iterator
from typing import Any

from grammar_io.delphin.dependencies import Dependencies, NamedLink, NamedNode, eds_dependencies
from grammar_io.graphs.json_lines import json_line, json_record, json_span, json_values, required
from grammar_io.graphs.records import GraphRecord
from hrg.frameworks import GraphKind


def encode(record: GraphRecord) -> str:
    if record.graph is None:
        return "null"
    graph = eds_dependencies(record.graph)
    nodes: dict[str, dict[str, Any]] = {}
    for name, predicate, sort, properties, constant, span in graph.nodes:
        start, end = span or (-1, -1)
        nodes[name] = node = {"label": predicate, "edges": {}, "lnk": {"from": start, "to": end}}
        if sort:
            node["type"] = sort
        if properties:
            node["properties"] = dict(properties)
        if constant is not None:
            node["carg"] = constant
    for head, role, dependent in graph.links:
        nodes[head]["edges"][role] = dependent
    surface = {} if record.surface is None else {"surface": record.surface}
    return json_line(record, surface | {"top": graph.top, "nodes": nodes})


def decode(text: str, kind: GraphKind) -> Iterator[GraphRecord]:
    for value in json_values(text):
        if value is None:
            yield GraphRecord(None)
        else:
            graph = _graph(value)
            nodes = [value["nodes"][node.name] for node in graph.nodes]
            yield json_record(value, graph.to_graph(), value.get("surface"), nodes)


def _graph(value: dict[str, Any]) -> Dependencies:
    """JSON's objects have no order, so the nodes take that of the sentence."""
    written = required(value, "nodes", dict)
    nodes = [
        NamedNode(
            name, n["label"], n.get("type"), tuple((n.get("properties") or {}).items()), n.get("carg"), json_span(n)
        )
        for name, n in written.items()
    ]
    nodes.sort(key=lambda node: (node.span[0], -node.span[1]) if node.span else (-1, 1))
    links = [NamedLink(node.name, *role) for node in nodes for role in (written[node.name].get("edges") or {}).items()]
    return Dependencies(nodes, links, value.get("top"))
