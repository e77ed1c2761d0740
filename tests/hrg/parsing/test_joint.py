import math
from collections import Counter, defaultdict
from functools import partial
from itertools import combinations, pairwise, product
from types import SimpleNamespace
from unittest.mock import patch

import attrs
import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grammar_io.shrg import reader
from hrg.canonical import canonical
from hrg.compiled.tables import compile_grammar
from hrg.derivation import Derivation, fallback_spans
from hrg.errors import ModelError, NoParseError
from hrg.frameworks.semi import Argument, SemI, Synopsis
from hrg.grammar import Recipe
from hrg.hypergraph import Edge
from hrg.parsing import decoder
from hrg.parsing.marginals import SHARPNESS
from hrg.parsing.nbest import best_analyses, distinct_analyses
from hrg.parsing.pipeline import Pipeline
from hrg.parsing.subgraphs import state_hash
from hrg.scoring import FactorScores, PartScores, SyntaxScores
from hrg.text.tokens import Tokenizer
from hrg.traversal import postorder
from scorers.count import CountScorer
from tests.oracles.beam import best_by_outside
from tests.oracles.cky import PlainCky
from tests.oracles.noise import Noise
from tests.oracles.parts import parts
from tests.strategies import dependency_grammars, string_grammars

FLAT = SimpleNamespace(encode=lambda batch: SimpleNamespace(syntax=lambda: [SyntaxScores()] * len(batch)))
"""Every tree scores 0."""
SEMI = SemI.of(
    {
        "_the_q": [Synopsis((Argument("RSTR"),))],
        "_dog_n": [Synopsis((Argument("ARG0"),))],
        "_see_v": [Synopsis((Argument("ARG0", "e"), Argument("ARG1", "x"))), Synopsis((Argument("ARG2", "e"),))],
    }
)
PREDICATES = (Edge("_the_q", ()), Edge("_dog_n", (), None, (("type", "x"),)), Edge("_see_v", ()), Edge("_odd_v", ()))
GRAMMARS = dependency_grammars(
    PREDICATES, ("ARG1/EQ", "ARG1/NEQ", "ARG2/NEQ", "RSTR/H"), ("SA", "SB", "AAB", "ABA", "AAAA", "BAA", "A", "B")
).map(
    lambda grammar: attrs.evolve(
        grammar, settings=attrs.evolve(grammar.settings, graph="dmrs", semi=SEMI, recipe=Recipe())
    )
)

UNPRUNED = decoder.SearchLimits(tree_margin=1000)


def every_derivation(grammar, label, start, end):
    for rule in grammar.rules:
        if rule.label == label and not rule.nonterminals and end - start == 1:
            yield Derivation(rule, (), start, end)
        elif rule.label == label and rule.nonterminals:
            for splits in combinations(range(start + 1, end), len(rule.nonterminals) - 1):
                spans = zip(rule.nonterminals, pairwise((start, *splits, end)), strict=True)
                for children in product(*(every_derivation(grammar, child.label, *span) for child, span in spans)):
                    yield Derivation(rule, children, start, end)


def joint_total(scorer, derivation):
    """The scorer's total, with validity."""
    found = parts(derivation)
    roles = [(*edge.nodes, edge.label.partition("/")[0]) for edge in found.graph if len(edge.nodes) == 2]
    binders = Counter(target for _, target, role in roles if role == "RSTR")
    invalid = 0
    for node, label in found.first.items():
        own = {role for source, _, role in roles if source == node}
        is_bound_rightly = bool(binders[node]) == (label == "_dog_n") and ("RSTR" in own) == (label == "_the_q")
        invalid += not (is_bound_rightly and SEMI.allows(label, own))
    wrong_sorts = {("_see_v", "ARG1", "_see_v"), ("_see_v", "ARG2", "_dog_n")}
    invalid += sum((one[0], role.partition("/")[0], other[0]) in wrong_sorts for one, other, role in found.roles)
    rebound = binders.total() - len(binders)
    return scorer.total(derivation) + scorer.repeated * rebound + scorer.invalid * invalid


def meaning(derivation):
    found = parts(derivation)
    return tuple(sorted(found.predicates)), tuple(sorted((s, t, role.partition("/")[0]) for s, t, role in found.roles))


