"""Finding and reading treebanks of any supported kind."""

import errno
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Protocol

from grammar_io import profiles
from grammar_io.exports import read_export
from hrg.errors import FormatError
from hrg.extraction import Item
from hrg.grammar import GraphKind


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


def read_treebanks(paths: Iterable[Path]) -> Iterator[Record]:
    """Yield the records of profiles, export files, and folders of either. A source named twice is read once."""
    sources = {source.resolve(): source for path in paths for source in _sources(path)}
    for source in sources.values():
        yield from profiles.read_profile(source) if source.is_dir() else read_export(source)


def _sources(path: Path) -> list[Path]:
    if not path.exists():
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(path))
    found = _below(path) if path.is_dir() else [path]
    if not found:
        raise FormatError(f"{path} holds no treebank: expected profiles, or export files named *.gz or *.export")
    return found


def _below(folder: Path) -> list[Path]:
    if profiles.is_profile(folder):
        return profiles.members(folder)
    found = []
    for path in sorted(folder.iterdir()):
        if path.is_dir():
            found += _below(path)
        elif path.suffix in (".gz", ".export") and not path.name.startswith("."):
            found.append(path)
    return found
