"""The binary tree that keeps ranks lowest, by CKY over the graph's cut at each span."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hrg.arrays import Doubles, Ints, ints
from hrg.extraction.learned.layout import Layout
from hrg.jit import kernel

_SITE = 1000.0
"""What a tree gains where the span of a predicate is a constituent."""
_EMPTY_PHRASE = 5.0
"""The cost of a phrase that adds nothing."""


class Bracket(NamedTuple):
    """A constituent, in leaves."""

    start: int
    split: int
    """Where its first daughter ends, or -1 for a leaf."""
    end: int


def best_tree(layout: Layout, gains: Doubles | None = None) -> list[Bracket]:
    """Return, in postorder, the tree with the least sum of squared ranks. Ties branch to the right.

    A *function word* is a leaf that adds nothing. Joining one to a phrase costs nothing, and earns `gains[word, leaf]`,
    where `leaf` is the furthest of that phrase's leaves that adds something.
    """
    length = len(layout.sentence.leaves)
    touches = ints([(node, *site, *layout.extents[node]) for node, site in layout.touches], 5)
    found = _best_tree(length, touches, np.zeros((length, length)) if gains is None else gains)
    return list(map(Bracket._make, found.tolist()))


def function_words(layout: Layout) -> Sequence[int]:
    """Return the leaves that are the site of no edge."""
    sites = {start for _, (start, end) in layout.touches if end == start + 1}
    return [leaf for leaf in range(len(layout.sentence.leaves)) if leaf not in sites]


@kernel
def _ranks(length: int, touches: Ints) -> Ints:
    """`touches` has rows of (node, site's start, site's end, extent's start, extent's end), sorted by node."""
    ranks = np.zeros((length + 1, length + 2), np.int32)
    for start in range(length):
        entered = length + 1
        for row in range(len(touches)):
            if touches[row, 1] >= start:
                entered = min(entered, touches[row, 2])
            if row + 1 == len(touches) or touches[row + 1, 0] != touches[row, 0]:
                for end in range(entered, touches[row, 4] if touches[row, 3] >= start else length + 1):
                    ranks[start, end] += 1
                entered = length + 1
    return ranks


@kernel
def _best_tree(length: int, touches: Ints, gains: Doubles) -> Ints:
    ranks, costs = _ranks(length, touches), np.zeros((length + 1, length + 2))
    splits = np.zeros((length + 1, length + 2), np.int32)
    for row in range(len(touches)):
        costs[touches[row, 1], touches[row, 2]] = -_SITE
    nearest = np.zeros(
        (2, length + 1), np.int32
    )  # The first leaf from each gap on that adds something, and the last before.
    nearest[0, length], nearest[1, 0] = length, -1
    for leaf in range(length):
        back = length - 1 - leaf
        nearest[0, back] = back if costs[back, back + 1] else nearest[0, back + 1]
        nearest[1, leaf + 1] = leaf if costs[leaf, leaf + 1] else nearest[1, leaf]
    for size in range(2, length + 1):
        for start in range(length - size + 1):
            end, least = start + size, np.inf
            first, last = nearest[0, start], nearest[1, end]
            for split in range(start + 1, end):
                cost = costs[start, split] + costs[split, end]
                if first >= end:
                    cost += _EMPTY_PHRASE
                elif split <= first:
                    cost -= gains[start, last]
                elif split > last:
                    cost -= gains[end - 1, first]
                else:
                    cost += ranks[start, end] ** 2
                if cost < least - 1e-9:
                    least, splits[start, end] = cost, split
            costs[start, end] += least
    tree, pending = np.zeros((2 * length - 1, 3), np.int32), [(0, length)]
    for row in range(len(tree) - 1, -1, -1):
        start, end = pending.pop()
        split = splits[start, end] if end > start + 1 else -1
        tree[row, 0], tree[row, 1], tree[row, 2] = start, split, end
        if split >= 0:
            pending += [(start, split), (split, end)]
    return tree
