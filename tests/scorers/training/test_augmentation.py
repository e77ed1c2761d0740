"""Every changed copy has a derivation in the grammar, which builds the graph that the copy is labelled with."""

import re

import attrs
import pytest

from grammar_io.treebanks.erg import CONVENTIONS
from hrg.compiled.tables import compile_grammar
from hrg.derivation import Derivation
from hrg.extraction.lexicon import Dictionary
from hrg.grammar import Recipe
from hrg.text.language import Language, Substitution
from hrg.text.tokens import join
from hrg.traversal import pop_last
from hrgkit import Parser
from hrgkit.progress import SILENT
from hrgkit.runtime.parallel import Workers
from hrgkit.training.extraction import count_rules
from scorers.training import augmentation
from scorers.training.examples import Example
from scorers.training.rule_features import describe
from scorers.training.targets import TargetBuilder
from tests import toy

LANGUAGE = Language(
    substitutions=(
        Substitution(words=["the"], forms=["da"], before=" otter"),
        Substitution(words={"otter": "_otter_n_1"}, forms={"ott3r": "_stoat_n_1"}),
        Substitution(words=["otter"], forms=["otterz"], properties={"NUM": "pl"}),
        Substitution(shapes={"x": "named"}, forms=["@{0}"], is_general=True),
        Substitution(words=["."], forms=["😊"], is_general=True, is_added=True, joins_left=0),
    )
)


def without_stop(text, tree, mrs):
    clause = re.match(r'\(root_strict \(1 hd-pct_c 0 \d+ \d+ (.*) \(1 entry_v1 0 \d+ \d+ \("\."', tree)[1]
    return text[:-1], f"(root_strict {clause})", mrs


def with_two_stops(text, tree, mrs):
    stop = rf'(1 entry_v1 0 98 99 ("." 99 "token [ +FROM \"{len(text)}\" +TO \"{len(text) + 1}\" ]"))'
    return text + ".", f"(root_strict (1 hd-pct_c 0 0 99 {tree.removeprefix('(root_strict ')[:-1]} {stop}))", mrs


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder, analyses = tmp_path_factory.mktemp("toy") / "toy", toy.analyses(60)
    toy.write_profile(folder, [without_stop(*analyses[0]), with_two_stops(*analyses[1]), *analyses[2:]])
    counts = count_rules(folder, "eds", Recipe(), Workers(), SILENT, keep_examples=True)
    grammar = counts.tally.grammar(
        "eds", Recipe(), attrs.evolve(CONVENTIONS, language=lambda _: LANGUAGE), Dictionary()
    )
    tables, examples = compile_grammar(grammar), counts.examples_for(grammar)
    builder = TargetBuilder(tables, describe(tables, examples, None))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(augmentation, "language_with", lambda _: LANGUAGE)
        return builder, examples, augmentation.made_examples(builder, examples, 400, seed=0)


def meaning(example):
    nodes = [each[:3] for each in example.predicates]
    return sorted(nodes), sorted((nodes[a], role, nodes[b]) for a, role, b in example.roles), nodes[example.top]


def test_a_copy_is_labelled_with_what_its_derivation_builds(made):
    builder, _, copies = made
    grammar = builder.tables.grammar
    for copy in copies:
        stack = []
        for number, start, end, _ in copy.steps:
            rule, children = grammar.rules[number], pop_last(stack, builder.arities[number])
            assert [child.rule.label for child in children] == [each.label for each in rule.nonterminals]
            stack.append(Derivation(rule, tuple(children), start, end))
        assert meaning(Example.of(copy.tokens, stack[0], None, lambda _: 0)) == meaning(copy)
        assert grammar.settings.tokenizer(join(copy.tokens)) == copy.tokens
        builder.targets(copy)


@pytest.mark.parametrize("kind", [r"(?i)\bda ", "ott3r", r"@[a-z]", r"\. 😊$", r"\w 😊$", r"^[a-z].*\w$", r"\btobo"])
def test_each_kind_of_change_is_made(made, kind):
    assert any(re.search(kind, join(copy.tokens)) for copy in made[2])


def test_phrases_make_new_sentences(made):
    _, examples, copies = made
    seen = {frozenset(each.label for each in example.predicates) for example in examples}
    meanings = {frozenset(each.label for each in copy.predicates) for copy in copies}
    assert len({each for each in meanings - seen if "_stoat_n_1" not in each}) > 20


@pytest.mark.parametrize(
    ("text", "wanted"), [("Da ott3r dozed. 🎉", {"_the_q", "_stoat_n_1"}), ("@zed dozed.", {"named", "proper_q"})]
)
def test_the_lexicon_proposes_the_substituted_forms(made, text, wanted):
    parse = Parser.load(made[0].tables.grammar).parse(text)
    assert {edge.label for edge, _ in parse.graph.predicates()} == {"_doze_v_1", *wanted}
    assert not parse.fallback


def test_a_form_with_properties_of_its_own_gets_templates_and_no_copies(made):
    builder, _, copies = made
    rules = [rule for rule in builder.tables.grammar.rules if "otterz" in str(rule.symbols)]
    assert {dict(edge.properties)["NUM"] for rule in rules for edge in rule.edges if edge.label == "_otter_n_1"} == {
        "pl"
    }
    assert not any("otterz" in join(copy.tokens) for copy in copies)
