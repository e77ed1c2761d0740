"""EM as users call it, and the file that it writes."""

import math
from itertools import pairwise

import pytest

from grammar_io.shrg import reader
from grammar_io.shrg.source import Source
from hrg.errors import FormatError, NoParseError
from hrgkit import Generator, Progress, load_grammar, weigh
from hrgkit.workbench.estimation import read_examples

TRUE = 'S(x) -> S(y) "and" N(x) { r(x, y) }\nS(x) -> N(x) @ 3\nN(x) -> "a" { p(x) } @ 4\nN(x) -> "b" { q(x) }'


@pytest.mark.parametrize("example", [lambda s: s.text, lambda s: s.graph, lambda s: (s.text, s.graph)])
def test_the_weights_that_drew_the_examples_are_found_again(example):
    samples = Generator.load(reader.loads(TRUE)).sample(150, seed=2)
    result = weigh(reader.loads(TRUE.replace("@ 3", "").replace("@ 4", "")), map(example, samples))
    assert [rule.weight for rule in result.grammar.rules] == pytest.approx([0.25, 0.75, 0.8, 0.2], abs=0.06)
    assert result.likelihoods[-1] > result.likelihoods[0]


def test_a_pair_settles_what_its_string_and_its_graph_each_leave_open():
    grammar = reader.loads('S(x) -> "a" { p(x) }\nS(x) -> "a" { q(x) }\nS(x) -> "b" { p(x) }')
    result = weigh(grammar, [("a", "(x) { p(x) }")])
    assert [rule.weight for rule in result.grammar.rules] == pytest.approx([1, 1e-9, 1e-9])
    assert result.likelihoods[:2] == pytest.approx([math.log(1 / 3), 0])
    smoothed = weigh(grammar, [("a", "(x) { p(x) }")], smoothing=1)
    assert [rule.weight for rule in smoothed.grammar.rules] == pytest.approx([0.5, 0.25, 0.25])


def test_em_ends_on_a_cyclic_forest_with_the_right_likelihood():
    """A graph says nothing about full stops, so their rule keeps its weight."""
    boys = load_grammar("boys.shrg")
    result = weigh(boys, [sample.graph for sample in Generator.load(boys).sample(1)])
    assert result.likelihoods[0] in (pytest.approx(math.log(3 / 16)), pytest.approx(math.log(1 / 16)))
    assert all(after >= before - 1e-9 for before, after in pairwise(result.likelihoods))
    assert result.grammar.rules[2].weight == pytest.approx(0.5)


def test_an_example_outside_the_grammar_is_named_and_skipped():
    notes = []
    progress = Progress()
    progress.note = notes.append
    assert weigh(reader.loads(TRUE), ["a", "c"], progress=progress).skipped == 1
    assert notes[0] == "skipped example 2: unknown word 'c'"
    with pytest.raises(NoParseError, match="none of the 1 examples"):
        weigh(reader.loads(TRUE), ["c"])


def test_pairs_need_their_sentences(tmp_path):
    (tmp_path / "in").write_text("(x) { p(x) }\n")
    with pytest.raises(FormatError, match="graph 1 has no sentence"):
        read_examples([tmp_path / "in"], "pairs", None, None, "utf-8")


def test_new_weights_keep_the_comments_and_layout():
    text = (
        '# A "comment" { @ 1\nS(x) -> "#" "@" { p(x, "}")  # not } the end\n  _{lower}(x) }  # why\n'
        "  S(x) -> `a b`(x)@2.5e0 # and\n`a b`(x) -> <word>\n"
    )
    written = Source(text).with_weights([0.25, 0.75, 1], {})["<text>"]
    assert written == text.replace("(x) }  # why", "(x) }  @ 0.25  # why").replace("@2.5e0", "@0.75")
    assert Source(text).origin(0).text == 'S(x) -> "#" "@" { p(x, "}") _{lower}(x) }'


def test_a_line_that_is_no_pair_is_named(tmp_path):
    (tmp_path / "in").write_text("a\t(x) { p(x) }\n\nb (x) { q(x) }\n")
    with pytest.raises(FormatError, match="in:3: expected a sentence, a tab and a graph"):
        read_examples([tmp_path / "in"], "pairs", None, None, "utf-8")
