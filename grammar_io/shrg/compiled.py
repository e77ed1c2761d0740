"""A compiled grammar as one file of plain arrays. Rules are decoded only when they are used."""

import json
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, get_args, overload

import attrs
import numpy as np
from numpy.typing import NDArray

from grammar_io.languages import upgraded_tokenizer
from grammar_io.npz import Arrays, fits, load_arrays, save_arrays, within
from hrg.arrays import Ragged
from hrg.compiled.rule_graphs import NO_TARGET, RuleGraphs
from hrg.compiled.rule_words import RuleWords
from hrg.compiled.tables import FALLBACK, Tables
from hrg.errors import HrgError
from hrg.frameworks.semi import Argument, SemI, Synopsis
from hrg.grammar import Grammar, Label, Origin, Recipe, Rule, Settings, Symbol
from hrg.hypergraph import Edge
from hrg.memo import memoized
from hrg.morphology import Inflection, Morphology
from hrg.text.tokens import Tokenizer

_BLOCK = 16
_LARGEST_BLOCK = 1 << 24
_GRAPHS = "graphs_"
"""Begins the name of each array of `RuleGraphs`."""
_STRINGS = ("roles", "entries", "lexemes")
_JSON = json.JSONDecoder()
_SYMBOLS: dict[str, Any] = {kind.__name__: kind for kind in get_args(Symbol)}


def _frozen(value: Any) -> Any:
    """Turn a list, and the lists within it, into tuples."""
    return tuple([_frozen(each) if isinstance(each, list) else each for each in value])


def _symbol(stored: dict[str, Any]) -> Symbol:
    """A symbol is stored as `{type: fields}`."""
    [(name, fields)] = stored.items()
    symbol: Symbol = _SYMBOLS[name](*[tuple(each) if type(each) is list else each for each in fields])
    return symbol


def _edge(stored: Any) -> Edge:
    label, nodes, constant, properties, aligned = stored[:5]
    return tuple.__new__(Edge, (label, tuple(nodes), constant, tuple(map(tuple, properties)), aligned, False))


def _stored(rule: Rule, as_json: Callable[[object], str]) -> str:
    """`as_json` remembers, since most edges and symbols are in many rules."""
    symbols = ",".join([f'{{"{type(symbol).__name__}":{as_json(symbol)}}}' for symbol in rule.symbols])
    edges = ",".join(map(as_json, rule.edges))
    written = f",{as_json(rule.features)},{as_json(rule.origin)}" if rule.features or rule.origin else ""
    return f"[{as_json(rule.name)},{rule.rank},[{symbols}],[{edges}],{rule.size}{written}]"


