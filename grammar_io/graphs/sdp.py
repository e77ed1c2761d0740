"""The tables of the SemEval 2015 task on semantic dependency parsing (Oepen et al. 2015).

A word's node has its lemma as predicate, and the properties `pos` and `frame`, as in MRP. A word that has no edge and
is no top has no node. An EDS or a DMRS is written as DM.
"""

from collections.abc import Iterator

from grammar_io.graphs.meanings import as_dm
from grammar_io.graphs.records import EMPTY, GraphRecord, Verbatim, identifier
from grammar_io.graphs.word_rows import NO_VALUE, cell, rows, spaced
from hrg.errors import FormatError
from hrg.frameworks import GraphKind
from hrg.frameworks.naming import UNDERSCORED
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph

_FORM, _LEMMA, _POS, _TOP, _HAS_ARGUMENTS, _FRAME, _ARGUMENTS = range(1, 8)
_SIGNS = ("-", "+")


def encode(record: GraphRecord) -> str:
    """Write one sentence, and the blank line after it. The file's first line is the format's `header`."""
    if record.verbatim and record.verbatim.format == "sdp":
        return f"{record.verbatim.value}\n"
    names = [edge.label for edge, _ in (record.graph or EMPTY).predicates()]
    if record.kind in ("eds", "dmrs") or (record.kind is None and any(map(UNDERSCORED.is_surface, names))):
        record = as_dm(record)
    graph, words = record.graph or EMPTY, rows(record, "SDP")
    if lost := next((edge for edge, span in graph.predicates() if not span), None):
        raise FormatError(f"SDP needs a word for each node, and {lost.label} has none")
    roles = {edge.nodes: cell(edge.label) for edge in graph.roles()}
    sources = {source for source, _ in roles}
    heads = [word.node for word in words if word.node in sources]
    lines = [f"#{cell(identifier(record))}"]
    for number, word in enumerate(words, 1):
        lemma = cell(word.predicate.label if word.predicate else None)
        signs = _SIGNS[word.node in graph.hypergraph.external], _SIGNS[word.node in sources]
        arguments = (roles.get((head, word.node), NO_VALUE) for head in heads)  # type: ignore[arg-type]
        cells = (str(number), word.form, lemma, word.value("pos"), *signs, word.value("frame"), *arguments)
        lines.append("\t".join(cells))
    return "\n".join(lines) + "\n"


def decode(text: str, kind: GraphKind) -> Iterator[GraphRecord]:
    lines = [(n, line.rstrip()) for n, line in enumerate(text.split("\n"), 1) if not line.startswith("#SDP")]
    name = next((line[1:].strip() for _, line in lines if line.startswith("#")), None)
    table = {number: line.split("\t") for number, line in lines if line and not line.startswith("#")}
    _check(table)
    words = list(table.values())
    heads = [place for place, word in enumerate(words) if word[_HAS_ARGUMENTS] == "+"]
    tops = [place for place, word in enumerate(words) if word[_TOP] == "+"]
    links = [
        (role, head, place)
        for place, word in enumerate(words)
        for head, role in zip(heads, word[_ARGUMENTS:], strict=True)
        if role != NO_VALUE
    ]
    nodes = {place: node for node, place in enumerate(sorted({*tops, *(end for _, *ends in links for end in ends)}))}
    sentence, tokens = spaced([word[_FORM] for word in words])
    edges = [_predicate(words[place], node) for place, node in nodes.items()]
    edges += [Edge(role, (nodes[head], nodes[place])) for role, head, place in links]
    spans = (*((tokens[place].start, tokens[place].end) for place in nodes), *[None] * len(links))
    graph = AlignedGraph(Hypergraph(len(nodes), tuple(edges), tuple([nodes[top] for top in tops])), spans)
    verbatim = Verbatim("sdp", "\n".join(line for _, line in lines if line))
    yield GraphRecord(graph if words else None, sentence, name, tokens=tokens, kind="sdp", verbatim=verbatim)


def _predicate(word: list[str], node: int) -> Edge:
    properties = (("pos", word[_POS]), ("frame", word[_FRAME]))
    label = word[_FORM] if word[_LEMMA] == NO_VALUE else word[_LEMMA]
    return Edge(label, (node,), None, tuple([pair for pair in properties if pair[1] != NO_VALUE]))


def _check(table: dict[int, list[str]]) -> None:
    """Refuse a sentence, given by line, unless each word has a column for each word that has arguments."""
    width = _ARGUMENTS + sum(word[_HAS_ARGUMENTS : _HAS_ARGUMENTS + 1] == ["+"] for word in table.values())
    for expected, (line, word) in enumerate(table.items(), 1):
        if len(word) != width:
            fault = FormatError(f"expected {width} columns split by tabs, not {len(word)}")
        elif word[0] != str(expected):
            fault = FormatError(f"expected word number {expected}, not {word[0][:40]!r}")
        elif not all(word) or word[_TOP] not in _SIGNS or word[_HAS_ARGUMENTS] not in _SIGNS:
            fault = FormatError("expected a value in every column, and + or - in the fifth and the sixth")
        else:
            continue
        fault.line = line
        raise fault
