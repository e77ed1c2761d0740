import pytest

import hrgkit
from hrg.frameworks.banks import SUFFIXED
from hrg.frameworks.naming import UNDERSCORED
from scorers.neural.absorbed import absorbed, learn_absences


def sentences(text, predicate, times):
    return [(set(text.split()), [predicate, "pron"])] * times


ABSENCES = learn_absences(
    sentences("we turn it off", "_turn_v_off", 30)
    + sentences("we take it off", "_take_v_x-off", 30)
    + sentences("we say it", "_say_v_to", 20)
    + sentences("we say it to them", "_say_v_to", 10)
    + sentences("we belong to them", "_belong_v_to", 30),
    UNDERSCORED,
)


@pytest.mark.parametrize("predicate", ["_turn_v_off", "_take_v_x-off", "_fend_v_off", "_cool_v_off-cause"])
def test_a_particle_is_needed_by_seen_and_unseen_verbs(predicate):
    word, absence = absorbed(predicate, ABSENCES, UNDERSCORED)
    assert word == "off"
    assert absence < -4


def test_a_preposition_is_needed_only_by_the_verbs_that_never_do_without_it():
    assert absorbed("_belong_v_to", ABSENCES, UNDERSCORED).word == "to"
    for predicate in ("_say_v_to", "_sing_v_to", "_day_n_off", "_turn_v_1", "pron"):
        assert absorbed(predicate, ABSENCES, UNDERSCORED) is None


def test_a_frame_needs_the_particle_in_its_lemma_but_not_a_word_that_sentences_do_without():
    bank = sentences("put it out", "put-out-09", 10) + sentences("it is bigger", "have-degree-91", 10)
    absences = learn_absences(bank, SUFFIXED)
    assert absorbed("put-out-09", absences, SUFFIXED).word == "out"
    assert absorbed("have-degree-91", absences, SUFFIXED) is None


def test_the_bundled_model_reads_the_sense_off_the_particle():
    parser = hrgkit.Parser.load()
    for text, wanted in [("He gave his books away.", "_give_v_away"), ("They knocked the vase over.", "_knock_v_over")]:
        assert wanted in [edge.label for edge, _ in parser.parse(text).graph.predicates()]
