"""The errors that users see. Each message is complete without a traceback."""

from typing import Self, get_args


class HrgError(Exception):
    """The root of this project's errors. One that is about a place in a file says where, counting from 1."""

    file: str | None = None
    line: int | None = None
    column: int | None = None

    @classmethod
    def at(cls, message: str, file: object = None, line: int | None = None, column: int | None = None) -> Self:
        """Return an error that has its place as attributes, and before its message: `file:line:column: message`."""
        place = ":".join(str(part) for part in (file, line, column) if part is not None)
        error = cls(f"{place}: {message}" if place else message)
        error.file, error.line, error.column = None if file is None else str(file), line, column
        return error


class GrammarError(HrgError):
    """A graph, rule or grammar is ill-formed."""


class FormatError(HrgError):
    """A file cannot be read, or a value cannot be written in a format."""


class NoReadingError(FormatError):
    """An MRS has no scope reading, and so no formula. The message says why."""

    def __str__(self) -> str:
        return f"the MRS has no scope reading: {super().__str__()}"


class ExtractionError(HrgError):
    """A treebank item cannot be turned into rules."""


class NoParseError(HrgError):
    """An input has no derivation."""


class LimitError(HrgError):
    """An input is past a stated limit."""


class ModelError(HrgError):
    """A model folder, scorer or device cannot be used."""


class UsageError(HrgError):
    """The options given do not fit together, or need an extra that is not installed."""


def check_choice(name: str, value: object, choices: object) -> None:
    """Refuse a `value` that is not among `choices`, a `Literal` type."""
    if value not in get_args(choices):
        raise UsageError(f"{name} must be {' or '.join(get_args(choices))}, not {value!r}")
