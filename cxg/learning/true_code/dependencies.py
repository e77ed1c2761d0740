"""Whether the constructs of a candidate are units, by their dependency trees."""

import numpy as np

from cxg.arrays import Flags, Floats, Ints, Longs
from cxg.corpus import TAG_IDS, UNPARSED, Corpus
from hrg.jit import kernel

UNIT_SHARE = 0.78
"""A candidate is a unit if so many of its constructs are, counting one more that is not."""
MARKERS = ("ADP", "SCONJ", "PART")
"""The tags of words that Universal Dependencies hangs on the phrase which they introduce."""
_OTHER, _ADVERB, _MARKER, _CONJUNCTION = range(4)


class Units:
    """Judges groups of spans in one corpus. Group `n` is the spans `first[n] : first[n + 1]`."""

    def __init__(self, corpus: Corpus) -> None:
        self._heads = np.full(len(corpus.words), UNPARSED, np.int32) if corpus.heads is None else corpus.heads
        self._roles = np.full(len(corpus.words), _OTHER, np.int32)
        for role, tags in (_ADVERB, ["ADV"]), (_MARKER, MARKERS), (_CONJUNCTION, ["CCONJ"]):
            self._roles[np.isin(corpus.tags, [TAG_IDS[tag] for tag in tags])] = role

    def connected(self, first: Longs, starts: Ints, stops: Ints) -> Floats:
        """Return the share of each group's parsed spans that are connected, or NaN if it has none."""
        parsed, connected, _, _ = _count(self._heads, self._roles, first, starts, stops)
        shares: Floats = connected / np.where(parsed, parsed, np.nan)
        return shares

    def judge(self, first: Longs, starts: Ints, stops: Ints) -> tuple[Flags, Flags]:
        """Return which groups are connected, and which others would be if the phrase that they introduce were there.

        *Look forward to* and *even though* are of the second sort. No unit has a conjunction at one end, and without
        trees that is all that can be told.
        """
        parsed, connected, introducing, dangling = _count(self._heads, self._roles, first, starts, stops)
        is_possible, needed = 2 * dangling < np.diff(first), UNIT_SHARE * (parsed + 1) * (parsed > 0)
        is_connected = is_possible & (connected >= needed)
        return is_connected, is_possible & ~is_connected & (introducing >= needed)


@kernel
def _count(heads: Ints, roles: Ints, first: Longs, starts: Ints, stops: Ints) -> Longs:
    counts = np.zeros((4, len(first) - 1), np.int64)
    for number in range(len(first) - 1):
        for span in range(first[number], first[number + 1]):
            start, last = starts[span], stops[span] - 1
            counts[3, number] += roles[start] == _CONJUNCTION or roles[last] == _CONJUNCTION
            if heads[start] == UNPARSED:
                continue
            phrase = last + heads[last]
            is_open = roles[last] == _MARKER and phrase > last
            exits = openers = 0
            for word in range(start, last + 1):
                head = word + heads[word]
                exits += head == word or not start <= head <= last
                openers += is_open and head == phrase and roles[word] != _OTHER
            is_governed = is_open and start <= phrase + heads[phrase] < last
            counts[0, number] += 1
            counts[1, number] += exits == 1
            counts[2, number] += exits == 1 or exits - openers == is_governed
    return counts
