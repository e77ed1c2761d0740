"""AMR in PENMAN notation, with its metadata, under the Penman library's AMR model."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import penman
from penman.models.amr import model

from grammar_io.graphs.escapes import one_line, quoted, unquoted
from grammar_io.graphs.records import GraphRecord, Verbatim, header_fields
from hrg.errors import FormatError
from hrg.frameworks import GraphKind, amr
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph

DEEPEST = 200
"""Nodes within nodes. The library recurses."""

_UNSAFE = re.compile(r'[\s"()/:~]|^#')
_NUMBERED = re.compile(r"(ARG|op|snt)([0-9]{1,9})")
_ALIGNMENT = re.compile(r"~(?:[a-z]\.?)?([0-9]{1,9})(?:,[0-9]+)*$")
_QUOTED = re.compile(r'\s:?(/|(?<=:)[^\s~]+)(?:~\S*)?\s"')
_VARIABLE = re.compile(r"[a-z][0-9]*")
_END = "end-of-the-text"


def _unquoted(atom: str) -> str:
    """An alignment, such as `~e.3`, may follow a string or a symbol."""
    return unquoted(atom[: atom.rindex('"') + 1]) if atom.startswith('"') else atom.partition("~")[0]


def encode(record: GraphRecord) -> str:
    """A blank line follows the graph, as AMR's tools expect."""
    if record.verbatim and record.verbatim.format == "penman":
        return f"{record.verbatim.value}\n"
    graph = record.graph
    root: Any = (
        _Layout(graph.hypergraph, record.dialect).root(graph.top) if graph and graph.hypergraph.edges else (None, [])
    )
    tree = penman.Tree(root, {one_line(key): one_line(value) for key, value in header_fields(record).items()})
    return f"{penman.format(tree, indent=4)}\n"


class _Layout:
    """Nests each node under a role that points to it. Only a node that none reaches hangs from an inverse role."""

    def __init__(self, graph: Hypergraph, dialect: Collection[str]) -> None:
        self._dialect = dialect
        self._nodes = amr.nodes(graph)
        if (pieces := len(graph.components())) > 1:
            raise FormatError(f"PENMAN holds connected graphs only, and this one has {pieces} pieces")
        self._from: dict[int, list[Edge]] = defaultdict(list)
        self._to: dict[int, list[Edge]] = defaultdict(list)
        for edge in map(amr.normal_edge, graph.edges):
            if len(edge.nodes) == 2 or edge.constant is not None:
                if _UNSAFE.search(edge.label.lstrip("#")):
                    raise FormatError(f"PENMAN cannot hold the role {edge.label!r}")
                self._from[edge.nodes[0]].append(edge)
            if len(edge.nodes) == 2:
                self._to[edge.nodes[1]].append(edge)
        self._variables: dict[int, str] = {}
        self._initials: dict[str, int] = defaultdict(int)
        self._reached: set[int] = set()

    def root(self, top: int | None) -> Any:
        if top is None:
            top = min(self._nodes, key=lambda node: bool(self._to[node]))
        elif top not in self._nodes:
            raise FormatError("AMR needs a concept on its top node")
        self._reach(top)
        return self._nested(top, 0)

    def _reach(self, first: int) -> None:
        pending = [first]
        for node in pending:
            if node not in self._reached:
                self._reached.add(node)
                pending += [edge.nodes[-1] for edge in self._from[node]]

    def _atom(self, text: str, role: str, *, is_bare: bool) -> str:
        """Quote a concept or a constant, unless AMR or the dialect leaves it bare and it can be read back so."""
        if f"-{role}" in self._dialect and not _VARIABLE.fullmatch(text):
            is_bare = True
        return (
            text if is_bare and text and f"+{role}" not in self._dialect and not _UNSAFE.search(text) else quoted(text)
        )

    def _nested(self, node: int, depth: int) -> Any:
        if node in self._variables:
            return self._variables[node]
        if depth > DEEPEST:
            raise FormatError(f"this graph is past PENMAN's limit of {DEEPEST} nodes within nodes")
        concept = self._nodes[node].concept
        initial = next(iter(re.findall("[a-z]", concept.lower())), "x")
        self._initials[initial] += 1
        self._variables[node] = initial + (str(self._initials[initial]) if self._initials[initial] > 1 else "")
        branches: list[tuple[str, Any]] = [("/", self._atom(concept, "/", is_bare=True))]
        for edge in sorted(self._from[node], key=_order):
            if edge.constant is None:
                branches.append((f":{edge.label}", self._nested(edge.nodes[1], depth + 1)))
            else:
                branches.append((f":{edge.label}", self._atom(edge.constant, edge.label, is_bare=amr.is_bare(edge))))
        for edge in self._to[node]:
            if (source := edge.nodes[0]) not in self._reached:
                if not model.is_role_inverted(role := model.invert_role(f":{edge.label}")):
                    raise FormatError(f"PENMAN has no inverse of the role {edge.label}")
                self._reach(source)
                self._from[source].remove(edge)
                branches.append((role, self._nested(source, depth + 1)))
        return self._variables[node], branches


