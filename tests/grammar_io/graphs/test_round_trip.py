"""Any graph reads back the same from any format, or is refused when it is written. A bad graph spoils no other."""

import json
from datetime import date
from importlib import import_module
from itertools import islice, repeat
from random import Random

import attrs
import pytest
from delphin.codecs import simplemrs
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from grammar_io import graphs
from grammar_io.delphin import convert
from grammar_io.formats import kind_for
from grammar_io.graphs import GraphRecord
from hrg.errors import FormatError
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph
from tests import toy
from tests.grammar_io.formats import READ_AND_WRITTEN

BRACKETED = [name for name in READ_AND_WRITTEN if name not in ("sdp", "conllu")]
DELPHIN = ["eds", "eds-json", "eds-penman", "simpledmrs", "dmrs-json", "dmrs-penman"]
ODD = ["agent", "made of", "a b,}", "a_rel", "part-of", "x1", "e1", "%20", "a%", "--", "#a", "|", "lnk", "instance"]
ODD += ["cvarsort", "polarity", "Café", '"', "\\", "a~1", "(a)", "{a}", "24/7", "a\tb", "a\nb", "\u2028", "_", "null"]
names = st.sampled_from(ODD) | st.text(st.characters(codec="utf-8"), min_size=1, max_size=3)


def mostly(usual, odd=names):
    return st.integers(0, 3).flatmap(lambda roll: odd if roll == 3 else st.sampled_from(usual))


@st.composite
def dependency_graphs(draw, name):
    """Each node is known by its span, or in an AMR by its concept."""
    size = draw(st.integers(1, 3))
    edges, spans = [], []
    for node in range(size):
        if name == "penman":
            edges.append(Edge(f"{draw(mostly(['otter']))}{node}", (node,)))
            edges += [Edge(draw(mostly(["op1"])), (node,), draw(names))] * draw(st.integers(0, 1))
            continue
        properties = draw(st.dictionaries(mostly(["NUM", "PERS"]), mostly(["sg", "+"]), max_size=1))
        properties |= draw(st.sampled_from([{}, {"type": "x"}, {"type": "e"}, {"type": "u"}]))
        constant = draw(st.none() | st.just("") | names)
        edges.append(Edge(draw(mostly(["_p_v_1"])), (node,), constant, (*properties.items(),) if name != "mrp" else ()))
        spans.append((node, node + 1) if node or draw(st.booleans()) else None)
    ends = [draw(st.permutations([node, draw(st.integers(0, node - 1))])) for node in range(1, size)]
    for pair in ends + draw(st.lists(st.tuples(*[st.integers(0, size - 1)] * 2), max_size=1)):
        scope = f"/{draw(mostly(['NEQ', 'EQ', 'H']))}" if kind_for(name) == "dmrs" else ""
        edges.append(Edge(draw(mostly(["ARG1", "ARG2"])) + scope, tuple(pair)))
    top = draw(st.sampled_from([(0,), (size - 1,), *([] if name == "penman" else [()])]))
    return AlignedGraph(Hypergraph(size, tuple(edges), top), (*spans, *[None] * (len(edges) - len(spans))))


def facts(graph):
    labelled = graph.predicates()
    known = {edge.nodes[0]: (span, edge.label) for edge, span in reversed(labelled) if span or edge.constant is None}
    edges = {
        (e.label, tuple(map(known.get, e.nodes)), e.constant, frozenset(e.properties)) for e in graph.hypergraph.edges
    }
    return edges, known.get(graph.top, graph.top is None)


