"""Files of graphs, and of graphs with their sentences, as input to a grammar."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

import attrs

from grammar_io import graphs
from grammar_io.files import read_chunks, source_name
from grammar_io.formats import Format, GraphFormat, InputFormat, format_spec
from grammar_io.graphs import GraphRecord
from grammar_io.graphs.splitting import Piece
from grammar_io.lines import split_lines
from hrg.errors import FormatError
from hrg.frameworks import DEFAULT_KIND, GraphKind

T = TypeVar("T")
_PATIENCE = 1000
"""Bad graphs at the beginning of a file, after which it is given up."""
_WHOLE = re.compile(r"[({].*\}")
_BEGINNING = re.compile(r"\([^()]*\)|[({].*\}|#.*")
_BOLINAS = re.compile(r"^\([^\s()]*\.[^\s()]*\s+:", re.MULTILINE)


def read_graphs(
    path: Path, name: InputFormat | None, encoding: str, kind: GraphKind | None
) -> Iterator[GraphRecord | FormatError]:
    """Yield what `stream_graphs` finds in a file, or in standard input. Raises `FormatError` if all is bad."""
    return unless_all_bad(stream_graphs(read_chunks(path, encoding), name, source_name(path), kind))


def unless_all_bad(results: Iterable[T | FormatError]) -> Iterator[T | FormatError]:
    """Pass on results and errors. If only errors come, the fault is the file's: raise just the first."""
    errors: list[FormatError] = []
    rest = iter(results)
    for result in islice(rest, _PATIENCE):
        if not isinstance(result, FormatError):
            yield from chain(errors, [result], rest)
            return
        errors.append(result)
    if errors:
        raise errors[0]


def load_graphs(text: str, name: InputFormat | None, source: str, kind: GraphKind | None) -> list[GraphRecord]:
    """Return all that `stream_graphs` finds in a text. Raises `FormatError` at the first bad graph."""
    return list(graphs.all_good(stream_graphs([text], name, source, kind)))


def stream_graphs(
    chunks: Iterable[str], name: InputFormat | None, source: str, kind: GraphKind | None
) -> Iterator[GraphRecord | FormatError]:
    """Yield the graphs of any format, or of lines of a sentence, a tab and a graph; for a bad one, the error.

    `kind` is what an MRS is converted to.
    """
    if name == "bolinas":
        from grammar_io import bolinas

        return bolinas.stream_graphs(split_lines(chunks, source), source, kind)
    head, chunks = graphs.head_of(chunks)
    lines = [line.partition("\t") for line in head[: graphs.HEAD].split("\n") if line.strip()]
    if lines and 2 * sum(_is_pair(*line) for line in lines) >= len(lines):
        return _pairs(split_lines(chunks, source), name or "plain", source)
    if name is None and _BOLINAS.search(head):
        raise FormatError(f"{source} looks like Bolinas graphs: give --from bolinas")
    return graphs.stream(chunks, name, source=source, kind=kind or DEFAULT_KIND)


def _pairs(lines: Iterable[tuple[int, str]], name: GraphFormat, source: str) -> Iterator[GraphRecord | FormatError]:
    filled = ((line, text.lstrip("\ufeff").partition("\t")) for line, text in lines if text.strip())
    for number, (line, (sentence, tab, graph)) in enumerate(filled, 1):
        found = graphs.decoded(Piece(line, graph), number, name, source, DEFAULT_KIND) if tab else []
        match found:
            case [GraphRecord() as record] if sentence.strip():
                yield attrs.evolve(record, text=sentence)
            case [FormatError() as error]:
                yield error
            case _:
                yield FormatError.at("expected a sentence, a tab and a graph", source, line)


def _is_pair(sentence: str, _tab: str, graph: str) -> bool:
    """A tab may also stand inside a graph, between two, or in a comment."""
    return bool(_WHOLE.fullmatch(graph.strip()) and sentence.strip()) and not _BEGINNING.fullmatch(sentence.strip())


def dump_pair(record: GraphRecord, name: Format) -> str:
    """The plain form follows its sentence after a tab. Other formats hold it, or have it on the line before."""
    written = graphs.dumps(record, name)
    if not record.text:
        return written
    return format_spec(name).pair.format(sentence=" ".join(record.text.split()), graph=written)
