"""A grammar with its author's files: each rule's place, wording and names for its nodes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from grammar_io.files import read_text
from grammar_io.shrg import reader
from grammar_io.shrg.folders import Disk, Folder
from grammar_io.shrg.lexicon_table import LexiconTable
from grammar_io.shrg.quoting import quote
from grammar_io.shrg.statements import SourceFile
from hrg.grammar import Origin


class _Change(NamedTuple):
    start: int
    end: int
    text: str


class Source:
    """Rules are numbered as in `grammar.rules`, and each has its `origin`."""

    def __init__(self, text: str, name: str = "<text>", folder: Folder | None = None) -> None:
        self.grammar, self._places, self.files, self._references = reader.locate(text, name, folder, origins=True)

    @classmethod
    def load(cls, path: Path, encoding: str) -> "Source":
        """Read a `.shrg` file, and those that it names."""
        return cls(read_text(path, encoding), str(path), Disk(encoding))

    def origin(self, number: int) -> Origin:
        origin = self.grammar.rules[number].origin
        assert origin
        return origin

    def node_names(self, number: int) -> dict[int, str]:
        """Return what the author calls each node of a rule."""
        return self._places[number].expansion.node_names()

    def with_weights(self, weights: Sequence[float], paths: Mapping[str, str]) -> dict[str, str]:
        """Return the text of each file, by its name, with other weights and its comments and layout as they were.

        `paths` has a new path for any of the files that others name.
        """
        changes: dict[SourceFile, set[_Change]] = defaultdict(set)
        cells: dict[LexiconTable, dict[tuple[int, int], str]] = defaultdict(dict)
        for place, weight in zip(self._places, weights, strict=True):
            written, number = place.written, f"{weight:.6g}"
            end = written.start + len(written.source)
            if place.table and place.row and place.weight_place is not None:
                cells[place.table][place.row.line, place.weight_place] = number
            elif written.weight:
                changes[place.file].add(_Change(end - len(written.weight), end, number))
            elif weight != 1:
                changes[place.file].add(_Change(end, end, f"  @ {number}"))
        for file, path, start, target in self._references:
            if target.name in paths:
                changes[file].add(_Change(start, start + len(path), quote(paths[target.name])))
        texts = {file.name: _changed(file.text, sorted(changes[file])) for file in self.files}
        return texts | {table.file.name: table.with_cells(own) for table, own in cells.items()}


def _changed(text: str, changes: Sequence[_Change]) -> str:
    parts, at = [], 0
    for start, end, new in changes:
        parts += [text[at:start], new]
        at = end
    return "".join([*parts, text[at:]])
