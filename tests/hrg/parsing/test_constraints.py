"""Constraints and discriminants, against a list of all the derivations."""

import math
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grammar_io.shrg import reader
from hrg.compiled.tables import compile_grammar
from hrg.errors import LimitError, NoParseError, UsageError
from hrg.parsing.pipeline import Pipeline
from hrg.traversal import postorder
from hrgkit import Parser
from tests.hrg.parsing.test_joint import FLAT, every_derivation
from tests.oracles.noise import Noise
from tests.oracles.parts import parts
from tests.strategies import dependency_grammars

STACKED = "Girls see boys with telescopes in parks."


def facts(derivation):
    """All the constraints that a derivation of x x x meets."""

    def span(start, end):
        return f"<{2 * start}:{2 * end - 1}>"

    found = parts(derivation)
    return {
        *(span(step.start, step.end) for step in postorder(derivation)),
        *(label + span(*place) for label, *place in found.predicates),
        *(f"{role}({span(*source[1:])}, {span(*target[1:])})" for source, target, role in found.roles),
    }


@settings(max_examples=40)
@given(dependency_grammars(), st.integers(2, 3), st.integers(), st.data())
def test_the_best_derivation_that_obeys_is_found(grammar, length, seed, data):
    scorer = Noise(compile_grammar(grammar), seed)
    parser = Parser(Pipeline(scorer.tables, FLAT, scorer, "joint", 1000))
    everything = [(facts(each), each) for each in every_derivation(grammar, grammar.rules[0].label, 0, length)]
    known = st.sampled_from(sorted(set().union(*(own for own, _ in everything))))
    require, forbid = data.draw(st.sets(known, min_size=1, max_size=2)), data.draw(st.sets(known, max_size=2))
    obeying = [each for own, each in everything if require <= own and not forbid & own]
    constraints = {"require": sorted(require), "forbid": sorted(forbid)}
    if obeying:
        parse = parser.parse("x " * length, **constraints)
        assert parse.derivation in obeying
        assert parse.score == pytest.approx(max(map(scorer.total, obeying)), abs=1e-3)
    else:
        with pytest.raises(NoParseError, match=r"(requiring|forbidding) .* leaves the sentence no analysis"):
            parser.parse("x " * length, **constraints)


def test_a_discriminants_probability_is_that_of_the_readings_that_meet_it():
    parser = Parser.load("fragment.shrg")
    total = sum(math.exp(each.score) for each in parser.nbest(STACKED, 9))
    found = parser.discriminants(STACKED)
    assert "ARG1(<15:19>, <6:9>)" in map(str, found)
    for each in found:
        kept, others = (parser.nbest(STACKED, 9, **{how: [each]}) for how in ("require", "forbid"))
        assert sum(math.exp(one.score) for one in kept) / total == pytest.approx(each.probability, abs=1e-4)
        assert (len(kept) + len(others), each.holds) == (5, parser.parse(STACKED) == kept[0])


def test_answering_discriminants_leads_to_every_reading():
    parser, reached = Parser.load("fragment.shrg"), Counter()
    pending = [([], [])]
    while pending:
        require, forbid = pending.pop()
        if found := parser.discriminants(STACKED, require=require, forbid=forbid):
            constraint, _ = found[0]
            pending += [([*require, constraint], forbid), (require, [*forbid, constraint])]
        else:
            reached[parser.parse(STACKED, require=require, forbid=forbid).format("tree")] += 1
    assert reached == Counter(each.format("tree") for each in parser.nbest(STACKED, 9))


def test_a_unary_rule_is_found_where_a_word_has_the_label_too():
    grammar = reader.loads('S(x) -> N(x)\nS(x) -> "a" { p(x) } @ 9\nN(x) -> "a" { q(x) }')
    assert Parser.load(grammar).parse("a", require="q<0:1>").format("tree") == "(S (N a))"


@pytest.mark.parametrize(
    ("constraint", "message"),
    [
        ("6:9", "cannot read the constraint '6:9': write a phrase such as"),
        ("ARG1(<6:9>", "cannot read"),
        ("ARG1(<0:5>, <6:9>, <10:14>)", "cannot read"),
        ("<-1:5>", "cannot read"),
        ("<0:5> <6:9>", "cannot read"),
        ("<6:41>", "lies outside the text, which has 40 characters"),
        ("<9:6>", "must end after it starts"),
        ("<6:12>", "cuts the word 'boys', which is at <10:14>"),
        ("<5:6>", "holds no word"),
        ("AGR1(<6:9>, <0:5>)", "the grammar has no such role: it has ARG1, ARG2"),
    ],
)
def test_a_bad_constraint_is_named(constraint, message):
    with pytest.raises(UsageError, match=message):
        Parser.load("fragment.shrg").parse(STACKED, forbid=[constraint])


def test_the_constraint_that_fails_is_named():
    parser = Parser.load("fragment.shrg")
    with pytest.raises(NoParseError, match=r"^requiring _eat_v\*<6:9> leaves"):
        parser.parse(STACKED, require=["<10:30>", "_eat_v*<6:9>", "<15:30>"])
    with pytest.raises(NoParseError, match=r"^requiring <20:39>, with the constraints before it,"):
        parser.parse(STACKED, require=["<10:30>", "<20:39>"])
    with pytest.raises(LimitError, match="budget of 9 steps"):
        parser.nbest(STACKED, 2, require=["<20:39>"], budget=9)
    with pytest.raises(NoParseError, match="unknown word 'Zorbs'"):
        parser.parse("Zorbs sleep.", require=["<0:5>"])


def test_a_model_is_led_past_its_pruning(hrg):
    parser, text = Parser.load(), "Kim saw the otter with a telescope."

    def modified(parse):
        nodes = {node.id: node for node in parse.eds().nodes}
        return next(nodes[each.edges["ARG1"]].predicate for each in nodes.values() if each.cfrom == 18)

    assert modified(parser.parse(text, require=["ARG1(<18:22>, <4:7>)"])).startswith("_see_v")
    assert "otter" in modified(parser.parse(text, require=["ARG1(<18:22>, <12:17>)"]))
    assert "otter" in modified(parser.parse(text, require=["<12:34>"]))
    assert "_saw_v" in hrg("parse", "--text", text, "--forbid", "_see_v_*<4:7>").stdout
    assert "--text" in hrg("parse", "--require", "<0:3>").stderr
