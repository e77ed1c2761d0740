"""Learning which phrase each function word joins.

A word that adds nothing to the graph may join any phrase that begins just after it or ends just before it. EM finds
the kind of phrase that the word is most often beside, and that is seldom without it: *that* joins a clause which is a
complement, and a full stop the whole.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from hrg.arrays import Doubles, Longs
from hrg.extraction.learned.brackets import Bracket, best_tree, function_words
from hrg.extraction.learned.classes import Classes, predicate_type
from hrg.extraction.learned.layout import Layout
from hrg.text.words import key

_ROUNDS = 6
_SMOOTHING = 2.0
"""How many uses of an average word each word's own are mixed with."""
_FOLLOWING = 3.0
"""Other things being equal, so many times as likely is a word to join what follows it."""
_GAIN = 0.01
"""Scales the gains, so that they never raise a rank."""


def trees(layouts: Sequence[Layout], first_trees: Sequence[list[Bracket]], classes: Classes) -> list[list[Bracket]]:
    """Return the tree of each sentence, with its function words in their likeliest places."""
    plain = list(first_trees)
    kinds: dict[Hashable, int] = {}
    vocabulary: dict[str, int] = {}
    phrases, rows = [], []
    for number, (layout, tree) in enumerate(zip(layouts, plain, strict=True)):
        words, empty = layout.sentence.words(), function_words(layout)
        beside = defaultdict(list)
        for first, last, description in _phrases(layout, tree, empty, classes):
            phrases.append(kind := kinds.setdefault(description, len(kinds)))
            beside[first, True].append((last, 2 * kind + 1))
            beside[last, False].append((first, 2 * kind))
        for leaf in empty:
            word = vocabulary.setdefault(key(words[leaf]), len(vocabulary))
            for step in (1, -1):
                nearest = leaf
                while nearest in empty:
                    nearest += step
                rows += [(number, leaf, far, word, kind) for far, kind in beside[nearest, step > 0]]
    if not rows:
        return plain
    table = np.array(rows)
    gains = _GAIN * _posteriors(table, np.bincount(phrases))
    numbers, firsts = np.unique(table[:, 0], return_index=True)
    for number, own, gained in zip(numbers, np.split(table, firsts[1:]), np.split(gains, firsts[1:]), strict=True):
        square = np.zeros((len(layouts[number].sentence.leaves),) * 2)
        square[own[:, 1], own[:, 2]] = gained
        plain[number] = best_tree(layouts[number], square)
    return plain


def _phrases(
    layout: Layout, tree: Sequence[Bracket], empty: Sequence[int], classes: Classes
) -> Iterator[tuple[int, int, Hashable]]:
    """Yield each constituent once, without function words at its edges: its first and last leaf, and its kind.

    That is the widest class of each external node, and whether the node awaits a role of its own.
    """
    edges: dict[tuple[int, int], tuple[int, int] | None] = {}
    for (start, split, end), nodes in zip(tree, layout.boundaries(tree), strict=True):
        left, right = (
            (edges[start, split], edges[split, end]) if split >= 0 else [None if start in empty else (start, start)] * 2
        )
        edges[start, end] = (left[0], right[1]) if left and right else left or right
        if left and right:
            yield left[0], right[1], tuple([_kind(layout, node, start, end, classes) for node in nodes])


def _kind(layout: Layout, node: int, start: int, end: int, classes: Classes) -> Hashable:
    if (links := layout.awaited(node, start, end)) is None:
        return None
    return (
        classes[predicate_type(layout.sentence.predicate(node))][0],
        bool(links),
        any(link.is_outgoing for link in links),
    )


def _posteriors(table: Longs, phrases: Longs) -> Doubles:
    """Return the chance of each row of `table`: (sentence, leaf, far leaf, word, 2 * kind + whether it follows).

    `phrases` counts each kind. A row's own share of the counts is left out.
    """
    tokens = np.unique(table[:, 0] << 32 | table[:, 1], return_inverse=True)[1]
    pairs = np.unique(table[:, 3] << 32 | table[:, 4], return_inverse=True)[1]
    prior = np.where(table[:, 4] % 2, _FOLLOWING, 1) / np.sqrt(phrases[table[:, 4] // 2] + _SMOOTHING)
    chances: Doubles = np.ones(len(table))
    for _ in range(_ROUNDS):
        usual = np.bincount(table[:, 4], chances)[table[:, 4]] / chances.sum()
        weights = prior * (np.bincount(pairs, chances)[pairs] - chances + _SMOOTHING * usual)
        chances = weights / np.bincount(tokens, weights)[tokens]
    return chances
