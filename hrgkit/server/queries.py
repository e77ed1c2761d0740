"""What a request of the DELPH-IN Web API may ask for, by the wiki's page ErgApi."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from hrg.errors import LimitError, UsageError

MOST_CHARACTERS = 50_000
MOST_RESULTS = 100
"""A request for more gets this many."""
VIEWS: dict[str, dict[str, str]] = {
    "derivation": {"json": "udf", "udf": "udf"},
    "mrs": {"json": "mrs-json", "simple": "simplemrs"},
    "eds": {"json": "eds-json", "native": "eds", "amr": "eds-penman", "penman": "eds-penman"},
    "dmrs": {"json": "dmrs-json", "simple": "simpledmrs", "penman": "dmrs-penman"},
    "dm": {"sdp": "sdp"},
}
"""What a result may hold, and our format for each of its notations."""
_YES, _NO = ("true", "yes", "on", "1", ""), ("null", "none", "false", "no", "off", "0")
_LACKING = {"time": "a time limit for one request", "roots": "root conditions"}


class Query(NamedTuple):
    """What a request asks for."""

    input: str
    results: int
    views: dict[str, str]
    """The notation of each of `VIEWS` that a result holds."""
    tokens: str | None
    """Their notation, if they are wanted."""
    properties: bool
    filter: str
    """A regular expression for predicates to leave out."""


def read_query(given: Mapping[str, str]) -> Query:
    """Raise `UsageError` for a parameter that is ill-formed or asks for what we lack. Unknown ones are ignored."""
    if not (text := given.get("input", "")).strip():
        raise UsageError("the parameter input is missing or empty")
    if len(text) > MOST_CHARACTERS:
        raise LimitError(f"the input is past the limit of {MOST_CHARACTERS:,} characters")
    for name in _LACKING.keys() & given.keys():
        raise UsageError(f"the parameter {name} cannot be used: we lack {_LACKING[name]}")
    if not _notation(given, "generics", ["all"], "all"):
        raise UsageError("generics must be all: we lack a way to refuse unknown words")
    views = {view: notation for view in VIEWS if (notation := _notation(given, view, list(VIEWS[view])))}
    results = min(_number(given, "results", 1), _number(given, "analyses", MOST_RESULTS), MOST_RESULTS)
    if pattern := given.get("filter", ""):
        if "mrs" in views:
            raise UsageError("filter cannot be used with mrs, which would be ill-formed without some predicates")
        try:
            re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise UsageError(f"filter must be a regular expression: {error}") from error
    properties = bool(_notation(given, "properties", ["json"], "json"))
    return Query(text, results, views, _notation(given, "tokens", ["json", "yy"]), properties, pattern)


def _number(given: Mapping[str, str], name: str, default: int) -> int:
    text = given.get(name, str(default))
    if not (text.isdecimal() and len(text) < 20 and int(text) > 0):
        raise UsageError(f"{name} must be a whole number from 1 up, not {text[:20]!r}")
    return int(text)


def _notation(given: Mapping[str, str], name: str, known: list[str], default: str = "null") -> str | None:
    """Return which of the `known` notations a parameter names: the first for a plain yes, and `None` for a no."""
    value = given.get(name, default).lower()
    if value not in (*known, *_YES, *_NO):
        raise UsageError(f"{name} must be {', '.join(known)} or null: we lack {value[:20]!r}")
    return None if value in _NO else known[0] if value in _YES else value
