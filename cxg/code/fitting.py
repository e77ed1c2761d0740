"""Choosing the constructions, and the strength of each expectation, that make the construction code short.

With expectations of strength `s` active, a word is `(1 + sum(s * lift)) / (1 + sum(s))` times as likely as by the
baseline. Both sums are kept for each position, so the worth of one more expectation is found from its own matches.
Rounds of adding the constructions that pay, best first, and dropping those that no longer do, go on until they gain
nothing.
"""

import heapq
from math import log, log2
from typing import NamedTuple

import numpy as np

from cxg.arrays import Flags, Floats, Ints
from cxg.code.expectations import SlotTree
from cxg.trie import NONE
from hrg.jit import kernel

WEAKEST, STRONGEST = -12, 7
"""A strength is 0, or two to a power in this range."""
MAX_ROUNDS = 6
TOLERANCE = 0.005
"""A round that adds less than this share to the saving is the last."""
_SAMPLE, _ALL = 256, 1 << 30
"""Candidates are ranked on so many of their matches, and admitted on all."""


class Fit(NamedTuple):
    """A choice among the nodes of a tree."""

    is_chosen: Flags
    strength: Floats
    worth: Floats
    """The nats that each chosen node saves, less its cost."""
    children: Ints
    """How many of each node's children are chosen."""
    lifted: Floats
    total: Floats
    """The two sums, by position."""


def fit(tree: SlotTree, is_whole: Flags, positions: int, is_late: Flags | None = None) -> tuple[Fit, list[float]]:
    """Choose paths that end in a `is_whole` node. Also return the nats that they save, after each round.

    Paths to `is_late` nodes get a last round, in which they displace no others.
    """
    size = len(tree.parent)
    state = Fit(
        np.zeros(size, bool), np.zeros(size), np.zeros(size), np.zeros(size, np.int32), *np.ones((2, positions))
    )
    curve = [0.0]
    while len(curve) <= MAX_ROUNDS and (len(curve) == 1 or curve[-1] > curve[-2] * (1 + TOLERANCE)):
        _grow(tree, is_whole, state)
        _prune(tree, is_whole, state)
        curve.append(_saving(tree, state))
    if is_late is not None:
        _grow(tree, is_late, state)
        curve.append(_saving(tree, state))
    return state, curve


def _saving(tree: SlotTree, state: Fit) -> float:
    return float(np.log(state.lifted / state.total).sum() - tree.cost[state.is_chosen].sum())


@kernel
def first_gains(tree: SlotTree, nodes: Ints, positions: int) -> Floats:
    """Estimate what some nodes would save, each alone."""
    ones = np.ones(positions)
    return np.array([_best(tree, node, ones, ones, _SAMPLE)[0] for node in nodes], np.float64)


@kernel
def _grow(tree: SlotTree, is_whole: Flags, state: Fit) -> None:
    """Add the paths that pay, best first. A path's promise is checked again when its turn comes."""
    promise = np.zeros(len(is_whole))
    for node in range(len(is_whole)):
        if not state.is_chosen[node]:
            above = 0.0 if tree.parent[node] == NONE else promise[tree.parent[node]]
            promise[node] = above + _best(tree, node, state.lifted, state.total, _SAMPLE)[0] - tree.cost[node]
    agenda = [(-promise[each], int(each)) for each in np.flatnonzero(is_whole & (promise > 0))]
    heapq.heapify(agenda)
    while agenda:
        _, last = heapq.heappop(agenda)
        worth = _path_worth(tree, last, state, _SAMPLE)
        if worth > 0 and agenda and worth < -agenda[0][0]:
            heapq.heappush(agenda, (-worth, last))
        elif worth > 0 and _path_worth(tree, last, state, _ALL) > 0:
            node = last
            while node != NONE and not state.is_chosen[node]:
                state.is_chosen[node] = True
                _refit(tree, node, state)
                node = tree.parent[node]
                if node != NONE:
                    state.children[node] += 1


