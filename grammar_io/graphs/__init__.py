"""Writing and reading graphs in every format of the registry."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from pkgutil import resolve_name
from typing import Protocol, TypeVar, cast

import attrs

from grammar_io.formats import FORMATS, READABLE, Format, GraphFormat, format_spec
from grammar_io.graphs.records import GraphRecord
from grammar_io.graphs.splitting import Piece, split
from hrg.errors import FormatError, HrgError, UsageError
from hrg.frameworks import GraphKind

__all__ = ["GraphRecord", "dumps", "guess_format", "loads", "stream"]

T = TypeVar("T")
HEAD = 1 << 16
"""The characters from which a file's format is guessed."""
_NESTING = "limited to graphs that nest about 300 deep"


class Codec(Protocol):
    """The verbs of every format. Both raise `FormatError`."""

    def encode(self, record: GraphRecord) -> str:
        """Return one record as text, without a final line break."""

    def decode(self, text: str, kind: GraphKind) -> Iterator[GraphRecord]:
        """Yield the record in one graph's `text`, if the format is read. `kind` is what an MRS is converted to."""


@cache
def _codec(name: Format) -> Codec:
    return cast("Codec", resolve_name(f"{__name__}.{format_spec(name).codec}"))


def dumps(record: GraphRecord, name: Format) -> str:
    """Return one record as text, without a final line break. Raises `FormatError` if the format cannot hold it."""
    if not format_spec(name).is_written:
        raise UsageError(f"{name} is read, but not written")
    try:
        return _codec(name).encode(record)
    except RecursionError:
        raise FormatError(f"{name} is {_NESTING}: use --format plain") from None


def guess_format(text: str, kind: GraphKind | None = None) -> GraphFormat | None:
    """Tell a file's format by how it begins. Where the `kind` wanted is AMR, so is all PENMAN."""
    text = text[:HEAD].lstrip()
    name = next((name for name, spec in FORMATS.items() if spec.sign and re.match(spec.sign, text)), None)
    return "penman" if kind == "amr" and name and name.endswith("penman") else name


def head_of(chunks: Iterable[str]) -> tuple[str, Iterator[str]]:
    """Return the beginning of a text, and still all of its chunks."""
    head, rest = "", iter(chunks)
    while len(head) < HEAD and (chunk := next(rest, None)) is not None:
        head += chunk
    return head, chain([head], rest)


def stream(
    chunks: Iterable[str], name: GraphFormat | None = None, *, source: str = "<text>", kind: GraphKind = "eds"
) -> Iterator[GraphRecord | FormatError]:
    """Yield each graph of a text as it is read, or in place of a bad one the error, which has its line.

    Without the `name` of a format, it is guessed. `kind` is what an MRS is converted to. Raises `FormatError` if the
    text is in no format.
    """
    if name in (None, "simplemrs"):
        head, chunks = head_of(chunks)
        guessed = guess_format(head, kind)
        name = guessed if name is None or guessed == "ace" else name
    if name not in READABLE:
        raise FormatError(f"{source} is in none of the graph formats: {', '.join(READABLE)}")
    syntax = FORMATS[name].syntax
    assert syntax
    for number, piece in enumerate(split(chunks, syntax, source), 1):
        yield from decoded(piece, number, name, source, kind)


def decoded(
    piece: Piece, number: int, name: GraphFormat, source: str, kind: GraphKind
) -> Sequence[GraphRecord | FormatError]:
    """Read the text of the graph that has this `number` in its file."""
    try:
        return [attrs.evolve(record, number=number) for record in _codec(name).decode(piece.text, kind)]
    except Exception as error:  # Libraries report most ill-formed structures by whichever error they happen to cause.
        line = getattr(error, "line", None) or getattr(error, "lineno", None) or 1
        message = f"graph {number} cannot be read as {name}: {_cause(error)}"
        fault = FormatError.at(message, source, piece.line + line - 1, getattr(error, "column", None))
        fault.__cause__ = error
        return [fault]


def _cause(error: Exception) -> str:
    if isinstance(error, HrgError):
        return str(error)
    if isinstance(error, RecursionError):
        return f"the format is {_NESTING}"
    if isinstance(error, StopIteration) or isinstance(error.__cause__, StopIteration):
        return "it is cut short"
    if hasattr(error, "lineno"):
        return getattr(error, "message", None) or getattr(error, "msg", None) or "bad syntax"
    return f"it lacks {error}" if isinstance(error, KeyError) else f"it is ill-formed ({error})"


def all_good(records: Iterable[T | FormatError]) -> Iterator[T]:
    """Pass the records on, and raise the first error."""
    for record in records:
        if isinstance(record, FormatError):
            raise record
        yield record


def loads(
    text: str, name: GraphFormat | None = None, *, source: str = "<text>", kind: GraphKind = "eds"
) -> list[GraphRecord]:
    """Return all the graphs that `stream` finds in a text. Raises `FormatError` at the first bad one."""
    return list(all_good(stream([text], name, source=source, kind=kind)))
