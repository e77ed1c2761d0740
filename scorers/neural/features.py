"""Counts and distances as the networks' inputs. Training and parsing share all of it."""

import numpy as np
from numpy.typing import NDArray

from hrg.arrays import Floats, Ints, Longs
from hrg.jit import kernel
from scorers.lexical_counts import IS_TEMPLATE, LEMMA, LEXEME, LISTED, RULE, WORD, WORD_LEXEME

RULE_COUNT_FEATURES = 15
WORD_COUNT_FEATURES = 6
_SEEN_FEATURES = 3
_LEAST_LISTED = 1e-4


@kernel
def word_features(seen: Floats, totals: Floats) -> Floats:
    """`[n, 3]`, from how often a word had a label and how often it had any; all zero for a label never seen."""
    features = np.zeros((len(seen), _SEEN_FEATURES), np.float32)
    for row in range(len(seen)):
        if seen[row] > 0:
            features[row, 0] = 1
            features[row, 1], features[row, 2] = np.log(max(seen[row], 1)), np.log(max(totals[row], 1))
    return features


@kernel
def label_features(seen: Floats, listed: Floats) -> Floats:
    """`[n, 6]`, from the weights of a `LabelEvidence`. The lexicon counts for most where a word was never seen."""
    features, total = np.zeros((len(seen), WORD_COUNT_FEATURES), np.float32), np.float32(0)
    for count in seen:
        total += count
    own = word_features(seen, np.full(len(seen), total, np.float32))
    for row in range(len(seen)):
        for column in range(_SEEN_FEATURES):
            features[row, column] = own[row, column]
        if listed[row] > 0:
            features[row, 3] = 1
            features[row, 4] = np.log1p(listed[row] / _LEAST_LISTED) / 4
            features[row, 5] = features[row, 4] / (1 + total)
    return features


@kernel
def lexical_features(counts: Floats) -> Floats:
    """`[n, 15]`, from rows of `Evidence.counts`. The first feature is for phrasal rules."""
    features = np.zeros((len(counts), RULE_COUNT_FEATURES), np.float32)
    for row in range(len(counts)):
        own, found = counts[row], features[row]
        template, rule, listed = own[IS_TEMPLATE], np.log(max(own[RULE], 1e-9)), own[LISTED]
        lexeme, word_lexeme = max(own[LEXEME], 0), max(own[WORD_LEXEME], 0)
        found[1] = 1 - template
        found[2] = (1 - template) * rule
        found[3] = template * rule / 2
        found[4] = lexeme > 0
        found[5] = np.log1p(lexeme) / 2
        found[6] = template * (own[LEMMA] > 0)
        found[7] = word_lexeme > 0
        found[8] = np.log1p(word_lexeme)
        found[9] = template * np.log1p(max(own[WORD], 0))
        found[10] = template * (word_lexeme > 0)
        found[11] = listed
        found[12] = listed * template
        found[13] = listed * (lexeme <= 0)
        found[14] = (1 - template) * (rule <= 0)
    return features


def phrasal_features(weights: NDArray[np.float64]) -> Floats:
    features = np.zeros((len(weights), RULE_COUNT_FEATURES), np.float32)
    features[:, 0] = np.log(np.maximum(weights, 1e-9))
    return features


DISTANCES = 32


def distances(spans: Ints) -> Longs:
    """`[..., M, M]` classes for how the spans `[..., M, 2]` of two predicates lie to each other."""
    start, end = spans[..., :, None, 0], spans[..., :, None, 1]
    other_start, other_end = spans[..., None, :, 0], spans[..., None, :, 1]
    gap = np.maximum(other_start - end, start - other_end)
    apart = np.minimum(1.7 * np.log2(np.maximum(gap, 0) + 1), 10).astype(np.int64) + 11 * (other_start < start)
    nested = 22 + 3 * (np.sign(other_start - start) + 1) + np.sign(other_end - end) + 1
    return np.asarray(np.where(gap >= 0, apart, nested), np.int64)
