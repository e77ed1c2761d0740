"""Native EDS. PyDelphin writes it, but does not read it here.

Its reader changes the letter case of predicates and roles, so a hand-written grammar's `agent` would come back as
`AGENT`. It also takes three times as long (`python -m benchmarks.formats`), and this is the default format.
"""

import re
from collections.abc import Iterator

from delphin.codecs import eds

from grammar_io.delphin.convert import to_eds
from grammar_io.delphin.dependencies import Dependencies, NamedLink, NamedNode
from grammar_io.graphs.escapes import PercentEscapes, escaped, respell, unquoted
from grammar_io.graphs.records import EMPTY, GraphRecord
from grammar_io.shrg.scanner import STRING, Scanner, pattern
from hrg.frameworks import GraphKind

_NAMES = PercentEscapes(r"[:,<(\[\]{}]", first="[#|]")
_NAME = r"[^\s:,<(\[\]{}]++"
_PAIRS = rf"(?:{_NAME}\s+{_NAME}(?: , {_NAME}\s+{_NAME})*+)?"
_LNK = r"<(?:(\d{1,9}):(\d{1,9})|-?\d+[:#]-?\d+|@\d+|\d+(?:\s+\d+)*)>"
"""Only the first kind counts characters."""
_TOP = rf"(?P<top>(?!\|){_NAME})? :(?= (?:[(|}}]|{_NAME} :))"
_OPENING = pattern(rf" (?:#(?P<id>[^\s{{]+) )?\{{ (?:{_TOP})? (?:\((?:cyclic )?(?:fragmented)?\))?")
_NODE = pattern(
    rf" \|? ({_NAME}) : ({_NAME}) (?:{_LNK})? (?:\(({STRING})\))? (?:\{{ ({_NAME}) ({_PAIRS}) \}})? \[ ({_PAIRS}) \]"
)
_CLOSING = pattern(r" \}")


def encode(record: GraphRecord) -> str:
    structure = to_eds(record.graph or EMPTY, identifier=record.id and _NAMES.encode(record.id))
    return str(eds.encode(respell(structure, escaped, _NAMES.encode, _NAMES.encode), indent=bool(structure.nodes)))


def decode(text: str, kind: GraphKind) -> Iterator[GraphRecord]:
    scanner = Scanner(text)
    opening = scanner.expect(_OPENING, "a graph like {e1: e1:_doze_v_1[]}")
    nodes = scanner.repeat(_NODE, _node)
    scanner.expect(_CLOSING, "'}' or a node like e1:_see_v_1[ARG1 x2]")
    graph = Dependencies([node for node, _ in nodes], [link for _, links in nodes for link in links], opening["top"])
    yield GraphRecord(graph.to_graph() if nodes else None, id=opening["id"] and _NAMES.decode(opening["id"]))


def _node(found: re.Match[str]) -> tuple[NamedNode, list[NamedLink]]:
    name, predicate, start, end, constant, sort, settings, roles = found.groups()
    read = _NAMES.decode
    if sort == "u" and name.startswith("_"):  # PyDelphin writes it before the properties of a node without a sort.
        sort = None
    properties = tuple([(read(key), read(value)) for key, value in _pairs(settings)])
    span = (int(start), int(end)) if start else None
    node = NamedNode(name, read(predicate), sort, properties, constant and unquoted(constant), span)
    return node, [NamedLink(name, read(role), target) for role, target in _pairs(roles)]


def _pairs(text: str | None) -> list[list[str]]:
    return [pair.split() for pair in text.split(",")] if text else []
