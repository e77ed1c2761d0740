import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.round_trip import shape
from grammar_io.treebanks.erg import CONVENTIONS
from hrg.derivation import interpret
from hrg.errors import ExtractionError
from hrg.extraction.derive import Item, extract
from hrg.extraction.induction import Tally
from hrg.extraction.trees import Tree, condense
from hrg.grammar import Recipe
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph
from hrg.traversal import postorder
from tests.strategies import items


@pytest.mark.parametrize("labels", ["coarse", "fine", "none"])
@pytest.mark.parametrize("style", ["construction", "lexicalized"])
@given(item=items(), trees=st.sampled_from(["gold", "fuzzy"]), seed=st.integers(0, 3))
def test_extracting_then_interpreting_gives_the_graph_back(item, labels, style, trees, seed):
    tokens, derivation = extract(item, Recipe(labels, style, trees, seed), CONVENTIONS)
    assert shape(interpret(derivation, tokens)) == shape(item.graph)


@given(items())
def test_fuzzy_trees_need_only_anchors(item):
    tokens, derivation = extract(attrs.evolve(item, tree=None), Recipe(trees="fuzzy"), CONVENTIONS)
    assert shape(interpret(derivation, tokens)) == shape(item.graph)


def two_words():
    graph = Hypergraph(2, (Edge("otter", (0,)), Edge("doze", (1,)), Edge("ARG1", (1, 0))), (1,))
    subject = Tree("hdn_bnp_c", 0, 6, (Tree("n_pl_olr", 0, 6, (Tree("otter_n1", 0, 6),)),))
    tree = Tree("sb-hd_mc_c", 0, 11, (subject, Tree("doze_v1", 7, 11)))
    return Item("1", "Otters doze", AlignedGraph(graph, ((0, 6), (7, 11), None)), tree)


@pytest.mark.parametrize(("style", "home"), [("construction", (0, 2)), ("lexicalized", (1, 2))])
def test_the_style_decides_which_rule_adds_a_role(style, home):
    _, derivation = extract(two_words(), Recipe(style=style), CONVENTIONS)
    steps = [step for step in postorder(derivation) if any(edge.label == "ARG1" for edge in step.rule.edges)]
    assert [(step.start, step.end) for step in steps] == [home]


@pytest.mark.parametrize(("labels", "name"), [("fine", "hdn_bnp_c+n_pl_olr"), ("coarse", "hdn+n"), ("none", "X")])
def test_unary_chains_are_condensed(labels, name):
    assert condense(two_words().tree, labels, CONVENTIONS.coarse_label).children[0] == Tree(name, 0, 6)


def test_gold_trees_need_a_tree():
    with pytest.raises(ExtractionError, match="no syntax tree"):
        extract(attrs.evolve(two_words(), tree=None), Recipe(), CONVENTIONS)


def italic(word, label, constant=None):
    text = f"⌊/{word}/⌋"
    graph = Hypergraph(1, (Edge(label, (0,), constant),), (0,))
    return Item("1", text, AlignedGraph(graph, ((0, len(text)),)), Tree("n", 0, len(text)))


@pytest.mark.parametrize(
    ("item", "kept"),
    [
        (italic("ovum", "quoted", "⌊/ovum/⌋"), [("quoted", "{text}")]),
        (italic("ovum", "_⌊/ovum/⌋/nn_u_unknown"), [("_ovum/nn_u_unknown", None)]),
        (italic("ovum,", "_ovum,/⌋/nn_u_unknown"), []),
    ],
)
def test_no_rule_gives_plain_text_the_markup_of_the_treebank(item, kept):
    tally = Tally()
    tally.add(item.text, *extract(item, Recipe(), CONVENTIONS), CONVENTIONS)
    assert [(edge.label, edge.constant) for rule, _ in tally.uses for edge in rule.edges] == kept