def is_beyond(name, graph):
    """Whether a graph has something that the format is known not to hold."""
    edges = graph.hypergraph.edges
    roles = [edge.label for edge in graph.roles()]
    properties = [key for edge in edges for key, _ in edge.properties if key != "type"]
    texts = [edge.constant or "" for edge in edges]
    if name.startswith("eds") and len({(edge.nodes[0], edge.label) for edge in graph.roles()}) < len(roles):
        return True
    if "dmrs" in name and any(role.endswith("/") for role in roles):
        return True
    if name.endswith("penman"):
        texts += [edge.label for edge in edges] + [value for edge in edges for _, value in edge.properties]
        words = {*(part for role in roles for part in role.split("/")), *properties}
        if not words <= {"ARG1", "ARG2", "NEQ", "EQ", "H", "NUM", "PERS", "agent", "made of", "a b,}", "a_rel"}:
            return True
        if not {*properties} <= {"NUM", "PERS"} or (name == "eds-penman" and any(e.constant == "" for e in edges)):
            return True
    if name.endswith("json") or name in ("mrp", "plain"):
        return name == "dmrs-json" and "cvarsort" in properties
    return any("\0" in text or len(f"{text}.".splitlines()) > 1 for text in texts)


@pytest.mark.parametrize("name", [*DELPHIN, "mrp", "plain"])
@settings(max_examples=100, phases=[Phase.generate])
@given(data=st.data())
def test_any_graph_reads_back_the_same_unless_its_format_cannot_hold_it(name, data):
    graph = data.draw(dependency_graphs(name))
    try:
        text = graphs.dumps(GraphRecord(graph, data.draw(names), data.draw(st.none() | names)), name)
    except FormatError as error:
        assert is_beyond(name, graph), error
        return
    assert [facts(record.graph) for record in graphs.loads(f"{text}\n{text}", name)] == [facts(graph)] * 2


def toy_graphs(kind, count=20):
    random = Random(0)
    return [convert.from_mrs(simplemrs.decode(toy.analysis(random)[2]), kind) for _ in range(count)]


@pytest.mark.parametrize("name", DELPHIN)
def test_we_write_what_pydelphin_writes_and_read_its_layouts(name):
    codec = import_module(f"delphin.codecs.{name.replace('-', '')}")
    ours = toy_graphs(kind_for(name))
    theirs = list(map(convert.to_eds if kind_for(name) == "eds" else convert.to_dmrs, ours))
    for graph, structure in zip(ours, theirs, strict=True):
        text = graphs.dumps(GraphRecord(graph), name)
        if name.endswith("json"):
            assert text == json.dumps({"rank": 1} | codec.to_dict(structure))
        else:
            assert text == codec.encode(structure, indent=True)
    for indent in (False, True):
        text = codec.dumps(theirs, properties=True, indent=indent)
        in_chunks = graphs.stream(text[at : at + 37] for at in range(0, len(text), 37))
        assert [facts(record.graph) for record in in_chunks] == list(map(facts, ours))
        in_chunks = graphs.stream((text[at : at + 37] for at in range(0, len(text), 37)), name)
        assert [facts(record.graph) for record in in_chunks] == list(map(facts, ours))


def sample_text(name):
    if name == "penman":
        return "# ::id 1\n(d / doze-01\n    :ARG0 (o / otter))"
    return graphs.dumps(GraphRecord(toy_graphs(kind_for(name) or "eds", 1)[0], "Some words."), name)


