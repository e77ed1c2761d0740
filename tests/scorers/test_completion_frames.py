from collections import Counter

from grammar_io.delphin.additions import Variable
from hrg.frameworks.scopes import Scopes
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph
from scorers.completion.frames import learn_frames, uses

OPEN = (("ARG2", Variable("i")),)


def adjective(name="_good_a_for", degree=None, properties=()):
    """Return the use of an adjective on a noun, perhaps under a predicate of degree."""
    edges = [Edge(name, (0,), None, properties), Edge("_otter_n_1", (1,)), Edge("ARG1/EQ", (0, 1))]
    if degree:
        edges += [Edge(degree, (2,)), Edge("ARG1/EQ", (2, 0))]
    return uses(Scopes(AlignedGraph(Hypergraph(3, tuple(edges), (1,)), (None,) * len(edges))))[0]


def test_an_abstract_modifier_can_close_an_argument_and_a_word_cannot():
    frames = learn_frames(Counter({(adjective(), OPEN): 9, (adjective(degree="superl"), ()): 3}))
    assert frames.frame(adjective(degree="superl")) == ()
    assert frames.frame(adjective(degree="_very_x_deg")) == frames.frame(adjective(degree="more_comp")) == OPEN


def test_properties_can_decide_the_frame():
    past = adjective(properties=(("TENSE", "past"),))
    frames = learn_frames(Counter({(adjective(), OPEN): 9, (past, ()): 2}))
    assert (frames.frame(past), frames.frame(adjective())) == ((), OPEN)


def test_one_use_makes_no_exception():
    frames = learn_frames(Counter({(adjective(), OPEN): 9, (adjective(degree="superl"), ()): 1}))
    assert frames.frame(adjective(degree="superl")) == OPEN


def test_an_unseen_predicate_follows_most_of_its_class_however_frequent_one_is():
    seen = {(adjective(f"_{lemma}_a_for"), OPEN): 1 for lemma in ("apt", "fit")}
    seen |= {(adjective("_bad_a_for", degree), ()): 50 for degree in (None, "superl", "more_comp")}
    assert learn_frames(Counter(seen)).frame(adjective("_ripe_a_for")) == OPEN
