"""Inside-outside over unlabelled trees: the span model's likelihood in training, and its pruning in parsing."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hrg.arrays import Doubles, Floats, Ints, ints
from hrg.jit import kernel

PHRASE, LEAF = 0, 1
_NEGLIGIBLE = 1e-14
"""The probability below which a span passes none on."""


def marginals(scores: Floats) -> tuple[float, Floats]:
    """Return the log partition and each span's probability as a phrase and as a leaf, `[N, N, 2]` like `scores`."""
    inside, below, mass = np.zeros((3, *scores.shape[:2]))
    found = np.zeros_like(scores)
    _inside_outside(scores, inside, below, mass, found)
    return inside[0, -1], found


@kernel
def _inside_outside(scores: Floats, inside: Doubles, below: Doubles, mass: Doubles, found: Floats) -> None:
    """For each span, `inside` is the log total of its trees, and `below` that of its pairs of children."""
    posts = len(scores)
    for size in range(1, posts):
        for start in range(posts - size):
            end = start + size
            peak, total = -np.inf, 0.0
            for split in range(start + 1, end):
                peak = max(peak, inside[start, split] + inside[split, end])
            for split in range(start + 1, end):
                gap = inside[start, split] + inside[split, end] - peak
                total += math.exp(gap) if gap > -20 else 0.0
            below[start, end] = peak + math.log(total) if total else -np.inf
            inside[start, end] = np.logaddexp(below[start, end] + scores[start, end, PHRASE], scores[start, end, LEAF])
    mass[0, posts - 1] = 1
    for size in range(posts - 1, 0, -1):
        for start in range(posts - size):
            end = start + size
            if mass[start, end] >= _NEGLIGIBLE:
                as_leaf = mass[start, end] * math.exp(scores[start, end, LEAF] - inside[start, end])
                as_phrase = max(mass[start, end] - as_leaf, 0.0)
                found[start, end, PHRASE], found[start, end, LEAF] = as_phrase, as_leaf
                for split in range(start + 1, end):
                    share = as_phrase * math.exp(inside[start, split] + inside[split, end] - below[start, end])
                    mass[start, split] += share
                    mass[split, end] += share


class LikelySpans(NamedTuple):
    """The leaves and phrases of a sentence that are likely enough to get labels, with their bracket scores."""

    leaves: Ints
    """Their places among the sentence's leaves."""
    leaf_scores: Floats
    phrases: Ints
    phrase_scores: Floats


def likely_spans(brackets: Floats, leaves: Ints, bonuses: Floats, least: float) -> LikelySpans:
    """Keep each token, the whole, and the spans that are at `least` so probable. Each of `leaves` has a bonus."""
    starts, ends = leaves.T
    scores, leaf_scores = brackets.copy(), brackets[starts, ends, LEAF] + bonuses
    scores[..., LEAF] = -np.inf
    scores[starts, ends, LEAF] = leaf_scores
    is_likely = marginals(scores)[1] >= least
    is_likely[0, -1, PHRASE] = True
    places = ints(np.flatnonzero((ends - starts == 1) | is_likely[starts, ends, LEAF]))
    firsts, lasts = is_likely[..., PHRASE].nonzero()
    phrases = ints(np.column_stack([firsts, lasts]))[firsts < lasts]
    return LikelySpans(places, leaf_scores[places], phrases, scores[phrases[:, 0], phrases[:, 1], PHRASE])


@kernel
def best_tree(scores: Floats) -> NDArray[np.bool_]:
    """Mark the phrases and leaves of the tree with the highest sum, in an array like `scores`."""
    posts = len(scores)
    best = np.full((posts, posts), -np.inf)
    splits = np.zeros((posts, posts), np.int64)  # 0 at a leaf.
    for size in range(1, posts):
        for start in range(posts - size):
            end = start + size
            best[start, end] = scores[start, end, LEAF]
            for split in range(start + 1, end):
                total = best[start, split] + best[split, end] + scores[start, end, PHRASE]
                if total > best[start, end]:
                    best[start, end], splits[start, end] = total, split
    found = np.zeros((posts, posts, 2), np.bool_)
    pending = [(0, posts - 1)]
    while pending:
        start, end = pending.pop()
        split = splits[start, end]
        found[start, end, PHRASE if split else LEAF] = True
        if split:
            pending.append((start, split))
            pending.append((split, end))
    return found
