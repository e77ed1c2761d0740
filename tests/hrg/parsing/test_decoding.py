import math
from itertools import combinations, product
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grammar_io.shrg import reader
from hrg.arrays import ints
from hrg.compiled.lexicon import Lexicon
from hrg.compiled.tables import compile_grammar
from hrg.derivation import Derivation
from hrg.errors import LimitError, NoParseError
from hrg.grammar import Grammar, Nonterminal, Rule, Settings, Word
from hrg.parsing.cky import Cky
from hrg.parsing.pipeline import MOST_TOKENS, Pipeline
from hrg.scoring import PartScores, SyntaxScores
from hrg.text.tokens import Tokenizer
from hrg.traversal import postorder
from scorers.count import CountScorer
from tests.oracles import pruned_cky
from tests.oracles.cky import PlainCky
from tests.oracles.noise import Noise
from tests.strategies import dependency_grammars, string_grammars

AMBIGUOUS = compile_grammar(
    reader.loads(
        """
    S(a) -> P(a, b) W(b)
    S(a) -> P(b, a) W(c) { ARG1(c, a) }
    P(a, b) -> W(a) Q(b) { ARG1(a, b) }
    P(a, b) -> W(a) Q(c) { ARG2(a, b) ARG2(c, b) }
    P(a, b) -> W(b) Q(a) { ARG1(a, b) ARG1(b, a) }
    Q(a) -> W(a) "y" { ARG2(a, b) r(b) }
    Q(a) -> W(b) "y" { ARG1(a, b) s(a) }
    W(a) -> "x" { p(a) }
    W(a) -> "x" { q(a) }
    """.replace("P(a, b) W(b)", "P(a, b) W(c) { t(b) ARG2(c, b) }").replace("W(a) Q(b) { ARG1", "W(a) Q(c) { ARG1")
    )
)
WORDS = Tokenizer()("x x y x")


def parse(grammar, text):
    tables = compile_grammar(grammar)
    scorer = CountScorer(tables)
    return Pipeline(tables, scorer, scorer).parse([Tokenizer()(text)])[0]


def all_scores(grammar, label, texts, chain=()):
    """Every derivation that repeats no label over one span."""

    def sequences(symbols, texts, chain):
        if not symbols:
            yield from [0.0] * (not texts)
            return
        for at in range(1, len(texts) - len(symbols) + 2):
            if isinstance(symbols[0], Nonterminal):
                firsts = list(all_scores(grammar, symbols[0].label, texts[:at], chain))
            else:
                firsts = [0.0] * (texts[:at] == [symbols[0].text])
            yield from (first + rest for rest in sequences(symbols[1:], texts[at:], ()) for first in firsts)

    own = [rule for rule in grammar.rules if rule.label == label and label not in chain]
    for rule in own:
        for score in sequences(rule.symbols, texts, (*chain, label) if len(rule.symbols) == 1 else ()):
            yield score + math.log(rule.weight / sum(each.weight for each in own))


@settings(max_examples=150)
@given(string_grammars(), st.lists(st.sampled_from("ab"), min_size=1, max_size=7))
def test_the_kernel_agrees_with_plain_cky(grammar, texts):
    wanted = PlainCky(grammar).best_score(texts)
    found = parse(grammar, " ".join(texts))
    if wanted == -math.inf:
        assert isinstance(found, NoParseError)
    else:
        assert found.score == pytest.approx(wanted, abs=1e-4)
        assert {step.rule for step in postorder(found.derivation)} <= set(grammar.rules)


@given(string_grammars(), st.lists(st.sampled_from("ab"), min_size=1, max_size=3))
def test_cky_agrees_with_exhaustive_search(grammar, texts):
    wanted = max(all_scores(grammar, grammar.rules[0].label, texts), default=-math.inf)
    assert getattr(parse(grammar, " ".join(texts)), "score", -math.inf) == pytest.approx(wanted, abs=1e-4)


