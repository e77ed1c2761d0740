"""Finding a subgraph in parsed corpora and treebanks."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from grammar_io import graphs, pairs
from grammar_io.files import DEFAULT_ENCODING, read_chunks, source_name
from grammar_io.formats import InputFormat
from grammar_io.graphs.plain import read_pattern
from grammar_io.graphs.records import GraphRecord
from hrg.errors import ExtractionError, FormatError, LimitError
from hrg.forest.packed import Budget
from hrg.frameworks import DEFAULT_KIND, GraphKind
from hrg.hypergraph import Span
from hrg.matching import Pattern
from hrgkit.progress import SILENT, Progress

_STEPS = 100_000
"""Of search in one graph."""


class Filler(NamedTuple):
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
    nodes: dict[str, Filler]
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

    Args:
        pattern: A rule's graph side, with `*` in labels, constants and values: `_buy_v*(e) ARG1(e, x)`.
        paths: Files of graphs, treebanks, or folders of treebanks.
        graph: What an MRS is converted to. By default EDS, or DMRS if the pattern has a scope label.
        format: That of the files of graphs, if they do not show it.
        encoding: That of the files of graphs.
        progress: Told of each graph, and of each that cannot be read or searched.

    Raises:
        FormatError: The pattern, or a whole file, cannot be read.
    """
    wanted, names = read_pattern(pattern)
    kind = graph or ("dmrs" if GraphRecord(wanted).is_dmrs else DEFAULT_KIND)
    return _hits(Pattern(wanted.hypergraph), names, [(Path(path), format, encoding, kind) for path in paths], progress)


_Source = tuple[Path, InputFormat | None, str, GraphKind]


def _hits(pattern: Pattern, names: list[str], sources: list[_Source], progress: Progress) -> Iterator[Hit]:
    for source, record in chain.from_iterable(_records(*each) for each in sources):
        if isinstance(record, FormatError):
            progress.note(str(record))
            continue
        if record.rank != 1:
            continue
        progress.advance()
        if record.graph is None:
            continue
        name = str(record.id or record.line or record.number)
        try:
            found = list(pattern.matches(record.graph.hypergraph, Budget(_STEPS)))
        except LimitError:
            progress.note(f"{source}: graph {name} is left out: it matches the pattern's parts in too many ways")
            continue
        own = {e.nodes[0]: Filler(e.label, e.constant, span) for e, span in record.graph.predicates()} if found else {}
        for match in found:
            fillers = [own.get(node, Filler(None, None, None)) for node in match]
            yield Hit(source, name, record.text, dict(zip(names, fillers, strict=True)))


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
