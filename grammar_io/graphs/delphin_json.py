"""EDS, DMRS and MRS in PyDelphin's JSON, one object a line."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import attrs
from delphin.codecs import dmrsjson, edsjson, mrsjson

from grammar_io.delphin.convert import named, to_dmrs, to_eds
from grammar_io.delphin.dependencies import unwritable
from grammar_io.delphin.mrs import predication_order
from grammar_io.graphs.json_lines import json_line, json_record, json_values, required
from grammar_io.graphs.records import GraphRecord
from grammar_io.graphs.simplemrs import mrs_of, record_of
from hrg.frameworks import GraphKind
from hrg.frameworks.scopes import Scopes


class _Codec(NamedTuple):
    fields: Callable[[Any], dict[str, Any]]
    record: Callable[[dict[str, Any], GraphKind], GraphRecord]

    def encode(self, record: GraphRecord) -> str:
        surface = {} if record.surface is None else {"surface": record.surface}
        return "null" if record.graph is None else json_line(record, surface | self.fields(record))

    def decode(self, text: str, kind: GraphKind) -> Iterator[GraphRecord]:
        return (GraphRecord(None) if value is None else self.record(value, kind) for value in json_values(text))


def _eds_record(value: dict[str, Any], _kind: GraphKind) -> GraphRecord:
    nodes, structure = required(value, "nodes", dict), edsjson.from_dict(value)
    return json_record(value, named(structure).to_graph(), value.get("surface"), [nodes[n.id] for n in structure.nodes])


def _dmrs_fields(record: Any) -> dict[str, Any]:
    structure = to_dmrs(record.graph)
    if any("cvarsort" in node.properties for node in structure.nodes):
        raise unwritable("DMRS keeps the name cvarsort for a node's type")
    return dict(dmrsjson.to_dict(structure))


def _dmrs_record(value: dict[str, Any], _kind: GraphKind) -> GraphRecord:
    nodes = required(value, "nodes", list)
    return json_record(value, named(dmrsjson.from_dict(value)).to_graph(), value.get("surface"), nodes)


def _mrs_fields(record: Any) -> dict[str, Any]:
    fields: dict[str, Any] = mrsjson.to_dict(mrs_of(record))
    if record.confidences:
        scopes = Scopes(record.graph)
        confidences = dict(zip(scopes.predicates, record.confidences, strict=True))
        order = predication_order(scopes) if record.mrs is None else scopes.predicates
        for relation, node in zip(fields["relations"], order, strict=True):
            relation["confidence"] = round(confidences[node], 4)
    return fields


def _mrs_record(value: dict[str, Any], kind: GraphKind) -> GraphRecord:
    relations = required(value, "relations", list)
    read = record_of(mrsjson.from_dict({"top": None, **value, "lnk": None}), kind)
    if read.graph is None:
        return GraphRecord(None)
    return attrs.evolve(json_record(value, read.graph, value.get("surface"), relations), verbatim=read.verbatim)


EDS = _Codec(lambda record: edsjson.to_dict(to_eds(record.graph)), _eds_record)
DMRS = _Codec(_dmrs_fields, _dmrs_record)
MRS = _Codec(_mrs_fields, _mrs_record)
