import numpy as np
import pytest

import hrgkit
from hrg.compiled.lexicon import Lexicon
from hrg.compiled.tables import compile_grammar
from hrgkit.options import find_source
from scorers.lexical_counts import LISTED, Evidence, LexicalCounts
from scorers.neural.model import Model
from tests import toy_bank


@pytest.mark.parametrize(("word", "wrong"), [("scared", {"scar"}), ("scarred", set()), ("hoped", {"hop"})])
def test_a_stem_that_lacks_a_form_yields_to_one_that_has_it(word, wrong):
    tables = Model(find_source("english")).tables
    counts, lexicon = LexicalCounts(tables), Lexicon.of(tables)
    entries = lexicon.entries(word, True)
    rules = [rule for label in range(len(tables.labels)) for rule in lexicon.rules(entries, label)]
    places, lexemes, rows = counts.evidence(word, rules)
    lemmas = {lexemes[places.index(place)].split("_")[1] for place in counts.misspelled(word, places, lexemes, rows)}
    assert lemmas == wrong


@pytest.mark.parametrize(("word", "wrong"), [("baked", {"bak"}), ("glorped", set())])
def test_a_new_lemma_that_is_no_word_yields_to_one_that_is(word, wrong):
    lexemes = [f"{lemma}-01" for lemma in (word[:-2], word[:-1], word)]
    counts = LexicalCounts(compile_grammar(hrgkit.extract(toy_bank.pairs(5))))
    evidence = Evidence([0, 1, 2], lexemes, np.zeros((3, LISTED + 1)))
    assert {lexemes[place][:-3] for place in counts.non_words(word, evidence, {"bake"}.__contains__)} == wrong


def test_two_letters_are_no_new_lemma_though_the_encoder_has_them():
    counts = LexicalCounts(compile_grammar(hrgkit.extract(toy_bank.pairs(5))))
    evidence = Evidence([0, 1], ["bu", "bus"], np.zeros((2, LISTED + 1)))
    assert counts.non_words("bus", evidence, {"bu", "bus"}.__contains__) == [0]
