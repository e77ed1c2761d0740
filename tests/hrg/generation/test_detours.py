from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hrg.forest.packed import Budget
from hrg.generation.search.word_search import MISSING_WORD, Needs, best_sentences
from hrg.generation.search.wording import END, NO_NODE
from hrg.scoring import WordChoice, WordScores

CHOICES = [END, WordChoice(NO_NODE, "to"), *(WordChoice(n, text) for n in range(3) for text in (f"a{n}", f"b{n}"))]
NUMBERS = {choice.text: number for number, choice in enumerate(CHOICES)}


class Bigrams:
    """A scorer that sees the last word alone, so that a detour's estimated score is its true one."""

    def __init__(self, seed):
        self.table = -0.1 - 5 * np.random.default_rng(seed).random((len(CHOICES), len(CHOICES)))

    def words(self, query):
        said = query.said
        return WordScores(self.table[said[:, -1] if said.shape[1] else [0]])


@given(st.integers(0, 10_000))
def test_detours_say_each_node_once_and_have_their_own_scores(seed):
    scorer = Bigrams(seed)
    found = best_sentences(scorer, CHOICES, Needs({0, 1, 2}), 3, np.inf, Budget(), detours=20)
    for score, words in found:
        assert sorted(word.node for word in words if word.node != NO_NODE) == [0, 1, 2]
        numbers = [0, *(NUMBERS[word.text] for word in words), 0]
        assert score == pytest.approx(sum(scorer.table[pair] for pair in pairwise(numbers)))


def test_detours_add_sentences_that_the_beam_has_no_room_for():
    plain, wider = (
        best_sentences(Bigrams(0), CHOICES, Needs({0, 1, 2}), 2, np.inf, Budget(), detours=n) for n in (0, 20)
    )
    assert len({tuple(each.words) for each in wider}) > len(plain) == 2


def test_a_sentence_that_lacks_a_selected_word_pays_for_it():
    selected = next(place for place, choice in enumerate(CHOICES) if place and choice.node < 0)
    free, pressed = (
        {tuple(found.words): found.score for found in best_sentences(Bigrams(0), CHOICES, needs, 200, np.inf, Budget())}
        for needs in (Needs({0, 1, 2}), Needs({0, 1, 2}, [[selected]]))
    )
    losses = {
        (any(word.text == CHOICES[selected].text for word in words), round(pressed[words] - free[words], 4))
        for words in free.keys() & pressed.keys()
    }
    assert losses == {(True, 0), (False, MISSING_WORD)}
