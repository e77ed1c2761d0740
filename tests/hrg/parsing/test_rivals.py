from hypothesis import given
from hypothesis import strategies as st

from hrg.frameworks import PLAIN
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph
from hrg.parsing.rivals import Reading, likeliest_first


def reading(score, name, extra):
    """A reading with `extra` predicates that the best lacks. Its name stands for its derivation."""
    edges = tuple(Edge(f"p{node}", (node,)) for node in range(1 + extra))
    return Reading(score, name, AlignedGraph(Hypergraph(len(edges), edges), ((0, 1),) * len(edges)))


BEST = reading(10.0, "best", 0)


def test_a_gap_counts_for_less_where_more_differs():
    rivals = [reading(7.0, "near", 1), reading(6.0, "far", 4), reading(1.0, "poor", 1)]
    assert list(likeliest_first(BEST, rivals, PLAIN)) == [(8.0, "far"), (7.0, "near"), (1.0, "poor")]


@given(st.lists(st.tuples(st.floats(-50, 10), st.integers(0, 20)), max_size=30))
def test_every_rival_comes_once_and_scores_never_rise(pairs):
    rivals = [reading(score, name, extra) for name, (score, extra) in enumerate(sorted(pairs, reverse=True))]
    found = list(likeliest_first(BEST, rivals, PLAIN))
    assert sorted(name for _, name in found) == list(range(len(pairs)))
    scores = [BEST.score] + [score for score, _ in found]
    assert scores == sorted(scores, reverse=True)
