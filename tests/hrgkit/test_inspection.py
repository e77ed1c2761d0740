"""`hrg inspect --check`, and coverage."""

import pytest

from grammar_io.shrg import reader
from hrgkit import Grammar, Parser, check_grammar, load_grammar
from hrgkit.evaluation.coverage import coverage
from hrgkit.options import EXAMPLES

GOOD = 'S(e) -> Noun(x) V(e) { ARG1(e, x) }\nNoun(x) -> "a" { p(x) }\nV(e) -> "b" { q(e) }\n'


def problems(tmp_path, text, **how):
    (tmp_path / "g.shrg").write_text(text, **how)
    return [(each.line, each.kind, each.message) for each in check_grammar(tmp_path / "g.shrg")]


@pytest.mark.parametrize("name", sorted(path.name for path in EXAMPLES.glob("*.shrg")))
def test_the_example_grammars_are_clean(name):
    assert check_grammar(name) == []


@pytest.mark.parametrize(
    ("added", "kind", "message"),
    [
        ('S(e) -> Nuon(e) "c"', "undefined", "Nuon/1 is undefined: no rule rewrites it; did you mean Noun?"),
        ('S(e) -> noun(e) "c"', "undefined", "noun/1 is undefined: no rule rewrites it; did you mean Noun?"),
        ('S(e) -> Adverb(e) "c"', "undefined", "Adverb/1 is undefined: no rule rewrites it"),
        ('S(e) -> V(e, x) "c"', "rank", "V is used at rank 2, but its rules give it rank 1 (line 3)"),
        ('Nouns(x) -> "c" { p(x) }', "unreachable", "Nouns/1 is unreachable from S; did you mean Noun?"),
        ('V(e, x) -> "c" { r(e, x) }', "unreachable", "V/2 is unreachable from S; V is used only at rank 1"),
        ('V(other) -> "b" { q(other) } @ 2', "duplicate", "this is a duplicate of the rule on line 3"),
        ("V(e) -> V(e) { q(e) }", "cycle", "the unary cycle V/1 -> V/1 gives infinitely many derivations"),
        (
            'V(evnt) -> "c" { q(event) }',
            "unused",
            "node evnt is unused: the right side never mentions it; did you mean event?",
        ),
        (
            "S(e) -> V(e) Noun(x)",
            "unused",
            "node x is unused: only Noun has it, so nothing attaches to that phrase; call it _x if that is meant",
        ),
    ],
)
def test_each_mistake_is_reported_once_on_its_line(tmp_path, added, kind, message):
    assert problems(tmp_path, f"{GOOD}\n# A comment\n{added}", encoding="utf-8-sig", newline="\r\n") == [
        (6, kind, message)
    ]


def test_unproductive_nonterminals_and_longer_cycles(tmp_path):
    found = problems(tmp_path, GOOD + "V(e) -> A(e)\nA(e) -> B(e)\nB(e) -> A(e)\nV(e) -> Z(e)\nZ(e) -> V(e) V(e) @ 0")
    assert [each[:2] for each in found] == [(5, "unproductive"), (5, "cycle"), (6, "unproductive"), (8, "unproductive")]
    assert "A/1 -> B/1 -> A/1" in found[1][2]
    assert found[0][2].endswith("needs B/1")
    assert found[3][2].endswith("weight 0")


def test_a_role_to_nowhere_matters_only_in_semantic_graphs(tmp_path):
    text = GOOD + 'V(e) -> "c" { q(e) ARG2(e, obj) p(ojb) }'
    assert problems(tmp_path, text) == []
    [(line, _, message)] = problems(tmp_path, "%graph eds\n" + text)
    assert (line, message) == (5, "node obj is unused: only ARG2 has it, so it has no predicate; did you mean ojb?")


def test_what_is_meant_is_left_alone(tmp_path):
    assert problems(tmp_path, GOOD + 'V(_e) -> "c"') == []
    assert problems(tmp_path, "T(x) -> { }\nT(x) -> T(y) { e(x, y) }") == []


def test_a_long_chain_of_rules_needs_no_recursion(tmp_path):
    text = "".join(f"N{n} -> N{(n + 1) % 1500}\n" for n in range(1500)) + 'N0 -> "a"'
    assert [kind for _, kind, _ in problems(tmp_path, text)] == ["cycle"]


def test_coverage_tells_words_from_parses_from_graphs(tmp_path):
    rules = '%graph eds\nS(e) -> "{}" {{ {}(e) }}'
    gold = [("b", "q"), ("b", "r"), ("b b", "q"), ("zorb", "q")]
    parses = [Parser.load(reader.loads(rules.format(*pair))).parse(pair[0]).format("mrp") for pair in gold]
    (tmp_path / "gold.mrp").write_text("\n".join(parses))
    found = coverage(reader.loads(rules.format("b", "q")), [tmp_path / "gold.mrp"])
    assert found == {
        "sentences": 4,
        "words": 3,
        "parsed": 2,
        "graphs": 3,
        "derived": 1,
        "stopped": 0,
        "unknown": {"zorb": 1},
    }


def test_an_extracted_grammar_is_clean_and_covers_its_treebank(extracted, treebank):
    assert check_grammar(extracted) == []
    grammar = load_grammar(extracted)
    assert coverage(grammar, [treebank]) == {"sentences": 150, "words": 150, "derived": 150, "unknown": {}}
    fewer = Grammar([rule for rule in grammar.rules if "ARG2" not in str(rule.edges)], grammar.settings)
    assert 0 < coverage(fewer, [treebank])["derived"] < 150


def test_a_row_that_gives_no_rule_is_named(tmp_path):
    (tmp_path / "g.shrg").write_text('S(x) -> "{form}" { _{lemma}_n(x) } %from "t.csv" class=noun')
    rows = ["class,lemma,form", "noun,otter,otters", "nuon,heron,herons", "noun,,geese", "noun,pike,pikes,"]
    (tmp_path / "t.csv").write_text("\n".join(rows))
    assert [str(each).removeprefix(f"{tmp_path}/") for each in check_grammar(tmp_path / "g.shrg")] == [
        "t.csv:3: this row gives no rule: none takes class=nuon; did you mean noun?",
        "t.csv:4: this row gives no rule: it has nothing under lemma",
        "t.csv:5: this row has a ',' too many",
    ]
