"""Graph parsing, generation and sampling, as users call them."""

import json
import math
from collections import Counter

import pytest

from grammar_io.formats import kind_for
from grammar_io.pairs import load_graphs
from grammar_io.shrg import reader
from hrg.canonical import canonical
from hrg.errors import GrammarError, LimitError, NoParseError, UsageError
from hrg.hypergraph import Edge, Hypergraph
from hrg.text import words
from hrgkit import Generator, Parser, Workers
from hrgkit.options import GeneratorOptions
from hrgkit.streams.generate import OutputOptions, generate_files, sample_outputs
from tests.grammar_io.formats import READ_AND_WRITTEN

OVER_WORDS = ("sdp", "conllu")
"""These hold other graphs than an EDS grammar derives."""
TEMPLATES = """
S(e) -> N(x) V(e) { ARG1(e, x) }
N(x) -> <"Xx"> { named(x, "{text}") }
N(x) -> <word "ies" "y"> { _{lemma}_n(x)[NUM=pl] }
N(x) -> "fly" { _fly_n(x)[NUM=sg] }
N(x) -> "new york" { named(x, "{text}") }
V(e) -> <word "ed"> { _{lemma}_v(e) }
V(e) -> <"d"> { number(e) }
"""
DMRS = """
%graph dmrs
S(e) -> N(x) "doze" { _doze_v_1(e)[type=e] ARG1/NEQ(e, x) }
N(x) -> "the" "otters" { _the_q(q) RSTR/H(q, x) _otter_n_1(x)[type=x] }
"""


def generator(text):
    return Generator.load(reader.loads(text))


def texts(ranking):
    return [parse.text for parse in ranking]


@pytest.mark.parametrize(
    "source", ["boys.shrg", "fragment.shrg", reader.loads(TEMPLATES)], ids=["boys", "fragment", "templates"]
)
def test_a_sampled_pair_parses_and_generates(source):
    parser, maker = Parser.load(source), Generator.load(source)
    for sample in maker.sample(25, seed=1, size=22):
        graph = canonical(sample.graph.hypergraph)
        assert graph in [canonical(parse.graph.hypergraph) for parse in parser.kbest(sample.text, 200)]
        if "number" not in sample.format("plain"):  # The graph does not say which digits.
            assert words.key(sample.text) in map(words.key, texts(maker.generate(sample, 200)))


@pytest.mark.parametrize("name", [name for name in READ_AND_WRITTEN if name not in OVER_WORDS])
def test_generation_reads_every_format_that_we_write(name, tmp_path):
    source, text = tmp_path / "g.shrg", "the otters doze"
    source.write_text(DMRS)
    if kind_for(name) == "amr":
        source.write_text('%graph amr\nS(e) -> "the otters doze" { doze-01(e) ARG0(e, x) otter(x) }')
    elif kind_for(name) != "dmrs":
        source, text = "boys.shrg", "some boys want to go"
    (tmp_path / "in").write_text(Parser.load(source).parse(text).format(name), encoding="utf-8-sig", newline="\r\n")
    for given in (name, None):
        options = GeneratorOptions(source)
        [answer] = generate_files(options, [tmp_path / "in"], given, "utf-8-sig", OutputOptions(), Workers())
        assert (answer.text, answer.problem) == (text, None)


def test_generation_takes_pydelphin_objects():
    parse = Parser.load(reader.loads(DMRS)).parse("the otters doze")
    assert texts(generator(DMRS).generate(parse.dmrs())) == texts(generator(DMRS).generate(parse.mrs())) == [parse.text]
    eds = Parser.load("boys.shrg").parse("some girls go to want").eds()
    assert texts(Generator.load("boys.shrg").generate(eds)) == ["some girls go to want"]
    with pytest.raises(UsageError, match="expected a graph, not int"):
        generator(DMRS).generate(3)


