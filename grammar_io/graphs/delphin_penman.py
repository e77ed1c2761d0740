"""EDS and DMRS in PENMAN notation, with the triples that PyDelphin uses.

PyDelphin tells a role from a property by its letter case. We tell them by whether the target is a node.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import penman
from penman.models import amr

from grammar_io.delphin.dependencies import (
    BARE_LINK,
    Dependencies,
    NamedLink,
    NamedNode,
    dmrs_dependencies,
    eds_dependencies,
    in_usual_order,
    links_by_start,
    role_and_scope,
    role_order,
    unwritable,
)
from grammar_io.graphs.escapes import LNK, Symbols, lnk_text, one_line, quoted, span_of, unquoted
from grammar_io.graphs.records import EMPTY, GraphRecord
from hrg.errors import FormatError
from hrg.frameworks import GraphKind

_UNSAFE = re.compile(r'[\s\x00\ufeff"()/:~]|^#')
_ROLES = Symbols(r'["()/:~]')
_LNK = re.compile(f'"{LNK}"')
_RESERVED = (":instance", ":lnk", ":carg", ":type", ":cvarsort")
_Triple = tuple[str, str, Any]


def _value(text: str, names: set[str]) -> str:
    return quoted(text) if _UNSAFE.search(text) or text in names else text


def _read_value(text: Any) -> Any:
    return unquoted(text) if text and text.startswith('"') else text


def _role(name: str) -> str:
    role = f":{_ROLES.encode(name)}"
    if role in _RESERVED or role.endswith("-of"):
        raise unwritable(f"PENMAN gives {role} a meaning of its own")
    return role


def _amr_role(triples: Sequence[_Triple]) -> str | None:
    """Return a role that only AMR has, unless the graph has DELPH-IN's spans or sorts."""
    roles = [role for _, role, _ in triples if role != ":instance"]
    if any(role in _RESERVED for role in roles):
        return None
    return next((r for r in roles if r.islower() and (amr.model.has_role(r) or amr.model.has_role(f"{r}-of"))), None)


class _Codec(NamedTuple):
    is_dmrs: bool

    @property
    def _sort_role(self) -> str:
        return ":cvarsort" if self.is_dmrs else ":type"

    def encode(self, record: GraphRecord) -> str:
        graph = record.graph or EMPTY
        if (pieces := len(graph.hypergraph.components())) > 1:
            raise FormatError(f"PENMAN holds connected graphs only, and this one has {pieces} pieces")
        named = _with_variables(dmrs_dependencies(graph)) if self.is_dmrs else eds_dependencies(graph)
        triples = list(dict.fromkeys(self._triples(named)))
        if role := _amr_role(triples):
            raise unwritable(f"with {role} and no spans or types, this graph would be taken for an AMR")
        metadata = {} if record.id is None else {"id": one_line(record.id)}
        if named.nodes and named.top is None:
            metadata["top"] = "none"
        return str(penman.encode(penman.Graph(triples, metadata=metadata), indent=-1))

    def _triples(self, graph: Dependencies) -> Iterator[_Triple]:
        names, leaving = {node.name for node in graph.nodes}, links_by_start(graph)
        for node in sorted(graph.nodes, key=lambda node: node.name != graph.top):
            yield node.name, ":instance", _value(node.predicate, names)
            if node.span:
                yield node.name, ":lnk", f'"{lnk_text(node.span)}"'
            if node.constant is not None:
                yield node.name, ":carg", quoted(node.constant)
            if node.sort:
                yield node.name, self._sort_role, node.sort
            for name, value in in_usual_order(node.properties):
                if name.lower().upper() != name or name.lower() == name:
                    raise unwritable(f"in PENMAN, the name of a property must be in capitals, unlike {name}")
                yield node.name, _role(name.lower()), _value(value, names)
            if not self.is_dmrs:
                yield from (
                    (start, _role(role), end) for start, role, end in sorted(leaving[node.name], key=role_order)
                )
        for start, label, end in graph.links if self.is_dmrs else ():
            role, scope = role_and_scope(label)
            if "-" in scope:
                raise unwritable(f"in PENMAN, a scope label cannot have a hyphen, as {label} does")
            yield start, _role(f"{role}-{scope}"), end

    def decode(self, text: str, kind: GraphKind) -> Iterator[GraphRecord]:
        source = penman.decode(text)
        graph = None
        if source.top is not None:
            if role := _amr_role(source.triples):
                raise FormatError(f"it has {role}, so it looks like an AMR: read it with --from penman")
            top = None if source.metadata.get("top") == "none" else source.top
            graph = self._graph(source.triples)._replace(top=top).to_graph()
        yield GraphRecord(graph, source.metadata.get("snt"), source.metadata.get("id"))

    def _graph(self, triples: Sequence[_Triple]) -> Dependencies:
        concepts = [(name, _read_value(concept)) for name, role, concept in triples if role == ":instance"]
        attributes: dict[str, list[tuple[str, Any]]] = {name: [] for name, _ in concepts}
        links = []
        for start, role, end in triples:
            if role in _RESERVED or (role.islower() and end not in attributes and start in attributes):
                attributes[start].append((role, end))
            else:
                links.append(NamedLink(start, self._label(_ROLES.decode(role[1:])), end))
        return Dependencies([self._node(name, concept, attributes[name]) for name, concept in concepts], links)

    def _label(self, role: str) -> str:
        if not self.is_dmrs:
            return role
        name, hyphen, scope = role.rpartition("-")
        if not (hyphen and scope):
            raise FormatError(f"expected a role with a scope label, like :ARG1-NEQ, not :{role}")
        return f"{name or BARE_LINK}/{scope}"

    def _node(self, name: str, concept: str, attributes: list[tuple[str, Any]]) -> NamedNode:
        own = {role: value for role, value in attributes if role in (":lnk", ":carg", self._sort_role)}
        others = [pair for pair in attributes if pair[0] != ":instance" and pair[0] not in own]
        if sum(role in own for role, _ in attributes) > len(own):
            raise FormatError(f"the node {name} is declared twice, or has two spans, constants or types")
        lnk = _LNK.fullmatch(own.get(":lnk") or "")
        if not lnk and own.get(":lnk", '""') != '""':
            raise FormatError(f'expected a span like "<0:5>" on the node {name}')
        properties = tuple((_ROLES.decode(role[1:]).upper(), _read_value(value)) for role, value in others)
        sort, constant = _read_value(own.get(self._sort_role)), _read_value(own.get(":carg"))
        return NamedNode(name, concept, sort, properties, constant, span_of(lnk) if lnk else None)


def _with_variables(graph: Dependencies) -> Dependencies:
    """Name a DMRS's nodes by their sorts, and its quantifiers `q`."""
    quantifiers = {link.start for link in graph.links if role_and_scope(link.label)[0] == "RSTR"}
    names = {n.name: f"{'q' if n.name in quantifiers else n.sort or '_'}{at}" for at, n in enumerate(graph.nodes, 1)}
    links = [NamedLink(names[start], label, names[end]) for start, label, end in graph.links]
    return Dependencies([node._replace(name=names[node.name]) for node in graph.nodes], links, names.get(graph.top))


EDS = _Codec(is_dmrs=False)
DMRS = _Codec(is_dmrs=True)
