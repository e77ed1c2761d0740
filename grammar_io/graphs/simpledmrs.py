"""SimpleDMRS, as PyDelphin writes it. Names keep their letter case when read, which its reader does not do."""

import re
from collections.abc import Iterator

from grammar_io.delphin.dependencies import (
    BARE_LINK,
    Dependencies,
    NamedLink,
    NamedNode,
    dmrs_dependencies,
    role_and_scope,
)
from grammar_io.graphs.escapes import LNK, STRING, Symbols, lnk_text, one_line, quoted, span_of, unquoted
from grammar_io.graphs.records import EMPTY, GraphRecord
from grammar_io.graphs.scanner import Scanner
from hrg.frameworks import GraphKind
from hrg.hypergraph import Properties

_SYMBOLS = Symbols(r"""["'()/:;<=>\[\]{}]""", first="-(?=-)")
_NAME = r"""[^\s"'()/:;<=>\[\]{}]++"""
_PAIRS = rf"(?P<pairs>(?:\s*{_NAME}\s*=\s*{_NAME})*+)\s*"
_PAIR = re.compile(rf"({_NAME})\s*=\s*({_NAME})")
_OPENING = re.compile(rf"dmrs\b\s*(?P<id>{_NAME})?\s*\{{\s*(?:\[\s*(?:{LNK})?\s*(?P<surface>{STRING})?{_PAIRS}\])?")
_NODE = re.compile(
    rf"""(?P<name>\d{{1,9}}) \s*\[\s* (?P<predicate>{_NAME}) \s* (?:{LNK})? \s* (?:\(\s*(?P<constant>{STRING})\s*\))?
    \s* (?P<sort>{_NAME}(?!\s*=))? {_PAIRS} \]\s*;""",
    re.VERBOSE,
)
_LINK = re.compile(rf"(\d{{1,9}})\s*:\s*({_NAME})?\s*/\s*({_NAME})\s*(?:--|->)\s*(\d{{1,9}})\s*;")
_CLOSING = re.compile(r"\}")
_UNSORTED = "_"
"""Stands before the properties of a node that has no sort: PyDelphin reads none without one."""
_TOP_LINK = 0
"""Older files mark the top by a link from this node."""


def _node_text(node: NamedNode) -> str:
    symbol = _SYMBOLS.encode
    argument = "" if node.constant is None else f"({quoted(node.constant)})"
    parts = [f"{symbol(node.predicate)}{lnk_text(node.span)}{argument}"]
    if node.sort or node.properties:
        parts += [node.sort or _UNSORTED, *(f"{symbol(name)}={symbol(value)}" for name, value in node.properties)]
    return f"{node.name} [{' '.join(parts)}];"


def encode(record: GraphRecord) -> str:
    graph = dmrs_dependencies(record.graph or EMPTY)
    opening = f"dmrs {_SYMBOLS.encode(record.id)} {{" if record.id else "dmrs {"
    head = [] if record.surface is None else [quoted(one_line(record.surface))]
    head += [f"{name}={node}" for name, node in (("top", graph.top), ("index", graph.index)) if node is not None]
    lines = [opening, *([f"[{' '.join(head)}]"] if head else []), *map(_node_text, graph.nodes)]
    for link in graph.links:
        lines.append(f"{link.start}:{'/'.join(map(_SYMBOLS.encode, role_and_scope(link.label)))} -> {link.end};")
    return "\n  ".join(lines) + "\n}" if graph.nodes else " ".join([*lines, "}"])


def _pairs(text: str | None) -> Properties:
    return tuple([(_SYMBOLS.decode(name), _SYMBOLS.decode(value)) for name, value in _PAIR.findall(text or "")])


def decode(text: str, kind: GraphKind) -> Iterator[GraphRecord]:
    scanner, read = Scanner(text), _SYMBOLS.decode
    while not scanner.is_done():
        opening = scanner.expect(_OPENING, "a graph like dmrs { 10000 [_doze_v_1]; }")
        pointers = {
            name.lower(): int(node) for name, node in _pairs(opening["pairs"]) if name.lower() in ("top", "index")
        }
        nodes, links = [], []
        while found := scanner.accept(_NODE) or scanner.accept(_LINK):
            if found.re is _NODE:
                sort = None if found["sort"] == _UNSORTED else found["sort"]
                constant = found["constant"] and unquoted(found["constant"])
                name, predicate = int(found["name"]), read(found["predicate"])
                nodes.append(NamedNode(name, predicate, sort, _pairs(found["pairs"]), constant, span_of(found)))
            elif int(found[1]) == _TOP_LINK:
                pointers.setdefault("top", int(found[4]))
            else:
                links.append(NamedLink(int(found[1]), f"{read(found[2] or BARE_LINK)}/{read(found[3])}", int(found[4])))
        scanner.expect(_CLOSING, "'}', a node like 10000 [_doze_v_1]; or a link like 10000:ARG1/NEQ -> 10001;")
        graph = Dependencies(nodes, links, **pointers).to_graph() if nodes else None
        surface, identifier = opening.group("surface", "id")
        yield GraphRecord(graph, surface and unquoted(surface), identifier and read(identifier))
