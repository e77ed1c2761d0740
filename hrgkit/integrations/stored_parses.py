"""A `Parse` as JSON, whole, for a container that holds only plain data.

Each tuple, list, dict or object is one row, `[kind, *items]`, in which `[n]` stands for row `n`. So nothing is nested,
however deep the derivation, and what is shared is written once.
"""

import json
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from operator import attrgetter
from typing import Any

import attrs

from grammar_io.delphin.additions import Additions, Fact, Place, Variable
from hrg.derivation import Derivation
from hrg.errors import FormatError
from hrg.grammar import Nonterminal, Origin, Rule, Template, Word
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph
from hrg.text.tokens import Token
from hrg.traversal import postorder
from hrgkit.results import Parse
from scorers.completion.supplement import Supplement

_CLASSES: list[Any] = [Parse, Derivation, Rule, Origin, AlignedGraph, Hypergraph, Edge, Token]
_CLASSES += [Nonterminal, Word, Template, Additions, Fact, Place, Variable]
_FIELDS = {
    each.__name__: [field.alias for field in attrs.fields(each)] if attrs.has(each) else list(each._fields)
    for each in _CLASSES
}
"""Written too, since rows hold values by their places."""


def _instance(kind: Any, *items: Any) -> Any:
    return kind(**dict(zip(_FIELDS[kind.__name__], items, strict=True)))


def _supplement(state: dict[str, Any]) -> Supplement:
    supplement = object.__new__(Supplement)
    vars(supplement).update(state)
    return supplement


_MAKERS: dict[str, Callable[..., Any]] = {
    **{each.__name__: partial(_instance, each) for each in _CLASSES},
    "tuple": lambda *items: items,
    "list": lambda *items: list(items),
    "dict": lambda *items: dict(zip(items[::2], items[1::2], strict=True)),
    "Supplement": _supplement,
}
_ITEMS: dict[type, Callable[[Any], Iterable[Any]]] = {
    **{each: attrgetter(*attrs.fields_dict(each)) if attrs.has(each) else iter for each in [*_CLASSES, tuple, list]},
    dict: lambda value: chain.from_iterable(value.items()),
    Supplement: lambda value: [value.__getstate__()],
}
_PLAIN = (int, str, float, type(None))


def dumps(parse: Parse) -> str:
    """Return the text that `loads` reads."""
    rows: list[list[Any]] = []
    written: dict[int, tuple[int, object]] = {}  # Holding the value keeps its id from being used again.

    def reference(value: Any) -> Any:
        if id(value) not in written:
            items = [each if isinstance(each, _PLAIN) else reference(each) for each in _ITEMS[type(value)](value)]
            written[id(value)] = len(rows), value
            rows.append([type(value).__name__, *items])
        return [written[id(value)][0]]

    for step in postorder((parse.source or parse).derivation):
        reference(step)
    reference(parse)
    return json.dumps([_FIELDS, rows], separators=(",", ":"), check_circular=False)


def loads(text: str) -> Parse:
    """Return the parse that `dumps` wrote. Raises `FormatError` if a version with other fields wrote it."""
    fields, rows = json.loads(text)
    if fields != _FIELDS:
        raise FormatError("its parse was saved by another version of hrgkit")
    values: list[Any] = []
    for kind, *items in rows:
        values.append(_MAKERS[kind](*[values[each[0]] if isinstance(each, list) else each for each in items]))
    parse: Parse = values[-1]
    return parse
