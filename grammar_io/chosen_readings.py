"""A table of sentences, each with the constraints that choose its reading."""

from pathlib import Path
from typing import NamedTuple

from grammar_io.files import read_text
from grammar_io.spreadsheets import Sheet
from hrg.errors import FormatError

_COLUMNS = ("sentence", "require", "forbid")


class ChosenReading(NamedTuple):
    line: int
    sentence: str
    require: list[str]
    forbid: list[str]


def read_chosen_readings(path: Path) -> list[ChosenReading]:
    """Return the rows that have a sentence. A header names the columns, and `;` parts the constraints of a cell."""
    rows = [row for row in Sheet(read_text(path), str(path)).rows() if any(row.cells)]
    header = [cell.casefold() for cell in rows[0].cells] if rows else []
    if "sentence" not in header:
        raise FormatError(f"{path} must begin with a header that names its columns: {', '.join(_COLUMNS)}")
    found = []
    for line, cells in rows[1:]:
        if any(cells[len(header) :]):
            raise FormatError(f"{path}:{line}: more cells than the header has: quote a cell that holds the separator")
        named = dict(zip(header, cells, strict=False))
        sentence, *constraints = (named.get(name, "") for name in _COLUMNS)
        require, forbid = ([each.strip() for each in cell.split(";") if each.strip()] for cell in constraints)
        found += [ChosenReading(line, sentence, require, forbid)] if sentence else []
    if not found:
        raise FormatError(f"{path} lists no sentences")
    return found