@pytest.mark.parametrize("name", BRACKETED)
def test_a_bad_graph_spoils_no_other_and_has_its_line(name):
    good = sample_text(name)
    for bad in (good[: len(good) * 3 // 5].rstrip(" ,[\n"), "some words"):
        found = list(graphs.stream([f"{good}\n{bad}\n{good}\n\ufeff{good}"], name, source="in"))
        assert [type(each) for each in found] == [GraphRecord, FormatError, GraphRecord, GraphRecord]
        assert found[1].file == "in"
        assert 0 <= found[1].line - good.count("\n") - 2 <= bad.count("\n") + 1


@pytest.mark.parametrize("name", BRACKETED)
def test_graphs_come_before_their_file_ends(name):
    endless = repeat(sample_text(name) + "\n")
    assert all(record.graph for record in islice(graphs.stream(endless), 3))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("eds-penman", "(e / _chase_v :ARG1 (x / _dog_n) :ARG2 (x / _cat_n))", "node x is declared twice"),
        ("eds-penman", "(e / _chase_v :ARG1 x9)", "node x9 is used, but never declared"),
        ("eds-penman", "(g / go-02 :polarity -)", "looks like an AMR"),
        ("eds-penman", '(p / person :name (n / name :op1 "Tobo"))', "looks like an AMR"),
        ("eds", "{e1: e1:_see_v_1[ARG1 x9] }", "node x9 is used"),
        ("eds", "{e2: e1:_see_v_1[] }", "node e2 is used"),
        ("eds", "{e1: e1:_see_v_1[] e1:_go_v_1[] }", "node e1 is declared twice"),
        ("simpledmrs", "dmrs { 1 [p]; 1:ARG1/NEQ -> 9; }", "node 9 is used"),
        ("dmrs-json", '{"nodes": [{"nodeid": 1, "predicate": "p"}, {"nodeid": 1, "predicate": "q"}]}', "node 1 is"),
        ("eds-json", '{"nodes": {"x": {"label": "p"}, "x": {"label": "q"}}}', "key x is given twice"),
        ("mrp", '{"nodes": [{"id": 0}], "edges": [{"source": 0, "target": 7}]}', "node 7 is used"),
        *[(name, '{"text": "hello"}', 'expected "nodes"') for name in ("eds-json", "dmrs-json", "mrp")],
    ],
)
def test_a_graph_that_would_lose_a_part_is_refused(name, text, message):
    with pytest.raises(FormatError, match=message):
        graphs.loads(text, name)


@pytest.mark.parametrize(
    "text",
    [
        "dmrs { 1 [p]; 2 [q]; 1:/EQ -- 2; }",
        '{"nodes": [{"nodeid": 1, "predicate": "p"}, {"nodeid": 2, "predicate": "q"}], '
        '"links": [{"from": 1, "to": 2, "rargname": null, "post": "EQ"}]}',
    ],
)
def test_a_link_without_a_role_is_a_modifier(text):
    assert [edge.label for edge in graphs.loads(text)[0].graph.roles()] == ["MOD/EQ"]


def test_the_notes_of_a_json_record_go_on_into_other_formats():
    notes = {"id": "a", "line": 3, "span": [5, 9], "rank": 2, "score": -1.5, "fallback": [[5, 7]], "mine": True}
    [record] = graphs.loads(json.dumps(notes | {"top": "x", "nodes": {"x": {"label": "p", "confidence": 0.5}}}))
    assert json.loads(graphs.dumps(record, "dmrs-json"))["nodes"][0]["confidence"] == 0.5
    assert json.loads(graphs.dumps(record, "eds-json")).items() >= notes.items()
    assert json.loads(graphs.dumps(record, "mrp")).items() >= (notes | {"id": "a@5#2"}).items()


def test_mrp_has_what_mtool_needs():
    graph = AlignedGraph(Hypergraph(2, (Edge("p", (0,)), Edge("q", (1,))), (0,)), ((4, 6), None))
    records = [GraphRecord(graph, "Oh. Go.", line=1, part=part) for part in ((0, 7), (4, 7))]
    records.append(attrs.evolve(records[1], rank=2))
    values = [json.loads(graphs.dumps(record, "mrp")) for record in records]
    assert len({value["id"] for value in values}) == 3
    assert date.fromisoformat(values[1]["time"]) <= date.today()
    assert [node["anchors"] for node in values[1]["nodes"]] == [[{"from": 0, "to": 2}], [{"from": 0, "to": 0}]]


def test_a_long_chain_is_refused_as_penman_by_its_limit():
    edges = [Edge("p", (node,)) for node in range(1501)] + [Edge("ARG1", (node, node + 1)) for node in range(1500)]
    record = GraphRecord(AlignedGraph(Hypergraph(1501, tuple(edges), (0,)), (None,) * len(edges)))
    with pytest.raises(FormatError, match="nest about 300 deep"):
        graphs.dumps(record, "eds-penman")
    with pytest.raises(FormatError, match="nest about 300 deep"):
        graphs.loads("".join(f"(x{n} / _p :ARG1 " for n in range(1500)) + "x0" + ")" * 1500, "eds-penman")
