import pytest

from grammar_io.shrg import reader
from hrg.compiled.tables import compile_grammar
from hrg.derivation import Derivation
from hrg.grammar import Nonterminal, Rule
from hrg.parsing.pipeline import Pipeline
from hrg.text.tokens import Tokenizer
from scorers.count import CountScorer

TABLES = compile_grammar(
    reader.loads(
        """%extracted
    top(a) -> common(a)
    common(a) -> w(a) w(b) { ARG1(a, b) } @ 900
    rare(a) -> w(a) v(b) { ARG2(a, b) } @ 2
    w(a) -> "x" { p(a) }
    v(a) -> "x" { q(a) }
    """
    )
)
SCORER = CountScorer(TABLES)


@pytest.mark.parametrize(("parent", "role"), [("rare", "ARG2"), ("np+rare", "ARG2"), ("unheard", "ARG1")])
def test_a_near_production_is_borrowed_from_before_a_heavy_one(parent, role):
    leaves = tuple(Derivation(TABLES.grammar.rules[3], (), start, start + 1) for start in (0, 1))
    tree = Derivation(Rule.of(parent, [0], [Nonterminal("w", (0,)), Nonterminal("w", (1,))], []), leaves, 0, 2)
    [found] = Pipeline(TABLES, SCORER, SCORER).parse([Tokenizer()("x x")], [tree])
    step = found.derivation
    assert [each.fallback for each in (*step.children, step)] == [False, False, True]
    assert (step.rule.name, [edge.label for edge in step.rule.edges]) == (parent, [role])


def test_a_given_tree_may_have_a_node_of_three_children():
    leaves = tuple(Derivation(TABLES.grammar.rules[3], (), start, start + 1) for start in range(3))
    tree = Derivation(Rule.of("top", [0], [Nonterminal("w", (node,)) for node in range(3)], []), leaves, 0, 3)
    [found] = Pipeline(TABLES, SCORER, SCORER).parse([Tokenizer()("x x x")], [tree])
    assert (found.derivation.children, found.derivation.fallback) == (leaves, True)
