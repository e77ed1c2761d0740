"""Candidates: the frequent sequences of two to five slots, over every mix of slot kinds."""

from collections.abc import Sequence

import attrs
import numpy as np

from cxg.arrays import Ints, Longs, group
from cxg.errors import CxgError
from cxg.lattice import Lattice
from cxg.trie import NONE
from hrg.jit import kernel

LONGEST = 5
MAX_CANDIDATES = 1_000_000

Pattern = tuple[int, ...]


@attrs.define
class SequenceCounts:
    """How often sequences of symbols occur."""

    frequent: dict[Pattern, int]
    """The sequences, single symbols included, that reach the floor."""
    pairs: dict[Pattern, int]
    """Every adjacent pair of frequent symbols, however rare the pair."""

    def update(self, other: "SequenceCounts") -> None:
        """Take in the counts that were made for other first symbols."""
        self.frequent.update(other.frequent)
        self.pairs.update(other.pairs)
        self.check_size()

    def check_size(self) -> None:
        """Refuse to go on past the limit."""
        if len(self.frequent) > MAX_CANDIDATES:
            raise CxgError(f"the corpus has more than {MAX_CANDIDATES:,} candidates: give a higher floor")

    def candidates(self) -> list[Pattern]:
        """Return, shortest first, the frequent sequences all of whose parts are frequent too."""
        kept: dict[Pattern, None] = {}
        for pattern in sorted(self.frequent, key=lambda pattern: (len(pattern), pattern)):
            if len(pattern) == 1 or (pattern[1:] in kept and pattern[:-1] in kept):
                kept[pattern] = None
        return [pattern for pattern in kept if len(pattern) > 1]


def frequent_symbols(lattice: Lattice, floor: int) -> list[int]:
    """Return the symbols that can begin a candidate."""
    return np.flatnonzero(np.bincount(lattice.symbol) >= floor).tolist()


def count_sequences(lattice: Lattice, floor: int, first_symbols: Sequence[int]) -> SequenceCounts:
    """Count the sequences that begin with given symbols, by growing each frequent prefix (PrefixSpan).

    Different first symbols share no work, so counting is split by them and not by text.
    """
    frequency = np.bincount(lattice.symbol)
    first, order = group(lattice.symbol, len(frequency))
    counts = SequenceCounts({}, {})
    prefixes: list[tuple[Pattern, Ints]] = [((s,), lattice.stop[order[first[s] : first[s + 1]]]) for s in first_symbols]
    tally = np.zeros(len(frequency), np.int64)
    while prefixes:
        prefix, ends = prefixes.pop()
        counts.frequent[prefix] = len(ends)
        counts.check_size()
        if len(prefix) == LONGEST:
            continue
        symbols, bounds, stops = _extend(lattice, ends, 1 if len(prefix) == 1 else floor, tally)
        for symbol, low, high in zip(symbols.tolist(), bounds[:-1].tolist(), bounds[1:].tolist(), strict=True):
            if len(prefix) == 1 and frequency[symbol] >= floor:
                counts.pairs[*prefix, symbol] = high - low
            if high - low >= floor:
                prefixes.append(((*prefix, symbol), stops[low:high]))
    return counts


def as_array(patterns: Sequence[Pattern]) -> Ints:
    """Return patterns as rows padded with `NONE`."""
    return np.array([p + (NONE,) * (LONGEST - len(p)) for p in patterns], np.int32).reshape(-1, LONGEST)


@kernel
def _extend(lattice: Lattice, ends: Ints, floor: int, tally: Longs) -> tuple[Ints, Longs, Ints]:
    """Group by symbol the stops of the units that follow `ends`. `tally` is scratch space, zero before and after."""
    first, symbol, stop = lattice
    seen = []
    for end in ends:
        for unit in range(first[end], first[end + 1]):
            if not tally[symbol[unit]]:
                seen.append(symbol[unit])
            tally[symbol[unit]] += 1
    kept = np.array([each for each in seen if tally[each] >= floor], np.int32)
    bounds = np.zeros(len(kept) + 1, np.int64)
    for number in range(len(kept)):
        bounds[number + 1] = bounds[number] + tally[kept[number]]
    for each in seen:
        tally[each] = NONE
    for number in range(len(kept)):
        tally[kept[number]] = bounds[number]
    stops = np.empty(bounds[-1], np.int32)
    for end in ends:
        for unit in range(first[end], first[end + 1]):
            if tally[symbol[unit]] != NONE:
                stops[tally[symbol[unit]]] = stop[unit]
                tally[symbol[unit]] += 1
    for each in seen:
        tally[each] = 0
    return kept, bounds, stops
