"""Reading the rows of [incr tsdb()] profiles."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from delphin import tsdb
from delphin.exceptions import PyDelphinException

from grammar_io.files import DEFAULT_ENCODING, decoding
from hrg.errors import FormatError, UsageError

_IGNORED = "2"
"""The `i-wf` of an item that is not to be processed."""

Schema = dict[str, list[Any]]


class Input(NamedTuple):
    """A sentence, or the text of an MRS, with the item that it belongs to."""

    item: int
    datum: str


@contextmanager
def reading(profile: Path) -> Iterator[Schema]:
    """Yield a profile's schema, and turn any failure to read the profile into a `FormatError`."""
    try:
        with decoding(profile, None):
            yield tsdb.read_schema(profile)
    except PyDelphinException as error:
        raise FormatError(f"{profile} is a damaged profile: {error}") from error
    except (LookupError, ValueError, AttributeError) as error:
        raise FormatError(f"{profile} is a damaged profile: its relations do not fit their schema ({error})") from error


def files(profile: Path, relation: str) -> list[Path]:
    """Return the files of a relation: plain, gzipped, both or none."""
    return [path for ending in ("", ".gz") if (path := profile / f"{relation}{ending}").is_file()]


def lines(profile: Path, relation: str) -> Iterator[str]:
    """Yield the rows of a relation as they are written. One without a file has none."""
    if files(profile, relation):
        with tsdb.open(profile, relation, encoding=DEFAULT_ENCODING) as stream:
            yield from filter(str.strip, stream)


def columns(schema: Schema, relation: str, written: Iterable[str], *names: str) -> Iterator[list[str]]:
    """Yield some columns of each `written` row of a relation."""
    if relation in schema:
        index = tsdb.make_field_index(schema[relation])
        for line in written:
            row = line.rstrip("\r\n").split(tsdb.FIELD_DELIMITER)  # `tsdb.split` walks every character of every column.
            yield [tsdb.unescape(cell) if "\\" in (cell := row[index[name]]) else cell for name in names]


def check_profile(path: Path) -> None:
    """Raise `UsageError` unless `path` is a profile."""
    if not path.exists():
        raise UsageError(f"{path} does not exist: a new profile needs a --source, a profile or a file of sentences")
    if not (path / tsdb.SCHEMA_FILENAME).is_file():
        cause = "it has no file named relations" if path.is_dir() else "it is a file"
        raise UsageError(
            f"{path} is not a profile: {cause}. To make one from a file of sentences, give that as --source"
        )


def sentences(profile: Path) -> list[Input]:
    """Return the items to parse: all but those marked to be ignored."""
    check_profile(profile)
    with reading(profile) as schema:
        marks = ["i-wf"] if any(field.name == "i-wf" for field in schema["item"]) else []
        rows = columns(schema, "item", lines(profile, "item"), "i-id", "i-input", *marks)
        return [Input(int(item), text) for item, text, *mark in rows if mark != [_IGNORED]]


def semantics(profile: Path) -> Iterator[Input]:
    """Yield the MRS of each result, to generate from."""
    check_profile(profile)
    with reading(profile) as schema:
        item_of = dict(columns(schema, "parse", lines(profile, "parse"), "parse-id", "i-id"))
        for parse, mrs in columns(schema, "result", lines(profile, "result"), "parse-id", "mrs"):
            yield Input(int(item_of[parse]), mrs)
