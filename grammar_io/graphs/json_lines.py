"""What the JSON formats share: a record a line, with keys that join it to a corpus and tell how far to trust it."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from grammar_io.graphs.records import GraphRecord
from hrg.derivation import fallback_spans
from hrg.errors import FormatError
from hrg.hypergraph import AlignedGraph

_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")
"""JSON allows these in a string, but `str.splitlines` ends a line at them."""
_VALUE = re.compile(r"[^\s\[\],]")
_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False)
_FORMATS_OWN = frozenset(
    re.findall(
        r"\w+",
        """id identifier surface input lnk top tops index nodes edges links flavor framework version time
        relations constraints variables icons metadata""",
    )
)
"""The keys that are part of a graph in some format. Any other is a note on it, which goes on into the next format."""


def json_line(record: GraphRecord, graph: dict[str, Any]) -> str:
    """Return `graph` as one line, with the record's own keys."""
    own = {
        "id": record.id,
        "line": record.line,
        "span": record.part,
        "rank": record.rank,
        "score": None if record.score is None else round(record.score, 4) + 0.0,
        "confidence": None if record.confidence is None else round(record.confidence, 4),
        "valid": record.valid,
        "derivations": record.derivations,
        "fallback": record.derivation and fallback_spans(record.derivation, record.tokens),
    }
    nodes = graph.get("nodes", ())
    for node, confidence in zip(nodes.values() if isinstance(nodes, dict) else nodes, record.confidences, strict=False):
        node["confidence"] = round(confidence, 4)
    fields = {key: value for key, value in (own | dict(record.notes)).items() if value is not None}
    return dump_value(fields | graph)


def dump_value(value: object) -> str:
    text = _ENCODER.encode(value)
    return text if text.isascii() else _LINE_BREAKS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise FormatError(f"the key {key} is given twice")
    return value


_DECODER = json.JSONDecoder(object_pairs_hook=_object)


def json_values(text: str) -> Iterator[dict[str, Any] | None]:
    """Yield the objects and nulls of JSON lines, or of the one array that PyDelphin writes."""
    at = 0
    while found := _VALUE.search(text, at):
        try:
            value, at = _DECODER.raw_decode(text, found.start())
        except json.JSONDecodeError as error:
            fault = FormatError(f"bad JSON: {error.msg}")
            fault.line, fault.column = error.lineno, error.colno
            raise fault from error
        if not isinstance(value, dict | None):
            raise FormatError("expected a JSON object")
        yield value


def required(value: dict[str, Any], key: str, kind: type) -> Any:
    """Return a member that every graph of a format has."""
    if not isinstance(value.get(key), kind):
        raise FormatError(f'expected "{key}", with {"an object" if kind is dict else "a list"}')
    return value[key]


def json_record(value: dict[str, Any], graph: AlignedGraph, text: object, nodes: Sequence[Any] = ()) -> GraphRecord:
    """Return the record of an object whose `graph` and `text` have been read. `nodes` are in the graph's order."""
    name = value.get("id", value.get("identifier"))
    return GraphRecord(
        graph,
        None if text is None else str(text),
        None if name is None else str(name),
        value.get("line"),
        rank=value.get("rank", 1),
        confidences=tuple(float(n["confidence"]) for n in nodes) if all("confidence" in n for n in nodes) else (),
        notes={key: note for key, note in value.items() if key not in _FORMATS_OWN},
    )
