import pytest

from hrg.frameworks import EDS
from hrg.generation.search.orthography import Written
from hrg.generation.search.wording import Utterance, Wording
from hrg.grammar import main_predicate
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph

RE = "_re-_a_again"
WORDING = Wording(
    {"_pay_v_1": {"paid": 9, "repaid": 2}, "_elect_v_1": {"elected": 3}, "_sign_v_1": {"re-signed": 1}},
    {},
    [RE, "_co-_a_with", "_self-_a_1"],
    {},
)


def graph_of(verb, prefix=RE, roles=((1, 0),)):
    """The prefix is the top, and has the aspect."""
    edges = [Edge(verb, (0,), None, (("TENSE", "past"),)), Edge(prefix, (1,), None, (("TENSE", "pres"), ("PROG", "+")))]
    edges += [Edge("ARG1", nodes) for nodes in roles]
    return AlignedGraph(Hypergraph(2, tuple(edges), (1,)), (None,) * len(edges), 1)


@pytest.mark.parametrize(
    ("verb", "prefix", "text", "wanted"),
    [
        ("_pay_v_1", RE, "Paying", "Repaying"),
        ("_elect_v_1", RE, "elected", "re-elected"),
        ("_sign_v_1", RE, "signed", "re-signed"),
        ("_pay_v_1", "_self-_a_1", "paid", "self-paid"),
    ],
)
def test_a_word_gets_the_prefix_of_its_node(verb, prefix, text, wanted):
    [word] = WORDING.prefixed(graph_of(verb, prefix), [Written(0, text, False)])
    assert word.text == wanted


def test_the_scorer_sees_a_plain_verb_with_its_own_tense_and_the_prefixes_place():
    plain = WORDING.prefixes.removed(graph_of("_pay_v_1"))
    assert plain.hypergraph.edges == (Edge("_pay_v_1", (0,), None, (("TENSE", "past"), ("PROG", "+"))),)
    assert plain.top == plain.index == 0


@pytest.mark.parametrize(("text", "wanted"), [("Repaid", "paid"), ("re-paid", "paid")])
def test_the_scorer_learns_from_what_it_will_be_shown(text, wanted):
    graph = graph_of("_pay_v_1")
    shown = WORDING.unprefixed(Utterance(graph, [Written(0, text, False)]))
    assert shown == (WORDING.prefixes.removed(graph), [Written(0, wanted, False)])


@pytest.mark.parametrize("words", [[(0, "paid")], [(0, "re")], [(1, "re"), (0, "repaid")]])
def test_words_that_do_not_show_the_prefix_as_usual_keep_their_graph(words):
    utterance = Utterance(graph_of("_pay_v_1"), [Written(*word, False) for word in words])
    assert WORDING.unprefixed(utterance) == utterance


def test_a_prefix_without_a_host_is_left_to_the_scorer():
    graph = graph_of("_pay_v_1", roles=((1, 1),))
    assert WORDING.prefixes.removed(graph) is graph
    assert WORDING.prefixes.placed(graph).loose == ("re",)


@pytest.mark.parametrize(("form", "lemma"), [("could", "can"), ("cocoa", "cocoa"), ("reading", "read")])
def test_letters_like_a_prefix_are_no_prefix(form, lemma):
    assert not WORDING.prefixes.is_prefixed(form, lemma)


def test_a_prefixed_word_says_its_stem_however_short_that_is():
    edges = [Edge("_under-_a_1", (0,)), Edge("_do_v_1", (1,))]
    assert main_predicate(edges, "underdid", EDS).label == "_do_v_1"
