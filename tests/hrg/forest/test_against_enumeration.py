"""Forests of strings, graphs and pairs hold exactly the derivations that brute force finds."""

import math
from collections import defaultdict
from contextlib import nullcontext
from functools import cache
from itertools import pairwise, product

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from grammar_io.shrg import reader
from hrg.canonical import canonical
from hrg.derivation import Derivation, expand
from hrg.errors import NoParseError
from hrg.forest.em import improve
from hrg.forest.kbest import best_derivations
from hrg.forest.semirings import TOTAL, count, inside
from hrg.generation.realization import realize, string_name
from hrg.grammar import Grammar, Label, Nonterminal, Rule, Settings, Word, log_probabilities
from hrg.hypergraph import Edge, Hypergraph
from hrg.traversal import postorder
from hrgkit.workbench.forests import Forests

LABELS = [Label("S", 1), Label("A", 2), Label("B", 0)]
LIMIT = 4
"""Words, or edges, in the inputs that are enumerated."""


@st.composite
def rules(draw, label, children, *, words, edges):
    nodes = st.integers(0, label.rank + 1)
    symbols = [Nonterminal(name, draw(st.tuples(*[nodes] * rank))) for name, rank in draw(children)]
    symbols += map(
        Word, draw(st.lists(st.sampled_from("uv"), min_size=words if len(symbols) < 2 else 0, max_size=words))
    )
    edge = st.tuples(st.sampled_from("ab"), st.lists(nodes, max_size=3).map(tuple)).map(lambda pair: Edge(*pair))
    added = draw(st.lists(edge, min_size=edges if len(symbols) < 2 + words else 0, max_size=2))
    return Rule.of(label.name, range(label.rank), draw(st.permutations(symbols)), added, draw(st.integers(1, 4)))


@st.composite
def grammars(draw, *, words, edges):
    """Bodies may be disconnected, leave nodes untouched, or have a node twice. Every derivation is of finite size."""
    phrasal = st.lists(st.sampled_from(LABELS), min_size=1, max_size=3)
    made = [draw(rules(label, st.just([]), words=words, edges=edges)) for label in LABELS]
    for label in [LABELS[0], *draw(st.lists(st.sampled_from(LABELS), min_size=1, max_size=4))]:
        made.append(draw(rules(label, phrasal, words=words, edges=edges)))
    return Grammar(tuple(dict.fromkeys(made)), Settings("S"))


def enumerate_derivations(grammar, cost):
    """Return every derivation of S whose rules cost at most LIMIT, with its score. A leaf costs at least 1."""
    scores = log_probabilities([rule.label for rule in grammar.rules], [rule.weight for rule in grammar.rules])

    @cache
    def costing(label, total):
        found = []
        for rule, score in zip(grammar.rules, scores, strict=True):
            for shares in product(range(1, total + 1), repeat=len(rule.nonterminals)) if rule.label == label else ():
                if sum(shares) + cost(rule) == total:
                    for below in product(*map(costing, [child.label for child in rule.nonterminals], shares)):
                        found.append((score + sum(s for s, _ in below), Derivation(rule, tuple(d for _, d in below))))
        return found

    return [pair for total in range(1, LIMIT + 1) for pair in costing(LABELS[0], total)]


def graph_of(derivation):
    """Nodes without edges do not show."""
    graph = expand(derivation)[0]
    kept = sorted({*graph.external, *(node for edge in graph.edges for node in edge.nodes)})
    number = {node: place for place, node in enumerate(kept)}
    return canonical(Hypergraph(len(kept), tuple(edge.moved(number) for edge in graph.edges), graph.external))


def text_of(derivation):
    return realize(derivation)[0]


def grouped(derivations, key, most=6):
    groups = defaultdict(list)
    for score, derivation in derivations:
        groups[key(derivation)].append((score, derivation))
    return sorted(groups.items(), key=lambda group: -len(group[1]))[:most]


def shape(derivation):
    return tuple(step.rule for step in postorder(derivation))


def assert_holds_exactly(forest, expected):
    assert count(forest) == len(expected)
    ranked = best_derivations(forest, len(expected) + 3)
    assert {shape(each) for _, each in ranked} == {shape(each) for _, each in expected}
    scores = sorted((score for score, _ in expected), reverse=True)
    assert [score for score, _ in ranked] == pytest.approx(scores, abs=1e-5)
    assert [score for score, _ in best_derivations(forest, 3)] == pytest.approx(scores[:3], abs=1e-5)
    total = inside(forest, TOTAL)[forest.root] - math.log(forest.copies)
    assert total == pytest.approx(math.log(sum(map(math.exp, scores))), abs=1e-5)


