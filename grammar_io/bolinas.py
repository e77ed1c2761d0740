"""Reading the grammars and graphs of Bolinas.

A graph's root is its first external node. A node's label becomes an edge of rank 1, and `(head :label tail tail)` an
edge on the head and its tails.
"""

import math
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import attrs

from grammar_io.graphs.escapes import unquoted
from grammar_io.graphs.records import GraphRecord
from grammar_io.languages import upgraded_tokenizer
from grammar_io.shrg.expansion import MOST_EDGES
from grammar_io.shrg.statements import HIGHEST_RANK
from hrg.errors import FormatError, GrammarError
from hrg.frameworks import GraphKind, amr
from hrg.grammar import Grammar, Nonterminal, Rule, Settings, Symbol, Word
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph
from hrg.text import words

_QUOTED = r'"(?:[^"\\\n]|\\.)*"'
_TOKEN = re.compile(rf"[()]|(?:{_QUOTED}|[^\s(),])+")
_NODE = re.compile(rf"(?:([^.*\"]*)\.)?({_QUOTED}|[^*]*)(\*([0-9]{{0,9}}))?")
_NONTERMINAL = re.compile(r"(.+)\$(\[?\w*\]?)")
_COMMENT = re.compile(rf"({_QUOTED})|#.*")
_FIELD = re.compile(r"\s*#\s*::(\S+) ?(.*)")
_DECIMAL = re.compile(r"-?\d+\.\d+")
_GRAPH = re.compile(r"\s*(?:\(\s*(?:[^\s().]*\.[^\s()]*\s*\)|[^\s()]+\s+:\S.*\))|\.[^\W\d]\S*)\s*", re.DOTALL)
"""What only a graph looks like, on either side of a rule."""
_RULE = re.compile(rf"\s*(\S+?)\s*->((?:{_QUOTED}|[^|])*+)(?:\|(.*))?", re.DOTALL)


class _Mistake(Exception):
    pass


class _Graph(NamedTuple):
    size: int
    edges: list[Edge]
    external: list[int]


class _GraphReader:
    """Reads one graph, with a stack of the open brackets."""

    def __init__(self, *, is_amr: bool = False) -> None:
        self._is_amr, self._size = is_amr, 0
        self._named: dict[str, int] = {}
        self._labels: dict[int, str] = {}
        self._marked: dict[int, int | None] = {}
        self.literals: dict[int, str] = {}
        """The nodes that are written as a bare label, such as `-`, `7` or `"Kim"`."""

    def read(self, text: str) -> _Graph:
        edges: list[tuple[str, list[int]]] = []
        stack: list[tuple[int, list[int] | None]] = []
        """Each open bracket's head, and the nodes of its latest edge."""
        opening = False
        for token in _TOKEN.findall(text):
            if self._size and not stack:
                raise _Mistake(f"expected the end of the graph, but found {token[:40]!r}")
            if token in "()" or token.startswith(":"):
                if opening or not (stack or token == "("):
                    raise _Mistake(f"expected a node, such as . or x.label, but found {token[:40]!r}")
                if token == ":":
                    raise _Mistake("expected an edge's label after ':': unlabelled edges are not read")
                opening = token == "("
                if token == ")":
                    stack.pop()
                elif not opening:
                    edges.append((_unquoted(token[1:]), [stack[-1][0]]))
                    stack[-1] = (stack[-1][0], edges[-1][1])
                continue
            node = self._node(token)
            if stack:
                if (nodes := stack[-1][1]) is None:
                    raise _Mistake(
                        f"expected an edge's :label before the node {token[:40]!r}: unlabelled edges are not read"
                    )
                nodes.append(node)
            if opening:
                stack.append((node, None))
            opening = False
        if stack or opening or not self._size:
            raise _Mistake("expected ')'" if stack or opening else "expected a graph")
        if (rank := max((len(nodes) for _, nodes in edges), default=0)) > HIGHEST_RANK:
            raise _Mistake(f"a rank of {rank} is past the limit of {HIGHEST_RANK}")
        labels = [Edge(label, (node,)) for node, label in self._labels.items()]
        return _Graph(self._size, labels + [Edge(label, tuple(nodes)) for label, nodes in edges], self._external())

    def _node(self, token: str) -> int:
        if not (found := _NODE.fullmatch(token)):
            raise _Mistake(f"expected a node, such as . or x.label or .*1, but found {token[:40]!r}")
        name, label, star, place = (
            (None, token, None, None) if self._is_amr and _DECIMAL.fullmatch(token) else found.groups()
        )
        node = self._named.setdefault(name, self._size) if name else self._size
        self._size += node == self._size
        if label and self._labels.setdefault(node, _unquoted(label)) != _unquoted(label):
            raise _Mistake(f"the node {name} has two labels, {self._labels[node]} and {label}")
        if label and name is None:
            self.literals[node] = "" if label == '""' else _unquoted(label)
        if star and self._marked.get(node) is None:
            self._marked[node] = int(place) if place else None
        return node

    def _external(self) -> list[int]:
        if 0 in self._marked:
            raise _Mistake("the root is external already, so it cannot have a *")
        places = {node: place for node, place in self._marked.items() if place is not None}
        if places and len(set(places.values())) < len(self._marked):
            raise _Mistake("expected a different number after each *, or none after any")
        if len(self._marked) >= HIGHEST_RANK:
            raise _Mistake(f"a rank of {len(self._marked) + 1} is past the limit of {HIGHEST_RANK}")
        return [0, *sorted(self._marked, key=lambda node: places.get(node, 0))]


