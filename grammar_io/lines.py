"""Reading lines of text as they arrive, in bounded memory."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from grammar_io.files import DEFAULT_ENCODING, STANDARD_INPUT, read_chunks, source_name
from hrg.errors import LimitError

__all__ = ["LONGEST_LINE", "STANDARD_INPUT", "Line", "numbered_lines", "read_lines", "split_lines"]

LONGEST_LINE = 100_000
"""Characters of a line that is to be parsed."""
LONGEST_DATA_LINE = 1_000_000
"""Characters of a line of a corpus or a table."""
MOST_BLANK_LINES = 100_000
"""In a row."""


class Line(NamedTuple):
    source: str
    number: int
    text: str


def _arrivals(chunks: Iterable[str], longest: int) -> Iterator[list[tuple[int, str]]]:
    """Yield numbered lines, as many at a time as can be had without waiting.

    A line past `longest` is yielded at once, with enough to show that it is too long, and its rest is dropped.
    """
    count, rest, is_dropping = 0, "", False
    for chunk in chunks:
        if is_dropping:
            _, line_end, chunk = chunk.partition("\n")
            is_dropping = not line_end
        *lines, rest = (rest + chunk).split("\n")
        if len(rest) > longest:
            lines.append(rest)
            rest, is_dropping = "", True
        yield list(enumerate(lines, count + 1))
        count += len(lines)
    if rest:
        yield [(count + 1, rest)]


def read_lines(path: Path, encoding: str = DEFAULT_ENCODING) -> Iterator[list[Line]]:
    """Yield the lines that are not blank, as they arrive. It is for the caller to refuse one past `LONGEST_LINE`."""
    name = source_name(path)
    for lines in _arrivals(read_chunks(path, encoding), LONGEST_LINE):
        yield [Line(name, number, line.lstrip("\ufeff")) for number, line in lines if line.strip(" \ufeff").strip()]


def split_lines(chunks: Iterable[str], source: object) -> Iterator[tuple[int, str]]:
    """Yield the numbered lines of a text that comes in chunks. Raises `LimitError` at one that is too long."""
    for number, line in chain.from_iterable(_arrivals(chunks, LONGEST_DATA_LINE)):
        if len(line) > LONGEST_DATA_LINE:
            raise LimitError.at(f"the line is past the limit of {LONGEST_DATA_LINE:,} characters", source, number)
        yield number, line


def numbered_lines(path: Path, encoding: str | None = None, errors: str = "strict") -> Iterator[tuple[int, str]]:
    """Yield each line's number, and the line without its outer white space. Raises `LimitError` past the limits."""
    last_filled = 0
    for number, line in split_lines(read_chunks(path, encoding, errors), path):
        if line := line.lstrip("\ufeff").strip():  # Files joined end to end keep their byte-order marks.
            last_filled = number
        elif number - last_filled > MOST_BLANK_LINES:
            raise LimitError.at(f"past the limit of {MOST_BLANK_LINES:,} blank lines in a row", path, number)
        yield number, line
