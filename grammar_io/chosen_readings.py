"""A table of sentences, each with the constraints that choose its reading."""

import re
from pathlib import Path
from typing import NamedTuple

from grammar_io.files import read_text
from grammar_io.spreadsheets import Sheet
from hrg.errors import FormatError

_COLUMNS = ("sentence", "require", "forbid", "properties")
_HEADER = re.compile(r'^(?:.*[\t,;])? *"?sentence"? *(?:[\t,;]|$)', re.IGNORECASE | re.MULTILINE)
_PROPERTY = re.compile(r"([^\s=]+) *= *([^\s<]+) *<(\d+):(\d+)>")


class ChosenProperty(NamedTuple):
    """`TENSE=fut<14:18>`: the value for the predicates on these characters."""

    name: str
    value: str
    span: tuple[int, int]


class ChosenReading(NamedTuple):
    line: int
    sentence: str
    require: list[str]
    forbid: list[str]
    properties: tuple[ChosenProperty, ...] = ()


def read_chosen_readings(path: Path) -> list[ChosenReading]:
    """Return the rows below the header that have a sentence. `;` parts the constraints of a cell."""
    text = read_text(path)
    if not (first := _HEADER.search(text)):
        raise FormatError(f"{path} needs a header that names its columns: {', '.join(_COLUMNS)}")
    untitled = "\n" * text.count("\n", 0, first.start()) + text[first.start() :]
    rows = (row for row in Sheet(untitled, str(path)).rows() if any(map(str.isalnum, "".join(row.cells))))
    header, found = [cell.casefold() for cell in next(rows).cells], []
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise FormatError(f"{path}:{line}: more cells than the header has: quote a cell that holds the separator")
        named = dict(zip(header, cells, strict=False))
        sentence, *lists = (named.get(name, "") for name in _COLUMNS)
        require, forbid, written = ([each.strip() for each in cell.split(";") if each.strip()] for cell in lists)
        properties = tuple(_property(each, f"{path}:{line}") for each in written)
        found += [ChosenReading(line, sentence, require, forbid, properties)] if sentence else []
    if not found:
        raise FormatError(f"{path} lists no sentences")
    return found


def _property(written: str, where: str) -> ChosenProperty:
    if not (parts := _PROPERTY.fullmatch(written)):
        raise FormatError(f"{where}: {written!r} is no property on a span, such as TENSE=past<4:8>")
    return ChosenProperty(parts[1], parts[2], (int(parts[3]), int(parts[4])))
