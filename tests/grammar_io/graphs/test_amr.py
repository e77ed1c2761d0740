import json

import penman
import pytest
import smatch as library
from hypothesis import given, settings
from hypothesis import strategies as st
from penman.models import amr as penman_amr

import hrgkit
from grammar_io import graphs, pairs
from grammar_io.graphs import GraphRecord
from grammar_io.shrg import reader
from hrg.canonical import canonical
from hrg.errors import FormatError, UsageError
from hrg.frameworks import amr
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph
from hrg.metrics.smatch import smatch
from hrgkit.workbench.conversion import convert

BANK = r"""# ::id a.1 ::date 2020-01-01
# ::snt The team that Tobo's "A" list leads is not open 24/7.
(o / open-01 :polarity - :mode expressive
   :ARG1 (t / team :consist-of (p / person :quant 2.5)
      :ARG1-of (l / lead-02~e.4 :ARG0 (n / name :op1 "Tobo\"s" :op2 "n" :op3 "é # 3:1" :poss p)))
   :frequency "24/7" :mod (n2 / now))

# ::id a.2
# ::snt Go.
(g / go-02 :ARG0 (y / you) :mode imperative)
"""
GRAMMAR = """
%graph amr
S(e) -> N(x) "sleeps"  { sleep-01(e) ARG0-of(x, e) }
S(e) -> N(x) "never" "sleeps"  { sleep-01(e) ARG0(e, x) polarity(e, "-") }
N(x) -> "Tobo"  { person(x) name(x, n) name(n) op1(n, "Tobo") }
"""


def shape(record):
    edges = tuple(Edge(*edge[:3]) for edge in record.graph.hypergraph.edges)
    used = sorted({node for edge in edges for node in edge.nodes})
    number = {node: place for place, node in enumerate(used)}
    return canonical(Hypergraph(len(used), tuple(edge.moved(number) for edge in edges), (number[record.graph.top],)))


def read(text, name=None):
    return [(shape(each), each.id, each.text, dict(each.metadata)) for each in pairs.load_graphs(text, name, "f", None)]


def test_our_inverse_roles_are_those_of_penmans_model():
    for role in [*(name[1:] for name in penman_amr.roles if "[" not in name), "ARG1-of", "consist-of-of", "made-of"]:
        _, label, target = penman_amr.model.deinvert((0, f":{role}", 1))
        assert amr.normal_edge(Edge(role, (0, 1))) == Edge(label[1:], (1 - target, target))


@pytest.mark.parametrize("route", [["mrp", "bolinas"], ["bolinas", "mrp"], ["penman"], ["mrp", "mrp"]])
def test_conversion_loses_nothing(route, tmp_path):
    text, source = BANK, "penman"
    for target in [*route, "penman"]:
        (tmp_path / "in").write_text(text, encoding="utf-8")
        text, source = convert(tmp_path / "in", source, target), target
    assert read(text) == read(BANK)
    first = penman.loads(text, model=penman_amr.model)[0]
    values = {"-", "expressive", "2.5", '"Tobo\\"s"', '"n"', '"é # 3:1"', '"24/7"'}
    assert {attribute.target for attribute in first.attributes()} == values
    assert ("~e.4" in text) == (route == ["penman"])


def test_an_amr_in_mrp_is_unchanged(tmp_path):
    nodes = [{"id": 4, "label": "otter", "properties": ["quant"], "values": ["2"]}, {"id": 7, "label": "swim-01"}]
    edges = [{"source": 4, "target": 7, "label": "ARG0-of", "normal": "ARG0"}]
    value = {
        "id": "1",
        "flavor": 2,
        "framework": "amr",
        "time": "2020-01-01",
        "tops": [4],
        "nodes": nodes,
        "edges": edges,
    }
    (tmp_path / "in").write_text(json.dumps(value))
    assert json.loads(convert(tmp_path / "in", "mrp", "mrp")) == value
    assert "(o / otter :quant 2 :ARG0-of (s / swim-01))" in " ".join(convert(tmp_path / "in", "mrp", "penman").split())
    with pytest.raises(UsageError, match="holds AMR"):
        convert(tmp_path / "in", "mrp", "eds")


@st.composite
def amrs(draw):
    size = draw(st.integers(1, 6))
    text = st.text('ab-1 "/:~\\(#é.', min_size=1, max_size=3).filter(lambda each: each == " ".join(each.split()))
    roles, nodes = st.sampled_from(["ARG0", "ARG1", "mod", "consist-of"]), st.integers(0, size - 1)
    edges = [Edge(draw(text), (node,)) for node in range(size)]
    ends = [(node, draw(st.integers(0, node - 1))) for node in range(1, size)] + draw(st.lists(st.tuples(nodes, nodes)))
    edges += [Edge(draw(roles), pair[:: draw(st.sampled_from([1, -1]))]) for pair in ends]
    edges += [Edge("op1", (node,), draw(text)) for node in draw(st.lists(nodes, max_size=2))]
    graph = AlignedGraph(Hypergraph(size, tuple(edges), (draw(nodes),)), (None,) * len(edges))
    return GraphRecord(graph, kind="amr")