def _unquoted(label: str) -> str:
    return unquoted(label) if len(label) > 2 and re.fullmatch(_QUOTED, label) else label


def _uncommented(line: str) -> str:
    return _COMMENT.sub(lambda found: found[1] or "", line.replace("\ufeff", "")).strip()


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield the lines that hold more than a comment, with their numbers."""
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if kept := _uncommented(line):
            yield number, kept


def is_grammar(text: str) -> bool:
    return "->" in next(_lines(text), (0, ""))[1]


def read_grammar(text: str, name: str = "<text>") -> Grammar:
    """A rule may run over several lines; its weight is on the line of its last `;`."""
    rules: list[tuple[int, Rule]] = []
    held: list[str] = []
    first = 0
    try:
        for number, line in _lines(text):
            if held and re.match(r"\S+\s*->", line):
                break
            first = first if held else number
            held.append(line)
            if ";" in line:
                body, _, weight = " ".join(held).rpartition(";")
                rules.append((first, _rule(body, weight.strip())))
                held = []
        if held:
            raise _Mistake("expected a rule that ends in ';', such as  T -> (. :label .*) | words ; 0.5")
        if not rules:
            raise FormatError(f"{name} has no rules")
        settings = Settings(rules[0][1].name, tokenizer=upgraded_tokenizer({}))
        grammar = Grammar(tuple(rule for _, rule in rules), settings)
        if grammar.is_synchronous and (wordless := [line for line, rule in rules if not rule.symbols]):
            first = wordless[0]
            raise _Mistake("expected a word or a nonterminal after '|', since the grammar has words")
    except (_Mistake, GrammarError) as error:
        raise FormatError.at(str(error), name, first) from error
    return grammar


def _rule(body: str, weight: str) -> Rule:
    if not (found := _RULE.fullmatch(body)):
        raise _Mistake("expected a nonterminal and '->'")
    head, graph_side, string_side = found.groups()
    if string_side and re.search(r";.*->", string_side):
        raise _Mistake("expected one rule on a line")
    if string_side and _GRAPH.fullmatch(string_side):
        if _GRAPH.fullmatch(graph_side):
            raise _Mistake("expected words on one side of '|': rules from graphs to graphs are not read")
        graph_side, string_side = string_side, graph_side
    _, edges, external = _GraphReader().read(graph_side)
    tokens = (string_side or "").split()
    if len(edges) + len(tokens) > MOST_EDGES:
        raise _Mistake(f"this rule is past the limit of {MOST_EDGES} edges and symbols")
    if tokens and re.match(r"\(\w", tokens[0]) and tokens[-1].endswith(")"):
        raise _Mistake("expected words after '|', but found a tree")
    hyperedges = [(marked[1], marked[2], e.nodes) for e in edges if (marked := _NONTERMINAL.fullmatch(e.label))]
    symbols: list[Symbol] = []
    for token in tokens:
        if marked := _NONTERMINAL.fullmatch(token):
            partner = next((each for each in hyperedges if each[:2] == marked.groups()), None)
            if partner is None:
                raise _Mistake(f"the string has {token} more often than the graph does")
            hyperedges.remove(partner)
            symbols.append(Nonterminal(partner[0], partner[2]))
        elif words.key(token):
            symbols.append(Word(token))
    if tokens and hyperedges:
        raise _Mistake("the graph has {}${} more often than the string does".format(*hyperedges[0]))
    symbols += [Nonterminal(label, nodes) for label, _, nodes in hyperedges]
    terminals = [edge for edge in edges if not _NONTERMINAL.fullmatch(edge.label)]
    return Rule.of(head.removesuffix("$") or head, external, symbols, terminals, _weight(weight))


def _weight(text: str) -> float:
    try:
        weight = float(text or 1)
    except ValueError:
        weight = math.nan
    if not weight >= 0:
        raise _Mistake(f"expected a weight of zero or more after ';', not a logarithm or {text[:40]!r}")
    return weight


def stream_graphs(
    lines: Iterable[tuple[int, str]], source: str = "<text>", kind: GraphKind | None = None
) -> Iterator[GraphRecord | FormatError]:
    """Yield the graphs on numbered lines, or the error of a bad one. In a bitext, its sentence follows each graph.

    A graph is an AMR if that is the `kind` asked for, or under the comment `# ::framework amr`.
    """
    waiting: GraphRecord | FormatError | None = None
    for first, text, fields in _statements(lines):
        if waiting and not text.startswith(("(", ".")) and not getattr(waiting, "text", None):
            yield attrs.evolve(waiting, text=text) if isinstance(waiting, GraphRecord) else waiting
            waiting = None
            continue
        if waiting:
            yield waiting
        try:
            waiting = _record(text, first, fields, kind)
        except _Mistake as error:
            waiting = FormatError.at(str(error), source, first)
    if waiting:
        yield waiting


def _statements(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str, dict[str, str]]]:
    """Yield each graph or sentence with its first line's number, and the `# ::key value` fields above it.

    A graph whose brackets never close ends where a line begins with `(`.
    """
    held: list[str] = []
    fields: dict[str, str] = {}
    first = depth = 0
    for number, line in lines:
        if held and line.startswith("(") and held[-1].endswith(")"):
            yield first, " ".join(held), fields
            held, fields, depth = [], {}, 0
        if field := _FIELD.match(line):
            fields[field[1]] = field[2]
        if kept := _uncommented(line):
            first = first if held else number
            held.append(kept)
            if held[0].startswith("("):
                depth += sum((token == "(") - (token == ")") for token in _TOKEN.findall(kept))
            if depth <= 0:
                yield first, " ".join(held), fields
                held, fields, depth = [], {}, 0
    if held:
        yield first, " ".join(held), fields


def _record(text: str, line: int, fields: dict[str, str], kind: GraphKind | None) -> GraphRecord:
    is_amr = "amr" in (fields.pop("framework", None), kind)
    reader = _GraphReader(is_amr=is_amr)
    size, edges, external = reader.read(text)
    if is_amr:
        heads = {0, *(edge.nodes[0] for edge in edges if len(edge.nodes) > 1)}
        values = {node: value for node, value in reader.literals.items() if node not in heads}
        edges = [
            Edge(edge.label, edge.nodes[:1], values[edge.nodes[1]])
            if len(edge.nodes) == 2 and edge.nodes[1] in values
            else amr.normal_edge(edge)
            for edge in edges
            if edge.nodes[0] not in values
        ]
    graph = AlignedGraph(Hypergraph(size, tuple(edges), tuple(external)), (None,) * len(edges))
    sentence, name = fields.pop("snt", None), fields.pop("id", None)
    return GraphRecord(graph, sentence, name, line, kind="amr" if is_amr else None, metadata=(*fields.items(),))
