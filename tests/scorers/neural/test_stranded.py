import pytest

import hrgkit
from hrg.frameworks.naming import UNDERSCORED
from scorers.neural.stranded import SentenceWords, learn_strandings


def test_a_word_needs_a_sense_only_if_it_hardly_ever_adds_nothing_without_one():
    sentences = [
        *[SentenceWords(["we", "gave", "up"], ["up"], ["pron", "_give_v_up"])] * 20,
        *[SentenceWords(["talk", "to", "us"], ["to"], ["_talk_v_to", "pron"])] * 20,
        *[SentenceWords(["try", "to", "go"], ["to"], ["_try_v_1", "_go_v_1"])] * 5,
        SentenceWords(["fall", "apart"], ["apart"], ["_fall_v_apart"]),
    ]
    assert learn_strandings(sentences, UNDERSCORED) == {"up": -3.74}


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("They tore down the shed.", "_down_p"),
        ("She dozed off.", "_off_p"),
        ("We titrated the dose up.", "_up_p"),
        ("Did the ice waste away?", "_away_p"),
        ("A driver ran around.", "_run_v_around"),
        ("He jotted down the number.", "_jot_v_down"),
    ],
)
def test_the_bundled_model_loses_no_particle(text, wanted):
    assert any(edge.label.startswith(wanted) for edge, _ in hrgkit.Parser.load().parse(text).graph.predicates())


def test_a_particle_with_its_own_predicate_is_not_absorbed_as_well():
    labels = [edge.label for edge, _ in hrgkit.Parser.load().parse("He wandered off.").graph.predicates()]
    assert sum("_off" in label for label in labels) == 1
