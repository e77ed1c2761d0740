"""Merging near twins: constructions that differ in one tag, or in having one more tag inside."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from cxg.code.expectations import Text, plant
from cxg.code.fitting import first_gains
from cxg.grammar import AnySlot, Construction, Kind, make_slot

FAMILIES = ({"NOUN", "PROPN", "PRON", "NUM"}, {"ADJ", "ADV"}, {"VERB", "AUX"}, {"ADP", "SCONJ"})
"""The tags that can be alternatives."""
MODIFIERS = {"ADJ", "ADV", "DET", "NUM", "AUX"}
"""The tags that can be optional."""
_ROUNDS = 2
_LEAST_GAIN = 15.0
"""Nats. A merger that saves less would not be made in another sample of the same language."""


def merged(worths: dict[Construction, float], text: Text) -> dict[Construction, float]:
    """Put one construction in the place of two twins, wherever it alone makes the code clearly shorter."""
    worths = worths.copy()
    for _ in range(_ROUNDS):
        gains = {each: _saving(each[2:], text) - _saving(each[:2], text) for each in _mergers(list(worths))}
        for one, other, both in sorted(gains, key=lambda each: -gains[each]):
            if gains[one, other, both] > _LEAST_GAIN and one in worths and other in worths:
                worths[both] = worths.pop(one) + worths.pop(other)
    return worths


def _saving(constructions: Sequence[Construction], text: Text) -> float:
    tree = plant(constructions, text, lists_members=False).tree
    nodes = np.arange(len(tree.parent), dtype=np.int32)
    return float(first_gains(tree, nodes, len(text.corpus.words)).sum() - tree.cost.sum())


def _mergers(constructions: Sequence[Construction]) -> Iterator[tuple[Construction, Construction, Construction]]:
    """Yield two twins, and then the one construction that has the matches of both.

    Only tags are merged: a word is what makes *a lot of* another construction than *a couple of*.
    """
    known = {construction.slots: construction for construction in constructions}
    frames: dict[tuple[int, tuple[AnySlot, ...]], list[Construction]] = defaultdict(list)
    for construction in constructions:
        slots = construction.slots
        for place, slot in enumerate(slots):
            if slot.kind is not Kind.TAG or not slot.least or len(slots) < 3:
                continue
            rest = slots[:place] + slots[place + 1 :]
            frames[place, rest].append(construction)
            if 0 < place < len(rest) and rest in known and slot.value in MODIFIERS:
                yield construction, known[rest], _with(rest, place, make_slot(slot.options, 0))
    for (place, rest), twins in frames.items():
        for one, other in combinations(twins, 2):
            options = sorted({*one.slots[place].options, *other.slots[place].options})
            if any(family.issuperset(tag.value for (tag,) in options) for family in FAMILIES):
                yield one, other, _with(rest, place, make_slot(tuple(options)))


def _with(slots: tuple[AnySlot, ...], place: int, slot: AnySlot) -> Construction:
    return Construction((*slots[:place], slot, *slots[place:]))
