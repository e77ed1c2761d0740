"""Giving spans to the predicates of a treebank that has none."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from grammar_io.treebanks import Record
from grammar_io.treebanks.erg import GoldAnalysis
from hrg.extraction.alignment import align
from hrg.frameworks.naming import UNDERSCORED

_MOST_AT_ONCE = 10_000
"""So many analyses teach the aligner enough, and fit in memory."""


def with_spans(records: Iterable[Record], note: Callable[[str], None]) -> Iterator[Record]:
    """Yield the records. Those that have a derivation but no spans come later, with spans learned from them all."""
    waiting: list[GoldAnalysis] = []
    for record in records:
        if isinstance(record, GoldAnalysis) and record.lacks_spans:
            waiting.append(record)
        else:
            yield record
        if len(waiting) == 2 * _MOST_AT_ONCE:  # Half are kept back, so that the last group is never a small one.
            yield from _aligned(waiting[:_MOST_AT_ONCE], note)
            del waiting[:_MOST_AT_ONCE]
    yield from _aligned(waiting, note)


def _aligned(analyses: Sequence[GoldAnalysis], note: Callable[[str], None]) -> list[GoldAnalysis]:
    usable = {place: found for place, analysis in enumerate(analyses) if (found := analysis.unaligned())}
    if not usable:
        return list(analyses)
    spans = dict(zip(usable, align(list(usable.values()), UNDERSCORED), strict=True))
    note(f"inferred the spans of {sum(map(len, spans.values()))} predicates in {len(spans)} items, which had none")
    return [analysis._replace(inferred=spans.get(place, ())) for place, analysis in enumerate(analyses)]
