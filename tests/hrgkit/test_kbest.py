"""k-best parsing, with the count scorer and through the scorer protocol."""

import json
import math

import attrs
import numpy as np
import pytest

from grammar_io.lines import Line
from grammar_io.shrg import reader
from hrg.arrays import ints
from hrg.compiled.tables import compile_grammar
from hrg.errors import LimitError, NoParseError, UsageError
from hrg.parsing.limits import SearchLimits
from hrg.parsing.pipeline import Pipeline
from hrg.scoring import PartScores, SyntaxScores
from hrgkit import Parser, ParserOptions
from hrgkit.streams.parse_worker import ParseWorker
from hrgkit.streams.records import LineOptions

BINARY = 'S(x) -> S(x) S(y) { r(x, y) }\nS(x) -> "a" { p(x) }\nS(x) -> "a" { q(x) }'


def stacked(phrases):
    return "The girls see the boys" + " in the parks" * phrases + "."


def catalan(n):
    return math.comb(2 * n, n) // (n + 1)


def test_stacked_phrases_have_a_catalan_number_of_readings():
    parser = Parser.load("fragment.shrg")
    ranking = parser.kbest(stacked(12), 300)
    assert (ranking.derivations, len(ranking), ranking.pruned) == (catalan(13), 300, False)
    assert len({parse.format("tree") for parse in ranking}) == 300
    scores = [parse.score for parse in ranking]
    assert scores == sorted(scores, reverse=True)
    assert ranking[0].graph == parser.parse(stacked(12)).graph


def test_counts_are_exact_past_floating_point():
    assert Parser.load(reader.loads(BINARY)).kbest("a " * 40, 1).derivations == catalan(39) * 2**40


def test_a_unary_cycle_gives_infinitely_many_derivations():
    ranking = Parser.load(reader.loads('S -> A\nA -> S\nA -> "a" @ 3')).kbest("a", 3)
    assert ranking.derivations == math.inf
    assert [parse.format("tree").count("S") for parse in ranking] == [1, 2, 3]
    assert [parse.score for parse in ranking] == pytest.approx([math.log(3 / 4 / 4**n) for n in range(3)])


def test_failures_are_those_of_plain_parsing_or_the_budget():
    parser = Parser.load("fragment.shrg")
    with pytest.raises(NoParseError, match="unknown word 'zorbs'"):
        parser.kbest("zorbs sleep", 2)
    with pytest.raises(LimitError, match="budget of 50 steps"):
        parser.kbest(stacked(5), 2, budget=50)
    with pytest.raises(UsageError, match="from 1 to"):
        parser.kbest("cats sleep", 0)


def test_a_sentence_that_needs_fallback_has_its_one_parse():
    ranking = Parser.load(reader.loads('%fallback on\nS(x) -> A(x) "b"\nA(x) -> "a" { p(x) }')).kbest("a a", 5)
    assert (len(ranking), ranking.derivations, ranking.pruned) == (1, 1, True)
    assert ranking[0].fallback


@attrs.frozen
class Picky:
    """Allows only left-branching trees, and likes the predicate q."""

    length: int = 0

    def encode(self, sentences):
        return Picky(len(sentences[0].tokens))

    def syntax(self):
        spans = ints([(0, end) for end in range(2, self.length + 1)], 2)
        return [SyntaxScores(spans=spans, labels=np.full((len(spans), 1), -0.5, np.float32), width=4)]

    def rules(self, queries):
        return [np.zeros(len(query.candidates.values), np.float32) for query in queries]

    def parts(self, queries):
        liked = [np.array([name == "q" for name in query.predicates], np.float32) for query in queries]
        return [PartScores(each, np.zeros((len(each), len(each), 1), np.float32)) for each in liked]


def test_the_scorer_prunes_the_forest_and_its_parts_count():
    scorer = Picky()
    ranking = Parser(Pipeline(compile_grammar(reader.loads(BINARY)), scorer, scorer, "beam")).kbest("a a a", 20)
    assert (ranking.derivations, ranking.pruned) == (8, True)
    assert {parse.format("tree") for parse in ranking} == {"(S (S (S a) (S a)) (S a))"}
    assert [parse.score for parse in ranking] == pytest.approx([2, 1, 1, 1, 0, 0, 0, -1])
    assert [parse.format("plain").count("q") - 1 for parse in ranking] == [2, 1, 1, 1, 0, 0, 0, -1]