class PackedRules(Sequence[Rule]):
    """Rules as lines of JSON, compressed a few at a time."""

    def __init__(self, data: bytes, offsets: list[int], weights: NDArray[np.float64]) -> None:
        self._data, self._offsets, self._weights = data, offsets, weights
        self._block = memoized(self._decompress, 256)
        self._rule = memoized(self._decode, 1 << 13)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self._data, self._offsets, self._weights)

    def __len__(self) -> int:
        return len(self._weights)

    def __iter__(self) -> Iterator[Rule]:
        return map(self._decode, range(len(self)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and tuple(self) == tuple(other)

    @overload
    def __getitem__(self, index: int) -> Rule: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Rule]: ...
    def __getitem__(self, index: int | slice) -> Rule | Sequence[Rule]:
        if isinstance(index, int) and 0 <= index < len(self._weights):
            return self._rule(index)
        numbers = range(len(self._weights))[index]
        return self._rule(numbers) if isinstance(numbers, int) else [self._rule(number) for number in numbers]

    def _decompress(self, block: int) -> list[str]:
        data = self._data[self._offsets[block] : self._offsets[block + 1]]
        return zlib.decompressobj().decompress(data, _LARGEST_BLOCK).decode().split("\n")

    def _decode(self, number: int) -> Rule:
        (name, rank, symbols, edges, size, *written), _ = _JSON.raw_decode(
            self._block(number // _BLOCK)[number % _BLOCK]
        )
        features, origin = written or ((), None)
        return Rule(
            name,
            rank,
            tuple(map(_symbol, symbols)),
            tuple(map(_edge, edges)),
            size,
            self._weights.item(number),
            _frozen(features) if features else (),
            origin and Origin(*origin),
        )


def _packed(rules: Sequence[Rule], level: int, prefix: str = "") -> Arrays:
    as_json = cache(json.JSONEncoder(separators=(",", ":")).encode)
    lines = [_stored(rule, as_json) for rule in rules]
    blocks = [zlib.compress("\n".join(lines[at : at + _BLOCK]).encode(), level) for at in range(0, len(lines), _BLOCK)]
    offsets = np.cumsum([0, *map(len, blocks)])
    return {f"{prefix}rules": np.frombuffer(b"".join(blocks), np.uint8), f"{prefix}blocks": offsets}


def _unpacked(arrays: Arrays, settings: Settings, prefix: str = "") -> Grammar:
    data, offsets = arrays.pop(f"{prefix}rules").tobytes(), arrays.pop(f"{prefix}blocks").tolist()
    rules = PackedRules(data, offsets, arrays[f"{prefix}weights"])
    if "written.rules" not in arrays:
        return Grammar(rules, settings)
    return Grammar(rules, settings, _unpacked(arrays, settings, "written."), arrays["written.sources"].tolist())


def save_tables(path: Path, tables: Tables, source: str, *, compress: bool = False) -> None:
    """`source` names what the tables were compiled from, and how."""
    level = zlib.Z_DEFAULT_COMPRESSION if compress else zlib.Z_BEST_SPEED
    header = {name: getattr(tables, name) for name in ("labels", *_STRINGS)}
    semi = tables.grammar.settings.semi
    settings = attrs.asdict(attrs.evolve(tables.grammar.settings, semi=None))
    settings["semi"] = semi and attrs.asdict(semi, recurse=False)  # `asdict` would garble the named tuples inside.
    header |= {"source": source, "settings": settings, "predicates": tables.rule_graphs.predicates}
    arrays: Arrays = {
        "header": np.frombuffer(json.dumps(header).encode(), np.uint8),
        **_packed(tables.grammar.rules, level),
    }
    if written := tables.grammar.written:
        arrays |= _packed(written.rules, level, "written.")
        arrays["written.weights"] = np.array([rule.weight for rule in written.rules])
        arrays["written.sources"] = np.array(tables.grammar.sources)
    arrays |= {"words.offsets": tables.stored_words.offsets, "words.text": tables.stored_words.text}
    graphs = {_GRAPHS + name: value for name, value in attrs.asdict(tables.rule_graphs, recurse=False).items()}
    for name, value in (attrs.asdict(tables, recurse=False) | graphs).items():
        if isinstance(value, Ragged):
            arrays |= {f"{name}.offsets": value.offsets, name: value.values}
        elif isinstance(value, np.ndarray):
            arrays[name] = value
    save_arrays(path, arrays, compress=compress)


def load_tables(path: Path, source: str) -> Tables | None:
    """Return the tables, or `None` if the file is missing, damaged, of an older layout or of another `source`."""
    try:
        arrays = load_arrays(path)
        header = json.loads(arrays.pop("header").tobytes())
        if header["source"] != source:
            return None
        settings = header["settings"]
        settings["recipe"] = settings["recipe"] and Recipe(**settings["recipe"])
        tokenizer = settings["tokenizer"]
        settings["tokenizer"] = Tokenizer(**tokenizer) if "token" in tokenizer else upgraded_tokenizer(tokenizer)
        settings["semi"] = settings["semi"] and _semi(**settings["semi"])
        inflections = settings.get("morphology", {}).get("inflections", ())
        settings["morphology"] = Morphology(tuple(Inflection(**each) for each in inflections))
        grammar = _unpacked(arrays, Settings(**settings))
        fields: dict[str, Any] = {name: tuple(header[name]) for name in _STRINGS}
        for name, values in arrays.items():
            if "." not in name:
                fields[name] = Ragged(arrays[f"{name}.offsets"], values) if f"{name}.offsets" in arrays else values
        graphs = {name.removeprefix(_GRAPHS): fields.pop(name) for name in list(fields) if name.startswith(_GRAPHS)}
        fields["stored_graphs"] = RuleGraphs(predicates=tuple(header["predicates"]), **graphs)
        fields["stored_words"] = RuleWords(arrays["words.offsets"], arrays["words.text"])
        tables = Tables(grammar, tuple(Label(*each) for each in header["labels"]), **fields)
        return tables if _in_bounds(tables) else None
    except (OSError, HrgError, LookupError, TypeError, ValueError, AttributeError):
        return None


def _semi(predicates: list[str], signature_numbers: list[int], signatures: list[Any]) -> SemI:
    numbers = range(len(signatures))
    if len(predicates) != len(signature_numbers) or not all(n in numbers for n in set(signature_numbers)):
        raise ValueError("a predicate has no signature")
    synopses = (
        tuple(
            [
                Synopsis(tuple(Argument(*_frozen(each)) for each in arguments), declared)
                for arguments, declared in signature
            ]
        )
        for signature in signatures
    )
    return SemI(tuple(predicates), tuple(signature_numbers), tuple(synopses))


def _in_bounds(tables: Tables) -> bool:
    """The kernels trust their indices, so a file must not be able to point outside the arrays."""
    labels, productions = len(tables.labels), len(tables.production_labels)
    symbols = len(tables.unary_steps.offsets) - 1
    lexical, unary, binary = tables.entry_steps.values, tables.unary_steps.values, tables.binary_steps
    groups = tables.binary_groups.values
    return (
        0 < labels <= symbols
        and productions > 0
        and fits(tables.entry_steps, len(tables.entries))
        and all(fits(ragged, symbols) for ragged in (tables.unary_steps, tables.binary_groups))
        and all(
            within(rows[:, 0], 0, symbols) and within(rows[:, 1], FALLBACK, productions) for rows in (lexical, binary)
        )
        and within(binary[binary[:, 0] < labels, 1], 0, productions)
        and bool((lexical[lexical[:, 0] < labels, 1] != -1).all())
        and within(unary[:, 0], 0, labels)
        and within(unary[:, 1], 0, productions)
        and within(groups[:, 0], 0, symbols)
        and within(groups[:, [1, 2]], 0, len(binary) + 1)
        and _graphs_in_bounds(tables, tables.rule_graphs)
        and fits(Ragged(*attrs.astuple(tables.stored_words)), len(tables.weights))
    )


def _graphs_in_bounds(tables: Tables, graphs: RuleGraphs) -> bool:
    count, attachments, edges = len(tables.weights) + 2, graphs.attachments, graphs.edges
    if not (graphs.sizes.shape == (count,) and fits(attachments, count) and fits(edges, count)):
        return False
    labels, sources, targets = edges.values.T
    sizes, names = (
        graphs.sizes[edges.owners()],
        np.where(targets == NO_TARGET, len(graphs.predicates), len(tables.roles)),
    )
    return (
        within(graphs.sizes, 0, 1 << 20)
        and within(attachments.values, 0, graphs.sizes[attachments.owners()])
        and within(labels, 0, names)
        and within(sources, 0, sizes)
        and within(targets, NO_TARGET, sizes)
        and fits(tables.production_rules, len(tables.production_labels))
        and within(tables.production_rules.values, 0, len(tables.weights))
        and all(label.rank >= 0 for label in tables.labels)
        and len(graphs.instance_shares) == len(graphs.predicates)
    )
