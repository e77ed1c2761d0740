"""The checks of English verb groups and marks, on sentences that the coarse grammar would all derive."""

import pytest

from hrg.frameworks import DMRS
from hrg.generation.search.checks import Checks, CheckState
from hrg.generation.search.choices import SentenceChoices
from hrg.generation.search.orthography import Written, with_beginnings, write
from hrg.generation.search.selection import RoleFrame, SelectedWords, learn_selection
from hrg.generation.search.wording import END, NO_NODE
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph, IndividualConstraint
from hrg.scoring import WordChoice
from hrgkit.options import BUNDLED_MODEL
from scorers.realizer.files import RealizerManifest, load_syntax, syntax_file

SYNTAX = load_syntax(syntax_file(BUNDLED_MODEL))
SEE, KIM, DOGS, NEG = range(4)
NODES = {"Kim": KIM, "dogs": DOGS} | dict.fromkeys(["not", "didn't", "hasn't"], NEG)
FORMS = {"see": ["stem", "other"], "sees": ["third"], "saw": ["past"], "seen": ["participle"], "seeing": ["gerund"]}
PASSIVE, FRONTED = ((IndividualConstraint(SEE, relation, DOGS),) for relation in ("topic", "focus"))


def graph(*, icons=(), negation=None, **changed):
    """Kim saw dogs."""
    event = {"type": "e", "SF": "prop", "TENSE": "past", "PERF": "-", "PROG": "-"} | changed
    edges = [
        Edge("_see_v_1", (SEE,), None, tuple(event.items())),
        Edge("named", (KIM,), "Kim", (("type", "x"), ("PERS", "3"), ("NUM", "sg"))),
        Edge("_dog_n_1", (DOGS,), None, (("type", "x"), ("PERS", "3"), ("NUM", "pl"))),
        Edge("ARG1/NEQ", (SEE, KIM)),
        Edge("ARG2/NEQ", (SEE, DOGS)),
    ]
    if negation is not None:
        edges += [Edge("neg", (NEG,), None, tuple(negation.items())), Edge("ARG1/H", (NEG, SEE))]
    return AlignedGraph(Hypergraph(4, tuple(edges), (SEE,)), (None,) * len(edges), SEE, icons)


def faults(given, sentence, needed=(), most=None):
    words = [END, *(WordChoice(SEE if text in FORMS else NODES.get(text, NO_NODE), text) for text in sentence.split())]
    forms = {place: FORMS.get(text) for place, (_, text) in enumerate(words)}
    checks, progress = (
        Checks(SYNTAX, DMRS.clauses(given), SentenceChoices(words, forms, (), (), needed, most or {}, {})),
        CheckState(),
    )
    for place in range(1, len(words)):
        progress = checks.after(progress, place)
    return checks.faults(progress, range(1, len(words)))


@pytest.mark.parametrize(
    ("given", "right", "wrong"),
    [
        (graph(), "Kim saw dogs .", ["Kim sees dogs .", "Kim was seen dogs .", "Kim had seen dogs .", "Kim saw dogs"]),
        (graph(), '" Kim saw dogs . "', ['" Kim saw dogs .', "Kim saw dogs ?", "Kim was saw dogs ."]),
        (graph(TENSE="pres"), "Kim sees dogs .", ["Kim see dogs .", "Kim is seeing dogs ."]),
        (graph(TENSE="fut"), "Kim will see dogs .", ["Kim will saw dogs .", "Kim see dogs ."]),
        (
            graph(PERF="+", PROG="+"),
            "Kim had been seeing dogs .",
            ["Kim has been seeing dogs .", "Kim was seeing dogs ."],
        ),
        (graph(PROG="+"), "Kim was seeing dogs .", ["Kim did be seeing dogs .", "Kim were seeing dogs ."]),
        (
            graph(SF="ques"),
            "did Kim see dogs ?",
            ["does Kim see dogs ?", "did Kim saw dogs ?", "did Kim see dogs .", "Kim saw dogs ?"],
        ),
        (
            graph(icons=PASSIVE),
            "dogs were seen by Kim .",
            ["Kim saw dogs .", "dogs was seen by Kim .", "dogs were seen Kim .", "dogs were seen by by Kim ."],
        ),
        (graph(icons=None), "Kim saw dogs .", ["dogs were seen by Kim .", "dogs saw Kim ."]),
        (graph(icons=FRONTED), "dogs , Kim saw .", ["Kim saw dogs ."]),
        (graph(negation={}), "Kim didn't see dogs .", ["Kim hasn't seen dogs .", "Kim was didn't see dogs ."]),
        (graph(negation={"TENSE": "fut"}), "Kim will not see dogs .", ["Kim did not see dogs ."]),
    ],
)
def test_a_sentence_has_its_graphs_tense_aspect_voice_force_and_order(given, right, wrong):
    assert faults(given, right) == []
    assert [sentence for sentence in wrong if not faults(given, sentence)] == []


def test_a_selected_word_stands_as_often_as_frames_call_for_it():
    def found(sentence):
        return faults(graph(), sentence, ["off"], {"off": 1})

    assert found("Kim saw dogs off .") == found("Kim saw off dogs .") == []
    assert found("Kim saw dogs .") == ["it lacks off"]
    assert found("Kim saw off dogs off .") == ["no predicate selects off"]


def test_an_unseen_verb_selects_as_others_of_its_sense_and_roles_do():
    def frame(verb, roles):
        return RoleFrame((f"v {roles}", "_*_v_of", f"_*_v_of {roles}", f"_{verb}_v_of {roles}"), ("of",))

    seen = [SelectedWords({0: frame(verb, "full")}, {0: ["of"]}, ["of"]) for verb in ("rid", "accuse")] * 20
    selection = learn_selection([*seen, *[SelectedWords({0: frame("accuse", "partial")}, {}, [])] * 20], {"of"})
    assert selection.rates(frame("rob", "full"), {"of"})["of"] > 0.95
    assert selection.rates(frame("rob", "partial"), {"of"}).get("of", 0) < 0.05
    assert selection.bound == ["of"]


def test_the_article_fits_words_that_the_treebank_lacks():
    learned = RealizerManifest.load(BUNDLED_MODEL, DMRS.naming).wording.alternations
    alternations = with_beginnings(learned, SYNTAX.alternations)
    for article, words in [
        ("An", "onion honest heiress hourglass umpire unimportant usher igloo MRI 80-page"),
        ("A", "ukulele unicorn eucalyptus ewe one-off honeycomb urinal utensil yak"),
    ]:
        for word in words.split():
            assert write([Written(0, "a", False), Written(1, word, False)], alternations)[0] == f"{article} {word}"
