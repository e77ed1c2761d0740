"""Escapes for the names and constants that PyDelphin writes as they are, and then fails to read."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any
from urllib.parse import quote, unquote

from grammar_io.delphin.dependencies import unwritable
from hrg.hypergraph import Properties

_CONTROLS = re.compile(r"[\x00-\x1f\x85\u2028\u2029]")
_ENCODED = re.compile(r"(?:%[0-9A-Fa-f]{2})+")
_Spelling = Callable[[str], str]


def one_line(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def escaped(text: str) -> str:
    """Make a text fit to stand between quotes. Raises `FormatError` for a line break, which has no escape."""
    if not text.isprintable() and ("\0" in text or len(f"{text}.".splitlines()) > 1):
        raise unwritable(f"this format has no way to write the line break or NUL in {text[:40]!r}")
    return text.replace("\\", "\\\\").replace('"', '\\"')


def unescaped(text: str) -> str:
    return re.sub(r'\\([\\"])', r"\1", text)


def quoted(text: str) -> str:
    return f'"{escaped(text)}"'


def unquoted(text: str) -> str:
    return unescaped(text[1:-1])


def respell(structure: Any, constant: _Spelling, key: _Spelling, value: _Spelling) -> Any:
    """Change a PyDelphin EDS or DMRS in place. Keys are roles and properties; values are predicates and settings."""
    for node in structure.nodes:
        node.predicate, node.carg = value(node.predicate), node.carg and constant(node.carg)
        node.properties = dict(_respelled(tuple(node.properties.items()), key, value))
        if hasattr(node, "edges"):
            node.edges = {key(role): end for role, end in node.edges.items()}
    for link in getattr(structure, "links", ()):
        link.role, link.post = link.role and key(link.role), key(link.post)
    return structure


@lru_cache(maxsize=1 << 10)
def _respelled(properties: Properties, key: _Spelling, value: _Spelling) -> Properties:
    return tuple([(key(name), value(setting)) for name, setting in properties])


class PercentEscapes:
    """Percent-encodes what one format's bare names cannot hold: `anywhere` in them, or `first`."""

    def __init__(self, anywhere: str, first: str = r"(?!)") -> None:
        self._unsafe = re.compile(rf"{anywhere}|[\s\x00\ufeff]|^(?:{first})|%(?=[0-9A-Fa-f]{{2}})")
        self._ours = re.compile(rf"(?:{anywhere}|[\s\x00\ufeff%#|-])+")
        self.encode: _Spelling = lru_cache(maxsize=1 << 12)(self._encode)

    def _encode(self, name: str) -> str:
        return self._unsafe.sub(lambda found: "%2D" if found[0] == "-" else quote(found[0], safe=""), name)

    def decode(self, name: str) -> str:
        """Undo `encode`. Any other `%` is part of the name."""
        if "%" not in name:
            return name
        return _ENCODED.sub(lambda found: text if self._ours.fullmatch(text := unquote(found[0])) else found[0], name)
