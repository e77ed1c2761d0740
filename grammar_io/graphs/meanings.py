"""The formats that are views of an ERG graph: propositions as CSV, DM in MRP, and logic. None of them is read."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import attrs

from grammar_io.delphin.additions import additions_of
from grammar_io.delphin.dependencies import eds_ids
from grammar_io.delphin.scopes import ScopeReadings
from grammar_io.graphs import mrp
from grammar_io.graphs.records import EMPTY, GraphRecord, identifier
from grammar_io.spreadsheets import csv_line
from hrg.errors import UsageError
from hrg.frameworks.delphin import eds_graph
from hrg.frameworks.meanings.dm import dm_graph
from hrg.frameworks.meanings.nodes import EP, Nodes
from hrg.frameworks.meanings.phrases import Phrases
from hrg.frameworks.meanings.propositions import Proposition, propositions
from hrg.hypergraph import AlignedGraph


def _eds(record: GraphRecord) -> AlignedGraph:
    return eds_graph(record.graph) if record.graph and record.is_dmrs else record.graph or EMPTY


def _nodes(graph: AlignedGraph, record: GraphRecord) -> Nodes:
    """The text ends with the record's sentence, which may be part of a line."""
    return Nodes(graph, (record.text or "")[: record.part[1] if record.part else None], record.stems)


class EdsViews:
    """The phrases and propositions of a record's EDS."""

    def __init__(self, record: GraphRecord) -> None:
        graph = _eds(record)
        self.phrases = Phrases(_nodes(graph, record))
        self._by_id = dict(zip(eds_ids(graph), self.phrases.nodes, strict=True))
        self._confidences = {n.number: value for n, value in zip(self.phrases.nodes, record.confidences, strict=False)}

    def node(self, name: str) -> EP:
        """Return the node that has this id in the EDS. Raises `UsageError` if none has."""
        if name not in self._by_id:
            raise UsageError(f"the EDS has no node {name!r}: its ids are {', '.join(self._by_id)}")
        return self._by_id[name]

    def propositions(self, prefix: str = "") -> list[Proposition]:
        """Return the rows, with `prefix` before each id."""
        ids = {node.number: prefix + name for name, node in self._by_id.items()}
        return propositions(self.phrases, ids, self._confidences)


def scope_readings(record: GraphRecord, mrs: Callable[[], Any] = lambda: None) -> ScopeReadings:
    """Return the readings of a record's MRS, which `mrs` makes if asked. Raises `NoReadingError` if it has none."""
    graph = record.graph or EMPTY
    additions = record.additions if record.mrs is None else additions_of(record.mrs, graph)
    return ScopeReadings(graph, _nodes(graph, record), additions, mrs)


def as_dm(record: GraphRecord) -> GraphRecord:
    """Return the record of an EDS or DMRS with DM's graph and tokens in place of its own."""
    if record.graph is None:
        return record
    graph, tokens = dm_graph(_nodes(_eds(record), record), record.part[0] if record.part else 0)
    return attrs.evolve(record, graph=graph, tokens=tokens, kind="sdp", verbatim=None, confidences=())


def _csv(record: GraphRecord) -> str:
    """The rows of all sentences make one table, so an id begins with its sentence's."""
    rows = EdsViews(record).propositions(f"{identifier(record)}:")
    return "\n".join(csv_line(map(_cell, row)) for row in rows)


def _cell(value: object) -> object:
    return str(value).lower() if isinstance(value, bool) else round(value, 3) if isinstance(value, float) else value


def _logic(record: GraphRecord) -> str:
    return scope_readings(record).first.logic() if record.graph else ""


PROPOSITIONS = SimpleNamespace(encode=_csv)
LOGIC = SimpleNamespace(encode=_logic)
DM_MRP = SimpleNamespace(encode=lambda record: mrp.encode(as_dm(record)))
