from random import Random

import numpy as np
import pytest

from cxg.corpus import Corpus, Sentence
from cxg.grammar import Grammar
from cxg.inheritance import inheritance
from cxg.learning.domains import content_domains
from cxg.learning.true_code.coding import learn_by_code
from cxg.learning.true_code.dependencies import Units
from grammar_io.cxg.reader import parse_query


def parsed(text):
    """A sentence from `form/lemma/TAG/head` for each word."""
    forms, lemmas, tags, heads = zip(*(word.split("/") for word in text.split()), strict=True)
    return Sentence(forms, tags, lemmas=lemmas, heads=map(int, heads))


def corpus(*, heads):
    """*Give* takes a pronoun and a noun, and *because* an *of*. The subject of *must* is always *we*."""
    random, sentences = Random(0), []
    for _ in range(900):
        noun, other, verb = ("{0}{1}/{0}{1}/{0}".format(tag, random.randrange(40)) for tag in ("NOUN", "NOUN", "VERB"))
        give, pronoun = random.choice(["give", "gives", "gave"]), random.choice(["me", "him", "her", "us", "them"])
        options = [
            f"{noun}/2 {give}/give/VERB/0 {pronoun}/{pronoun}/PRON/2 {other}/2",
            f"{noun}/2 {verb}/0 because/because/ADP/5 of/of/ADP/3 {other}/2",
            f"{noun}/2 {verb}/0 {random.choice(['in', 'at', 'by', 'on'])}/in/ADP/4 {other}/2",
            f"{pronoun}/{pronoun}/PRON/2 {verb}/0 {other}/2",
            f"{noun}/2 {verb}/0 {pronoun}/{pronoun}/PRON/2",
            f"we/we/PRON/3 must/must/AUX/3 {verb}/0 {noun}/3",
        ]
        sentences.append(parsed(random.choice(options)))
    return Corpus.of(sentences, heads=heads)


@pytest.fixture(scope="module")
def learned():
    return list(map(str, learn_by_code(corpus(heads=True), {}, 4).constructions))


def test_one_construction_covers_the_forms_of_a_lemma(learned):
    assert any("<give> — PRON — NOUN" in each for each in learned)
    assert not any('"gave"' in each for each in learned)


def test_items_are_learned_as_units(learned):
    assert any('"because" — "of"' in each for each in learned)
    assert '["we" — "must" — VERB — NOUN]' in learned
    assert '["we" — "must"]' not in learned


@pytest.mark.parametrize(
    ("text", "span", "verdict"),
    [
        ("a/a/DET/2 dog/dog/NOUN/0", (0, 2), (True, False)),
        ("in/in/ADP/3 a/a/DET/3 box/box/NOUN/0", (0, 2), (False, False)),
        ("look/look/VERB/0 at/at/ADP/3 it/it/PRON/1", (0, 2), (False, True)),
        ("even/even/ADV/4 if/if/SCONJ/4 so/so/ADV/4 done/do/VERB/0", (0, 2), (False, True)),
        ("cats/cat/NOUN/0 and/and/CCONJ/3 dogs/dog/NOUN/1", (1, 3), (False, False)),
    ],
)
def test_units_are_connected_or_introduce_a_phrase(text, span, verdict):
    starts, stops = (np.full(9, edge, np.int32) for edge in span)
    judged = Units(Corpus.of([parsed(text)], heads=True)).judge(np.array([0, 9]), starts, stops)
    assert tuple(each[0] for each in judged) == verdict


def test_domains_hold_content_words_of_one_tag_and_are_named_by_them():
    pytest.importorskip("sklearn")
    tags = dict.fromkeys(["cat", "dog", "cow"], "NOUN") | dict.fromkeys(["run", "hop", "fly"], "VERB") | {"of": "ADP"}
    found = content_domains(dict.fromkeys(tags, np.ones(3)), Corpus.of([Sentence(tags, tags.values())]), 2, 0)
    assert found == dict.fromkeys(["cat", "dog", "cow"], "cat-dog-cow") | dict.fromkeys(
        ["run", "hop", "fly"], "run-hop-fly"
    )


def test_a_word_inherits_from_its_lemma_and_from_a_choice():
    wide, middle, narrow = map(parse_query, ["VERB|AUX PRON ADJ? NOUN", "<give> PRON NOUN", '"gave" PRON NOUN'])
    parents = inheritance(Grammar(full=(wide, middle, narrow)), corpus(heads=False))
    assert parents == {wide: (), middle: (wide,), narrow: (middle,)}