def test_a_rule_that_adds_only_words_gives_infinitely_many_strings():
    found = Generator.load("boys.shrg").generate(Parser.load("boys.shrg").parse("some boys want to go"), 3)
    assert found.derivations == math.inf
    assert texts(found) == ["some boys want to go", "some boys want to go .", "some boys want to go . ."]
    assert [parse.score for parse in found] == pytest.approx([math.log(3 / 32 / 2**n) for n in range(3)])


def test_a_unary_cycle_gives_many_derivations_of_few_strings():
    maker = generator('S(x) -> T(x)\nT(x) -> S(x) @ 2\nT(x) -> "a" { p(x) }\nS(x) -> "b" { p(x) } @ 0.01')
    assert texts(maker.generate("(x) { p(x) }", 5)) == ["a", "b"]
    assert texts(maker.derive("(x) { p(x) }", 4)) == ["a"] * 4


def test_templates_constants_and_properties_choose_the_words():
    maker = generator(TEMPLATES)
    assert texts(maker.generate("(e) { _buzz_v(e) ARG1(e, x) _fly_n(x)[NUM=pl] }", 5)) == ["flies buzzed"]
    assert texts(maker.generate("(e) { _buzz_v(e) ARG1(e, x) _fly_n(x)[num=SG] }", 5)) == ["fly buzzed"]
    assert sorted(texts(maker.generate("(e) { _buzz_v(e) ARG1(e, x) _fly_n(x) }", 5))) == ["flies buzzed", "fly buzzed"]
    assert texts(maker.generate('(e) { _wait_v(e) ARG1(e, x) named(x, "Ilka") }', 5)) == ["Ilka waited"]
    assert texts(maker.generate('(e) { _wait_v(e) ARG1(e, x) named(x, "New York") }', 5)) == ["New York waited"]


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("_loud_a(l) ARG1(l, g)", "no rule fits some edges; left over: _loud_a$"),
        ("_girl_n_1(y) ARG2(g, y)", r"left over: .*_girl_n_1, ARG2\(_go_v_1, _girl_n_1\)$"),
        ("_girl_n_1(y)", "S/1 derives the largest part; left over: _girl_n_1$"),
    ],
)
def test_the_edges_left_over_are_named(extra, message):
    graph = "_some_q(q) BV(q, x) _boy_n_1(x) _want_v_1(e) ARG1(e, x) ARG2(e, g) _go_v_1(g) ARG1(g, x)"
    with pytest.raises(NoParseError, match=message):
        Generator.load("boys.shrg").generate(f"(e) {{ {graph} {extra} }}")


def test_the_top_must_be_the_start_symbols():
    with pytest.raises(NoParseError, match="this top"):
        generator("S(a) -> { e(a, b) e(c, b) f(b, d) }\nT(a, b) -> { e(a, b) }\nS(a) -> { }").derive("(a) { e(a, b) }")
    with pytest.raises(NoParseError):
        generator("S(a) -> { e(a, b) }").derive("(b) { e(a, b) }")


def test_circuits_are_series_parallel():
    circuits = Generator.load("circuits.shrg")
    assert circuits.derive("(a, c) { resistor(a, b) coil(b, c) capacitor(a, c) }").derivations == 2
    with pytest.raises(NoParseError, match="left over"):
        circuits.derive("(a, d) { coil(a, b) coil(a, c) resistor(b, c) coil(b, d) coil(c, d) }")
    for sample in circuits.sample(10, size=14):
        assert canonical(circuits.derive(sample)[0].graph.hypergraph) == canonical(sample.graph.hypergraph)


