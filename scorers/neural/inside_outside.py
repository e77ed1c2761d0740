"""Inside-outside over unlabelled trees: the span model's likelihood in training, and its pruning in parsing."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hrg.arrays import Floats, Ints
from hrg.jit import kernel

PHRASE, LEAF = 0, 1


@kernel
def marginals(scores: Floats) -> tuple[float, Floats]:
    """Return the log partition and each span's probability as a phrase and as a leaf, `[N, N, 2]` like `scores`."""
    posts = len(scores)
    inside = np.full((posts, posts), -np.inf)
    below = np.full((posts, posts), -np.inf)
    for size in range(1, posts):
        for start in range(posts - size):
            end = start + size
            if size > 1:
                peak, total = -np.inf, 0.0
                for split in range(start + 1, end):
                    peak = max(peak, inside[start, split] + inside[split, end])
                for split in range(start + 1, end):
                    gap = inside[start, split] + inside[split, end] - peak
                    if gap > -20:
                        total += np.exp(gap)
                below[start, end] = peak + np.log(total)
            inside[start, end] = np.logaddexp(below[start, end] + scores[start, end, PHRASE], scores[start, end, LEAF])
    mass = np.zeros((posts, posts))
    mass[0, posts - 1] = 1
    found = np.zeros((posts, posts, 2), np.float32)
    for size in range(posts - 1, 0, -1):
        for start in range(posts - size):
            end = start + size
            if mass[start, end] < 1e-9:
                continue
            as_leaf = mass[start, end] * np.exp(scores[start, end, LEAF] - inside[start, end])
            as_phrase = max(mass[start, end] - as_leaf, 0.0)
            found[start, end, PHRASE], found[start, end, LEAF] = as_phrase, as_leaf
            for split in range(start + 1, end):
                share = as_phrase * np.exp(inside[start, split] + inside[split, end] - below[start, end])
                mass[start, split] += share
                mass[split, end] += share
    return inside[0, posts - 1], found


class LikelySpans(NamedTuple):
    """The leaves and phrases of a sentence that are likely enough to get labels, with their bracket scores."""

    leaves: Ints
    """Their places among the sentence's leaves."""
    leaf_scores: Floats
    phrases: Ints
    phrase_scores: Floats


@kernel
def likely_spans(brackets: Floats, leaves: Ints, bonuses: Floats, least: float) -> LikelySpans:
    """Keep each token, the whole, and the spans that are at `least` so probable. Each of `leaves` has a bonus."""
    posts = len(brackets)
    scores = np.empty((posts, posts, 2), np.float32)
    for start in range(posts):
        for end in range(posts):
            scores[start, end, PHRASE], scores[start, end, LEAF] = brackets[start, end, PHRASE], -np.inf
    for leaf, (start, end) in enumerate(leaves):
        scores[start, end, LEAF] = brackets[start, end, LEAF] + bonuses[leaf]
    chances = marginals(scores)[1]
    chances[0, -1, PHRASE] = 1
    places, leaf_scores, count = np.empty(len(leaves), np.int32), np.empty(len(leaves), np.float32), 0
    for leaf, (start, end) in enumerate(leaves):
        if end - start == 1 or chances[start, end, LEAF] >= np.float32(least):
            places[count], leaf_scores[count], count = leaf, scores[start, end, LEAF], count + 1
    phrases, phrase_scores, kept = np.empty((posts * posts, 2), np.int32), np.empty(posts * posts, np.float32), 0
    for start in range(posts):
        for end in range(start + 1, posts):
            if chances[start, end, PHRASE] >= np.float32(least):
                phrases[kept, 0], phrases[kept, 1], phrase_scores[kept] = start, end, scores[start, end, PHRASE]
                kept += 1
    return LikelySpans(places[:count], leaf_scores[:count], phrases[:kept], phrase_scores[:kept])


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
