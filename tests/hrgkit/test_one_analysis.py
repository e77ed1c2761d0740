"""A DMRS grammar gives EDS, DMRS and MRS as views of one derivation."""

from collections import Counter

import pytest
from delphin import eds

import hrgkit
from grammar_io.delphin import convert
from hrg.derivation import interpret
from hrg.traversal import postorder

SENTENCES = [
    "Nearly every otter dozed.",
    "The heron that probably left was admired by Tobo.",
    "Yesterday Wenna didn't try to wade and swim.",
    "Damp but cheerful, the otters sleeping there seem to like it.",
    ") ( ] : ; { ~ # |",
]
PLUG_IN = """
import numpy as np
from hrg.scoring import Annotation, PartScores

class Plain:
    def __init__(self, tables):
        self.tables = tables
        assert "BV" in tables.roles and not any("/" in role for role in tables.roles)

    def encode(self, sentences):
        return self

    def rules(self, queries):
        return [np.log(self.tables.weights[query.candidates.values]).astype(np.float32) for query in queries]

    def parts(self, queries):
        answers = []
        for query in queries:
            size = len(query.predicates)
            roles = np.zeros((size, size, len(self.tables.roles)), np.float32)
            roles[..., self.tables.roles.index("BV")] = BONUS
            answers.append(PartScores(np.zeros(size, np.float32), roles))
        return answers

    def annotations(self, queries):
        assert all(edge.label in self.tables.roles for q in queries for edge in q.graph.edges if len(edge.nodes) == 2)
        return [
            Annotation(constants={n: e.label for n, e in enumerate(q.graph.edges) if len(e.nodes) == 1})
            for q in queries
        ]
"""


@pytest.fixture(scope="module")
def parser():
    return hrgkit.Parser.load(device="cpu")


def bag(graph):
    name = {edge.nodes[0]: (edge.label, span) for edge, span in graph.predicates()}
    roles = [(edge.label, *(name[node] for node in edge.nodes)) for edge in graph.roles()]
    return Counter([*name.values(), *roles, ("top", name.get(graph.top))])


def test_every_format_is_the_same_whatever_the_graph_option(parser):
    other = hrgkit.Parser.load(graph="dmrs", device="cpu")
    for first, second in zip(parser.parse_all(SENTENCES), other.parse_all(SENTENCES), strict=True):
        assert (first.kind, second.kind) == ("eds", "dmrs")
        for name in ("eds", "eds-json", "simpledmrs", "simplemrs", "tree"):
            assert first.format(name) == second.format(name)


def test_the_eds_is_pydelphins_of_the_mrs(parser):
    for parse in parser.parse_all(SENTENCES[:-1]):
        assert bag(parse.graph) == bag(convert.from_structure(eds.from_mrs(parse.mrs())))


def test_the_grammar_and_derivation_have_the_roles_of_eds(parser):
    parse = parser.parse(SENTENCES[0])
    assert parser.grammar.settings.graph == hrgkit.load_grammar("english").settings.graph == "eds"
    assert bag(interpret(parse.derivation, parse.tokens)) == bag(parse.graph)
    assert {edge.label for edge in parse.graph.roles()} == {"ARG1", "BV"}
    numbers = parser.pipeline.tables.production_rules.row(int(parser.pipeline.tables.production_weights.argmax()))
    for number in numbers.tolist():
        own, viewed = parser.pipeline.tables.grammar.rules[number], parser.grammar.rules[number]
        assert (viewed.label, viewed.symbols, viewed.weight) == (own.label, own.symbols, own.weight)
    assert [step.span(parse.tokens) for step in postorder(parse.derivation)] == [
        step.span(parse.tokens) for step in postorder(parse.source.derivation)
    ]


def test_a_plug_in_sees_and_scores_the_roles_of_eds(tmp_path):
    scores = []
    for bonus in (0, 2):
        (tmp_path / "plain.py").write_text(f"BONUS = {bonus}\n{PLUG_IN}")
        parse = hrgkit.Parser.load(scorer=f"{tmp_path / 'plain.py'}:Plain", device="cpu").parse("The dog left.")
        assert all(edge.constant == edge.label for edge, _ in parse.graph.predicates())
        scores.append(parse.score)
    assert scores[1] - scores[0] == pytest.approx(2, abs=1e-3)
