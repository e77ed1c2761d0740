"""The bundled model, from text to graph and back."""

import json
import re

import pytest

import hrgkit
from hrg.generation.search import sentences


@pytest.fixture(scope="module")
def parser():
    return hrgkit.Parser.load()


@pytest.fixture(scope="module")
def generator():
    return hrgkit.Generator.load()


@pytest.mark.parametrize("view", ["eds", "dmrs", "mrs"])
@pytest.mark.parametrize("text", ["He saw her.", "The geese ate an apple.", "Ilka can't find 37 old kettles."])
def test_a_sentence_comes_back_with_a_derivation(parser, generator, text, view):
    best = generator.generate(getattr(parser.parse(text), view)())[0]
    assert (best.text.replace("cannot", "can't"), best.fallback) == (text, [])


def test_spans_and_the_order_of_nodes_play_no_part(parser, generator):
    graph = json.loads(parser.parse("The old heron watched two otters.").format("dmrs-json"))
    bare = {key: graph[key] for key in ("links", "top", "index")}
    bare["nodes"] = [{key: value for key, value in node.items() if key != "lnk"} for node in graph["nodes"][::-1]]
    one, other = ([each.text for each in generator.generate(json.dumps(each), 3)] for each in (graph, bare))
    assert one == other
    assert len(set(one)) == len(one) > 1


@pytest.mark.parametrize(("spoiled", "searches", "is_fallback"), [(0, 1, False), (1, 2, False), (2, 2, True)])
def test_the_search_is_widened_only_until_a_sentence_derives(
    parser, generator, monkeypatch, spoiled, searches, is_fallback
):
    search, tried = sentences.best_sentences, []

    def backwards_at_first(choices, checks, limits, budget):
        tried.append(limits)
        found = yield from search(choices, checks, limits, budget)
        return [each._replace(words=each.words[::-1]) for each in found] if len(tried) <= spoiled else found

    monkeypatch.setattr(sentences, "best_sentences", backwards_at_first)
    best = generator.generate(parser.parse("The otter ate an apple.").dmrs())[0]
    assert (len(set(tried)), bool(best.fallback)) == (searches, is_fallback)
    assert (best.text == "The otter ate an apple.") != is_fallback


def test_a_bad_record_stops_nothing_and_workers_change_nothing(hrg):
    first, last = hrg("parse", "--format", "eds-json", stdin="Otters swim.\nShe slept.\n").stdout.splitlines()
    alone, shared = (hrg("generate", "--jobs", jobs, stdin=f'{first}\n{{"nodes": 7}}\n{last}\n') for jobs in (1, 2))
    assert alone.stdout == shared.stdout == "Otters swim.\n\nShe slept.\n"
    assert "graph 2" in alone.stderr


@pytest.mark.parametrize(
    ("word", "wanted"),
    [("hers", {"PERS": "3", "GEND": "f"}), ("ours", {"PERS": "1", "NUM": "pl"}), ("yours", {"PERS": "2"})],
)
def test_a_rare_pronoun_keeps_its_person_both_ways(parser, generator, word, wanted):
    graph = parser.parse(f"That house is {word}.").dmrs()
    [pronoun] = [node for node in graph.nodes if node.predicate == "pron"]
    assert pronoun.properties.items() >= wanted.items()
    assert generator.generate(graph)[0].text == f"That house is {word}."


PLAIN = """It rained. It is snowing. She committed a crime. They blamed him. They robbed the bank. We rely on luck.
The roof was repaired by the builder. Abrams chased Browne. It was Mary who broke the window. He woke up.
Tobo could wash himself. We noticed a lot of cafes. The oxen slept. An onion rotted. A ukulele broke.
The old dog barked. Dogs go. Alice left. Abrams arrived, barked, and was old."""


def test_plain_sentences_come_back_from_their_mrs(parser, generator):
    texts = [text.strip() + "." for text in PLAIN.split(".")[:-1]]
    found = generator.generate_all([parse.mrs() for parse in parser.parse_all(texts)])
    said = [(best.text.replace(",", "").replace("It's", "It is"), best.faults) for [best] in found]
    said = [(text.replace("Mary that", "Mary who"), faults) for text, faults in said]  # A cleft may have either.
    assert said == [(text.replace(",", ""), ()) for text in texts]


@pytest.mark.parametrize("text", ["That the cat bites is obvious.", "It is clear that the dog barked."])
def test_a_tensed_adjective_is_no_adverb(parser, generator, text):
    assert not any("ly" in each.text for each in generator.generate(parser.parse(text).mrs(), 20))


def test_voice_comes_from_icons_and_is_otherwise_active(parser, generator):
    parse = parser.parse("The roof was repaired by the builder.")
    assert generator.generate(parse)[0].text == parse.text
    assert {generator.generate(graph)[0].text for graph in (parse.dmrs(), parse.eds())} == {
        "The builder repaired the roof."
    }


