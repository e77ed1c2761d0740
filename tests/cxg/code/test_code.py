from math import log
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from benchmarks.cxg_learner.planted import Language
from cxg.code import baselines
from cxg.code.channels import Contexts
from cxg.code.expectations import Members
from cxg.code.lengths import CodedText, code_lengths
from cxg.code.message import SlotNode, read
from cxg.code.sequels import tag_probabilities
from cxg.code.words import END
from cxg.corpus import GAP, TAG_IDS, Corpus, Sentence
from cxg.grammar import Grammar
from grammar_io.cxg.reader import parse_query
from tests.cxg.helpers import constructions, corpora


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 4))))
def test_tables_are_distributions(events):
    contexts = Contexts(5)
    for context, symbol in events:
        contexts.given(context).observe(symbol)
    table = contexts.given(0)
    assert table.probabilities(5).sum() == approx(1)
    assert table.probabilities(5) == approx([table.probability(symbol) for symbol in range(5)])


members = st.builds(
    Members,
    st.lists(st.sampled_from([TAG_IDS[tag] for tag in ("DET", "NOUN", "VERB")]), unique=True).map(tuple),
    st.lists(st.sampled_from(["a", "b", "d", "unseen"]), unique=True).map(tuple),
    st.booleans(),
)
nodes = st.recursive(
    st.builds(SlotNode, members, st.sampled_from([0.0, 0.25, 8.0])),
    lambda below: st.builds(SlotNode, members, st.sampled_from([0.0, 0.25, 8.0]), st.lists(below, max_size=3)),
    max_leaves=8,
)


@settings(max_examples=25)
@given(corpora, st.lists(nodes, max_size=4))
def test_any_grammar_and_text_are_decoded_from_bytes_of_the_computed_length(text, first_slots):
    pytest.importorskip("constriction")
    message = CodedText((), SlotNode(children=first_slots), text)
    assert read(message.encode()) == list(text)
    assert len(message.encode()) == approx(message.nats() / log(256), abs=8)


def test_odd_words_and_empty_sentences_are_decoded():
    pytest.importorskip("constriction")
    text = Corpus.of([Sentence(["ÿ😀", "\0", "猫", "x" * 300], ["X", "SYM", "NOUN", "X"]), Sentence([], [])])
    assert read(CodedText.of(Grammar(), text).encode()) == list(text)


def test_the_true_grammar_beats_the_class_bigram_code_and_the_coder_is_within_one_percent():
    pytest.importorskip("constriction")
    language = Language(10, 0)
    lengths = code_lengths(Grammar(full=tuple(language.constructions)), Corpus.of(language.sentences(200)), verify=True)
    assert lengths.constructions >= 5
    assert lengths.nats["constructions, encoded"] == approx(lengths.nats["constructions"], rel=0.01)
    assert lengths.nats["constructions"] < lengths.nats["class bigram"] < lengths.nats["unigram"] < lengths.nats["xz"]


def test_on_text_without_structure_nothing_is_sent_and_the_code_is_the_class_bigram_code():
    text = Corpus.of(Language(0, 0).sentences(200))
    message = CodedText.of(Grammar(full=constructions("DET NOUN", "ADJ ADJ NOUN", "VERB adp0")), text)
    assert message.constructions == ()
    assert message.nats() == approx(baselines.class_bigram(text))


def test_a_slot_that_the_code_cannot_send_only_leaves_its_construction_out():
    language = Language(10, 0)
    queries = tuple(map(parse_query, ["DET _{1,2} NOUN", '"det0"&DET NOUN', "ADJ? NOUN", "NOUN"]))
    text, planted = Corpus.of(language.sentences(100)), tuple(language.constructions)
    assert (
        CodedText.of(Grammar(full=queries + planted), text).nats() == CodedText.of(Grammar(full=planted), text).nats()
    )


@given(corpora, st.booleans())
def test_the_baselines_probabilities_of_all_tags_are_those_of_its_tables(text, by_word):
    contexts, before, wanted = Contexts(END + 1), (GAP, GAP), []
    for word, tag in zip(text.words.tolist(), text.tags.tolist(), strict=True):
        table = contexts.given(*(before[1], before)[: 1 + by_word])
        wanted.append(table.probabilities(END + 1))
        table.observe(END if tag == GAP else tag)
        before = word, tag
    assert tag_probabilities(text, by_word=by_word) == approx(np.array(wanted).reshape(-1, END + 1), abs=1e-5)


def test_a_construction_pays_by_what_follows_it_though_its_own_slots_are_no_surprise():
    pytest.importorskip("constriction")
    random = Random(0)
    ways = [["ADP", "PRON", "ADV"], ["ADP", "PRON", "NOUN"], ["SCONJ", "PRON", "VERB"], ["SCONJ", "PRON", "AUX"]]
    text = Corpus.of([Sentence([tag.lower() for tag in tags], tags) for tags in random.choices(ways, k=200)])
    message = CodedText.of(Grammar(full=constructions("ADP PRON", "SCONJ PRON")), text)
    assert len(message.constructions) == 2
    assert baselines.class_bigram(text) - message.nats() == approx(200 * log(2), rel=0.35)
    assert read(message.encode()) == list(text)
