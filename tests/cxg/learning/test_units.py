from cxg.grammar import Grammar, Level
from cxg.inheritance import inheritance
from cxg.learning.paper.units import head_phrases, tag_fusions
from cxg.usage import usage
from tests.cxg.helpers import construction, constructions, corpus


def test_a_phrase_takes_its_stronger_end_as_head_and_weak_heads_come_first():
    rules = head_phrases(constructions("ADV ADJ", "VERB NOUN", "NOUN ADP", "DET NOUN", "NOUN NOUN", "DET VERB ADV"))
    assert [(" ".join(slot.value for slot in rule.slots), rule.tag) for rule in rules] == [
        ("DET NOUN", "NOUN"),
        ("NOUN NOUN", "NOUN"),
        ("NOUN ADP", "ADP"),
        ("VERB NOUN", "VERB"),
        ("ADV ADJ", None),
        ("DET VERB ADV", None),
    ]


def test_fused_words_take_the_tag_whose_place_they_stand_in():
    text = corpus(
        *["she/PRON likes/VERB tea/NOUN", "she/PRON sat/VERB on/ADP the/DET mat/NOUN"] * 20,
        *["she/PRON ate/VERB a/DET lot/NOUN", "she/PRON ran/VERB because/SCONJ of/ADP the/DET dog/NOUN"] * 3,
    )
    assert [rule.tag for rule in tag_fusions(constructions("a lot", "because of"), text)] == ["NOUN", "ADP"]


def test_the_network_links_each_construction_to_its_nearest_parents():
    full = constructions("VERB NOUN", "(give) NOUN", "gave NOUN", "PRON gave NOUN", "run NOUN", "VERB a+lot")
    schema, domain, word, longer, ambiguous, fused = full
    grammar = Grammar((construction("a lot", "NOUN"),), (), full, {"gave": "give"})
    assert inheritance(grammar, corpus("gave/VERB run/VERB run/NOUN")) == {
        schema: (),
        domain: (),
        word: (schema, domain),
        longer: (word,),
        ambiguous: (),
        fused: (schema,),
    }


def test_examples_are_the_commonest_and_then_the_shortest():
    grammar = Grammar(syntactic=(construction("DET NOUN", "NOUN"),), full=constructions("VERB NOUN"))
    text = corpus("see/VERB a/DET cat/NOUN", "see/VERB it/NOUN", *["ate/VERB the/DET pie/NOUN"] * 2)
    (found,) = usage(grammar, text)[Level.FULL].values()
    assert found.examples == ("ate the pie", "see it", "see a cat")
    assert found.per_million == 1e6 * 4 / 11
