"""Finding and reading treebanks of any supported kind."""

import errno
import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol

from grammar_io.files import read_text
from grammar_io.graphs import guess_format
from grammar_io.treebanks import tsdb
from grammar_io.treebanks.deepbank import is_export, read_export
from grammar_io.treebanks.graphbank import StoredGraph, from_pair, stored_graphs
from hrg.errors import ExtractionError, FormatError, check_choice
from hrg.extraction.derive import Item
from hrg.frameworks import GraphKind

Source = str | os.PathLike[str] | tuple[Any, Any] | StoredGraph
Treebanks = str | os.PathLike[str] | Iterable[Source]
"""One path, or several, or (sentence, graph) pairs."""
_SUFFIXES = (".gz", ".export", ".mrp", ".amr", ".sdp", ".conllu")


class Record(Protocol):
    """An item of a treebank that is not decoded yet."""

    @property
    def source(self) -> str: ...
    @property
    def id(self) -> str: ...
    @property
    def text(self) -> str: ...

    def items(self, kinds: Sequence[GraphKind]) -> list[Item]:
        """Decode the item once for each kind of graph, or raise `ExtractionError`."""


def as_sources(treebanks: Treebanks, kind: GraphKind | None = None) -> list[Path | StoredGraph]:
    """Return paths and pairs in a form that can be read more than once."""
    given = [treebanks] if isinstance(treebanks, str | os.PathLike) else treebanks
    return [
        Path(each)
        if isinstance(each, str | os.PathLike)
        else each
        if isinstance(each, StoredGraph)
        else from_pair(each, number, kind)
        for number, each in enumerate(given, 1)
    ]


def source_names(sources: Sequence[Path | StoredGraph]) -> list[str]:
    """Name each file by its path, and all the pairs by a checksum."""
    pairs = [repr((each.text, each.record.graph)) for each in sources if isinstance(each, StoredGraph)]
    paths = [str(each.resolve()) for each in sources if isinstance(each, Path)]
    return paths + [f"{len(pairs)} pairs {zlib.crc32(ascii(pairs).encode()):08x}"] * bool(pairs)


def bank_kind(sources: Sequence[Path | StoredGraph]) -> GraphKind | None:
    """Return the kind of graph that a graph bank has, or `None` for a treebank of MRSs, which gives several."""
    if any(isinstance(first, Path) and _sources(first)[0].is_dir() for first in sources[:1]):
        return None
    for record in read_treebanks(sources):
        if not isinstance(record, StoredGraph) or record.record.mrs is not None:
            return None
        if record.record.graph:
            return record.kind
    return None


def read_treebanks(treebanks: Treebanks, kind: GraphKind = "eds") -> Iterator[Record]:
    """Yield the records of pairs, and of profiles, export files, files of graphs and folders of them, each once.

    `kind` is what an MRS is converted to.
    """
    check_choice("graph", kind, GraphKind)
    given = as_sources(treebanks, kind)
    sources = {source.resolve(): source for path in given if isinstance(path, Path) for source in _sources(path)}
    yield from (each for each in given if isinstance(each, StoredGraph))
    for source in sources.values():
        try:
            yield from tsdb.read_profile(source) if source.is_dir() else _read_file(source, kind)
        except FormatError as error:
            if isinstance(error.__cause__, UnicodeError):  # No --encoding applies to a treebank.
                raise FormatError(f"{source} is not UTF-8 text: save it as UTF-8") from error
            raise


def _read_file(path: Path, kind: GraphKind) -> Iterator[Record]:
    text = read_text(path)
    if is_export(text):
        return read_export(text, path)
    if text.strip() and (name := guess_format(text, kind)):
        return stored_graphs(text, name, path, kind)
    raise FormatError(f"{path} is not a treebank: expected a profile's folder, an export file or a file of graphs")


def _sources(path: Path) -> list[Path]:
    if not path.exists():
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(path))
    found = _below(path) if path.is_dir() else [path]
    if not found:
        raise FormatError(f"{path} holds no treebank: expected profiles, or files named *{', *'.join(_SUFFIXES)}")
    return found


def _below(folder: Path) -> list[Path]:
    if tsdb.is_profile(folder):
        return tsdb.members(folder)
    found = []
    for path in sorted(folder.iterdir()):
        if path.is_dir():
            found += _below(path)
        elif path.suffix in _SUFFIXES and not path.name.startswith("."):
            found.append(path)
    return found


def gold_items(records: Iterable[Record], kind: GraphKind, note: Callable[[str], None]) -> list[Item]:
    """Decode records, and `note` each that cannot be."""
    items = []
    for record in records:
        try:
            items += record.items([kind])
        except ExtractionError as error:
            note(f"left out {record.source} item {record.id}: {error}")
    return items
