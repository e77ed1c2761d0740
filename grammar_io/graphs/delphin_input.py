"""The formats that PyDelphin reads for us, and that we do not write: ACE's output, MRX, DMRX and indexed MRS."""

import re
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any, NamedTuple

import attrs
from delphin import predicate
from delphin.codecs import ace, dmrx, indexedmrs, mrx

from grammar_io.delphin.convert import named
from grammar_io.formats import SIMPLE_MRS
from grammar_io.graphs.escapes import unescaped
from grammar_io.graphs.records import GraphRecord
from grammar_io.graphs.simplemrs import read_mrs, record_of
from grammar_io.graphs.splitting import split
from hrg.errors import FormatError
from hrg.frameworks import GraphKind

_ERG_PROPERTIES = {
    "e": [("SF", "sf"), ("TENSE", "tense"), ("MOOD", "mood"), ("PROG", "bool"), ("PERF", "bool")],
    "x": [("PERS", "pers"), ("NUM", "number"), ("GEND", "gender"), ("IND", "bool"), ("PT", "pt")],
}
"""In the order of indexed MRS, each with the value that leaves it open."""
_ERG_VALUES = {"sf": "prop.*|ques|comm", "pers": "[123]", "number": "sg|pl", "bool": "[-+]"}
"""Enough to tell that another grammar wrote its properties in another order."""


class _Reader(NamedTuple):
    decode: Callable[[str, GraphKind], Iterator[GraphRecord]]


def _ace(text: str, kind: GraphKind) -> Iterator[GraphRecord]:
    """Yield the readings of one sentence, best first, or one empty record if it has none."""
    if sentence := re.search(r"^(?:SENT|SKIP): ?(.*)", text, re.MULTILINE):  # PyDelphin's own codec misses `ace -f`.
        readings = [read_mrs("\n" * (line - 1) + each) for line, each in split([text], SIMPLE_MRS, "")]
    else:
        readings = ace.loads(text)
    records = [record_of(each, kind) for each in readings] or [GraphRecord(None)]
    for rank, record in enumerate(records, 1):
        yield attrs.evolve(record, text=sentence[1].strip() if sentence else record.text, rank=rank)


def _element(text: str, tag: str) -> str:
    """Drop what stands before a graph's element, such as the opening of the list. Lines keep their numbers."""
    if not (found := re.search(rf"<{tag}[\s/>]", text)):
        raise FormatError(f"expected <{tag}>")
    return "\n" * text.count("\n", 0, found.start()) + text[found.start() :]


def _mrx(text: str, kind: GraphKind) -> Iterator[GraphRecord]:
    structure = mrx.decode(_element(text, "mrs"))
    for each in structure.rels:
        each.predicate = predicate.normalize(each.predicate)
    yield attrs.evolve(record_of(structure, kind), id=structure.identifier)


def _dmrx(text: str, _kind: GraphKind) -> Iterator[GraphRecord]:
    structure = dmrx.decode(_element(text, "dmrs"))
    yield GraphRecord(named(structure).to_graph() if structure.nodes else None, structure.surface, structure.identifier)


def _erg_roles(name: str, sorts: list[str]) -> list[tuple[str]]:
    """Return what the ERG's SEM-I calls a predicate's arguments. Unlike that, this knows the roles of any word."""
    if sorts[1:] == ["h", "h"] and (sorts[0] == "x" or "q" in name.split("_")[1:]):
        return [("ARG0",), ("RSTR",), ("BODY",)]
    return [("ARG",) if (name, place) == ("unknown", 1) else (f"ARG{place}",) for place in range(len(sorts))]


def _is_erg_value(open_value: str, value: str) -> bool:
    return bool(re.fullmatch(f"{open_value}|{_ERG_VALUES.get(open_value, '.+')}", value.lower()))


def _indexed(text: str, kind: GraphKind) -> Iterator[GraphRecord]:
    """The format names no roles or properties, so they are taken to be the ERG's."""
    semi = SimpleNamespace(
        find_synopsis=_erg_roles, variables=_ERG_PROPERTIES, properties=SimpleNamespace(subsumes=_is_erg_value)
    )
    try:
        structure: Any = indexedmrs.decode(text, semi)
    except (AssertionError, KeyError) as error:
        advice = "turn it into SimpleMRS with delphin convert and its grammar's SEM-I"
        raise FormatError(f"its variables' properties are not the ERG's: {advice}") from error
    open_pairs = {*_ERG_PROPERTIES["e"], *_ERG_PROPERTIES["x"]}
    for variable, properties in structure.variables.items():
        pairs = ((name, value.lower()) for name, value in dict(properties).items())
        structure.variables[variable] = dict(pair for pair in pairs if pair not in open_pairs)
    for each in structure.rels:
        each.predicate = predicate.normalize(each.predicate)
        if each.carg:
            each.args["CARG"] = unescaped(each.carg)
    yield record_of(structure, kind)


ACE, MRX, DMRX, INDEXED = map(_Reader, (_ace, _mrx, _dmrx, _indexed))
