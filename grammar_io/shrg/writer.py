"""Writing `.shrg` grammars."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from grammar_io.files import write_text
from grammar_io.shrg.directives import DIRECTIVES
from grammar_io.shrg.quoting import name_text, quote
from hrg.grammar import Grammar, Nonterminal, Rule, Symbol, Word
from hrg.hypergraph import Edge, Properties
from hrg.text import forms, words

VERSION = 3
"""The format that is written. Older ones are read too."""


def node_name(node: int) -> str:
    return chr(ord("a") + node) if node < 26 else f"n{node}"


def edge_text(edge: Edge, node: Callable[[int], str] = node_name, span: str = "") -> str:
    arguments = [*map(node, edge.nodes), *([] if edge.constant is None else [quote(edge.constant)])]
    written = f"{'' if edge.aligned else '~'}{name_text(edge.label)}{span}({', '.join(arguments)})"
    return written + _bracketed(edge.properties)


_edge_of_rule = lru_cache(maxsize=1 << 12)(edge_text)


def _bracketed(pairs: Properties) -> str:
    return f"[{' '.join(f'{name_text(name)}={name_text(value)}' for name, value in pairs)}]" if pairs else ""


@lru_cache(maxsize=1 << 12)
def _symbol_text(symbol: Symbol) -> str:
    if isinstance(symbol, Word):
        return quote(symbol.text)
    if isinstance(symbol, Nonterminal):
        return name_text(symbol.name) + (f"({', '.join(map(node_name, symbol.nodes))})" if symbol.nodes else "")
    parts = [symbol.shape if symbol.shape in (words.WORD, words.ANY, forms.FORM) else quote(symbol.shape)]
    if symbol.ending or symbol.replacement:
        parts.append(quote(symbol.ending))
    if symbol.replacement:
        parts.append(quote(symbol.replacement))
    return f"<{' '.join(parts)}>"


def rule_text(rule: Rule, *, weighted: bool = True) -> str:
    """Write a rule on one line, with letters for its nodes."""
    features = iter(rule.features)
    parts = [
        _symbol_text(symbol) + (_bracketed(next(features, ())) if isinstance(symbol, Nonterminal) else "")
        for symbol in (Nonterminal(rule.name, tuple(range(rule.rank))), *rule.symbols)
    ]
    parts.insert(1, "->")
    if rule.edges:
        parts += ["{", *map(_edge_of_rule, rule.edges), "}"]
    if weighted and rule.weight != 1:
        parts += ["@", repr(float(rule.weight)).removesuffix(".0")]
    return " ".join(parts)


def shown_text(rule: Rule, *, weighted: bool = True) -> str:
    """Return a rule as its author wrote it, if that is known."""
    return rule.origin.text if rule.origin else rule_text(rule, weighted=weighted)


def dumps(grammar: Grammar) -> str:
    """Return the text of a `.shrg` file."""
    settings = [f"{name} {line}" for name, row in DIRECTIVES.items() for line in row.write(grammar.settings)]
    return "\n".join([f"%format {VERSION}", *settings, "", *map(rule_text, grammar.rules), ""])


def dump(grammar: Grammar, path: Path) -> None:
    """Write a `.shrg` file atomically, gzipped if it is named `*.gz`."""
    write_text(path, dumps(grammar))