@settings(max_examples=150)
@given(st.integers(0, 2**32 - 1), st.integers(1, 6), st.integers(1, 3), st.booleans())
def test_the_kernel_agrees_with_plain_cky_under_a_mask_a_width_and_fallback(seed, length, width, fallback):
    random = np.random.default_rng(seed)
    sides = [*product("SABC", repeat=2), *product("SABC")]
    phrasal = [(name, map(Nonterminal, side)) for name in "SABC" for side in sides if random.random() < 0.15]
    lexical = [("S", [Nonterminal("C")]), ("A", [Word("a")]), ("B", [Word("a")]), ("B", [Word("b")])]
    rules = tuple(Rule.of(name, (), list(symbols), ()) for name, symbols in lexical + phrasal)
    tables = compile_grammar(Grammar(rules, Settings("S", fallback=fallback)))
    spans = ints([span for span in combinations(range(length + 1), 2) if random.random() < 0.8], 2)
    shapes = [len(tables.production_labels), (length, len(tables.labels)), (len(spans), len(tables.labels))]
    productions, leaves, labels, outlook = (
        -3 * random.random(shape, np.float32) for shape in [*shapes, len(tables.labels)]
    )
    scores = SyntaxScores(productions, leaves, spans, labels, outlook, width, -2.0)
    words = random.choice(["a", "b"], length).tolist()
    tokens = Tokenizer()(" ".join(words))
    trees = Cky(tables).parse(tokens, Lexicon(tables).leaves(tokens), scores)
    found = -math.inf if isinstance(trees, NoParseError) else trees.best().scores.sum()
    assert found == pytest.approx(pruned_cky.best_score(tables, words, scores), abs=1e-4)


def variants(step, grammar):
    side = [getattr(symbol, "label", symbol) for symbol in step.rule.symbols]
    rules = [r for r in grammar.rules if r.label == step.rule.label]
    rules = [r for r in rules if [getattr(symbol, "label", symbol) for symbol in r.symbols] == side]
    for rule, children in product(rules, product(*(variants(child, grammar) for child in step.children))):
        yield Derivation(rule, children, step.start, step.end)


def decode(scorer, *decoder, tokens=WORDS):
    return Pipeline(scorer.tables, CountScorer(scorer.tables), scorer, *decoder).parse([tokens])[0].derivation


@given(dependency_grammars(), st.integers(1, 4), st.integers(), st.floats(-3, 0), st.floats(-3, 0))
def test_an_unbounded_beam_agrees_with_exhaustive_search(grammar, length, seed, repeated, flaw):
    scorer = Noise(compile_grammar(grammar), seed, repeated=repeated, flaw=flaw)
    found = decode(scorer, "beam", 10_000, tokens=Tokenizer()("x " * length))
    assert scorer.total(found) == pytest.approx(max(map(scorer.total, variants(found, grammar))), abs=1e-4)
    [again] = Pipeline(scorer.tables, scorer, scorer, "beam", 10_000).parse([Tokenizer()("x " * length)], [found])
    assert again.score == pytest.approx(scorer.total(found), abs=1e-4)


@given(st.integers())
def test_a_beam_of_one_under_a_rule_only_scorer_is_greedy(seed):
    scorer = Noise(AMBIGUOUS, seed, structured=False)
    assert decode(scorer, "beam", 1) == decode(scorer, "greedy")


def test_the_beam_can_shun_a_disconnected_graph():
    tables = compile_grammar(
        reader.loads('S(a) -> W(a) W(b) @ 9\nS(a) -> W(a) W(b) { ARG1(a, b) }\nW(a) -> "x" { p(a) }')
    )
    counts = CountScorer(tables)

    def pieces(flaw):
        answer = [PartScores(np.zeros(2), np.zeros((2, 2, 1)), flaw=flaw)]
        scorer = SimpleNamespace(
            encode=lambda batch: SimpleNamespace(rules=counts.encode(batch).rules, parts=lambda _: answer)
        )
        return len(
            Pipeline(tables, counts, scorer, "beam").parse([Tokenizer()("x x")])[0].graph.hypergraph.components()
        )

    assert (pieces(0.0), pieces(-3.0)) == (2, 1)


def test_a_strict_grammar_says_what_went_wrong():
    assert str(parse(AMBIGUOUS.grammar, "x z")) == "unknown word 'z'"
    assert "got as far as [Q/1 x y]" in str(parse(AMBIGUOUS.grammar, "x y"))
    assert isinstance(parse(AMBIGUOUS.grammar, "x " * (MOST_TOKENS + 1)), LimitError)


def test_quoted_words_pass_through_the_tokenizer_and_match_any_case():
    grammar = reader.loads('S(a) -> "e.g." "New York" { p(a) }')
    assert parse(grammar, "E.G.  new york").graph.spans == ((0, 14),)
