"""SimpleDMRS, by PyDelphin, with the letter case of properties and the sort `u`, which it would lose."""

import re
from collections.abc import Iterator

from delphin.codecs import simpledmrs

from grammar_io.delphin.convert import named, to_dmrs
from grammar_io.graphs.escapes import PercentEscapes, escaped, one_line, respell, unescaped
from grammar_io.graphs.records import EMPTY, GraphRecord
from grammar_io.shrg.scanner import STRING
from hrg.frameworks import GraphKind

_NAMES = PercentEscapes(r"""["'()/:;<=>\[\]{}]""", first="-(?=-)")
_PROPERTY = re.compile(rf'{STRING}|(?<!\S)([^\s="]++)\s*=\s*([^\s\]]+)')
_UNSORTED = "_"
"""Stands before the properties of a node that has no sort: PyDelphin reads none without one."""


def encode(record: GraphRecord) -> str:
    surface = record.surface and escaped(one_line(record.surface))
    structure = to_dmrs(record.graph or EMPTY, surface, _NAMES.encode(record.id) if record.id else None)
    for node in structure.nodes:  # The NUL keeps PyDelphin from leaving out a `u`.
        node.type = f"{node.type or _UNSORTED}\0" if node.type or node.properties else None
    respell(structure, escaped, _NAMES.encode, _NAMES.encode)
    return str(simpledmrs.encode(structure, indent=bool(structure.nodes))).replace("\0", "")


def decode(text: str, kind: GraphKind) -> Iterator[GraphRecord]:
    structure = simpledmrs.decode(text)
    written = {(name.upper(), value.lower()): (name, value) for name, value in set(_PROPERTY.findall(text))}
    for node in structure.nodes:
        node.type = None if node.type == _UNSORTED else node.type
        node.properties = dict(written.get(pair, pair) for pair in node.properties.items())
    graph = named(respell(structure, unescaped, _NAMES.decode, _NAMES.decode)).to_graph() if structure.nodes else None
    surface, identifier = structure.surface, structure.identifier
    yield GraphRecord(graph, surface and unescaped(surface), identifier and _NAMES.decode(identifier))
