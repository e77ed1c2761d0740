"""The order and the confidences of a model's readings."""

from itertools import islice

import numpy as np
import pytest

from hrg.derivation import interpret
from hrg.parsing.decoder import GraphDecoder
from hrg.parsing.limits import LISTING, WIDER
from hrg.parsing.readings import READING_WEIGHTS, Reading, Readings, odds_of
from hrg.parsing.search import CLASHES
from hrg.traversal import postorder
from hrgkit import Parser

TEXT = "Kim saw the heron with a telescope."


@pytest.fixture(scope="module")
def parser():
    return Parser.load()


def test_both_attachments_come_before_rare_senses(parser):
    def modified(parse):
        nodes = {node.id: node for node in parse.eds().nodes}
        return {nodes[each.edges["ARG1"]].cfrom for each in nodes.values() if each.cfrom == 18 and "ARG1" in each.edges}

    assert set().union(*map(modified, parser.nbest(TEXT, 3))) >= {4, 12}


@pytest.mark.parametrize(
    ("text", "word", "heads"),
    [
        ("The nurse examined the boy with the flashlight.", "with", {"examined", "boy"}),
        ("The child drew the cat on the floor.", "on", {"drew", "cat"}),
        ("Rich men and women bought the tickets.", "Rich", {"men", "and"}),
    ],
)
def test_a_short_sentence_lists_the_attachment_that_its_model_finds_unlikely(parser, text, word, heads):
    def modified(parse):
        words = {node.id: text[node.cfrom : node.cto] for node in parse.eds().nodes}
        return {
            words[node.edges["ARG1"]] for node in parse.eds().nodes if words[node.id] == word and "ARG1" in node.edges
        }

    assert set().union(*map(modified, parser.nbest(text, 3))) >= heads


def test_every_rank_has_its_confidence_and_its_derivations_score(parser):
    text = "Kim saw the heron with a telescope in the park."
    readings = parser.nbest(text, 80)
    assert len({each.format("plain") for each in readings}) == len(readings) == 80
    assert (readings[0], readings[:4]) == (parser.parse(text), parser.nbest(text, 4))
    assert readings[0].confidence < sum(each.confidence for each in readings) <= 1
    for each in readings:
        assert len(each.confidences) == len(each.graph.predicates())
        assert 0 < each.confidence <= min(each.confidences) <= max(each.confidences) <= 1
        assert each.score == pytest.approx(sum(step.score for step in postorder(each.derivation)), abs=1e-2)


def test_only_a_list_of_more_than_five_takes_the_wider_search(parser, monkeypatch):
    searched, widened = [], GraphDecoder.widened

    def watched(decoder, batch, limits=LISTING):
        searched.append(limits)
        return widened(decoder, batch, limits)

    monkeypatch.setattr(GraphDecoder, "widened", watched)
    text = "On the second day of the trip, Kim saw the heron with a telescope near the old mill."
    five, eight = parser.nbest(text, 5), parser.nbest(text, 8)
    assert searched == [LISTING, LISTING, WIDER]
    assert (eight[:5], len({each.format("plain") for each in eight})) == (five, 8)


def test_the_candidates_begin_with_the_enumerators_next_best(parser):
    pipeline = parser.pipeline
    batch = pipeline.encode([pipeline.tokenize(TEXT)])
    [first], [wide] = pipeline.analyses(batch, pipeline.decoder.decode(batch)), pipeline.decoder.widened(batch)
    scores = sorted((each.score for each in Readings(wide, first).candidates()), reverse=True)
    assert scores[:2] == pytest.approx([score for score, _ in islice(wide.ranked(), 1, 3)], abs=1e-3)


def test_fitting_finds_the_weights_that_made_the_data():
    pytest.importorskip("scipy")
    from scorers.training.fitting import reading_weights

    random, wanted = np.random.default_rng(0), np.array(list(READING_WEIGHTS.values())) + 0.5
    lists = []
    for rows in random.standard_normal((1500, 4, len(wanted))):
        odds = np.append(np.exp(rows @ wanted + [1, 0, 0, 0]), 1)
        readings = [Reading((), 0, (), (), tuple(row), set() if at else {"+neg"}) for at, row in enumerate(rows)]
        lists.append((readings, np.eye(5)[random.choice(5, p=odds / odds.sum()), :4]))
    weights = reading_weights(lists)
    assert list(weights.values()) == pytest.approx([*wanted, 1], abs=0.2)
    assert odds_of(readings, weights) == pytest.approx(
        np.exp(rows @ [*weights.values()][:-1] + [weights["+neg"], 0, 0, 0])
    )


def test_a_candidate_differs_from_the_first_as_its_graph_does(parser):
    pipeline = parser.pipeline
    batch = pipeline.encode([tokens := pipeline.tokenize("Old men and women saw her duck near the barn.")])
    [first], [wide] = pipeline.analyses(batch, pipeline.decoder.decode(batch)), pipeline.decoder.widened(batch)
    readings = Readings(wide, first)
    sound = [each for each in readings.candidates() if not wide.search.links[list(each.links), CLASHES].any()]
    assert len(sound) > 30
    for each in sound:
        graph = interpret(wide.derivation(each.links), tokens)
        assert (readings.first - each.removed) | each.added == readings.facts_of(graph)
