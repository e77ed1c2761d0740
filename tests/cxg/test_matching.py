from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cxg.corpus import Corpus, Sentence
from cxg.errors import CxgError
from cxg.grammar import Grammar, Kind, Level, Slot
from cxg.matching import Matcher, Matches
from cxg.tiling import Chart, tile, tile_fully
from tests.cxg.helpers import construction, constructions, corpora, corpus, grammars


def found(grammar, text, level=Level.FULL):
    matches = Matcher(grammar, level).match(text)
    return [(text.text(start, stop), int(number)) for start, stop, number in sorted(zip(*matches, strict=True))]


def rewrite(chain, rules, kind, result):
    """Apply the earliest rule at its leftmost place, again and again. A unit is (start, stop, {kind: value})."""
    for rule in rules:
        for at in range(len(chain)):
            part = chain[at : at + len(rule.slots)]
            if [unit[2].get(kind) for unit in part] == [s.value for s in rule.slots] and part[-1][1] - part[0][0] <= 5:
                unit = (part[0][0], part[-1][1], result(rule))
                chain, made = rewrite([*chain[:at], unit, *chain[at + len(part) :]], rules, kind, result)
                return chain, [unit, *made]
    return chain, []


def plain_matches(grammar, level, text):
    for offset, each in zip(text.starts, text, strict=False):
        units = [
            (at, at + 1, {Kind.WORD: word, Kind.TAG: tag, Kind.DOMAIN: grammar.domains.get(word)})
            for at, (word, tag) in enumerate(zip(each.forms, each.tags, strict=True), offset)
        ]
        if level is not Level.LEXICAL:
            units, _ = rewrite(units, grammar.lexical, Kind.WORD, lambda r: {Kind.WORD: r.fused, Kind.TAG: r.tag})
        if level is Level.FULL:
            units = units + rewrite(units, grammar.syntactic, Kind.TAG, lambda rule: {Kind.TAG: rule.tag})[1]
        for number, wanted in enumerate(grammar.at(level)):
            spans = {(start, start) for start, _, _ in units}
            for slot in wanted.slots:
                fitting = [unit for unit in units if unit[2].get(slot.kind) == slot.value]
                spans = {(start, stop) for start, end in spans for begin, stop, _ in fitting if begin == end}
            yield from ((start, stop, number) for start, stop in spans)


@settings(max_examples=250)
@given(grammars(), corpora)
def test_the_kernels_agree_with_plain_matching(grammar, text):
    for level in Level:
        matches = Matcher(grammar, level).match(text)
        assert sorted(zip(*matches, strict=True)) == sorted(plain_matches(grammar, level, text))
        assert (np.diff(matches.start) >= 0).all()


def test_the_papers_table_1():
    grammar = Grammar(
        lexical=(construction("a hand", "NOUN"),),
        syntactic=(construction("DET NOUN", "NOUN"),),
        full=constructions("NOUN gave (animate) a+hand", "NOUN (transfer) (animate) NOUN"),
        domains={"gave": "transfer", "sent": "transfer", "peter": "animate"},
    )
    text = corpus("Bill/NOUN gave/VERB Peter/NOUN a/DET hand/NOUN", "Bill/NOUN sent/VERB Peter/NOUN a/DET package/NOUN")
    assert found(grammar, text) == [
        ("bill gave peter a hand", 0),
        ("bill gave peter a hand", 1),
        ("bill sent peter a package", 1),
    ]


def test_nothing_matches_across_sentences():
    assert found(Grammar(full=constructions("DET NOUN")), corpus("the/DET", "cat/NOUN the/DET cat/NOUN")) == [
        ("the cat", 0)
    ]


def test_the_widest_constructs_are_found_though_they_outgrow_the_first_buffer():
    grammar = Grammar(syntactic=(construction("NOUN NOUN", "NOUN"),), full=constructions("NOUN " * 12))
    text = corpus("x/NOUN " * 200)
    matches = Matcher(grammar).match(text)
    assert len(matches.start) > 4 * len(text.words)
    assert sorted(zip(*matches, strict=True)) == sorted(plain_matches(grammar, Level.FULL, text))


def test_forms_are_normalised():
    text = Corpus.of([Sentence(["DON’T", "cafe\u0301", "New York", "Café"], ["X"] * 4)])
    assert text.vocabulary == ("don't", "café", "new_york")


@pytest.mark.parametrize(("tags", "message"), [(["NN"], "not a Universal POS tag"), ([], "1 words but 0 tags")])
def test_a_bad_sentence_is_refused(tags, message):
    with pytest.raises(CxgError, match=message):
        Corpus.of([Sentence(["cat"], tags)])


def test_a_corpus_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("cxg.corpus.MAX_WORDS", 3)
    assert corpus("a/X b/X", "c/X").size == 3
    with pytest.raises(CxgError, match="limit of 3 words"):
        corpus("a/X b/X", "c/X d/X")


def test_a_domain_without_words_is_refused():
    with pytest.raises(CxgError, match="no word can fill"):
        Matcher(Grammar(full=constructions("(9) NOUN")))
    with pytest.raises(CxgError, match="needs quotes"):
        Slot(Kind.TAG, "cat")


spans = st.lists(st.tuples(st.integers(0, 5), st.integers(1, 3), st.integers(0, 9)), max_size=7).map(sorted)


def least_cost(rows, regret):
    subsets = (subset for size in range(len(rows) + 1) for subset in combinations(rows, size))
    apart = (s for s in subsets if all(one[0] + one[1] <= other[0] for one, other in pairwise(s)))
    return regret.sum() + min(sum(c - regret[at : at + width].sum() for at, width, c in s) for s in apart)


@given(spans, st.lists(st.integers(0, 5), min_size=8, max_size=8))
def test_tiling_is_the_cheapest_and_knows_what_each_match_is_worth(rows, regret):
    start, width, costs = np.array(rows, np.int32).reshape(-1, 3).T.copy()
    matches, regret = Matches(start, start + width, start * 0), np.array(regret, float)
    used = tile(matches, costs.astype(float), regret)
    best = least_cost(rows, regret)
    assert (matches.stop[used][:-1] <= start[used][1:]).all()
    assert regret.sum() + sum(costs[n] - regret[start[n] : matches.stop[n]].sum() for n in used) == best
    losses = [least_cost(rows[:n] + rows[n + 1 :], regret) - best for n in used]
    assert Chart(matches, costs.astype(float), regret).losses().tolist() == losses


def test_a_full_tiling_prefers_cover_then_few_matches_then_specific_ones():
    grammar = Grammar(
        full=constructions("DET ADJ", "NOUN VERB", "ADJ NOUN VERB", "DET NOUN", "the NOUN", "DET", "NOUN")
    )
    text = corpus("a/DET big/ADJ cat/NOUN", "the/DET cat/NOUN")
    tiling = tile_fully(Matcher(grammar).match(text), grammar.full, len(text.words))
    assert tiling.construction.tolist() == [0, 6, 4]
