"""CoNLL-U as graphs, through the `conllu` library: the enhanced graph if a sentence has one, and else the basic tree.

A word's node has its universal tag as predicate and its lemma as constant. Its properties are its features and `xpos`.
An empty node has no span.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import conllu
from conllu.exceptions import ParseException

from grammar_io.graphs.records import EMPTY, GraphRecord, Verbatim, identifier
from grammar_io.graphs.word_rows import NO_VALUE, WordRow, cell, rows, spaced
from hrg.errors import FormatError
from hrg.frameworks import GraphKind
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph

_ROOT, _UNSPECIFIED = "root", "dep"
_Id = int | tuple[int, str, int]
"""A word's number or, as the library has it, an empty node's `(8, ".", 1)`."""
_Arc = tuple[str, _Id]
"""A relation and its head."""


def encode(record: GraphRecord) -> str:
    """Write the graph as DEPS, and a tree that it contains as HEAD and DEPREL. A word outside it is a `dep`."""
    if record.verbatim and record.verbatim.format == "conllu":
        return f"{record.verbatim.value}\n"
    graph, words = record.graph or EMPTY, rows(record, "CoNLL-U")
    table: dict[_Id, WordRow] = dict(enumerate(words, 1))
    unspoken = (edge for edge, span in graph.predicates() if not span)
    table |= {(len(words), ".", number): WordRow(NO_VALUE, (0, 0), edge) for number, edge in enumerate(unspoken, 1)}
    ids = {row.node: name for name, row in table.items()}
    arcs: dict[_Id, list[_Arc]] = {name: [] for name in table}
    for edge in graph.roles():
        arcs[ids[edge.nodes[1]]].append((cell(edge.label), ids[edge.nodes[0]]))
    tops = [ids[top] for top in graph.hypergraph.external if top in ids]
    basic = _tree(arcs, tops, len(words)) if record.graph and words else {}
    for name, own in arcs.items():
        if name in tops:
            own.append((_ROOT, 0))
        elif name in basic and not own:
            own.append(basic[name])
    sentence = (record.text or "")[slice(*record.part or (None,))]
    metadata = {"sent_id": cell(identifier(record)), "text": cell(sentence)}
    joined = {row.span[0] for row in words}
    tokens = [_token(name, row, basic.get(name), arcs[name], row.span[1] in joined) for name, row in table.items()]
    return conllu.TokenList(tokens, conllu.Metadata(metadata)).serialize().removesuffix("\n")


def _tree(arcs: dict[_Id, list[_Arc]], tops: list[_Id], length: int) -> dict[_Id, _Arc]:
    """Give each word the head by which it is nearest to the top."""
    dependents = defaultdict(list)
    for word in range(1, length + 1):
        for relation, head in arcs[word]:
            dependents[head].append((relation, word))
    firsts = [top for top in tops if isinstance(top, int)] + sorted(range(1, length + 1), key=lambda n: bool(arcs[n]))
    tree: dict[_Id, _Arc] = {}
    for first in firsts:
        reached = [] if first in tree else [first]
        tree.setdefault(first, (_UNSPECIFIED, firsts[0]) if tree else (_ROOT, 0))
        for head in reached:
            for relation, word in dependents[head]:
                if word not in tree:
                    tree[word] = (relation, head)
                    reached.append(word)
    return tree


def _token(name: _Id, row: WordRow, basic: _Arc | None, arcs: list[_Arc], is_joined: bool) -> conllu.Token:
    predicate = row.predicate or Edge(NO_VALUE, ())
    features = sorted((pair for pair in predicate.properties if pair[0] != "xpos"), key=lambda pair: pair[0].lower())
    deprel, head = basic or (None, None)
    return conllu.Token(
        id=name,
        form=row.form,
        lemma=cell(predicate.constant),
        upos=cell(predicate.label),
        xpos=row.value("xpos"),
        feats=dict(features),
        head=head,
        deprel=deprel,
        deps=sorted(set(arcs), key=lambda arc: ((arc[1],) if isinstance(arc[1], int) else arc[1], arc[0])),
        misc={"SpaceAfter": "No"} if is_joined and isinstance(name, int) else None,
    )


def decode(text: str, kind: GraphKind) -> Iterator[GraphRecord]:
    """The sentence is its syntactic words with spaces between, since they need not be parts of its `text`."""
    try:
        sentences = conllu.parse(text)
    except ParseException as error:
        raise FormatError(str(error)) from error
    for sentence in filter(None, sentences):
        if short := next((row for row in sentence if "misc" not in row), None):
            raise FormatError(f"a CoNLL-U line has 10 columns split by tabs, not {len(short)}")
        words = [row for row in sentence if isinstance(row["id"], int)]
        if [word["id"] for word in words] != list(range(1, len(words) + 1)):
            raise FormatError("its words are not numbered from 1 up: a blank line must end each sentence")
        written, tokens = spaced([word["form"] for word in words])
        is_enhanced = any(word["deps"] for word in words)
        nodes = words + [row for row in sentence if is_enhanced and isinstance(row["id"], tuple) and "." in row["id"]]
        graph = _graph(nodes, is_enhanced=is_enhanced)
        spans = (*((token.start, token.end) for token in tokens), *[None] * (len(graph.edges) - len(tokens)))
        found = AlignedGraph(graph, spans) if graph.external or len(graph.edges) > len(nodes) else None
        name, verbatim = sentence.metadata.get("sent_id"), Verbatim("conllu", text.strip())
        yield GraphRecord(found, written, name, tokens=tokens, kind="ud", verbatim=verbatim)


def _graph(nodes: list[Any], *, is_enhanced: bool) -> Hypergraph:
    numbers = {row["id"]: number for number, row in enumerate(nodes)}
    predicates, roles, tops = [], [], []
    for number, row in enumerate(nodes):
        properties = {"xpos": row["xpos"], **(row["feats"] or {})}
        kept = tuple([(name, value) for name, value in properties.items() if value])
        lemma = None if row["lemma"] == NO_VALUE else row["lemma"]
        predicates.append(Edge(row["upos"], (number,), lemma, kept, aligned=isinstance(row["id"], int)))
        arcs = row["deps"] if is_enhanced and row["deps"] else [(row["deprel"], row["head"])]
        if isinstance(arcs, str):
            raise FormatError(f"expected heads and relations, as in 2:nsubj|4:obj, not {arcs[:40]!r}")
        for relation, head in arcs:
            if head == 0:
                tops.append(number)
            elif head in numbers:
                roles.append(Edge(relation, (numbers[head], number)))
            elif head is not None:
                raise FormatError(f"the head of {row['form']!r} is no word of its sentence")
    return Hypergraph(len(nodes), (*predicates, *roles), tuple(dict.fromkeys(tops)))
