"""The chart for a sentence with its graph, against the exhaustive parser of pairs."""

from random import Random

import pytest

from grammar_io.shrg import reader
from hrg.canonical import canonical
from hrg.compiled.tables import compile_grammar
from hrg.derivation import expand, interpret
from hrg.errors import NoParseError
from hrg.forest.kbest import best_derivations
from hrg.forest.packed import Budget
from hrg.generation.graph_parsing.graph_parser import GraphParser
from hrg.generation.realization import realize
from hrg.generation.sampling import Sampler
from hrg.generation.search.aligned import CHART_LIMITS, AlignedChart, IndexedGraph
from hrg.generation.search.orthography import Written
from hrg.generation.search.rule_index import RuleIndex
from hrg.morphology import Morphology
from hrg.traversal import postorder

NOUNS = ("otter", "heron", "kettle", "pond", "reed", "moss")
GRAMMAR = reader.loads(
    """
Root(e) -> S(e)
S(e) -> NP(x) VP(e) { ARG1(e, x) } @ 3
S(e) -> NP(x) Control(e, f) { ARG1(e, x) ARG1(f, x) }
Control(e, f) -> Hope(e) VP(f) { ARG2(e, f) }
VP(e) -> V(e) NP(x) { ARG2(e, x) } @ 3
VP(e) -> Aux VP(e)
VP(e) -> VP(e) Aux @ 0.3
NP(x) -> D(q) N(x) { BV(q, x) } @ 2
NP(x) -> A(a) N(x) { ARG1(a, x) udef(q) BV(q, x) }
NP(x) -> NP(x) NP(y) { appos(c) ARG1(c, x) ARG2(c, y) } @ 0.7
NP(x) -> N(y) N(z) { and(x) ARG1(x, y) ARG2(x, z) udef(p) BV(p, y) udef(q) BV(q, z) }
N(x) -> N(y) N(x) { compound(c) ARG1(c, x) ARG2(c, y) udef(q) BV(q, y) } @ 2
N(x) -> N(x) A(a) { ARG1(a, x) }
N(x) -> A(a) N(x) { ARG1(a, x) }
Aux -> "will"
Hope(e) -> "hope" { hope(e) }
V(e) -> "see" { see(e) }
VP(e) -> "doze" { doze(e) } @ 2
D(q) -> "the" { the(q) }
D(q) -> "some" { some(q) }
A(a) -> "tiny" { tiny(a) }
A(a) -> "old" { old(a) }
"""
    + "".join(f'N(x) -> "{n}" {{ {n}(x) }}\nNP(x) -> "{n}" {{ {n}(x) udef(q) BV(q, x) }} @ 0.3\n' for n in NOUNS)
)


def cases(count):
    """Yield sampled graphs whose words all differ, with their own sentence and with changed orders of it."""
    sampler, random = Sampler(GRAMMAR, 18), Random(0)
    while count:
        _, tokens, derivation = realize(sampler.draw(random, Budget()))
        texts, graph = [token.text for token in tokens], interpret(derivation, tokens)
        if len(set(texts)) == len(texts):
            nodes, count = {edge.label: edge.nodes[0] for edge, _ in graph.predicates()}, count - 1
            words = [Written(nodes.get(text, -1), text, False) for text in texts]
            for _ in range(4):
                yield graph, list(words)
                words.insert(random.randrange(len(words)), words.pop(random.randrange(len(words))))


def test_the_chart_finds_the_best_derivation_of_just_the_pairs_that_have_one():
    index, oracle = RuleIndex(compile_grammar(GRAMMAR), Morphology(), None), GraphParser(GRAMMAR, pairs=True)
    scores, outcomes = dict(zip(GRAMMAR.rules, GRAMMAR.log_probabilities, strict=True)), []
    for graph, words in cases(40):
        spans = {(place, place + 1): word.text for place, word in enumerate(words)}
        try:
            [(wanted, _)] = best_derivations(oracle.parse(graph.hypergraph, Budget(), spans), 1)
        except NoParseError:
            wanted = None
        chart = AlignedChart(IndexedGraph(index, graph), words)
        derived = chart.derive(CHART_LIMITS[-1:])
        assert (derived and sum(scores[step.rule] for step in postorder(derived.derivation))) == pytest.approx(wanted)
        derivation = (derived or chart.pieced()).derivation
        assert realize(derivation)[0] == " ".join(word.text for word in words)
        assert canonical(expand(derivation)[0]) == canonical(graph.hypergraph)
        outcomes.append(derived is None)
    assert 40 < sum(outcomes) < 120
