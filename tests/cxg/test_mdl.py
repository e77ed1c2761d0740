from math import inf, log

import numpy as np
import pytest
from hypothesis import given
from pytest import approx

from cxg import mdl
from cxg.errors import CxgError
from cxg.grammar import Grammar, Level
from cxg.learning.paper.objective import PaperObjective
from cxg.learning.passes import Run, stability_of
from cxg.learning.settings import Goal
from cxg.matching import Matcher
from tests.cxg.helpers import construction, constructions, corpora, corpus, grammars


def test_the_papers_worked_figures():
    assert mdl.pointer_cost(1000) == approx(0.6931 + 6.9078, abs=1e-4)
    assert mdl.regret_cost(1000) / 1000 == approx(0.6931 + 6.9078, abs=1e-4)
    assert mdl.regret_cost(10_000) / 10_000 == approx(0.6931 + 9.2103, abs=1e-4)
    assert mdl.slot_cost(20_000, 3) == approx(11.0021, abs=1e-4)
    assert mdl.grammar_cost(Grammar(full=constructions("a b c"), vocabulary=20_000), Level.FULL) == approx(33.0063)
    assert mdl.compression(256, 927) == approx(0.72384, abs=1e-5)
    assert mdl.confidence(256, 927) == mdl.confidence(927, 256) == 671


def test_a_level_pays_for_the_rules_that_make_its_units():
    grammar = Grammar(
        (construction("a lot", "NOUN"), construction("of course")),
        (construction("DET NOUN", "NOUN"), construction("ADV ADJ")),
        constructions("VERB a+lot (1)"),
        {"x": "1", "y": "2"},
        100,
    )
    assert mdl.grammar_cost(grammar, Level.LEXICAL) == approx(4 * log(100))
    assert mdl.grammar_cost(grammar, Level.SYNTACTIC) == approx(2 * log(100) + 4 * log(17))
    assert mdl.grammar_cost(grammar, Level.FULL) == approx(3 * log(100) + 3 * log(17) + log(2) + 3 * log(3))


def test_a_description_charges_a_tiling_and_not_every_match():
    grammar = Grammar(syntactic=constructions("DET NOUN", "NOUN VERB", "DET NOUN VERB"))
    found = mdl.describe(grammar, Level.SYNTACTIC, corpus(*["the/DET cat/NOUN sat/VERB ./PUNCT"] * 10))
    assert (found.words, found.uses, found.undescribed) == (40, 10, 10)
    assert found.mdl == approx(7 * log(17) + 10 * log(2 * 3) + 10 * log(2 * 10))
    assert found.compression == approx(1 - found.mdl / (40 * log(2 * 40)))


def test_no_grammar_compresses_nothing_and_a_useless_one_less():
    text = corpus("the/DET cat/NOUN")
    assert mdl.describe(Grammar(), Level.FULL, text).compression == 0
    assert mdl.describe(Grammar(full=constructions("VERB VERB")), Level.FULL, text).compression < 0
    with pytest.raises(CxgError, match="no words"):
        mdl.describe(Grammar(), Level.FULL, corpus())


def test_stability_weighs_agreement_by_nearness_to_the_best():
    a, b, c = constructions("a", "b", "c")
    assert mdl.stability([[b, c], [a, b]], [110, 100]) == approx((1 + 1 / 3 * 0.9) / 2)
    assert mdl.stability([[a], [b]], [100, 100]) == 0.5
    assert mdl.stability([[], []], [100, 100]) == 1


def test_the_baseline_has_225_bigrams():
    assert len(set(mdl.tag_bigrams().syntactic)) == 225


@given(grammars(), corpora)
def test_the_search_objective_is_the_measure_of_the_cheapest_tiling(grammar, text):
    matches, costs = Matcher(grammar).match(text), np.arange(1.0, len(grammar.full) + 1)
    objective = PaperObjective(matches, costs, len(text.words), text.size)
    chosen = np.arange(0, len(costs), 2)
    pointer, regret = mdl.pointer_cost(len(chosen)), mdl.marginal_regret(text.size // 3)
    regret += 1e-6  # In a tie the search takes the match.
    used = mdl.tile_evenly(matches.take(matches.construction % 2 == 0), text, pointer, regret)
    undescribed = text.size - int((used.stop - used.start).sum())
    assert objective(chosen) == approx(costs[chosen].sum() + len(used.start) * pointer + mdl.regret_cost(undescribed))
    assert objective(chosen, costs[chosen].sum()) == inf


def test_stability_under_the_true_code_compares_only_the_two_halves_of_a_fold():
    grammars = [("a", "b"), ("b", "c"), ("a", "b"), ("d",)]
    runs = [Run(Level.FULL, n // 2, n % 2, grammar, 9, {}, 100) for n, grammar in enumerate(grammars)]
    assert stability_of(runs, Goal.CODE) == approx((1 / 3 + 0) / 2)
