"""The JSON format of the Meaning Representation Parsing shared tasks, as their scorer `mtool` reads it."""

from collections.abc import Iterator
from datetime import date
from typing import Any

import attrs

from grammar_io.delphin.dependencies import Dependencies, NamedLink, NamedNode, writable_nodes
from grammar_io.graphs import mrp_amr
from grammar_io.graphs.json_lines import dump_value, json_line, json_record, json_values, required
from grammar_io.graphs.records import GraphRecord, Verbatim, identifier
from hrg.errors import FormatError
from hrg.frameworks import FRAMEWORKS, GraphKind
from hrg.frameworks.base import predicates_by_node
from hrg.hypergraph import AlignedGraph, Hypergraph, Properties

_NO_LABEL = "_"
_KINDS: dict[str, GraphKind | None] = {"": None, "eds": None, "dmrs": None}
"""By framework. Any other is `sdp` if it is over words, and else `mrp`. DELPH-IN's are told by their links."""
_NAMES: dict[GraphKind | None, str] = {"sdp": "dm", "ud": "ud", "mrp": "graph"}
"""The framework that is written where neither a file nor a grammar names it."""
_NO_ANCHOR = {"anchors": [{"from": 0, "to": 0}], "aligned": False}
"""`mtool` wants an anchor on every node of an EDS."""


def encode(record: GraphRecord) -> str:
    """Of an EDS node's properties, only the constant is written. A record that was read from MRP stays as it was.

    Anchors must point into `input`, so a sentence that is part of a line is given alone.
    """
    graph = record.graph
    if graph is None:
        return "null"
    today = date.today().isoformat()
    if record.verbatim and record.verbatim.format == "mrp":
        return dump_value({**record.verbatim.value, "time": record.verbatim.value.get("time", today)})
    start, end = record.part or (0, None)
    is_open = FRAMEWORKS[record.kind].is_learned
    fields = {
        "id": identifier(record),
        "flavor": 0 if FRAMEWORKS[record.kind].is_bilexical else 1,
        "framework": "".join(record.dialect) or _NAMES.get(record.kind, "dmrs" if record.is_dmrs else "eds"),
        "version": 1.0,
        "time": today,
        "input": (record.text or "")[start:end],
    }
    own = mrp_amr.fields(graph, record) if record.kind == "amr" else _fields(graph, start, is_open=is_open)
    return json_line(record, fields | own)


def _fields(graph: AlignedGraph, start: int, *, is_open: bool) -> dict[str, Any]:
    """Unless the framework `is_open`, it is EDS or DMRS."""
    predicates = predicates_by_node(graph, "MRP") if is_open else writable_nodes(graph, "MRP")
    number: dict[int | None, int] = {node: place for place, node in enumerate(predicates)}
    nodes = []
    for node, (edge, span) in predicates.items():
        pairs = (*([] if edge.constant is None else [("carg", edge.constant)]), *(edge.properties if is_open else ()))
        label = {} if is_open and edge.label == _NO_LABEL else {"label": edge.label}
        anchors = (
            {"anchors": [{"from": span[0] - start, "to": span[1] - start}]} if span else {} if is_open else _NO_ANCHOR
        )
        nodes.append({"id": number[node], **label, **_listed("properties", pairs), **anchors})
    edges = [
        {"source": number[edge.nodes[0]], "target": number[edge.nodes[1]]}
        | ({} if is_open and edge.label == _NO_LABEL else {"label": edge.label})
        | _listed("attributes", edge.properties if is_open else ())
        for edge in graph.roles()
    ]
    return {
        "tops": [number[top] for top in graph.hypergraph.external[: None if is_open else 1] if top in number],
        **({"index": number[graph.index]} if graph.index in number else {}),
        "nodes": nodes,
        "edges": edges,
    }


def _listed(key: str, pairs: Properties) -> dict[str, list[Any]]:
    values = [{"true": True, "false": False}.get(value, value) if key == "attributes" else value for _, value in pairs]
    return {key: [name for name, _ in pairs], "values": values} if pairs else {}


def decode(text: str, kind: GraphKind) -> Iterator[GraphRecord]:
    for value in json_values(text):
        if value is None:
            yield GraphRecord(None)
        elif value.get("framework") == "amr":
            yield mrp_amr.read(value)
        else:
            record = json_record(value, _graph(value), value.get("input"), value.get("nodes", ()))
            name = str(value.get("framework") or "")
            own = "sdp" if value.get("flavor") == 0 else _KINDS.get(name, "mrp")
            yield attrs.evolve(record, kind=own, dialect=(name,) * bool(name), verbatim=Verbatim("mrp", value))


def _pairs(part: dict[str, Any], key: str) -> Properties:
    names, values = part.get(key) or (), part.get("values") or ()
    if len(names) != len(values):
        raise FormatError(f'"{key}" and "values" differ in length')
    return tuple((str(n), dump_value(v) if isinstance(v, bool) else str(v)) for n, v in zip(names, values, strict=True))


def _node(node: dict[str, Any]) -> NamedNode:
    """A node with several anchors spans them all."""
    pairs = _pairs(node, "properties")
    constant = next((value for name, value in pairs if name.lower() == "carg"), None)
    anchors = [(int(a["from"]), int(a["to"])) for a in node.get("anchors") or () if node.get("aligned", True)]
    span = (min(anchors)[0], max(end for _, end in anchors)) if anchors else None
    properties = tuple((name, value) for name, value in pairs if name.lower() != "carg")
    return NamedNode(node["id"], str(node.get("label") or _NO_LABEL), None, properties, constant, span)


def _graph(value: dict[str, Any]) -> AlignedGraph:
    nodes = [] if "framework" in value and "nodes" not in value else required(value, "nodes", list)
    roles = value.get("edges") or ()
    graph = Dependencies(
        [_node(node) for node in nodes],
        [NamedLink(role["source"], str(role.get("label") or _NO_LABEL), role["target"]) for role in roles],
        index=value.get("index"),
    ).to_graph()
    edges = list(graph.hypergraph.edges)
    for place, role in enumerate(roles, len(nodes)):
        edges[place] = edges[place]._replace(
            properties=_pairs(role, "attributes" if "attributes" in role else "properties")
        )
    number = {node["id"]: place for place, node in enumerate(nodes)}
    if lost := [top for top in value.get("tops") or () if top not in number]:
        raise FormatError(f"the node {lost[0]} is used, but never declared")
    tops = tuple(dict.fromkeys(number[top] for top in value.get("tops") or ()))
    return AlignedGraph(Hypergraph(len(nodes), tuple(edges), tops), graph.spans, graph.index)
