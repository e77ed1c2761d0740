"""What the ERG's graphs tell the generator about a clause's subject."""

import pytest

from hrg.frameworks import DMRS
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph


def clause(predicate, tense, *, has_subject=True):
    edges = [Edge(predicate, (0,), None, (("type", "e"), ("SF", "prop"), ("TENSE", tense)))]
    if has_subject:
        edges += [Edge("pron", (1,), None, (("type", "x"), ("PERS", "3"))), Edge("ARG1/NEQ", (0, 1))]
    return DMRS.clauses(AlignedGraph(Hypergraph(1 + has_subject, tuple(edges), (0,)), (None,) * len(edges), 0, ()))


@pytest.mark.parametrize("predicate", ["_sleep_v_1", "_clever_a_1", "_in_p_loc"])
def test_a_pronoun_has_the_subjects_case_only_in_a_finite_clause(predicate):
    assert clause(predicate, "past").cases == {1: "subject"}
    assert clause(predicate, "untensed").cases == {}


@pytest.mark.parametrize("has_subject", [True, False])
def test_the_network_is_shown_which_clause_needs_an_expletive(has_subject):
    found = clause("_rain_v_1", "past", has_subject=has_subject)
    is_shown = ("subject", "expletive") in found.graph.hypergraph.edges[0].properties
    assert (found.expletives, is_shown) == ((0, False) if has_subject else (1, True))
