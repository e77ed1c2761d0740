"""Reading corpora, vectors and grammars in bounded memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from grammar_io.files import open_text
from hrg.errors import FormatError, LimitError

MAX_LINE = 1_000_000
"""The most characters on a line."""

MAX_BLANK_LINES = 100_000
"""The most blank lines in a row."""


@contextmanager
def open_utf8(path: Path) -> Iterator[TextIO]:
    """Open a file that `--encoding` does not apply to."""
    with open_text(path) as stream:
        try:
            yield stream
        except UnicodeError as error:
            raise FormatError(f"{path} is not UTF-8 text: save it as UTF-8") from error


def numbered_lines(stream: TextIO, name: object) -> Iterator[tuple[int, str]]:
    """Yield each line without its outer white space, refusing one past the limit before it is all in memory."""
    last_filled = 0
    for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE + 1), ""), 1):
        if len(line) > MAX_LINE:
            raise LimitError(f"{name}:{number}: the line is past the limit of {MAX_LINE:,} characters")
        if "\0" in line:
            raise FormatError(f"{name}:{number}: the line has a NUL character: save the file as UTF-8 text")
        if line := line.lstrip("\ufeff").strip():  # Files joined end to end keep their byte-order marks.
            last_filled = number
        elif number - last_filled > MAX_BLANK_LINES:
            raise LimitError(f"{name}:{number}: past the limit of {MAX_BLANK_LINES:,} blank lines in a row")
        yield number, line
