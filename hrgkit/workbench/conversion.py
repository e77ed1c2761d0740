"""Converting other tools' files."""

from collections.abc import Iterable, Iterator
from functools import cache
from os import PathLike
from pathlib import Path

import attrs

from grammar_io import graphs, pairs
from grammar_io.files import DEFAULT_ENCODING, joined, read_chunks, source_name
from grammar_io.formats import Format, InputFormat, format_spec, kind_for
from grammar_io.graphs import GraphRecord
from grammar_io.graphs.records import unknown_stems
from hrg.errors import FormatError, LimitError, UsageError
from hrg.morphology import Morphology


def convert(
    path: str | PathLike[str],
    source: InputFormat | None = None,
    target: Format | None = None,
    *,
    encoding: str = DEFAULT_ENCODING,
) -> str:
    """Return a Bolinas grammar as `.shrg` text, or a file of graphs in another format.

    `source` is the file's format, if it does not show it, and `target` that of the graphs returned, by default plain.
    Raises `FormatError` at the first graph that cannot be read or written, and `UsageError` if the target is for
    another kind of graph.
    """
    return "".join(graphs.all_good(converted(Path(path), source, target, encoding)))


def converted(
    path: Path, source: InputFormat | None, target: Format | None, encoding: str
) -> Iterator[str | FormatError]:
    """Yield the text of `convert` as the file is read, and for each graph that is left out, the reason."""
    name = source_name(path)
    head, chunks = graphs.head_of(read_chunks(path, encoding))
    told = source or graphs.guess_format(head)
    if told in (None, "bolinas"):
        from grammar_io import bolinas
        from grammar_io.shrg import writer

        if bolinas.is_grammar(head):
            if target:
                raise UsageError(f"{name} is a grammar, and --to is for graphs")
            yield writer.dumps(bolinas.read_grammar(joined(chunks, name), name))
            return
    if target and format_spec(target).shows_derivation:
        raise UsageError(f"a file of graphs has no {target}s: hrg generate finds them")
    records = pairs.stream_graphs(chunks, source, name, kind_for(target))
    results = pairs.unless_all_bad(_written(records, name, told, target))
    if (first := next(results, None)) is None:
        raise FormatError(f"{name} has no rules or graphs")
    yield format_spec(target).header if target else ""
    yield first
    yield from results


def _written(
    records: Iterable[GraphRecord | FormatError], name: str, source: InputFormat | None, target: Format | None
) -> Iterator[str | FormatError]:
    for number, record in enumerate(records, 1):
        if isinstance(record, FormatError):
            yield record
            continue
        if target:
            _check_kind(record, name, source, target)
        try:
            text = _text(attrs.evolve(record, number=number, kind=record.kind or kind_for(source)), target)
            yield text + "\n" if text or not (target and format_spec(target).header) else ""
        except (FormatError, LimitError) as error:
            yield FormatError.at(f"graph {record.id or number}: {str(error).replace('--format', '--to')}", name)


def _text(record: GraphRecord, target: Format | None) -> str:
    if target is None:
        return pairs.dump_pair(record, "plain")
    if kind_for(target) and record.graph and record.graph.hypergraph.rank > 1:
        raise FormatError(f"{target} has one top, and this graph has {record.graph.hypergraph.rank} external nodes")
    if format_spec(target).is_view and record.graph:
        record = attrs.evolve(record, stems=unknown_stems(record.graph, _morphology))
    return graphs.dumps(record, target)


@cache
def _morphology() -> Morphology:
    """A gold graph comes with no grammar, so its unknown words get their lemmas from the bundled one."""
    from hrgkit.runtime.loading import load_grammar

    return load_grammar("english").settings.morphology


def _check_kind(record: GraphRecord, name: str, source: InputFormat | None, target: Format) -> None:
    own, wanted = record.kind or kind_for(source), kind_for(target)
    if wanted == "eds" and record.is_dmrs and not format_spec(target).is_view:
        raise UsageError(f"{name} holds DMRS, which cannot be turned into EDS")
    if target == "logic" and record.graph and record.graph.roles() and not record.is_dmrs:
        raise UsageError(f"logic needs the scopes of an MRS or a DMRS, and {name} holds neither")
    if own and wanted and (own == "amr") != (wanted == "amr"):
        raise UsageError(f"{name} holds {own.upper()}, which cannot be turned into {wanted.upper()}")
