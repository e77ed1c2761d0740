"""What SDP and CoNLL-U share: a graph over a sentence's words, with one row for each word."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from grammar_io.graphs.escapes import one_line
from grammar_io.graphs.records import EMPTY, GraphRecord
from hrg.errors import FormatError
from hrg.frameworks.base import predicates_by_node
from hrg.hypergraph import Edge, Span
from hrg.text.tokens import Token, Tokenizer

NO_VALUE = "_"


class WordRow(NamedTuple):
    """A word, with the predicate of its node if it has one."""

    form: str
    span: Span
    predicate: Edge | None = None

    @property
    def node(self) -> int | None:
        return self.predicate.nodes[0] if self.predicate else None

    def value(self, name: str) -> str:
        """Return a property of the word's predicate, as a cell."""
        return cell(dict(self.predicate.properties).get(name) if self.predicate else None)


def cell(text: str | None) -> str:
    """Return text as a column may hold it."""
    return one_line(text or "").strip() or NO_VALUE


def spaced(forms: Sequence[str]) -> tuple[str, tuple[Token, ...]]:
    """Return the sentence that has a space between each two words, and the words as its tokens."""
    starts = accumulate((len(form) + 1 for form in forms), initial=0)
    return " ".join(forms), tuple([Token(form, at, at + len(form)) for form, at in zip(forms, starts, strict=False)])


def rows(record: GraphRecord, name: str) -> list[WordRow]:
    """Return a row for the span of each predicate, and for each token outside them all. `name` is the format's.

    Raises `FormatError` if the record has no sentence, or two of its predicates overlap.
    """
    text, predicates = record.text or "", predicates_by_node(record.graph or EMPTY, name).values()
    found = [WordRow(cell(text[slice(*span)]), span, edge) for edge, span in predicates if span]
    if predicates and not (found and text):
        raise FormatError(f"{name} is for graphs over words, and this one has no sentence or no spans")
    taken: set[int] = set()
    for row in found:
        if not taken.isdisjoint(range(*row.span)):
            raise FormatError(f"{name} allows one node a word, but {row.form!r} has several")
        taken.update(range(*row.span))
    first, last = record.part or (0, len(text))
    for _, start, end, _ in record.tokens or Tokenizer()(text):
        if first <= start < last and taken.isdisjoint(range(start, end)):
            found.append(WordRow(cell(text[start:end]), (start, end)))
    return sorted(found, key=lambda row: row.span)