@kernel
def _path_worth(tree: SlotTree, node: int, state: Fit, sample: int) -> float:
    """Return the worth of a node and of those above it that are not yet chosen."""
    worth = 0.0
    while node != NONE and not state.is_chosen[node]:
        worth += _best(tree, node, state.lifted, state.total, sample)[0] - tree.cost[node]
        node = tree.parent[node]
    return worth


@kernel
def _prune(tree: SlotTree, is_whole: Flags, state: Fit) -> None:
    """Set each strength anew, and drop each leaf that does not pay for the nodes that only it needs."""
    for leaf in np.flatnonzero(state.is_chosen)[::-1]:
        if not state.is_chosen[leaf]:
            continue
        _refit(tree, leaf, state)
        worth, above = state.worth[leaf], tree.parent[leaf]
        while above != NONE and state.children[above] == 1 and not is_whole[above]:
            worth, above = worth + state.worth[above], tree.parent[above]
        node = leaf
        while worth <= 0 and node != above and not state.children[node]:
            _set(tree, node, state, 0.0)
            state.is_chosen[node] = False
            node = tree.parent[node]
            if node != NONE:
                state.children[node] -= 1


@kernel
def _refit(tree: SlotTree, node: int, state: Fit) -> None:
    _set(tree, node, state, 0.0)
    gain, strength = _best(tree, node, state.lifted, state.total, _ALL)
    _set(tree, node, state, strength)
    state.worth[node] = gain - tree.cost[node]


@kernel
def _set(tree: SlotTree, node: int, state: Fit, strength: float) -> None:
    change, parent = strength - state.strength[node], tree.parent[node]
    state.strength[node] = strength
    if change:
        for match in range(tree.first[node], tree.first[node + 1]):
            state.lifted[tree.stop[match] - 1] += change * tree.lift[match]
        for match in range(tree.first[parent], tree.first[parent + 1]):
            state.total[tree.stop[match]] += change


@kernel
def _best(tree: SlotTree, node: int, lifted: Floats, total: Floats, sample: int) -> tuple[float, float]:
    """Return the most that a node can save, and the strength with which it does."""
    parent = tree.parent[node]
    if parent == NONE or tree.first[node] == tree.first[node + 1]:
        return 0.0, 0.0
    hits, chances = tree.first[node + 1] - tree.first[node], tree.first[parent + 1] - tree.first[parent]
    gains, losses = np.empty(min(hits, sample)), np.empty(min(chances, sample))
    for n in range(len(gains)):
        match = tree.first[node] + n * hits // len(gains)
        gains[n] = tree.lift[match] / lifted[tree.stop[match] - 1]
    for n in range(len(losses)):
        losses[n] = 1 / total[tree.stop[tree.first[parent] + n * chances // len(losses)]]
    if gains.mean() * hits <= losses.mean() * chances:
        return 0.0, 0.0
    power = min(max(round(log2(hits / (max(chances - hits, 0) + 0.5) / losses.mean())), WEAKEST), STRONGEST)
    best = hits * _mean_log(gains, power) - chances * _mean_log(losses, power)
    for step in (-1, 1):
        while WEAKEST <= power + step <= STRONGEST:
            further = hits * _mean_log(gains, power + step) - chances * _mean_log(losses, power + step)
            if further <= best:
                break
            power, best = power + step, further
    return (best, 2.0**power) if best > 0 else (0.0, 0.0)


@kernel
def _mean_log(values: Floats, power: int) -> float:
    """Return the mean of `log(1 + 2**power * value)`. Products stand in for most of the logarithms."""
    strength, logarithm, product = 2.0**power, 0.0, 1.0
    for value in values:
        product *= 1 + strength * value
        if product > 1e200:
            logarithm, product = logarithm + log(product), 1.0
    return (logarithm + log(product)) / len(values)