def _order(edge: Edge) -> tuple[bool, int]:
    """Numbered roles come first, in their order."""
    numbered = _NUMBERED.fullmatch(edge.label)
    return not numbered, int(numbered[2]) if numbered else 0


def quoting(records: Iterable[GraphRecord]) -> tuple[str, ...]:
    """Return the dialect of graphs that were read: how they quote, where AMR does otherwise.

    `+/` says that concepts are always quoted, `+ROLE` that a role's constants are, and `-ROLE` that they never are.
    """
    atoms: Counter[str] = Counter()
    bare_in_amr: Counter[str] = Counter()
    in_quotes: Counter[str] = Counter()
    for record in records:
        in_quotes.update(_QUOTED.findall(record.verbatim.value) if record.verbatim else ())
        for edge, _ in record.graph.predicates() if record.graph and record.verbatim else ():
            role = "/" if edge.constant is None else edge.label
            atoms[role] += 1
            bare_in_amr[role] += edge.constant is None or amr.is_bare(edge)
    always = (f"+{role}" for role, count in atoms.items() if bare_in_amr[role] and in_quotes[role] >= count)
    never = (f"-{role}" for role, count in atoms.items() if bare_in_amr[role] < count and not in_quotes[role])
    return tuple(sorted([*always, *never]))


def decode(text: str, kind: GraphKind) -> Iterator[GraphRecord]:
    """The library stops without a word at what begins no graph, so a last graph of ours must be reached."""
    try:
        for tree in penman.iterparse(f"{text}\n({_END})"):
            if tree.node[0] == _END:
                return
            fields = dict(tree.metadata)
            name, sentence = fields.pop("id", None), fields.pop("snt", None)
            verbatim = Verbatim("penman", penman.format(tree, indent=4))
            graph = _graph(tree, fields.get("tok") or sentence or "")
            yield GraphRecord(graph, sentence, name, kind="amr", metadata=(*fields.items(),), verbatim=verbatim)
    except RecursionError:
        raise FormatError(f"a graph is past PENMAN's limit of {DEEPEST} nodes within nodes") from None
    except penman.DecodeError as error:
        if error.lineno > text.count("\n") + 1:
            raise FormatError("the last graph lacks a ')'") from error
        raise
    raise FormatError("expected '(' or a comment between graphs")


def _graph(tree: Any, sentence: str) -> AlignedGraph | None:
    """An alignment, such as `~e.3`, gives the span of the first word that it names in `sentence`."""
    if tree.node[0] is None:
        return None
    nodes = tree.nodes()
    number: dict[str, int] = {}
    for variable in (variable for variable, branches in nodes if dict(branches).get("/")):
        if variable in number:
            raise FormatError(f"two nodes have the variable {variable}")
        number[variable] = len(number)
    edges, markers = [], []
    for variable, branches in nodes:  # One without a concept, such as `(c)`, is a re-entrancy.
        if (node := number.get(variable)) is None or ("/", None) in branches:
            raise FormatError(f"the node {variable} has no concept")
        for role, target in branches:
            label, atom = role[1:].partition("~")[0], target[0] if isinstance(target, tuple) else target
            if role == "/":
                edges.append(Edge(_unquoted(atom), (node,), aligned=False))
            elif not (atom and label):
                raise FormatError(f"the node {variable} has a role without a {'value' if label else 'name'}")
            elif atom.partition("~")[0] in number:
                edges.append(amr.normal_edge(Edge(label, (node, number[atom.partition("~")[0]]))))
            else:
                edges.append(Edge(label, (node,), _unquoted(atom), aligned=False))
            markers.append(len(edges[-1].nodes) == 1 and "~" in atom and _ALIGNMENT.search(atom))
    words = dict(enumerate(word.span() for word in re.finditer(r"\S+", sentence))) if any(markers) else {}
    spans = tuple([words.get(int(marker[1])) if marker else None for marker in markers])
    return AlignedGraph(Hypergraph(len(number), tuple(edges), (0,)), spans)
