"""Finding a subgraph in parsed corpora and treebanks."""

import warnings
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from grammar_io import graphs, pairs
from grammar_io.files import DEFAULT_ENCODING, read_chunks, source_name
from grammar_io.formats import InputFormat
from grammar_io.graphs.patterns import WrittenPattern, read_pattern, with_synonyms
from grammar_io.graphs.records import GraphRecord
from grammar_io.shrg.writer import edge_text
from hrg.errors import ExtractionError, FormatError, LimitError
from hrg.forest.packed import Budget
from hrg.frameworks import DEFAULT_KIND, GraphKind
from hrg.hypergraph import AlignedGraph, Edge, Span
from hrg.matching import Pattern
from hrg.text.near import nearest
from hrgkit.progress import SILENT, Progress

_STEPS = 100_000
"""Of search in one graph."""
_MOST_LISTED = 20
"""Roles in a hint."""


class MatchedNode(NamedTuple):
    """The node that a variable of the pattern stands for."""

    predicate: str | None
    constant: str | None
    span: Span | None

    def __str__(self) -> str:
        return (self.predicate or "-") + ("" if self.constant is None else f'("{self.constant}")')


class Hit(NamedTuple):
    """One match of a pattern."""

    source: str
    id: str
    """The graph's id, or else its line or its number."""
    text: str | None
    nodes: dict[str, MatchedNode]
    """By the pattern's names for them."""

    @property
    def marked(self) -> str:
        """The sentence with the matched words in brackets; without one, the nodes."""
        if not self.text:
            return " ".join(f"{name}={filler}" for name, filler in self.nodes.items())
        marks = [""] * (len(self.text) + 1)
        for start, end in {each.span for each in self.nodes.values() if each.span}:
            if 0 <= start < end <= len(self.text):
                marks[start], marks[end] = marks[start] + "[", "]" + marks[end]
        return " ".join("".join(chain.from_iterable(zip(marks, [*self.text, ""], strict=True))).split())


def search(
    pattern: str,
    *paths: str | Path,
    graph: GraphKind | None = None,
    format: InputFormat | None = None,
    encoding: str = DEFAULT_ENCODING,
    progress: Progress = SILENT,
) -> Iterator[Hit]:
    """Yield each match of a pattern as the files are read. Of an n-best list, only the first graph is searched.

    If nothing matches, a warning names each edge of the pattern that no graph has.

    Args:
        pattern: A rule's graph side, with `*` in labels, constants and values: `_buy_v*(e) ARG1(e, x)`.
        paths: Files of graphs, treebanks, or folders of treebanks.
        graph: What an MRS is converted to. By default EDS, or DMRS if the pattern has `RSTR` or a scope label.
        format: That of the files of graphs, if they do not show it.
        encoding: That of the files of graphs.
        progress: Told of each graph, and of each that cannot be read or searched.

    Raises:
        FormatError: The pattern, or a whole file, cannot be read.
    """
    written = read_pattern(pattern)
    is_dmrs = any(edge.label.upper() == "RSTR" for edge in written.graph.edges)
    is_dmrs |= GraphRecord(AlignedGraph(written.graph, ())).is_dmrs
    kind = graph or ("dmrs" if is_dmrs else DEFAULT_KIND)
    sources = (_records(Path(path), format, encoding, kind) for path in paths)
    return _hits(_Query(written), _Query(written.for_amr()), chain.from_iterable(sources), kind, progress)


class _Query:
    """A pattern, and what of it the graphs have lacked so far."""

    def __init__(self, written: WrittenPattern) -> None:
        self._written, self._pattern = written, Pattern(written.graph)
        self._unseen = set(written.graph.edges)
        self._labels: set[tuple[str, int]] = set()

    def matches(self, graph: AlignedGraph, *, is_amr: bool) -> list[dict[str, MatchedNode]]:
        """Raises `LimitError` if the pattern's parts match in too many ways."""
        searched = with_synonyms(graph.hypergraph) if is_amr else graph.hypergraph
        if self._unseen:
            self._unseen &= self._pattern.unmatched(searched)
            self._labels.update((edge.label, len(edge.nodes)) for edge in searched.edges)
        if not (found := list(self._pattern.matches(searched, Budget(_STEPS)))):
            return []
        concepts_last = sorted(graph.predicates(), key=lambda pair: pair[0].constant is None)
        own = {edge.nodes[0]: MatchedNode(edge.label, edge.constant, span) for edge, span in concepts_last}
        bare = MatchedNode(None, None, None)
        return [
            {name: own.get(node, bare) for name, node in zip(self._written.names, match, strict=True)}
            for match in found
        ]

    def hints(self) -> list[str]:
        return [self._hint(edge) for edge in self._written.graph.edges if self._labels and edge in self._unseen]

    def _hint(self, edge: Edge) -> str:
        labels = sorted({label for label, rank in self._labels if rank == len(edge.nodes)})
        if len(edge.nodes) == 2 and edge.label not in labels:
            if (edge.label, 1) in self._labels:
                return f'no graph has the role {edge.label}; a value stands in quotes, as in {edge.label}(x, "*")'
            listed = ", ".join(labels[:_MOST_LISTED]) + ("…" if len(labels) > _MOST_LISTED else "")
            return f"no graph has the role {edge.label}; they have {listed or 'none'}"
        close = None if edge.label in labels else nearest(edge.label, labels, 0.7)
        shown = edge_text(edge, self._written.names.__getitem__)
        return f"no graph has {shown}" + (f"; did you mean {close}?" if close else "")


def _hits(
    query: _Query,
    amr_query: _Query,
    records: Iterable[tuple[str, GraphRecord | FormatError]],
    kind: GraphKind,
    progress: Progress,
) -> Iterator[Hit]:
    has_hits = False
    for source, record in records:
        if isinstance(record, FormatError):
            progress.note(str(record))
            continue
        if record.rank != 1:
            continue
        progress.advance()
        if record.graph is None:
            continue
        name, is_amr = str(record.id or record.line or record.number), "amr" in (record.kind, kind)
        try:
            for nodes in (amr_query if is_amr else query).matches(record.graph, is_amr=is_amr):
                has_hits = True
                yield Hit(source, name, record.text, nodes)
        except LimitError:
            progress.note(f"{source}: graph {name} is left out: it matches the pattern's parts in too many ways")
    for hint in () if has_hits else (*query.hints(), *amr_query.hints()):
        warnings.warn(hint, stacklevel=2)


def _records(
    path: Path, name: InputFormat | None, encoding: str, kind: GraphKind
) -> Iterator[tuple[str, GraphRecord | FormatError]]:
    source = source_name(path)
    if not path.is_dir():
        head, chunks = graphs.head_of(read_chunks(path, encoding))
        if name or not _is_export(head):
            found = pairs.unless_all_bad(pairs.stream_graphs(chunks, name, source, kind))
            yield from ((source, record) for record in found)
            return
    from grammar_io.treebanks import read_treebanks

    for record in read_treebanks(path, kind):
        try:
            yield from ((record.source, GraphRecord(each.graph, each.text, each.id)) for each in record.items([kind]))
        except ExtractionError as error:
            yield record.source, FormatError(f"left out {record.source} item {record.id}: {error}")


def _is_export(head: str) -> bool:
    from grammar_io.treebanks.deepbank import is_export

    return is_export(head)