@patch.multiple(decoder, NARROW=UNPRUNED, WIDE=UNPRUNED)
@patch("hrg.parsing.decoded._FIRST_LINKS", 8)
@settings(max_examples=40)
@given(GRAMMARS, st.integers(1, 3), st.integers(), *[st.floats(-3, 0)] * 3)
def test_an_unpruned_search_agrees_with_enumeration(grammar, length, seed, repeated, flaw, invalid):
    tables = compile_grammar(grammar)
    scorer = Noise(tables, seed, repeated=repeated, flaw=flaw, invalid=invalid)
    pipeline = Pipeline(tables, FLAT, scorer, "joint", 10_000)
    [found] = pipeline.decoder.decode(pipeline.encode([Tokenizer()("x " * length)]))
    everything = [(joint_total(scorer, d), d) for d in every_derivation(grammar, grammar.rules[0].label, 0, length)]
    best = found.derivation(found.best)
    assert found.score == pytest.approx(max(score for score, _ in everything), abs=1e-3)
    assert found.score == pytest.approx(joint_total(scorer, best), abs=1e-3)
    assert found.score == pytest.approx(sum(step.score for step in postorder(best)), abs=1e-3)

    whole, masses, readings = 0.0, Counter(), defaultdict(lambda: -math.inf)
    for score, derivation in everything:
        whole += math.exp(SHARPNESS * score)
        readings[meaning(derivation)] = max(readings[meaning(derivation)], score)
        for predicate in parts(derivation).predicates:
            masses[predicate] += math.exp(SHARPNESS * score)
    assert found.posteriors == pytest.approx([masses[each] / whole for each in found.instances.numbers], abs=1e-3)
    listed = list(found.ranked())
    assert [score for score, _ in listed] == pytest.approx(sorted(readings.values(), reverse=True), abs=1e-3)
    assert {meaning(found.derivation(links)) for _, links in listed} == readings.keys()


@patch.multiple(decoder, NARROW=UNPRUNED, WIDE=UNPRUNED)
@settings(max_examples=15)
@given(GRAMMARS, st.integers(4, 6), st.integers(), *[st.floats(-3, 0)] * 3)
def test_on_longer_sentences_it_agrees_with_a_plain_chart(grammar, length, seed, repeated, flaw, invalid):
    scorer = Noise(compile_grammar(grammar), seed, repeated=repeated, flaw=flaw, invalid=invalid)
    [found] = Pipeline(scorer.tables, FLAT, scorer, "joint", 10_000).parse([Tokenizer()("x " * length)])
    roots = best_by_outside(grammar, length, partial(joint_total, scorer))
    assert found.score == pytest.approx(max(joint_total(scorer, each) for each in roots), abs=1e-3)
    assert found.score == pytest.approx(joint_total(scorer, found.derivation), abs=1e-3)


def test_different_states_have_different_hashes():
    hashed = numba.njit(lambda rows: state_hash(rows, 0, len(rows)))
    states = [np.array(values).reshape(2, 3) for values in product(range(-1, 3), repeat=6)]
    assert len(set(map(hashed, states))) == len(states)


@given(string_grammars(), st.lists(st.sampled_from("ab"), min_size=1, max_size=6))
def test_under_a_grammars_own_weights_the_joint_decoder_is_exact(grammar, texts):
    tables = compile_grammar(grammar)
    scorer = CountScorer(tables)
    [found] = Pipeline(tables, scorer, scorer, "joint").parse([Tokenizer()(" ".join(texts))])
    assert getattr(found, "score", -math.inf) == pytest.approx(PlainCky(grammar).best_score(texts), abs=1e-3)
    if not isinstance(found, NoParseError):
        assert {step.rule for step in postorder(found.derivation)} <= set(grammar.rules)


ATTACHING = compile_grammar(
    reader.loads(
        """%graph eds
    %fallback on
    S(v) -> V(v) N(n) { ARG2(v, n) } @ 2
    S(v) -> S(v) P(p) { ARG1(p, v) }
    S(v) -> T(v) P(p) { ARG1(p, v) }
    T(v) -> V(v) N(n) { ARG2(v, n) }
    N(n) -> N(n) P(p) { ARG1(p, n) } @ 3
    N(n) -> "men" { man(n) }
    V(v) -> "see" { see(v) }
    P(p) -> "here" { here(p) }
    """
    )
)
WORDS = Tokenizer()("see men here")