def word_count(rule):
    return len(rule.symbols) - len(rule.nonterminals)


def edge_count(rule):
    return len(rule.edges)


@given(grammars(words=1, edges=0))
def test_strings(grammar):
    forests = Forests(grammar)
    for text, expected in grouped(enumerate_derivations(grammar, word_count), text_of):
        assert_holds_exactly(forests.of_string(text), expected)


@given(grammars(words=0, edges=1))
@example(reader.loads("S(a) -> S(a) S(a)\nS(a) -> { e(a, b) }\nS(a) -> { e(a, b) e(a, c) }"))
@example(reader.loads("S(a) -> B B\nB -> B B\nB -> { e(a, b) }\nB -> { e(a, b) e(b, a) }"))
def test_graphs(grammar):
    forests = Forests(grammar)
    for graph, expected in grouped(enumerate_derivations(grammar, edge_count), graph_of):
        assert_holds_exactly(forests.of_graph(graph), expected)


@given(grammars(words=0, edges=1), st.data())
def test_a_changed_graph_is_accepted_only_if_it_is_in_the_language(grammar, data):
    language = list(dict.fromkeys(graph_of(each) for _, each in enumerate_derivations(grammar, edge_count)))
    graph = data.draw(st.sampled_from(language))
    new_node = data.draw(st.tuples(*[st.integers(0, graph.size - 1)] * graph.size))
    edges = (graph.edges[0].moved(new_node), *graph.edges[1:])
    changed = graph_of(Derivation(Rule.of("S", [0], [], edges)))
    with nullcontext() if changed in language else pytest.raises(NoParseError):
        Forests(grammar).of_graph(changed)


@given(grammars(words=1, edges=0))
def test_pairs(grammar):
    forests = Forests(grammar)
    derivations = enumerate_derivations(grammar, word_count)
    for (text, graph), expected in grouped(derivations, lambda each: (text_of(each), graph_of(each))):
        assert_holds_exactly(forests.of_pair(text, graph), expected)


@given(grammars(words=1, edges=1))
def test_the_strings_of_a_graph_are_listed_once_each_by_their_best_score(grammar):
    forests = Forests(grammar)
    for graph, expected in grouped(enumerate_derivations(grammar, edge_count), graph_of, 3):
        best = {text_of(each): score for score, each in sorted(expected, key=lambda pair: pair[0])}
        ranked = best_derivations(forests.of_graph(graph), len(best) + 1, string_name)
        assert len(ranked) == len(best)
        assert {text_of(each): score for score, each in ranked} == pytest.approx(best)


@given(grammars(words=1, edges=0), st.sampled_from(["string", "graph", "pair"]))
@settings(max_examples=30)
def test_em_never_lowers_the_likelihood(grammar, data):
    """Rules may add no edge, so the forests of graphs may have cycles."""
    maker = Forests(grammar)
    samples = [each for _, each in enumerate_derivations(grammar, word_count) if len(graph_of(each).edges) < 5][-3:]
    assume(samples)
    parse = {
        "string": lambda each: maker.of_string(text_of(each)),
        "graph": lambda each: maker.of_graph(graph_of(each)),
        "pair": lambda each: maker.of_pair(text_of(each), graph_of(each)),
    }
    forests, weights, likelihoods = list(map(parse[data], samples)), [rule.weight for rule in grammar.rules], []
    for _ in range(4):
        likelihood, weights = improve(grammar.rules, weights, forests)
        likelihoods.append(likelihood)
    assert all(after >= before - 1e-6 for before, after in pairwise(likelihoods))
    assert likelihoods[-1] <= 1e-9


@given(grammars(words=1, edges=0))
@settings(max_examples=20)
def test_an_em_step_gives_the_expected_relative_frequencies(grammar):
    [(text, expected)] = grouped(enumerate_derivations(grammar, word_count), text_of, 1)
    counts, totals = defaultdict(float), defaultdict(float)
    for score, derivation in expected:
        for rule in shape(derivation):
            counts[rule] += math.exp(score)
            totals[rule.label] += math.exp(score)
    _, weights = improve(grammar.rules, [rule.weight for rule in grammar.rules], [Forests(grammar).of_string(text)])
    for rule, weight in zip(grammar.rules, weights, strict=True):
        assert rule.label not in totals or weight == pytest.approx(counts[rule] / totals[rule.label])
