"""A table of sentences, each with the constraints that choose its reading."""

import re
from pathlib import Path
from typing import NamedTuple

from grammar_io.files import read_text
from grammar_io.spreadsheets import Sheet
from hrg.errors import FormatError

_COLUMNS = ("sentence", "require", "forbid")
_HEADER = re.compile(r'^(?:.*[\t,;])? *"?sentence"? *(?:[\t,;]|$)', re.IGNORECASE | re.MULTILINE)


class ChosenReading(NamedTuple):
    line: int
    sentence: str
    require: list[str]
    forbid: list[str]


def read_chosen_readings(path: Path) -> list[ChosenReading]:
    """Return the rows below the header that have a sentence. `;` parts the constraints of a cell."""
    text = read_text(path)
    if not (first := _HEADER.search(text)):
        raise FormatError(f"{path} needs a header that names its columns: {', '.join(_COLUMNS)}")
    untitled = "\n" * text.count("\n", 0, first.start()) + text[first.start() :]
    rows = (row for row in Sheet(untitled, str(path)).rows() if any(row.cells))
    header, found = [cell.casefold() for cell in next(rows).cells], []
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise FormatError(f"{path}:{line}: more cells than the header has: quote a cell that holds the separator")
        named = dict(zip(header, cells, strict=False))
        sentence, *constraints = (named.get(name, "") for name in _COLUMNS)
        require, forbid = ([each.strip() for each in cell.split(";") if each.strip()] for cell in constraints)
        found += [ChosenReading(line, sentence, require, forbid)] if sentence else []
    if not found:
        raise FormatError(f"{path} lists no sentences")
    return found
