"""Graph banks: files of graphs with their sentences, and pairs from Python, as treebanks without trees."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import attrs
import penman

from grammar_io import graphs
from grammar_io.formats import DEFAULT_FORMATS, FORMATS, GraphFormat, kind_for
from grammar_io.graphs import GraphRecord
from grammar_io.graphs.penman import quoting
from hrg.errors import ExtractionError, FormatError
from hrg.extraction.derive import Item
from hrg.frameworks import DEFAULT_KIND, GraphKind
from hrg.frameworks.naming import UNDERSCORED
from hrg.hypergraph import AlignedGraph, Hypergraph

PAIRS = "the pairs"
"""The source of the items that Python gives."""


class StoredGraph(NamedTuple):
    """An item of a graph bank."""

    source: str
    id: str
    text: str
    record: GraphRecord
    kind: GraphKind
    format: GraphFormat | None = None
    problem: str = "it has no graph"
    """Why its record has no graph."""

    def items(self, kinds: Sequence[GraphKind]) -> list[Item]:
        if self.record.graph is None:
            raise ExtractionError(self.problem)
        if self.record.graph.roles() and (other := next((kind for kind in kinds if kind != self.kind), None)):
            raise ExtractionError(f"its graph is {self.kind.upper()}, not {other.upper()}")
        return [Item(self.id, self.text, self.record.graph, None, "it has no syntax tree: use --trees learned")] * len(
            kinds
        )


def kind_of(records: Sequence[GraphRecord]) -> GraphKind:
    """Tell the kind of a file's graphs."""
    if named := next((record.kind for record in records if record.kind), None):
        return named
    return "dmrs" if any(record.is_dmrs for record in records) else "eds"


def stored_graphs(text: str, name: GraphFormat, path: Path, kind: GraphKind) -> Iterator[StoredGraph]:
    """A graph without an id is named by its place in the file. One that cannot be read is an item all the same.

    Of several readings of a sentence, the first is taken.
    """
    found: Iterable[GraphRecord | FormatError] = graphs.stream([text], name, source=str(path), kind=kind)
    is_stated = FORMATS[name].holds_mrs or kind_for(name)
    if not is_stated:
        found = list(found)
        kind = kind_of([record for record in found if isinstance(record, GraphRecord)])
    best = (record for record in found if isinstance(record, FormatError) or record.rank == 1)
    for number, record in enumerate(best, 1):
        yield _stored(path.name, number, record, name, kind if FORMATS[name].holds_mrs else kind_for(name) or kind)


def _stored(
    source: str, number: int, record: GraphRecord | FormatError, name: GraphFormat | None, kind: GraphKind
) -> StoredGraph:
    if isinstance(record, FormatError):
        return StoredGraph(source, str(number), "", GraphRecord(None), kind, name, str(record))
    tokens = dict(record.metadata).get("tok")
    is_aligned = record.graph is not None and any(record.graph.spans)
    text = (tokens if is_aligned else None) or record.text or tokens or ""
    return StoredGraph(source, record.id or str(number), text, record, kind, name)


def from_pair(pair: Any, number: int, kind: GraphKind | None) -> StoredGraph:
    """Take a sentence, as text or a list of words, with its graph.

    That is the text of one graph in any format, an object of Penman or PyDelphin, or a graph or parse of ours.
    """
    name = None
    try:
        sentence, graph = pair
        text = sentence if isinstance(sentence, str) else " ".join(sentence)
        name, record = _record(graph, kind)
    except (TypeError, ValueError):
        problem = FormatError("expected a sentence and its graph")
    except FormatError as error:
        problem = error
    else:
        own = kind if name and FORMATS[name].holds_mrs else record.kind or kind_for(name)
        return _stored(PAIRS, number, attrs.evolve(record, text=text), name, own or kind or kind_of([record]))
    return _stored(PAIRS, number, problem, name, kind or DEFAULT_KIND)


def _record(graph: Any, kind: GraphKind | None) -> tuple[GraphFormat | None, GraphRecord]:
    if isinstance(graph, penman.Graph | penman.Tree):
        try:
            graph = penman.format(graph) if isinstance(graph, penman.Tree) else penman.encode(graph)
        except penman.PenmanError as error:
            raise FormatError(f"Penman cannot write its graph: {error}") from error
    if isinstance(graph, str):
        name = graphs.guess_format(graph, kind)
        records = graphs.loads(graph, name, source="its graph", kind=kind or DEFAULT_KIND)
        if len(records) != 1:
            raise FormatError(f"expected the text of one graph, but it has {len(records)}")
        return name, records[0]
    if isinstance(graph, Hypergraph):
        graph = AlignedGraph(graph, (None,) * len(graph.edges))
    if isinstance(graph, AlignedGraph):
        is_delphin = any(UNDERSCORED.is_surface(edge.label) for edge in graph.hypergraph.edges)
        return None, GraphRecord(graph, kind=kind or (None if is_delphin else "mrp" if any(graph.spans) else "amr"))
    if isinstance(getattr(graph, "graph", None), AlignedGraph):
        return None, GraphRecord(graph.graph, kind=graph.kind)
    if not hasattr(graph, "predications"):
        raise FormatError(f"expected a graph, not {type(graph).__name__}")
    from grammar_io.delphin import convert

    is_mrs = hasattr(graph, "rels")
    return None, GraphRecord(convert.from_mrs(graph, kind or DEFAULT_KIND) if is_mrs else convert.from_structure(graph))


def output_of(records: Sequence[StoredGraph]) -> tuple[str, ...]:
    """Return the `%output` under which graphs are written as these were, if that is not their kind's usual way."""
    first = records[0]
    name = first.format if first.format and not FORMATS[first.format].holds_mrs else DEFAULT_FORMATS[first.kind]
    dialect = quoting([each.record for each in records]) if name == "penman" else first.record.dialect
    return (name, *dialect) if dialect or name != DEFAULT_FORMATS[first.kind] else ()