def pipeline_with(tables, name, **methods):
    counts = CountScorer(tables)
    scorer = SimpleNamespace(encode=lambda batch: SimpleNamespace(rules=counts.encode(batch).rules, **methods))
    return Pipeline(tables, counts, scorer, name)


def favouring_the_verb(query):
    roles = np.zeros((len(query.predicates), len(query.predicates), 2), np.float32)
    roles[query.predicates.index("here"), query.predicates.index("see"), 0] = 3
    return PartScores(np.zeros(len(roles)), roles)


def as_factors(query):
    here, see = (np.array([[label == name] for label in query.predicates], np.float32) for name in ("here", "see"))
    count = len(here)
    sources, relations = np.stack([here, 0 * here], 1), np.zeros((count, count), np.int32)
    return FactorScores(np.zeros(count), here, see / 2, sources, see, relations, np.zeros((2, 1)), weight=2.0)


def modified(analysis):
    names = {edge.nodes[0]: edge.label for edge, _ in analysis.graph.predicates()}
    return next(names[edge.nodes[1]] for edge in analysis.graph.roles() if edge.label == "ARG1")


def test_the_roles_can_correct_the_tree():
    def dense(queries):
        return list(map(favouring_the_verb, queries))

    [beam], [joint] = (pipeline_with(ATTACHING, name, parts=dense).parse([WORDS]) for name in ("beam", "joint"))
    [lazy] = pipeline_with(ATTACHING, "joint", factors=lambda queries: list(map(as_factors, queries))).parse([WORDS])
    assert (modified(beam), modified(joint)) == ("man", "see")
    assert joint.score > beam.score
    assert (lazy.graph, lazy.score) == (joint.graph, pytest.approx(joint.score))


def test_factors_that_point_outside_their_scores_are_refused():
    def factors(queries):
        return [attrs.evolve(each, relations=each.relations + 1) for each in map(as_factors, queries)]

    with pytest.raises(ModelError, match="relations"):
        pipeline_with(ATTACHING, "joint", factors=factors).parse([WORDS])


@pytest.mark.parametrize("name", ["greedy", "joint"])
def test_readings_differ_in_meaning_and_derivations_need_not(name):
    pipeline = pipeline_with(ATTACHING, name)
    [readings] = distinct_analyses(pipeline, [WORDS], 10)
    derivations = best_analyses(pipeline, WORDS, 10, 1000)[0]
    assert list(map(modified, readings)) == ["man", "see"]
    assert list(map(modified, derivations)) == ["man", "see", "see"]
    assert canonical(derivations[1].graph.hypergraph) == canonical(derivations[2].graph.hypergraph)
    assert readings[0] == derivations[0] == pipeline.parse([WORDS])[0]
    assert readings[1].score == pytest.approx(derivations[1].score)


def test_a_sound_graph_is_sought_far_down_and_one_in_pieces_is_a_fallback():
    def parse(rules):
        tables = compile_grammar(reader.loads(f'%graph eds\n%fallback on\n{rules}\nW(a) -> "x" {{ p(a) }}'))
        roles = len(tables.roles)

        def answer(queries):
            return [PartScores(np.zeros(n), np.zeros((n, n, roles)), flaw=-20) for n in (len(q.spans) for q in queries)]

        [found] = pipeline_with(tables, "joint", parts=answer).parse([tokens := Tokenizer()("x x")])
        return len(found.graph.hypergraph.components()), fallback_spans(found.derivation, tokens)

    assert parse("S(a) -> W(a) W(b) @ 1e5\nS(a) -> W(a) W(b) { ARG1(a, b) }") == (1, [])
    assert parse("S(a) -> W(a) W(b)") == (2, [(0, 3)])


def test_fallback_glues_unknown_words_and_a_scorer_may_forbid_everything():
    [found] = pipeline_with(ATTACHING, "joint").parse([Tokenizer()("here zorp see")])
    assert sorted(edge.label for edge, _ in found.graph.predicates()) == ["_zorp_u_unknown", "here", "see"]
    never = SimpleNamespace(rules=lambda queries: [np.full(len(q.candidates.values), -np.inf) for q in queries])
    scorer = SimpleNamespace(encode=lambda _: never)
    assert isinstance(Pipeline(ATTACHING, CountScorer(ATTACHING), scorer, "joint").parse([WORDS])[0], NoParseError)