@pytest.mark.parametrize("predicate", ["_zorbed/vbd_u_unknown", "_zorb_v_1"])
@pytest.mark.parametrize(("tense", "wanted"), [("fut", "She will zorb me."), ("pres", "She zorbs me.")])
def test_an_unknown_verb_is_inflected(parser, generator, predicate, tense, wanted):
    graph = parser.parse("She helped me.").dmrs()
    graph[graph.index].predicate, graph[graph.index].properties["TENSE"] = predicate, tense
    best = generator.generate(graph)[0]
    assert (best.text.replace("'ll", " will"), best.fallback) == (wanted, [])


def test_every_rank_says_the_same_words(parser, generator):
    for each in generator.generate(parser.parse("The thief stole a bicycle.").mrs(), 20):
        assert each.text.count('"') % 2 == 0
        assert re.findall(r"\w+", each.text.lower()) == ["the", "thief", "stole", "a", "bicycle"]


def test_a_graph_that_no_sentence_fits_is_marked_with_the_reason(parser, generator):
    graph = parser.parse("She must leave.").dmrs()
    graph[graph.index].properties["TENSE"] = "fut"
    best = generator.generate(graph)[0]
    assert best.fallback
    assert "must lacks the tense" in best.faults[0]


def test_an_mrs_of_erg_1214_generates(generator):
    event = "[ e SF: prop TENSE: past MOOD: indicative PROG: - PERF: - ]"
    text = f"""[ LTOP: h0 INDEX: e2 {event} RELS: <
      [ proper_q_rel LBL: h4 ARG0: x3 [ x PERS: 3 NUM: sg IND: + ] RSTR: h5 BODY: h6 ]
      [ named_rel LBL: h7 CARG: "Tobo" ARG0: x3 ] [ "_sing_v_1_rel" LBL: h9 ARG0: e10 {event} ARG1: x3 ARG2: p11 ]
      [ _or_c_rel LBL: h1 ARG0: e2 L-INDEX: e10 R-INDEX: e12 {event} L-HNDL: h9 R-HNDL: h13 ]
      [ "_dance_v_1_rel" LBL: h13 ARG0: e12 ARG1: x3 ] > HCONS: < h0 qeq h1 h5 qeq h7 > ]"""
    best = generator.generate(text)[0]
    assert (best.text, best.faults) == ("Tobo sang or danced.", ())


def test_a_batch_gives_what_its_graphs_give_alone(parser, generator):
    graphs = [parse.dmrs() for parse in parser.parse_all(["Otters swim.", "The heron that I saw has not eaten."])]
    first, failure, last = generator.generate_all([graphs[0], "{ }", graphs[1]], 3)
    assert isinstance(failure, hrgkit.HrgError)
    for together, graph in zip((first, last), graphs, strict=True):
        assert [(each.text, each.score) for each in together] == [
            (e.text, e.score) for e in generator.generate(graph, 3)
        ]


def _said(parser, generator, text):
    best = generator.generate(parser.parse(text).mrs())[0]
    return best.text.replace("'s ", " is ").replace(",", ""), best.faults


KINDS = {
    "a rare word of a common predicate": [
        "She calls me once a week.",
        "I left my keys somewhere.",
        "We both like tea.",
        "Millions of people watched.",
        "The shop closes on Tuesdays.",
    ],
    "an adverb that has its clause's tense": [
        "She is probably sleeping.",
        "The shop is usually closed.",
        "He is definitely coming.",
    ],
    "a copula after a questioned adjective, or in a gerund": [
        "How old is your brother?",
        "I wonder how tall she is.",
        "He apologized for being rude.",
    ],
    "a plural that English does not say": [
        "It is a three-lane road.",
        "She is head of sales.",
        "Acme is two companies.",
    ],
    "an expletive or a correlative": [
        "It looks like rain.",
        "It is getting dark.",
        "She neither smokes nor drinks.",
        "He not only sings but also dances.",
    ],
    "a complement with no passive, and only the words that its head calls for": [
        "It may rain.",
        "It will likely rain.",
        "He is likely to win.",
    ],
    "the capital of a word for a people": ["The Hungarians won.", "My neighbor is a Buddhist.", "The Welsh team lost."],
}


@pytest.mark.parametrize(("kind", "text"), [(kind, text) for kind, texts in KINDS.items() for text in texts])
def test_each_kind_of_plain_sentence_comes_back_without_a_fault(parser, generator, kind, text):
    assert _said(parser, generator, text) == (text, ()), kind


def test_one_correlative_serves_a_whole_list(parser, generator):
    text, faults = _said(parser, generator, "Neither Tom nor Ann nor Bob called.")
    assert (re.findall(r"\w+", text), faults) == (["Neither", "Tom", "nor", "Ann", "nor", "Bob", "called"], ())
