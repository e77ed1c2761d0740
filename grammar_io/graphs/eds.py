"""Native EDS, as PyDelphin writes it. Names keep their letter case when read, which its reader does not do."""

import re
from collections.abc import Iterator
from functools import lru_cache

from grammar_io.delphin.dependencies import (
    Dependencies,
    NamedLink,
    NamedNode,
    eds_dependencies,
    in_usual_order,
    links_by_start,
    role_order,
)
from grammar_io.graphs.escapes import LNK, STRING, Symbols, lnk_text, quoted, span_of, unquoted
from grammar_io.graphs.records import EMPTY, GraphRecord
from grammar_io.graphs.scanner import Scanner
from hrg.frameworks import GraphKind
from hrg.hypergraph import Properties

_SYMBOLS = Symbols(r"[:,<(\[\]{}]", first="[#|]")
_NAME = r"[^\s:,<(\[\]{}]++"
_PAIRS = rf"(?:{_NAME}\s+{_NAME}(?:\s*,\s*{_NAME}\s+{_NAME})*+)?"
_OPENING = re.compile(
    rf"""(?:\#(?P<id>[^\s{{]+)\s*)? \{{\s*
    (?: (?P<top>(?!\|){_NAME})? \s*: (?=\s*(?:[(|}}]|{_NAME}\s*:)) )? \s* (?:\((?:cyclic\ *)?(?:fragmented)?\))?""",
    re.VERBOSE,
)
_NODE = re.compile(
    rf"""\|?\s* (?P<name>{_NAME}) \s*:\s* (?P<predicate>{_NAME}) \s* (?:{LNK})? \s* (?:\((?P<constant>{STRING})\))? \s*
    (?:\{{\s* (?P<sort>{_NAME}) \s* (?P<properties>{_PAIRS}) \s*\}})? \s* \[\s* (?P<roles>{_PAIRS}) \s*\]""",
    re.VERBOSE,
)
_CLOSING = re.compile(r"\}")
_UNSORTED = "u"
"""Stands before the properties of a node that has no sort. Such a node's name begins with `_`."""


@lru_cache(maxsize=1 << 10)
def _variable_text(sort: str | None, properties: Properties) -> str:
    if not properties:
        return f"{{{sort}}}" if sort else ""
    pairs = (f"{_SYMBOLS.encode(name)} {_SYMBOLS.encode(value)}" for name, value in in_usual_order(properties))
    return f"{{{sort or _UNSORTED} {', '.join(pairs)}}}"


def encode(record: GraphRecord) -> str:
    graph = eds_dependencies(record.graph or EMPTY)
    header = f"#{_SYMBOLS.encode(record.id)}" if record.id else ""
    if not graph.nodes:
        return f"{header} {{}}".lstrip()
    lines = [*([header] if header else []), "{" if graph.top is None else f"{{{graph.top}:"]
    leaving = links_by_start(graph)
    symbol = _SYMBOLS.encode
    for name, predicate, sort, properties, constant, span in graph.nodes:
        roles = ", ".join([f"{symbol(link.label)} {link.end}" for link in sorted(leaving[name], key=role_order)])
        argument = "" if constant is None else f"({quoted(constant)})"
        lines.append(
            f" {name}:{symbol(predicate)}{lnk_text(span)}{argument}{_variable_text(sort, properties)}[{roles}]"
        )
    return "\n".join([*lines, "}"])


def _pairs(text: str | None) -> list[list[str]]:
    return [pair.split() for pair in text.split(",")] if text else []


def decode(text: str, kind: GraphKind) -> Iterator[GraphRecord]:
    scanner, read = Scanner(text), _SYMBOLS.decode
    while not scanner.is_done():
        opening = scanner.expect(_OPENING, "a graph like {e1: e1:_doze_v_1[]}")
        nodes, links = [], []
        while found := scanner.accept(_NODE):
            name, sort, constant = found.group("name", "sort", "constant")
            properties = tuple([(read(key), read(value)) for key, value in _pairs(found["properties"])])
            sort = None if sort == _UNSORTED and name.startswith("_") else sort
            constant = constant and unquoted(constant)
            nodes.append(NamedNode(name, read(found["predicate"]), sort, properties, constant, span_of(found)))
            links += [NamedLink(name, read(role), end) for role, end in _pairs(found["roles"])]
        scanner.expect(_CLOSING, "'}' or a node like e1:_see_v_1[ARG1 x2]")
        graph = Dependencies(nodes, links, opening["top"]).to_graph() if nodes else None
        yield GraphRecord(graph, id=opening["id"] and read(opening["id"]))
