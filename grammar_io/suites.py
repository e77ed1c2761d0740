"""Test suites: a sentence a line, `*` before one that must not parse, and perhaps a tab and its graph.

A further tab may hold how many readings the sentence has: `2 readings`. A comment may end any line, and `\\#` is a
sentence's own `#`.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from grammar_io.shrg.scanner import STRING

_READINGS = re.compile(r"(?:\d+|infinitely\smany)\sreadings?")
_COMMENT = re.compile(r"^\s*#|(?<=\s)#(?!\S)|(?:(?<=\t)|(?<=  ))#(?![^\s{]+\s*\{)")
"""A hashtag after a single space begins none, nor does the identifier of an EDS."""


class Case(NamedTuple):
    """One line of a suite."""

    line: int
    sentence: str
    grammatical: bool
    graph: str = ""
    """As it is written, on one line."""
    readings: str = ""


def _without_comment(line: str) -> str:
    """Return a line up to the space before its comment. A graph's constants may hold anything."""
    sentence, tab, rest = line.partition("\t")
    comment = _COMMENT.search(sentence + tab + re.sub(f"{STRING}?", lambda found: "_" * len(found[0]), rest))
    return line[: comment.start() if comment else None].rstrip()


def read_cases(text: str) -> Iterator[Case]:
    """Yield the lines that have a sentence."""
    for number, line in enumerate(text.split("\n"), 1):
        fields = [field.strip() for field in _without_comment(line.lstrip("\ufeff")).split("\t") if field.strip()]
        if not fields:
            continue
        sentence, *rest = fields
        sentence = sentence.replace("\\#", "#")
        counts = [" ".join(found[0].split()) for found in map(_READINGS.fullmatch, rest) if found]
        graph = " ".join(field for field in rest if not _READINGS.fullmatch(field))
        case = Case(number, sentence.removeprefix("*").strip(), sentence[0] != "*", graph, "".join(counts[:1]))
        if case.sentence:
            yield case


def with_cases(text: str, cases: Mapping[int, Case]) -> str:
    """Return a suite with other graphs and counts on some lines, by their numbers. Comments stay."""
    lines = text.split("\n")
    for number, case in cases.items():
        kept = _without_comment(line := lines[number - 1])
        sentence = kept[: len(kept) - len(kept.lstrip())] + kept.lstrip().partition("\t")[0].rstrip()
        lines[number - 1] = "\t".join(filter(None, [sentence, case.graph, case.readings])) + line[len(kept) :].rstrip()
    return "\n".join(lines)
