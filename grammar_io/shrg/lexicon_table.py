"""Lexicon tables: CSV and TSV files, each row of which fills the `{column}` placeholders of a rule."""

import csv
import io

from grammar_io.shrg.statements import SourceFile
from grammar_io.spreadsheets import Sheet
from hrg.errors import FormatError


class LexiconTable:
    """A header of column names, and rows."""

    def __init__(self, file: SourceFile) -> None:
        self.file, self._sheet = file, Sheet(file.text, file.name)
        self.separator = self._sheet.separator
        rows = [row for row in self._sheet.rows() if any(row.cells)]
        if not rows:
            raise FormatError(f"{file.name} is empty: expected a row of column names")
        self.header, *self.rows = rows
        self._places: dict[str, int] = {}
        for place, name in enumerate(self.header.cells):
            if name and self._places.setdefault(name.casefold(), place) != place:
                raise FormatError.at(f"two columns are named {name}", file.name, self.header.line)
        width = len(self.header.cells)
        self.overlong = {line for line, cells in self.rows if len(cells) > width}
        """The lines of the rows that have empty cells beyond the header's."""
        for line, cells in self.rows:
            if any(cells[width:]):
                message = f"this row has more cells than the header's {width}: put a cell that has {self.separator!r}"
                raise FormatError.at(f"{message} in double quotes", file.name, line)
            cells += [""] * (width - len(cells))

    def place(self, column: str) -> int | None:
        """Return where a column stands, whatever its letter case."""
        return self._places.get(column.casefold())

    def with_cells(self, changes: dict[tuple[int, int], str]) -> str:
        """Return the file's text with other cells, each given by its row's line and its column's place."""
        rows = dict(self._sheet.rows())
        for (line, place), text in changes.items():
            rows[line] += [""] * (place + 1 - len(rows[line]))
            rows[line][place] = text
        written = io.StringIO()
        csv.writer(written, delimiter=self.separator, lineterminator="\n").writerows(rows.values())
        return self._sheet.above + written.getvalue()
