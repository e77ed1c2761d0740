"""Inside-outside over unlabelled trees, against a list of all the trees."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scorers.neural.inside_outside import LEAF, PHRASE, best_tree, marginals


def every_tree(start, end):
    yield [(start, end, LEAF)]
    for split in range(start + 1, end):
        for left in every_tree(start, split):
            yield from ([(start, end, PHRASE), *left, *right] for right in every_tree(split, end))


@given(st.integers(1, 6), st.integers(0, 2**32 - 1))
def test_marginals_and_the_best_tree_agree_with_enumeration(length, seed):
    random = np.random.default_rng(seed)
    scores = 3 * random.standard_normal((length + 1, length + 1, 2), np.float32)
    scores[..., LEAF][np.triu(random.random(scores.shape[:2]) < 0.5, 2)] = -np.inf  # Most runs of tokens are no leaf.
    trees = list(every_tree(0, length))
    totals = np.array([sum(float(scores[node]) for node in tree) for tree in trees])
    partition, wanted = np.logaddexp.reduce(totals), np.zeros(scores.shape)
    for tree, total in zip(trees, totals, strict=True):
        wanted[tuple(np.array(tree).T)] += np.exp(total - partition)
    found, chances = marginals(scores)
    assert found == pytest.approx(partition, abs=1e-4)
    assert chances == pytest.approx(wanted, abs=1e-4)
    assert set(map(tuple, np.argwhere(best_tree(scores)).tolist())) == set(trees[totals.argmax()])
