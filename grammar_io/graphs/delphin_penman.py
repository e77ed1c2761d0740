"""EDS and DMRS in PENMAN notation, by PyDelphin.

It tells a role from a property by its letter case, and a hand-written grammar's roles may have any. So here a role is
whatever points to a node.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import penman
from delphin.codecs import dmrspenman, edspenman
from penman.models import amr

from grammar_io.delphin.convert import named, to_dmrs, to_eds
from grammar_io.delphin.dependencies import BARE_LINK, NamedLink, unwritable
from grammar_io.graphs.escapes import PercentEscapes, escaped, one_line, quoted, respell, unescaped, unquoted
from grammar_io.graphs.records import EMPTY, GraphRecord
from hrg.errors import FormatError
from hrg.frameworks import GraphKind

_UNSAFE = re.compile(r'[\s\x00\ufeff"()/:~]|^#|^(?:_|[^\W\d_]+)\d+$')
"""What needs quotes, such as a value that looks like a node's name."""
_ROLES = PercentEscapes(r'["()/:~]')
_RESERVED = (":instance", ":lnk", ":carg", ":type", ":cvarsort")
_Triple = tuple[str, str, Any]


def _role(name: str) -> str:
    if f":{name.lower()}" in _RESERVED or name.endswith(("-of", "-OF")):
        raise unwritable(f"PENMAN gives :{name.lower()} a meaning of its own")
    return _ROLES.encode(name)


def _amr_role(triples: Sequence[_Triple]) -> str | None:
    """Return a role that only AMR has, unless the graph has DELPH-IN's spans or sorts."""
    roles = [role for _, role, _ in triples if role != ":instance"]
    if any(role in _RESERVED for role in roles):
        return None
    return next((r for r in roles if r.islower() and (amr.model.has_role(r) or amr.model.has_role(f"{r}-of"))), None)


def _check_writable(structure: Any) -> None:
    for node in structure.nodes:
        if node.carg == "" and hasattr(node, "edges"):
            raise unwritable("an EDS in PENMAN has no empty constants")
        if odd := [name for name in node.properties if name.lower().upper() != name or name.lower() == name]:
            raise unwritable(f"in PENMAN, the name of a property must be in capitals, unlike {odd[0]}")
    if odd := [link.post for link in getattr(structure, "links", ()) if "-" in link.post or link.post == "of"]:
        raise unwritable(f"PENMAN cannot hold the scope label {odd[0]}")


class _Codec(NamedTuple):
    is_dmrs: bool

    def encode(self, record: GraphRecord) -> str:
        graph = record.graph or EMPTY
        if (pieces := len(graph.hypergraph.components())) > 1:
            raise FormatError(f"PENMAN holds connected graphs only, and this one has {pieces} pieces")
        structure = (to_dmrs if self.is_dmrs else to_eds)(graph)
        _check_writable(structure)
        respell(structure, escaped, _role, lambda value: quoted(value) if _UNSAFE.search(value) else value)
        triples = (dmrspenman if self.is_dmrs else edspenman).to_triples(structure) if structure.nodes else []
        for at, link in enumerate(structure.links, -len(structure.links)) if self.is_dmrs else ():
            triples[at] = triples[at][0], f":{link.role}-{link.post}", triples[at][2]  # Not in capitals.
        triples = [triple for triple in dict.fromkeys(triples) if triple[1:] != (":lnk", '""')]
        if role := _amr_role(triples):
            raise unwritable(f"with {role} and no spans or types, this graph would be taken for an AMR")
        metadata = {} if record.id is None else {"id": one_line(record.id)}
        if structure.nodes and structure.top is None:
            metadata["top"] = "none"
        return str(penman.encode(penman.Graph(triples, metadata=metadata), indent=-1))

    def decode(self, text: str, kind: GraphKind) -> Iterator[GraphRecord]:
        source = penman.decode(text)
        if role := _amr_role(source.triples):
            raise FormatError(f"it has {role}, so it looks like an AMR: its format is penman")
        names = {name for name, role, concept in source.triples if role == ":instance" and concept}
        attributes, links = [], []
        for start, role, end in source.triples:
            if (role, end) == (":instance", None) and start in names:  # A re-entrancy in parentheses.
                continue
            if role in _RESERVED or (role.islower() and end not in names and start in names):
                attributes.append((start, ":type" if role == ":cvarsort" else role, end))
            else:
                links.append(NamedLink(start, self._label(_ROLES.decode(role[1:])), end))
        for (name, role), count in Counter(triple[:2] for triple in attributes).items():
            if count > 1:
                raise FormatError(f"the node {name} is declared twice, or has {role} twice")
        graph = None
        if source.top is not None:
            structure = respell(edspenman.from_triples(attributes), unescaped, _ROLES.decode, _value)
            top = None if source.metadata.get("top") == "none" else source.top
            graph = named(structure)._replace(links=links, top=top).to_graph()
        yield GraphRecord(graph, source.metadata.get("snt"), source.metadata.get("id"))

    def _label(self, role: str) -> str:
        if not self.is_dmrs:
            return role
        name, hyphen, scope = role.rpartition("-")
        if not (hyphen and scope):
            raise FormatError(f"expected a role with a scope label, like :ARG1-NEQ, not :{role}")
        return f"{name or BARE_LINK}/{scope}"


def _value(text: str) -> str:
    return unquoted(text) if text and text.startswith('"') else text


EDS = _Codec(is_dmrs=False)
DMRS = _Codec(is_dmrs=True)
