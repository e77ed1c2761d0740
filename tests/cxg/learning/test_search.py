from collections import Counter
from math import inf
from random import Random

import numpy as np
import pytest

from benchmarks.cxg_learner.planted import Language
from benchmarks.cxg_learner.search import first_fold
from cxg.corpus import Corpus
from cxg.grammar import Grammar, Level
from cxg.learning.paper.sampler import STEPS, Mode, Parameter, SamplerSpace
from cxg.learning.paper.tabu import random_search, search, tabu_search
from cxg.learning.passes import Pass
from cxg.learning.segments import Segments
from cxg.learning.settings import Settings

OFF = Parameter(Mode.OFF, 0)


def walk(values, moves):
    """Search a graph whose edges are `moves[state] = [(what changes, next state)]`, from state 0."""
    return tabu_search(0, lambda state: moves.get(state, []), lambda state, bound: values[state])


def test_the_search_climbs_out_of_a_local_minimum_and_stops_14_turns_after_the_best():
    best, curve = walk([5, 7, 1], {0: [({"a"}, 1)], 1: [({"a"}, 0), ({"b"}, 2)]})
    assert (best, curve) == (2, [5, 7] + [1] * 15)


def test_a_move_is_tabu_for_seven_turns():
    _, curve = walk([5, 7], {0: [({"a"}, 1)], 1: [({"a"}, 0)]})
    assert curve[:10] == [5] + [7] * 8 + [5]


@pytest.mark.parametrize(("tabu_value", "taken"), [(4, 4), (6, 9)])
def test_a_tabu_move_is_taken_only_to_a_new_best(tabu_value, taken):
    _, curve = walk([5, 7, tabu_value, 9], {0: [({"a"}, 1)], 1: [({"a"}, 2), ({"b"}, 3)]})
    assert curve[2] == taken


def test_a_sampler_takes_what_passes_every_and_or_any_or():
    space = SamplerSpace(np.array([[0, 0, 1], [1, 0, 0], [1, 1, 0], [0, 1, 0]], float))
    both, either = Parameter(Mode.AND, STEPS - 1), Parameter(Mode.OR, STEPS - 1)
    samplers = [(OFF, OFF, OFF), (both, OFF, OFF), (both, both, OFF), (both, both, either)]
    assert [space.members(space.select(each)).tolist() for each in samplers] == [[0, 1, 2, 3], [1, 2], [2], [0, 2]]


def test_a_turn_has_the_papers_moves():
    space = SamplerSpace(np.random.default_rng(0).random((50, 30)))
    moves = space.moves((Parameter(Mode.AND, 50),) * 30, Random(0))
    modes = Counter(next(iter(move.values())).mode for move in moves)
    assert (modes[Mode.OFF], modes[Mode.OR]) == (30, 30 * 4)
    assert 30 * 24 < modes[Mode.AND] <= 30 * 25  # A move that changes nothing is dropped.
    assert max(map(len, moves)) == 6


def test_tabu_search_beats_random_search_with_as_many_evaluations():
    segments = Segments.split(Corpus.of(Language(8, 0).sentences(300)), 0)
    step = Pass(Grammar(vocabulary=600), Level.FULL, segments, Settings())
    candidates = first_fold(step)
    space, objective = SamplerSpace(candidates.association), step.objective(candidates, segments.training())
    outcome = search(space, objective, Random(0))
    _, blind = random_search(space, objective, Random(0), objective.evaluations)
    assert objective(outcome.chosen) == min(outcome.curves["direct"]) < min(outcome.curves["indirect"]) < inf
    assert objective(outcome.chosen) < blind


def test_segments_keep_searching_choosing_and_testing_apart():
    segments = Segments.split(Corpus.of(Language(0, 0).sentences(300)), 0)
    sentences = set(segments.corpus)
    held_out, selection, training = map(set, (segments.held_out(), segments.selection(), segments.training()))
    assert len(held_out) + len(selection) + len(training) == len(held_out | selection | training) == len(sentences)
    for fold in range(2):
        one, other = (set(segments.restart(fold, restart)) for restart in range(2))
        counted = set(segments.candidates(fold))
        assert len(one) + len(other) + len(counted) == len(training)
        assert one | other | counted == training == set(segments.half(fold, 0)) | set(segments.half(fold, 1))
        assert set(segments.half(fold, 0)).isdisjoint(segments.half(fold, 1))
    assert len({frozenset(segments.half(fold, restart)) for fold in (0, 1) for restart in (0, 1)}) == 4
    assert set(segments.kept()) == sentences - held_out
