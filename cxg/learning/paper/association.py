"""The 30 multi-unit association measures, all built on the directional ΔP."""

from collections.abc import Sequence
from itertools import groupby, product

import numpy as np

from cxg.arrays import Floats
from cxg.learning.candidates import Pattern, SequenceCounts

FAMILIES = ("mean", "minimum", "beginning-reduced", "end-reduced", "beginning-divided", "end-divided", "endpoint")
MEASURES = (
    *map(" ".join, product(FAMILIES, ("left-to-right", "right-to-left"), ("plain", "weighted"))),
    "directional scalar",
    "directional categorical",
)


def delta_p(both: Floats, cue: Floats, outcome: Floats, total: int) -> Floats:
    """Return P(outcome | cue) - P(outcome | no cue), from frequencies among `total` units.

    Constituents overlap, so a share can pass 1; it is held to the range of a probability.
    """
    return np.clip(both / cue, 0, 1) - np.clip((outcome - both) / np.maximum(total - cue, 1), 0, 1)


def associate(candidates: Sequence[Pattern], counts: SequenceCounts, total: int) -> Floats:
    """Return each of `MEASURES` for each candidate, in a corpus of `total` units: shape (candidates, 30)."""
    blocks = [_same_length(list(block), counts, total) for _, block in groupby(candidates, len)]
    return np.concatenate([np.empty((0, len(MEASURES))), *blocks])


def _same_length(patterns: list[Pattern], counts: SequenceCounts, total: int) -> Floats:
    length = len(patterns[0])

    def frequency(start: int, stop: int) -> Floats:
        return np.array([counts.frequent[pattern[start:stop]] for pattern in patterns], float)

    def link(both: Floats, left: Floats, right: Floats) -> Floats:
        """Return ΔP in each direction, plain and weighted: shape (4, candidates)."""
        forward, backward = delta_p(both, left, right, total), delta_p(both, right, left, total)
        return np.stack([forward, forward * both, backward, backward * both])

    units = [frequency(slot, slot + 1) for slot in range(length)]
    pairs = np.stack([link(frequency(slot, slot + 2), units[slot], units[slot + 1]) for slot in range(length - 1)])
    whole = frequency(0, length)
    ends = np.array([counts.pairs.get((pattern[0], pattern[-1]), 0) for pattern in patterns], float)
    lead = pairs[:, 0] - pairs[:, 2]
    longer = length > 2
    families = [
        pairs.mean(axis=0),
        pairs.min(axis=0),
        longer * pairs[0],  # The sum of the pairs, less their sum without the first unit.
        longer * pairs[-1],
        longer * link(whole, units[0], frequency(1, length)),
        longer * link(whole, frequency(0, length - 1), units[-1]),
        link(ends, units[0], units[-1]),
        longer * np.stack([np.abs(lead.sum(axis=0)), np.minimum((lead > 0).sum(axis=0), (lead < 0).sum(axis=0))]),
    ]
    return np.concatenate(families).T
