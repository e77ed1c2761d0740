"""Writing a construction as it is really used.

The code is as short with `["able" — PART]` and `[<be> — "able"]` as with the one construction that they overlap in,
and is shorter with `PART` than with the only particle that ever comes there. A reader wants the whole, spelled out.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cxg.arrays import Ints
from cxg.grammar import Kind, Slot
from cxg.learning.true_code.growth import Layer
from cxg.trie import NONE

ALWAYS, USUALLY = 0.8, 0.5
"""A neighbour is taken in if it is there so often; at the first share, the shorter construction is given up."""
ONLY = 0.9
"""A slot is narrowed to the filler of this share of its uses."""
LEAST_USES = 10
"""Fewer uses agree by chance."""
LONGEST = 6


class MatchedSlots(NamedTuple):
    """Slots, and where they match."""

    slots: tuple[Slot, ...]
    starts: Ints


def narrowed(pattern: MatchedSlots, layers: dict[Kind, Layer]) -> MatchedSlots:
    """Put a word or a lemma in the place of each wider slot that hardly anything else fills."""
    slots, starts = list(pattern.slots), pattern.starts
    for place, slot in enumerate(slots):
        kinds = {Kind.WORD: (), Kind.LEMMA: (Kind.WORD,)}.get(slot.kind, (Kind.WORD, Kind.LEMMA))
        if found := _filler([layers[kind] for kind in kinds], starts, place, ONLY):
            slots[place], starts = found
    return MatchedSlots(tuple(slots), starts)


def lengthened(pattern: MatchedSlots, layers: dict[Kind, Layer]) -> Iterator[MatchedSlots]:
    """Yield ever longer patterns, each with the neighbour that the last one usually has, on the right if it can."""
    while len(pattern.slots) < LONGEST:
        slots, starts = pattern
        items, tags = [layers[Kind.WORD], layers[Kind.LEMMA]], [layers[Kind.TAG]]
        if found := _filler(items + tags, starts, len(slots), USUALLY):
            pattern = MatchedSlots((*slots, found[0]), found[1])
        elif found := _filler(items, starts, -1, USUALLY):
            pattern = MatchedSlots((found[0], *slots), found[1] - np.int32(1))
        else:
            return
        yield pattern


def inflected(pattern: MatchedSlots, layers: dict[Kind, Layer]) -> MatchedSlots:
    """Put its lemma in the place of each word whose other forms often stand among the same slots."""
    slots, starts = list(pattern.slots), pattern.starts
    lemmas = layers[Kind.LEMMA]
    for place, slot in enumerate(slots):
        if slot.kind is not Kind.WORD or (lemma := lemmas.filled[starts[0] + place]) == NONE:
            continue
        found = np.flatnonzero(lemmas.filled[place:] == lemma).astype(np.int32)
        found = found[found + len(slots) <= len(lemmas.filled)]
        for other in set(range(len(slots))) - {place}:
            filled = layers[slots[other].kind].filled
            found = found[filled[found + other] == filled[starts[0] + other]]
        if len(starts) < ALWAYS * len(found):
            slots[place], starts = lemmas.slots[lemma], found
    return MatchedSlots(tuple(slots), starts)


def _filler(layers: list[Layer], starts: Ints, place: int, share: float) -> tuple[Slot, Ints] | None:
    """Return the slot that a place has in a share of some matches, and those matches. Narrower layers come first."""
    best: tuple[Slot, Ints] | None = None
    for layer in layers if len(starts) >= LEAST_USES else ():
        filled = layer.filled[starts + place]
        numbers, counts = np.unique(filled[filled != NONE], return_counts=True)
        if counts.max(initial=0) >= (len(best[1]) / ONLY if best else share * len(starts)):
            best = layer.slots[numbers[counts.argmax()]], starts[filled == numbers[counts.argmax()]]
    return best
