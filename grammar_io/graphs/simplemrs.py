"""SimpleMRS."""

import re
from collections.abc import Iterator
from copy import copy
from typing import Any

from delphin.codecs import simplemrs

from grammar_io.delphin import mrs
from grammar_io.delphin.convert import from_mrs
from grammar_io.delphin.reading import decode_mrs
from grammar_io.formats import SIMPLE_MRS
from grammar_io.graphs.escapes import one_line
from grammar_io.graphs.records import EMPTY, MRS, GraphRecord, Verbatim
from hrg.frameworks import GraphKind


def mrs_of(record: GraphRecord) -> Any:
    """Return a record's PyDelphin MRS: the one that was read, if one was."""
    surface = record.surface and one_line(record.surface)
    if record.mrs is not None:
        structure = copy(record.mrs)
        structure.surface = surface
        return structure
    return mrs.to_mrs(record.graph or EMPTY, surface, record.additions)


def record_of(structure: Any, kind: GraphKind) -> GraphRecord:
    """Return the record of a PyDelphin MRS, with its graph of `kind`."""
    if not structure.rels:
        return GraphRecord(None, structure.surface)
    return GraphRecord(from_mrs(structure, kind), structure.surface, verbatim=Verbatim(MRS, structure))


def encode(record: GraphRecord) -> str:
    return str(simplemrs.encode(mrs_of(record), indent=True))


def read_mrs(text: str) -> Any:
    """Return the PyDelphin MRS in a text, which may have comments and ACE's notes."""
    if ";" in text or not text.startswith("["):
        text = re.sub(SIMPLE_MRS.opaque, lambda found: found[0] if found[0].startswith('"') else "", text)
    return decode_mrs(text)


def decode(text: str, kind: GraphKind) -> Iterator[GraphRecord]:
    yield record_of(read_mrs(text), kind)
