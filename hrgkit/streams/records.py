"""The options of a stream of records, and what each input gives. This module is light."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import attrs

from grammar_io.formats import Format

if TYPE_CHECKING:
    from grammar_io.drawing.readings import Section


@attrs.frozen
class LineOptions:
    """How lines are read, and their records written."""

    format: Format | None = None
    tokenized: bool = False
    ids: bool = False
    """Each line is `id<TAB>sentence`."""
    split_sentences: bool = False
    kbest: int | None = None
    budget: int | None = None
    """Steps of search for one sentence's forest."""
    page: bool = False
    """Whether the first parses are drawn for an HTML page."""
    nbest: int | None = None
    require: Sequence[str] = ()
    forbid: Sequence[str] = ()


class Answer(NamedTuple):
    """What one sentence, graph or sample gave."""

    text: str
    """Its records; the format's empty one if there is a `problem`."""
    problem: str | None = None
    note: str | None = None
    """Its number of derivations and their scores, if it has a k-best list."""
    records: int = 1
    tokens: int = 0
    fallback: bool = False
    provider: str | None = None
    sections: "Sequence[Section]" = ()
    header: str = ""
    """What its format puts before the first record of a file."""
