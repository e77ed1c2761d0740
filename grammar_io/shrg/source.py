"""A grammar with its author's files: each rule's place, wording and names for its nodes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from grammar_io.shrg import reader
from grammar_io.shrg.expansion import RowFiller
from grammar_io.shrg.folders import Disk, Folder, read_grammar_text
from grammar_io.shrg.lexicon_table import LexiconTable
from grammar_io.shrg.quoting import quote
from grammar_io.shrg.statements import SourceFile, WrittenRule
from grammar_io.spreadsheets import Row
from hrg.grammar import Origin
from hrg.text.near import nearest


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
        return cls(read_grammar_text(path, encoding), str(path), Disk(encoding))

    def origin(self, number: int) -> Origin:
        origin = self.grammar.rules[number].origin
        assert origin
        return origin

    def node_names(self, number: int) -> dict[int, str]:
        """Return what the author calls each node of a rule."""
        return self._places[number].expansion.node_names()

    def doubtful_rows(self) -> Iterator[tuple[str, int, str]]:
        """Yield the file, the line and the fault of each row of a table that gives no rule, or has a cell too many."""
        users: dict[LexiconTable, dict[WrittenRule, None]] = defaultdict(dict)
        for place in self._places:
            if place.table:
                users[place.table][place.written] = None
        used = {(place.table, place.row.line) for place in self._places if place.row}
        for table, rules in users.items():
            fillers = [RowFiller(written, table) for written in rules]
            for row in table.rows:
                if row.line in table.overlong and len(table.overlong) < len(table.rows):
                    yield table.file.name, row.line, f"this row has a {table.separator!r} too many"
                elif (table, row.line) not in used:
                    yield table.file.name, row.line, f"this row gives no rule: {_why_unused(row, table, fillers)}"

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


def _why_unused(row: Row, table: LexiconTable, fillers: Sequence[RowFiller]) -> str:
    if empty := [name for filler in fillers if filler.takes(row) for name in filler.empty_columns(row)]:
        return f"it has nothing under {', '.join(dict.fromkeys(empty))}"
    place, wanted = min(
        ([pair for pair in filler.conditions if row.cells[pair[0]].casefold() != pair[1]] for filler in fillers),
        key=len,
    )[0]
    values = {wanted, *(value for filler in fillers for at, value in filler.conditions if at == place)}
    close = nearest(row.cells[place].casefold(), sorted(values - {row.cells[place].casefold()}), 0.6)
    return f"none takes {table.header.cells[place]}={row.cells[place]}" + (f"; did you mean {close}?" if close else "")


def _changed(text: str, changes: Sequence[_Change]) -> str:
    parts, at = [], 0
    for start, end, new in changes:
        parts += [text[at:start], new]
        at = end
    return "".join([*parts, text[at:]])
