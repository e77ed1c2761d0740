"""Which constructions mark one corpus against another."""

from collections.abc import Collection, Sequence
from math import isnan

import attrs
import numpy as np

from cxg.arrays import Longs
from cxg.errors import CxgError
from cxg.grammar import Construction
from cxg.statistics import Contingency, Dispersion, dispersion
from cxg.usage import DocumentCounts


@attrs.frozen
class Contrast:
    """One construction in two corpora, `a` and `b`. Signed measures are positive if it marks `a`."""

    construction: Construction
    count_a: int
    count_b: int
    per_million_a: float
    per_million_b: float
    log_likelihood: float
    p_fisher: float
    log_ratio: float
    documents_a: int
    documents_b: int
    dispersion_a: float | None
    """Gries's DP over documents, from 0 (even) to 1; None if the construction is absent."""
    dispersion_b: float | None


def contrasts(
    constructions: Sequence[Construction], a: Collection[DocumentCounts], b: Collection[DocumentCounts]
) -> list[Contrast]:
    """Compare the documents of two corpora. The most significant difference, either way, comes first.

    A construction that occurs in neither is left out.
    """
    words_a, words_b = (sum(document.words for document in corpus) for corpus in (a, b))
    if not (words_a and words_b):
        raise CxgError("one of the corpora has no words")
    (in_a, spread_a), (in_b, spread_b) = _totals(constructions, a), _totals(constructions, b)
    # Matches with gaps overlap, and so can outnumber the words; a table's cell cannot.
    table = Contingency(np.minimum(in_a, words_a), np.minimum(in_b, words_b), words_a, words_b)
    rates = 1e6 * in_a / words_a, 1e6 * in_b / words_b
    tests = table.log_likelihood(), table.fisher(), table.log_ratio()
    columns = [column.tolist() for column in (in_a, in_b, *rates, *tests, spread_a.documents, spread_b.documents)]
    columns += [[None if isnan(dp) else dp for dp in spread.deviation.tolist()] for spread in (spread_a, spread_b)]
    found = (Contrast(*row) for row in zip(constructions, *columns, strict=True))
    return sorted((each for each in found if each.count_a or each.count_b), key=lambda each: -abs(each.log_likelihood))


def _totals(constructions: Sequence[Construction], documents: Collection[DocumentCounts]) -> tuple[Longs, Dispersion]:
    numbers = {construction: number for number, construction in enumerate(constructions)}
    cells = [
        (numbers[construction], document, count)
        for document, tally in enumerate(documents)
        for construction, count in tally.constructs.items()
    ]
    item, document, count = np.array(cells, np.int64).reshape(-1, 3).T
    sizes = np.array([tally.words for tally in documents])
    totals = np.bincount(item, count, len(constructions)).astype(np.int64)
    return totals, dispersion(item, document, count, len(constructions), sizes)
