"""Constructs, counts and figures as lines of text."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain

import attrs
from rich.cells import cell_len

from cxg.evaluation import GrammarMeasures
from cxg.grammar import Construction, Level
from cxg.matching import Construct
from cxg.usage import DocumentCounts
from grammar_io.spreadsheets import csv_line

SPAN_COLUMNS = ("document", "sentence", "start", "end", "construction", "text")

CONTEXT = 40
"""The width of a concordance's context on each side."""

_CONTEXT_WORDS = CONTEXT // 2


def span_rows(constructs: Iterable[Construct]) -> Iterator[tuple[object, ...]]:
    """Yield the `SPAN_COLUMNS` of each construct. `start` and `end` count words from 0, and `end` is exclusive."""
    name = cache(str)
    for each in constructs:
        yield each.sentence.document, each.sentence.id, each.start, each.stop, name(each.construction), each.text


def record_lines(kind: type[attrs.AttrsInstance], records: Iterable[attrs.AttrsInstance], form: str) -> Iterator[str]:
    """Yield records as `csv` or `json` lines, with a column for each field and six significant digits."""

    def cell(value: object) -> object:
        if isinstance(value, float):
            return float(f"{value:.6g}")
        return str(value) if isinstance(value, Construction) else value

    rows = ([cell(value) for value in attrs.astuple(each, recurse=False)] for each in records)
    return (csv_lines if form == "csv" else json_lines)(list(attrs.fields_dict(kind)), rows)


def json_lines(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """Yield one object a row."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    return (encode(dict(zip(header, row, strict=True))) for row in rows)


def concordance(constructs: Iterable[Construct]) -> Iterator[str]:
    """Yield one line a construct, aligned at its first word, with its construction and sentence after it."""
    name = cache(str)
    for each in constructs:
        forms = each.sentence.forms
        left = " ".join(forms[max(each.start - _CONTEXT_WORDS, 0) : each.start])[-CONTEXT:]
        while cell_len(left) > CONTEXT:  # Some scripts take two columns a character.
            left = left[1:]
        right = " ".join(forms[each.stop : each.stop + _CONTEXT_WORDS])[: max(CONTEXT - len(each.text), 0)]
        line = f"{' ' * (CONTEXT - cell_len(left))}{left} «{each.text}» {right}"
        yield f"{line}{' ' * (2 * CONTEXT + 4 - cell_len(line))}  {name(each.construction)}  {each.sentence.id}"


def total_counts(constructions: Sequence[Construction], counts: Mapping[str, DocumentCounts]) -> Iterator[str]:
    """Yield CSV rows for every construction, most frequent first."""
    words, found = counts.get("", (0, Counter()))
    ranked = sorted(constructions, key=lambda construction: -found[construction])
    rows = ((each, found[each], round(1e6 * found[each] / max(words, 1), 2)) for each in ranked)
    return csv_lines(("construction", "count", "per_million"), rows)


def document_counts(constructions: Sequence[Construction], counts: Mapping[str, DocumentCounts]) -> Iterator[str]:
    """Yield a CSV matrix, with a row for each document and a column for each construction."""
    rows = ((name, words, *(found[each] for each in constructions)) for name, (words, found) in counts.items())
    return csv_lines(("document", "words", *constructions), rows)


def csv_lines(header: Sequence[object], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """Yield the header and the rows as CSV."""
    return map(csv_line, chain([header], rows))


def evaluation_table(evaluation: GrammarMeasures, stability: Mapping[Level, float] | None = None) -> Iterator[str]:
    """Yield the figures of an evaluation, for people."""
    yield f"The paper's measure on {evaluation.tag_bigrams.words:,} words, in nats:"
    header = f"  {'':<12}{'size':>7}{'grammar':>11}{'data':>12}{'regret':>12}{'confidence':>12}{'compression':>13}"
    yield header + ("  stability" if stability else "")
    stabilities = {str(level): f"{value:11.3f}" for level, value in (stability or {}).items()}
    for name, each in [*evaluation.levels.items(), ("tag bigrams", evaluation.tag_bigrams)]:
        costs = f"{each.grammar_cost:11,.0f}{each.data_cost:12,.0f}{each.regret:12,.0f}{each.confidence:12,.0f}"
        yield f"  {name:<12}{each.constructions:7,}{costs}{each.compression:13.3f}{stabilities.get(name, '')}"
    codes = evaluation.codes
    yield f"Lossless codes on {codes.words:,} words, in bits a word ({codes.constructions:,} constructions are sent):"
    for code, bits in codes.bits_per_word().items():
        yield f"  {code:<23}{bits:8.3f}"
