import pytest

from grammar_io.shrg import reader
from hrg.compiled.lexicon import Lexicon
from hrg.compiled.tables import FALLBACK, compile_grammar
from hrg.grammar import Label
from hrg.parsing.candidates import Candidates
from hrg.parsing.tree import TreeNode
from hrg.scoring import Sentence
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


@pytest.mark.parametrize(("parent", "role"), [("rare", "ARG2"), ("np+rare", "ARG2"), ("unheard", "ARG1")])
def test_a_near_production_lends_before_a_heavy_one(parent, role):
    tokens = Tokenizer()("x x")
    leaves = [TreeNode(Label("w", 1), start, start + 1, (), FALLBACK) for start in (0, 1)]
    candidates = Candidates(TABLES, Lexicon(TABLES))
    options = candidates.options(tokens, [*leaves, TreeNode(Label(parent, 1), 0, 2, (0, 1), FALLBACK)])
    [scores] = CountScorer(TABLES).encode([Sentence(tokens, None)]).rules([options.query])
    rule = candidates.rule(options, 2, options.query.candidates.row(2)[scores[2:].argmax()])
    assert options.query.fallback == [False, False, True]
    assert (rule.name, [edge.label for edge in rule.edges]) == (parent, [role])


def test_a_sentence_without_a_tree_gets_no_scores():
    query = Candidates(TABLES, Lexicon(TABLES)).options((), []).query
    [scores] = CountScorer(TABLES).encode([Sentence((), None)]).rules([query])
    assert scores.shape == (0,)