def test_records_carry_rank_score_and_count():
    worker = ParseWorker(ParserOptions("fragment.shrg"), LineOptions("eds-json", ids=True, kbest=3), None)
    many, none, one = worker(
        [Line("in", n, text) for n, text in enumerate([f"a\t{stacked(2)}", "b\tthe", "c\tcats go"], 1)]
    )
    records = list(map(json.loads, many.text.splitlines()))
    assert [(each["id"], each["rank"], each["derivations"]) for each in records] == [
        ("a", 1, 5),
        ("a", 2, 5),
        ("a", 3, 5),
    ]
    assert records[0]["score"] >= records[1]["score"] > records[2]["score"]
    assert many.note.startswith("in:1: 5 derivations; scores ")
    assert (none.text, none.problem[:5]) == ("null", "in:2:")
    assert json.loads(one.text)["derivations"] == 1


def test_readings_leave_out_derivations_that_mean_the_same():
    parser = Parser.load(reader.loads('S(x) -> S(x) S(x)\nS(x) -> "a" { p(x) } @ 2\nS(x) -> "a" { q(x) }'))
    readings = parser.nbest("a a a", 10)
    assert parser.kbest("a a a", 1).derivations == 16
    assert [sum(edge.label == "q" for edge in each.graph.hypergraph.edges) for each in readings] == [0, 1, 2, 3]
    assert readings[0] == parser.parse("a a a")
    assert parser.nbest(["a", "a", "a"], 2) == readings[:2]
    with pytest.raises(UsageError, match="from 1 to"):
        parser.nbest("a", 0)
    with pytest.raises(LimitError, match="budget"):
        parser.nbest("a " * 9, 2, budget=20)


def test_readings_are_records_with_ranks_and_a_failure_keeps_its_place():
    worker = ParseWorker(ParserOptions("fragment.shrg"), LineOptions("eds-json", nbest=9), None)
    many, none, one = worker([Line("in", n, text) for n, text in enumerate([stacked(2), "the", "cats go"], 1)])
    assert [json.loads(line)["rank"] for line in many.text.splitlines()] == [1, 2, 3, 4, 5]
    assert (none.text, none.problem[:5], one.records) == ("null", "in:2:", 1)


def test_an_extracted_grammar_lists_its_plain_parse_first(extracted):
    parser = Parser.load(extracted)
    for text in ("The tiny otter admires Ilka.", "Every zorb dozes."):
        ranking = parser.kbest(text, 6)
        assert ranking.pruned
        assert ranking[0] == parser.parse(text)
        assert len({parse.format("derivation") for parse in ranking}) == len(ranking) == min(6, ranking.derivations)


def test_pruning_keeps_the_best_trees(monkeypatch):
    grammar = reader.loads(
        "%extracted\n" + BINARY + '\nS(x) -> S(x) "a" { s(x) } @ 0.3\nS(x) -> "a" S(x) { t(x) } @ 0.7'
    )
    whole = Parser.load(grammar).kbest("a " * 9, 20)
    monkeypatch.setattr("hrg.parsing.decoder.BY_RULES", SearchLimits(tree_margin=30, steps=7))
    cut = Parser.load(grammar).kbest("a " * 9, 20)
    assert 20 < cut.derivations < whole.derivations
    assert cut[1].score == pytest.approx(whole[1].score)
    assert all(kept.score <= best.score + 1e-6 for kept, best in zip(cut, whole, strict=True))


def test_words_that_the_tokenizer_would_join_stay_words():
    assert Parser.load("boys.shrg").parse("Some boys want to go . . .").format("tree").endswith(" .) .) .)")
    fractions = Parser.load(reader.loads('S -> N N\nS -> "3 1/4"\nN -> "3"\nN -> "1/2"'))
    assert [token[1:3] for text in ("3 1/2", "3 1/4") for token in fractions.parse(text).tokens] == [
        (0, 1),
        (2, 5),
        (0, 5),
    ]


def test_past_the_budget_a_page_still_has_the_parse():
    pytest.importorskip("pygraphviz")
    options = LineOptions("tree", budget=5, page=True)
    [answer] = ParseWorker(ParserOptions("fragment.shrg"), options, None)([Line("in", 1, stacked(1))])
    assert (answer.problem, answer.text[:5]) == (None, "(Root")
    assert "no forest" in answer.sections[0].note
