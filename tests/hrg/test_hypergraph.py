from collections import Counter
from itertools import permutations

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from hrg.canonical import canonical
from hrg.derivation import Derivation, expand
from hrg.errors import GrammarError
from hrg.grammar import Nonterminal, Rule
from hrg.hypergraph import Edge, Hypergraph
from tests.strategies import derivations, hypergraphs


def renamed(graph, order):
    return Hypergraph(graph.size, tuple(e.moved(order) for e in graph.edges), tuple(order[n] for n in graph.external))


def isomorphic(one, other):
    variants = (renamed(one, order) for order in permutations(range(one.size)))
    wanted = (other.size, other.external, Counter(other.edges))
    return any((each.size, each.external, Counter(each.edges)) == wanted for each in variants)


def fragment_for(data, graph, place):
    return data.draw(hypergraphs(rank=len(graph.edges[place].nodes)))


@given(hypergraphs(), st.data())
def test_replacement_keeps_external_nodes_and_changes_counts(graph, data):
    assume(graph.edges)
    fragment = fragment_for(data, graph, 0)
    result = graph.replace(0, fragment)
    assert result.external == graph.external
    assert result.size == graph.size + fragment.size - fragment.rank
    assert len(result.edges) == len(graph.edges) + len(fragment.edges) - 1


@given(hypergraphs(), st.data())
def test_replacement_is_confluent(graph, data):
    assume(len(graph.edges) > 1)
    first, second = fragment_for(data, graph, 0), fragment_for(data, graph, 1)
    one_way = graph.replace(0, first).replace(len(first.edges), second)
    assert canonical(one_way) == canonical(graph.replace(1, second).replace(0, first))


@given(hypergraphs(), st.data())
def test_replacement_is_associative(graph, data):
    assume(graph.edges)
    middle = fragment_for(data, graph, 0)
    assume(middle.edges)
    inner = fragment_for(data, middle, 0)
    assert canonical(graph.replace(0, middle).replace(0, inner)) == canonical(
        graph.replace(0, middle.replace(0, inner))
    )


def test_a_fragment_of_another_rank_is_refused():
    with pytest.raises(GrammarError, match="rank 0 cannot replace an edge of rank 1"):
        Hypergraph(1, (Edge("X", (0,)),)).replace(0, Hypergraph(0, ()))


@given(hypergraphs(), st.data())
def test_canonical_forms_agree_with_brute_force(graph, data):
    twin = renamed(graph, data.draw(st.permutations(range(graph.size))))
    twin = Hypergraph(twin.size, tuple(data.draw(st.permutations(twin.edges))), twin.external)
    assert canonical(twin) == canonical(graph)
    assert isomorphic(canonical(graph), graph)
    turned = Hypergraph(
        twin.size, (*(e._replace(nodes=e.nodes[::-1]) for e in twin.edges[:1]), *twin.edges[1:]), twin.external
    )
    assert (canonical(turned) == canonical(graph)) == isomorphic(turned, graph)


def test_regular_graphs_that_refinement_cannot_tell_apart():
    def cycles(*rings):
        return Hypergraph(6, tuple(Edge("a", (ring[at - 1], node)) for ring in rings for at, node in enumerate(ring)))

    assert canonical(cycles([0, 1, 2], [3, 4, 5])) != canonical(cycles([0, 1, 2, 3, 4, 5]))
    assert canonical(cycles([0, 1, 2], [3, 4, 5])) == canonical(cycles([5, 1, 3], [0, 4, 2]))


def test_isomorphic_rules_are_equal_but_crossed_arguments_are_not():
    def rule(head, first, second):
        return Rule.of("S", [head], [Nonterminal("V", (first, second))], [Edge("ARG1", (head, 9))])

    assert rule(1, 1, 9) == rule(4, 4, 9) != rule(1, 9, 1)


@given(derivations())
def test_interpretation_is_replacement(derivation):
    def replaced(step):
        graph = step.rule.graph
        for place in reversed(range(len(step.children))):
            graph = graph.replace(place, replaced(step.children[place]))
        return graph

    assert canonical(expand(derivation)[0]) == canonical(replaced(derivation))


def test_a_deep_derivation_does_not_overflow_the_stack():
    step = Derivation(Rule.of("X", [0], [], []))
    link = Rule.of("X", [0], [Nonterminal("X", (1,))], [Edge("next", (0, 1))])
    for _ in range(5000):
        step = Derivation(link, (step,))
    graph, _ = expand(step)
    assert (graph.size, len(graph.components())) == (5001, 1)
