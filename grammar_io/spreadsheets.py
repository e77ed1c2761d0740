"""The rows of a CSV or TSV file, as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hrg.errors import FormatError

_SEPARATOR_LINE = re.compile(r"\Asep=(.)\n")
"""What Excel reads, and some programs write for it, above the header."""


def _delimiter(row: str) -> str:
    try:
        return csv.Sniffer().sniff(row[:1000], "\t,;").delimiter
    except csv.Error:  # It has one column.
        return ","


_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class Row(NamedTuple):
    line: int
    cells: list[str]
    """One for each column, without the spaces around them."""


class Sheet:
    """A file's text, whose cells are parted by a tab, a comma or a semicolon, as in its first row."""

    def __init__(self, text: str, name: str) -> None:
        self._text, self._name = text, name
        self.above = named[0] if (named := _SEPARATOR_LINE.match(text)) else ""
        """The line that names the separator, if any."""
        first = next((line for line in io.StringIO(text) if any(map(str.isalnum, line))), "")
        self.separator = named[1] if named else _delimiter(first)

    def rows(self) -> Iterator[Row]:
        """Yield all rows, the empty ones too. Raises `FormatError` for a quote that is not closed."""
        lines = io.StringIO(self._text.removeprefix(self.above))
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        line = first = 2 if self.above else 1
        try:
            for cells in reader:
                yield Row(line, [cell.strip() for cell in cells])
                line = first + reader.line_num
        except csv.Error as error:
            advice = 'a cell that begins with " must end with one, and has any other twice'
            raise FormatError.at(f"cannot read this row ({error}): {advice}", self._name, line) from error


def csv_line(cells: Iterable[object]) -> str:
    """Return one row, without a line break. Text that a spreadsheet would run as a formula gets an apostrophe."""
    line = io.StringIO()
    csv.writer(line).writerow(f"'{v}" if isinstance(v, str) and v.startswith(_FORMULA_STARTS) else v for v in cells)
    return line.getvalue().removesuffix("\r\n")
