import numpy as np
import pytest

import hrgkit
from hrg.arrays import ints
from hrg.errors import ModelError
from hrg.grammar import Grammar, Rule, Settings, Word
from hrg.hypergraph import Edge, Hypergraph
from hrg.scoring import GraphQuery
from hrg.text.tokens import Tokenizer
from scorers.properties.choice import PropertyChooser
from scorers.properties.table import PropertyTable
from scorers.training.examples import Example, GoldPredicate, GoldRole, GoldStep
from scorers.training.properties import learn_properties

RULES = [Rule.of("N", [0], [Word("acme")], [Edge("named", (0,), constant)]) for constant in ("{text}", "Acme")]
GRAMMAR = Grammar(RULES, Settings("N"))
CHOICES = [(("NUM", "sg"),), (("NUM", "pl"),), (("TENSE", "pres"),), (("TENSE", "past"),)]


def clause(subject, number, tense):
    predicates = [GoldPredicate("_x_n_1", 0, 1, f"NUM={number}"), GoldPredicate("_read_v_1", 1, 2, f"TENSE={tense}")]
    return Example(Tokenizer()(f"{subject} read"), [], predicates, [GoldRole(1, "ARG1", 0)], 1, 1)


def name(text, rule=0):
    return Example(Tokenizer()(text), [GoldStep(rule, 0, 1, "")], [GoldPredicate("named", 0, 1, "NUM=sg")], [], 0, 0)


TREEBANK = [clause(f"w{n}", *pair) for n in range(20) for pair in (("sg", "past"), ("pl", "pres"))]


def tense_after(table, number):
    """The network is sure of the subject's number, and leans to the other tense."""
    graph = Hypergraph(2, (Edge("_y_n_1", (0,)), Edge("_read_v_1", (1,)), Edge("ARG1", (1, 0))))
    scores = np.array([[20, 0, 0, 0], [0, 0, 21, 20]] if number == "sg" else [[0, 20, 0, 0], [0, 0, 20, 21]], "f")
    query = GraphQuery(graph, ints([(0, 1), (1, 2), (0, 2)]))
    PropertyChooser(table, GRAMMAR.settings, CHOICES).weigh(Tokenizer()("new read"), query, 1, scores)
    return CHOICES[scores[1].argmax()][0][1]


def test_a_subject_decides_the_tense_of_an_ambiguous_form(tmp_path):
    learn_properties(GRAMMAR, TREEBANK, None).save(tmp_path / "table.npz")
    table = PropertyTable.load(tmp_path / "table.npz")
    assert (tense_after(table, "sg"), tense_after(table, "pl")) == ("past", "pres")


def test_a_few_more_sentences_do_not_undo_an_earlier_table():
    table = learn_properties(GRAMMAR, [name("Acme")] * 2, learn_properties(GRAMMAR, TREEBANK, None))
    assert (tense_after(table, "sg"), table.constant("named", "acme")) == ("past", "Acme")


def test_a_large_treebank_goes_on_from_an_earlier_table():
    table = learn_properties(GRAMMAR, [name("Acme")] * 2000, learn_properties(GRAMMAR, TREEBANK, None))
    assert (tense_after(table, "sg"), tense_after(table, "pl")) == ("past", "pres")


def test_only_a_constant_that_was_seen_to_differ_from_its_word_replaces_one_with_capitals():
    copied = learn_properties(GRAMMAR, [name("Acme")] * 2, None)
    assert [copied.constant("named", word) for word in ("acme", "ACME", "other")] == ["Acme", None, None]
    assert learn_properties(GRAMMAR, [name("Acme"), name("acme", 1)], None).constant("named", "ACME") == "Acme"


def test_a_treebank_without_properties_gives_no_table():
    assert learn_properties(GRAMMAR, [clause("we", "", "")._replace(predicates=[], roles=[])], None) is None


def test_a_damaged_table_is_named(tmp_path):
    np.savez(tmp_path / "table.npz", header=np.zeros(3))
    with pytest.raises(ModelError, match="damaged"):
        PropertyTable.load(tmp_path / "table.npz")


def test_the_bundled_model_follows_the_lexicon():
    parser = hrgkit.Parser.load()

    def predicates(text):
        return {edge.label: edge for edge, _ in parser.parse(text).graph.predicates()}

    assert predicates("i bought a sony")["named"].constant == "Sony"
    assert ("TENSE", "past") in predicates("Every student read a book.")["_read_v_1"].properties
    assert ("TENSE", "pres") in predicates("Where do I put my bag?")["_put_v_1"].properties


@pytest.mark.parametrize(
    ("text", "tense"),
    [
        ("By May the river will have dried up.", "fut"),
        ("Will the bread have risen?", "fut"),
        ("It will not have been painted.", "fut"),
        ("Will has arrived.", "pres"),
    ],
)
def test_the_first_auxiliary_gives_a_perfect_its_tense(text, tense):
    edges = [dict(edge.properties) for edge, _ in hrgkit.Parser.load().parse(text).graph.predicates()]
    assert {each["TENSE"] for each in edges if each.get("PERF") == "+"} == {tense}


def test_a_graph_without_predicates_has_nothing_to_weigh():
    chooser = PropertyChooser(learn_properties(GRAMMAR, TREEBANK, None), GRAMMAR.settings, CHOICES)
    chooser.weigh(Tokenizer()("."), GraphQuery(Hypergraph(0, ()), ints([], 2)), None, scores := np.zeros((0, 4), "f"))
    assert not scores.size


def test_the_table_learns_from_chosen_readings_but_not_from_a_teachers_text():
    def tense(weight):
        contrary = clause("new", "sg", "pres")._replace(is_counted=False, weight=weight)
        return tense_after(learn_properties(GRAMMAR, TREEBANK + [contrary] * 30, None), "sg")

    assert (tense(1), tense(2)) == ("past", "pres")
