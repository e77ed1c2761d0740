from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from pytest import approx

from cxg.errors import CxgError
from cxg.grammar import Grammar, Level
from cxg.lattice import Alphabet
from cxg.learning.candidates import SequenceCounts, count_sequences, frequent_symbols
from cxg.learning.paper.association import MEASURES, associate
from cxg.learning.passes import Pass
from cxg.learning.segments import Segments
from cxg.learning.settings import Settings
from tests.cxg.helpers import constructions, corpora, corpus, grammars


def count(text, floor, level=Level.FULL):
    alphabet = Alphabet(Grammar(), text.vocabulary)
    lattice = alphabet.lattice(text, level, barriers=True)
    return alphabet, count_sequences(lattice, floor, frequent_symbols(lattice, floor))


@given(grammars(), corpora)
def test_counts_in_shares_agree_with_walking_every_path(grammar, text):
    first, symbol, stop = lattice = Alphabet(grammar, text.vocabulary).lattice(text, Level.FULL)
    paths, expected = [((), start) for start in range(len(text.words))], Counter()
    for _ in range(5):
        paths = [((*path, symbol[n]), stop[n]) for path, end in paths for n in range(first[end], first[end + 1])]
        expected.update(path for path, _ in paths)
    counts = SequenceCounts({}, {})
    for share in range(2):
        counts.update(count_sequences(lattice, 3, frequent_symbols(lattice, 3)[share::2]))

    def parts(path):
        return (path[start:stop] for stop in range(len(path) + 1) for start in range(stop))

    frequent = {path: n for path, n in expected.items() if len(path) > 1 and min(map(expected.get, parts(path))) >= 3}
    assert {pattern: counts.frequent[pattern] for pattern in counts.candidates()} == frequent


def test_candidates_mix_kinds_and_avoid_punctuation_and_foreign_words():
    alphabet, counts = count(corpus("the/DET cat/NOUN ,/PUNCT ok/X", "the/DET dog/NOUN ,/PUNCT ok/X"), 2)
    assert set(alphabet.decode(np.array(counts.candidates()))) == set(constructions("DET NOUN", "the NOUN"))


def test_too_many_candidates_are_refused(monkeypatch):
    monkeypatch.setattr("cxg.learning.candidates.MAX_CANDIDATES", 5)
    with pytest.raises(CxgError, match="higher floor"):
        count(corpus(*["a/DET b/NOUN c/VERB"] * 2), 2)


def test_all_30_measures_on_a_worked_case():
    frequent = {(0,): 20, (1,): 50, (2,): 10, (0, 1): 10, (1, 2): 8, (0, 1, 2): 4}
    pair, triple = associate([(0, 1), (0, 1, 2)], SequenceCounts(frequent, {(0, 1): 10, (1, 2): 8, (0, 2): 1}), 200)

    def link(forward, backward, frequency):
        return np.array([forward, forward * frequency, backward, backward * frequency])

    first, second = link(10 / 20 - 40 / 180, 10 / 50 - 10 / 150, 10), link(8 / 50 - 2 / 150, 8 / 10 - 42 / 190, 8)
    beginning, end = link(4 / 20 - 4 / 180, 4 / 8 - 16 / 192, 4), link(4 / 10 - 6 / 190, 4 / 10 - 6 / 190, 4)
    endpoint = link(1 / 20 - 9 / 180, 1 / 10 - 19 / 190, 1)
    direction = [abs(first[0] - first[2] + second[0] - second[2]), 1]
    families = [(first + second) / 2, np.minimum(first, second), first, second, beginning, end, endpoint, direction]
    assert len(set(MEASURES)) == 30
    assert triple == approx(np.concatenate(families))
    assert pair == approx(np.concatenate([first, first, np.zeros(16), first, [0, 0]]))


def test_only_words_that_predict_each_other_may_be_fused():
    text = corpus(*[f"{one}/ADV {other}/ADV" for one in "abcd" for other in "abcd"] * 20, *["ad/ADV hoc/ADV"] * 20)
    alphabet, counts = count(text, 10, Level.LEXICAL)
    step = Pass(Grammar(), Level.LEXICAL, Segments(text, ()), Settings())
    assert len(counts.candidates()) == 17
    assert alphabet.decode(step.candidates(counts, text.size).patterns) == constructions("ad hoc")
