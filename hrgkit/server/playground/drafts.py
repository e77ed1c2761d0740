"""What the playground's page sends."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from hrg.errors import LimitError, UsageError

MOST_FILES = 30


class Choices(NamedTuple):
    """What the user has said of one sentence's readings."""

    require: tuple[str, ...] = ()
    forbid: tuple[str, ...] = ()
    rank: int = 1


class Draft(NamedTuple):
    """What the page holds."""

    files: dict[str, str]
    """The grammar's own file first. With none, the sentences are for a model."""
    sentences: str
    """A suite."""
    served: bool
    """Whether a model is the server's own, and not the bundled one."""
    line: int
    """The line whose readings are shown."""
    rank: int
    """Of the reading that is shown, or 0 for the one in `choices`."""
    semantics: str
    """How that is shown, if there is a choice: `EDS`, `DMRS` or `MRS`."""
    graph: str
    """To generate from, in place of the reading's graph."""
    lines: frozenset[int] | None
    """Those that need a verdict, if not all do."""
    choices: dict[str, Choices]
    """By sentence."""


def read_draft(given: Mapping[str, str]) -> Draft:
    """Return the draft in a request's parameters. Raises `UsageError` if the page cannot have sent them."""
    try:
        files = texts(dict(json.loads(given.get("files", "[]"))))
        line, rank = int(given.get("line", 1)), int(given.get("rank", 0))
        lines = frozenset(map(int, json.loads(given["lines"]))) if "lines" in given else None
        choices = {sentence: _choices(**each) for sentence, each in json.loads(given.get("choices", "{}")).items()}
    except (AttributeError, OverflowError, TypeError, ValueError, RecursionError) as error:
        raise UsageError(f"the request is not as the playground's page makes them: {error}") from error
    if len(files) > MOST_FILES:
        raise LimitError(f"the playground takes at most {MOST_FILES} files")
    sentences, semantics, graph = (given.get(name, "") for name in ("sentences", "semantics", "graph"))
    return Draft(files, sentences, given.get("served") == "true", line, rank, semantics, graph, lines, choices)


def texts(values: Any) -> dict[str, str]:
    """Return a dict as it is. Raises `TypeError` or `ValueError` unless its keys and values are all text."""
    "".join([*values, *values.values()]).encode()
    return dict(values)


def _choices(require: Any = (), forbid: Any = (), rank: Any = 1) -> Choices:
    "".join([*require, *forbid]).encode()
    return Choices(tuple(require), tuple(forbid), int(rank))
