"""Learning alignments, trees and labels from sentences and graphs."""

from functools import cache
from random import Random

import pytest

from grammar_io import graphs
from grammar_io.treebanks.preparation import conventions_for, prepared
from hrg.canonical import canonical
from hrg.derivation import expand
from hrg.extraction import derive
from hrg.extraction.learned import HIGHEST_RANK
from hrg.extraction.learned.brackets import best_tree
from hrg.extraction.learned.layout import BankSentence, Layout
from hrg.grammar import Recipe
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph
from hrg.text.tokens import join
from hrg.traversal import postorder
from tests import toy_bank

PAIRS = toy_bank.pairs(120)


def derivations(pairs, kind="amr", **options):
    notes = []
    records, recipe, _ = prepared(pairs, kind, Recipe(**options), notes.append)
    return [derive.extract(each.items([kind])[0], recipe, conventions_for(kind)) for each in records], notes


def plain(graph):
    return canonical(Hypergraph(graph.size, tuple(Edge(*edge[:3]) for edge in graph.edges), graph.external))


def is_whole(found, written):
    return plain(expand(found[1], found[0])[0]) == plain(graphs.loads(written)[0].graph.hypergraph)


def boxed(text, graph):
    """Put each node in a box, and those of a negated sentence's verb in one of their own."""
    nodes = [word[1:] for word in graph.split() if word.startswith("(") and word != "(v"]
    members = "".join(f" :member {node}" for node in nodes)
    if "never" in text:
        return text, f"(b / box :NOT (c / box :member {graph.replace(' :polarity -', '')}){members})"
    return text, f"(b / box :member {graph}{members})"


@pytest.mark.parametrize("options", [{}, {"labels": "none"}, {"style": "lexicalized"}, {"trees": "fuzzy"}], ids=str)
def test_each_derivation_gives_its_graph_back(options):
    found, _ = derivations(PAIRS[:40], **options)
    assert all(is_whole(each, graph) for each, (_, graph) in zip(found, PAIRS, strict=False))


def test_words_get_their_predicates_and_attributes_whether_alike_or_not():
    said = {
        (join(tokens[step.start : step.end]), tuple(edge.label for edge in step.rule.edges))
        for tokens, derivation in derivations(PAIRS)[0]
        for step in postorder(derivation)
        if not step.children
    }
    wanted = {("the", ("definite",)), ("never", ("polarity",)), ("a", ()), ("near", ()), (".", ())}
    wanted |= {(word, (label,)) for word, label in toy_bank.VERBS.items()}
    wanted |= {(noun, (noun,)) for noun in toy_bank.NOUNS} | {(name, ("name", "person")) for name in toy_bank.NAMES}
    assert said == wanted


def test_a_scope_goes_with_a_phrase_and_ranks_stay_low():
    pairs = [boxed(*each) for each in PAIRS]
    found, notes = derivations(pairs)
    assert "box may go with a phrase" in notes[0]
    assert all(is_whole(each, graph) for each, (_, graph) in zip(found, pairs, strict=True))
    assert {tuple(edge.label for edge in derivation.rule.edges) for _, derivation in found} == {("box",)}
    assert max(step.rule.rank for _, derivation in found for step in postorder(derivation)) <= 3


def test_given_alignments_are_kept():
    [(tokens, derivation)], _ = derivations([("x y", "# ::tok x y\n(a / x~e.1 :mod (b / y~e.0))")])
    leaves = [step for step in postorder(derivation) if not step.children]
    assert [(tokens[step.start].text, step.rule.edges[0].label) for step in leaves] == [("x", "y"), ("y", "x")]


def on_words(size, roles):
    edges = (*(Edge(f"w{node}", (node,)) for node in range(size)), *(Edge("r", ends) for ends in roles))
    spans = (*((2 * node, 2 * node + 1) for node in range(size)), *[None] * len(roles))
    return " ".join("w" * size), AlignedGraph(Hypergraph(size, edges, (0,)), spans)


def test_roles_that_force_a_high_rank_are_dropped_and_counted():
    size = 2 * HIGHEST_RANK + 1
    [(tokens, derivation)], notes = derivations(
        [on_words(size, [(a, b) for b in range(size) for a in range(b)])], "mrp"
    )
    graph = expand(derivation, tokens)[0]
    assert max(step.rule.rank for step in postorder(derivation)) <= HIGHEST_RANK
    assert len(graph.components()) == 1
    assert notes[-1].startswith(f"dropped {size * (size + 1) // 2 - len(graph.edges)} roles")


@pytest.mark.parametrize("seed", range(10))
def test_the_tree_has_the_least_sum_of_squared_ranks(seed):
    random, size = Random(seed), 7
    roles = [tuple(random.sample(range(size), 2)) for _ in range(8)]
    text, graph = on_words(size, roles)

    def cost(start, end):
        inside = range(start, end)
        cut = {node for ends in roles if sum(each in inside for each in ends) == 1 for node in ends}
        return len((cut | {0}).intersection(inside)) ** 2

    @cache
    def least(start, end):
        splits = range(start + 1, end)
        return cost(start, end) + min(least(start, at) + least(at, end) for at in splits) if splits else 0

    layout = Layout(BankSentence(text, graph.spans[:size], graph, {node: node for node in range(size)}, ()))
    assert sum(cost(start, end) for start, split, end in best_tree(layout) if split >= 0) == least(0, size)


def test_a_number_is_said_by_its_own_word_and_not_by_the_noun_beside_it():
    numbers = enumerate(["two", "three", "four", "five", "six", "seven", "eight", "nine"], 2)
    pairs = [
        (f"{word} {noun} swam .", f"(s / swim-01 :ARG0 (n / {noun} :quant {number}))")
        for number, word in numbers
        for noun in Random(number).sample(toy_bank.NOUNS, 3)
    ]
    said = {
        join(tokens[step.start : step.end])
        for tokens, derivation in derivations(PAIRS + pairs)[0]
        for step in postorder(derivation)
        if any(edge.label == "quant" for edge in step.rule.edges)
    }
    assert said == {text.split()[0] for text, _ in pairs}


def test_one_word_may_say_an_attribute_and_a_modifier():
    pairs = [(text, graph.replace(":polarity -", ":polarity - :time (e0 / ever)")) for text, graph in PAIRS[:20]]
    pairs += [(text.replace("never", "not"), graph) for text, graph in PAIRS[20:]]
    said = {
        frozenset(edge.label for edge in step.rule.edges if len(edge.nodes) == 1)
        for tokens, derivation in derivations(pairs)[0]
        for step in postorder(derivation)
        if join(tokens[step.start : step.end]) == "never"
    }
    assert said == {frozenset({"polarity", "ever"})}