@settings(max_examples=60)
@given(amrs(), st.sampled_from(["penman", "mrp", "bolinas"]))
def test_any_amr_is_read_back(record, name):
    [found] = pairs.load_graphs(graphs.dumps(record, name), name, "f", None)
    assert shape(found) == shape(record)
    assert smatch(record.graph, found.graph).f1 == 100


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(a / x :ARG0 (b / y) :ARG1 (b / z))", "two nodes have the variable b"),
        ("(a / x :ARG0 (b))", "b has no concept"),
        ("(a / x :ARG0)", "without a value"),
        ("(a / x)) (b / y)", "between graphs"),
        ("(a / x :ARG0 (b / y)", r"lacks a '\)'"),
        ("".join(f"(a{n} / x :ARG0 " for n in range(1500)) + "b" + ")" * 1500, "limit of 200"),
    ],
    ids=range(6),
)
def test_a_bad_graph_is_named(text, message):
    with pytest.raises(FormatError, match=message):
        graphs.loads(text, "penman")


def test_a_grammar_parses_to_penman_and_generates_from_it():
    grammar = reader.loads(GRAMMAR)
    written = hrgkit.Parser.load(grammar).parse("Tobo never sleeps").format()
    assert " ".join(written.split()) == (
        '# ::snt Tobo never sleeps (s / sleep-01 :ARG0 (p / person :name (n / name :op1 "Tobo")) :polarity -)'
    )
    graph = '(x / sleep-01 :ARG0 (y / person :name (z / name :op1 "Tobo")))'
    assert hrgkit.Generator(grammar).generate(graph)[0].text == "Tobo sleeps"


def test_smatch_is_the_librarys(tmp_path):
    gold = '(s / sleep-01 :ARG0 (p / person :name (n / name :op1 "Tobo") :mod (o / old)) :polarity -)'
    found = '(s / sleep-01 :ARG1 (p / person :name (n / name :op1 "Ilka") :domain-of (o / old)))'
    both, ours, theirs = library.get_amr_match(found, gold)
    (tmp_path / "gold").write_text(f"# ::snt Tobo sleeps\n{gold}\n\n# ::snt Otters swim\n(s / swim-01)\n")
    (tmp_path / "found").write_text(f"{found}\n\n()\n")
    assert hrgkit.score(tmp_path / "gold", tmp_path / "found").scores["smatch"] == round(
        200 * both / (ours + theirs + 2), 2
    )
    (tmp_path / "g.shrg").write_text(GRAMMAR)
    [evaluation] = hrgkit.evaluate(tmp_path / "gold", [hrgkit.ParserOptions(tmp_path / "g.shrg")])
    assert (evaluation.scores["smatch"], evaluation.unparsed) == (round(200 * 7 / (7 + 12), 2), 1)


def chain(length, order=1):
    edges = [Edge("cause-01", (node,)) for node in range(length)]
    edges += [Edge("ARG0", (node, node + 1)) for node in range(length - 1)]
    return AlignedGraph(Hypergraph(length, tuple(edges[::order]), (0,)), (None,) * len(edges))


def test_smatch_lines_up_chains_of_one_concept():
    assert smatch(chain(10), chain(10, -1)).f1 == 100
    assert smatch(chain(30), chain(29, -1)) == (60, 58, 58)


def test_a_variable_in_parentheses_is_a_reentrancy():
    [plain, bracketed, early] = graphs.loads(
        "(s / see-01 :ARG0 (c / cat) :ARG1 c) (s / see-01 :ARG0 (c / cat) :ARG1 (c))"
        "(s / see-01 :ARG1 (c) :ARG0 (c / cat))"
    )
    assert plain.graph == bracketed.graph
    assert smatch(plain.graph, early.graph).f1 == 100


def test_domain_of_generates_as_mod_does():
    generator = hrgkit.Generator.load("english-amr.shrg")
    graph = hrgkit.Parser.load("english-amr.shrg").parse("The big dog sleeps.").format("penman")
    assert ":mod " in graph
    said = [
        {each.text for each in generator.generate(text, 200)} for text in (graph, graph.replace(":mod ", ":domain-of "))
    ]
    assert said[0] & said[1]


def test_the_bundled_generator_names_the_grammar_for_an_amr():
    with pytest.raises(hrgkit.UsageError, match="--grammar"):
        hrgkit.Generator.load().generate("(s / sleep-01 :ARG0 (c / cat))")