def test_disconnected_bodies_count_in_step():
    """Three chains grow together, as in the strings a^n b^n c^n."""
    maker = generator(
        "S(p) -> X(p, q, q, r, r, s)\n"
        "X(p, q, r, s, t, u) -> { a(p, q) b(r, s) c(t, u) }\n"
        "X(p, q, r, s, t, u) -> X(i, q, j, s, k, u) { a(p, i) b(r, j) c(t, k) }"
    )

    def chain(labels):
        return Hypergraph(len(labels) + 1, tuple(Edge(label, (n, n + 1)) for n, label in enumerate(labels)), (0,))

    assert maker.derive(chain("aaaabbbbcccc")).derivations == 1
    with pytest.raises(NoParseError):
        maker.derive(chain("aaabbbbcccc"))


def test_a_deep_derivation_needs_no_recursion():
    chain = Hypergraph(3001, tuple(Edge(f"e{n % 2}", (n, n + 1)) for n in range(3000)), (0,))
    [parse] = generator(
        'S(a) -> "x" S(b) { e0(a, b) }\nS(a) -> "y" S(b) { e1(a, b) }\nS(a) -> "z" { e1(a, b) }'
    ).generate(chain, 2)
    assert parse.text == "x y " * 1499 + "x z"
    assert parse.format("tree").count("(") == 3000


def test_a_search_past_its_budget_stops_and_the_next_graph_is_done(tmp_path):
    star = " ".join(f"e(a, n{n})" for n in range(30))
    (tmp_path / "in").write_text(f"(a) {{ {star} }}\n(a) {{ e(a, b) }}\n")
    (tmp_path / "g.shrg").write_text("S(a) -> S(a) S(a)\nS(a) -> { e(a, b) }")
    options, output = GeneratorOptions(tmp_path / "g.shrg"), OutputOptions(json=True, budget=5000)
    stopped, done = generate_files(options, [tmp_path / "in"], None, "utf-8", output, Workers())
    assert stopped.text == "null"
    assert "graph 1: the search stopped at its budget of 5,000 steps" in stopped.problem
    assert json.loads(done.text)["derivations"] == 1


def test_a_graph_past_the_limit_is_refused():
    with pytest.raises(LimitError, match="5,001 edges"):
        generator("S -> { e() }").derive(Hypergraph(0, (Edge("e", ()),) * 5001))


def test_samples_follow_the_weights_within_the_bound():
    maker = generator('S -> "a" S\nS -> "b" @ 2\nS -> "never" @ 0\nS -> "lost" Undefined')
    drawn = Counter(sample.text for sample in maker.sample(2000, seed=3, size=2))
    assert drawn.keys() == {"b", "a b"}
    assert drawn["b"] / 2000 == pytest.approx(0.8, abs=0.03)
    assert texts(maker.sample(20, seed=4)) == texts(maker.sample(20, seed=4)) != texts(maker.sample(20, seed=5))


def test_sampling_says_why_it_cannot():
    with pytest.raises(GrammarError, match="derives nothing"):
        next(generator('S -> "a" S').sample(1))
    with pytest.raises(LimitError, match="has 3 rules"):
        next(generator('S -> A A\nA -> "a"').sample(1, size=2))
    with pytest.raises(LimitError, match="budget"):
        next(generator('S -> S S @ 1e9\nS -> "a"').sample(1, budget=1000))


@pytest.mark.parametrize("name", ["plain", "eds-json", "eds-penman", "mrp"])
def test_samples_are_read_back_as_pairs(name):
    maker = Generator.load("boys.shrg")
    written = "\n\n".join(output.text for output in sample_outputs(maker, 5, 0, 8, OutputOptions(name)))
    records = load_graphs(written, None, "pairs", None)
    assert [record.text for record in records] == texts(maker.sample(5, size=8))
    assert [maker.generate(record.graph)[0].text for record in records] == [each.text.rstrip(" .") for each in records]


def test_an_extracted_grammar_generates_its_sentences_and_unseen_names(extracted):
    parser, maker = Parser.load(extracted), Generator.load(extracted)
    for text in ("The tiny otter admires Ilka.", "Quorra dozes."):
        found = maker.generate(parser.parse(text), 10)
        assert found.pruned
        assert words.key(text) in map(words.key, texts(found))
