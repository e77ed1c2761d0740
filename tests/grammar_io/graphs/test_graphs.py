import json
from importlib import import_module
from random import Random

import attrs
import pytest
from delphin import mrs
from delphin.codecs import simplemrs
from hypothesis import given

from benchmarks.round_trip import shape
from grammar_io import graphs
from grammar_io.delphin import convert
from grammar_io.delphin.mrs import to_mrs
from grammar_io.formats import kind_for
from grammar_io.graphs import GraphRecord
from hrg.canonical import canonical
from hrg.errors import FormatError
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph
from tests import toy
from tests.grammar_io.formats import READ_AND_WRITTEN
from tests.strategies import hypergraphs

FORMATS = [name for name in READ_AND_WRITTEN if name not in ("penman", "sdp", "conllu")]
TEXT = 'He said "a\\b@c" <2> \u2028 🦦'


def sample(name, predicate="_otter_n_1", constant="Tobo"):
    built = toy.Builder()
    source = simplemrs.decode(
        built.clause(built.name("Tobo"), "chase", lambda: built.phrase("the", "damp", "otter"), True)[2]
    )
    graph = convert.from_mrs(source, kind_for(name) or "eds")
    renamed = {"_otter_n_1": predicate}
    edges = (
        e._replace(label=renamed.get(e.label, e.label), constant=e.constant and constant)
        for e in graph.hypergraph.edges
    )
    return attrs.evolve(graph, hypergraph=attrs.evolve(graph.hypergraph, edges=tuple(edges)))


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(
    ("predicate", "constant"), [("_otter_n_1", "Tobo"), ("_o'1,0:2/nn_u_unknown", 'a\\b"c)<\\'), ("top", "null")]
)
def test_graphs_come_back_whole_among_failures(name, predicate, constant):
    graph = sample(name, predicate, constant)
    records = [GraphRecord(None), GraphRecord(graph, TEXT, "an id {1}", 2), GraphRecord(None), GraphRecord(graph, TEXT)]
    text = "\n".join(graphs.dumps(record, name) for record in records)
    assert graphs.guess_format(text) == name
    found = graphs.loads(text, kind=kind_for(name) or "eds")
    assert [record.graph and shape(record.graph) for record in found] == [None, shape(graph)] * 2
    if name not in ("plain", "simplemrs"):
        assert found[1].id == "an id {1}"
    if name != "mrp":
        assert {frozenset(e.properties) for e, _ in found[1].graph.predicates()} == {
            frozenset(e.properties) for e, _ in graph.predicates()
        }
    if kind_for(name):
        codec = import_module(f"delphin.codecs.{name.replace('-', '')}")
        assert len(codec.decode(graphs.dumps(records[1], name)).predications) == len(graph.predicates())


@pytest.mark.parametrize("name", FORMATS)
def test_a_disconnected_graph_is_whole_or_refused(name):
    graph = AlignedGraph(Hypergraph(2, (Edge("_p_v_1", (0,)), Edge("_q_v_1", (1,))), (0,)), ((0, 1), (2, 3)))
    if name.endswith("penman"):
        with pytest.raises(FormatError, match="connected graphs only"):
            graphs.dumps(GraphRecord(graph), name)
    else:
        assert len(graphs.loads(graphs.dumps(GraphRecord(graph, "p q"), name), name)[0].graph.predicates()) == 2


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_that_is_cut_short_is_refused(name):
    text = graphs.dumps(GraphRecord(sample(name), "x"), name)
    for kept in range(7, len(text) - 1, 23):
        with pytest.raises(FormatError, match="cannot be read"):
            graphs.loads(f"{text}\n{text[:kept]}", name)


@given(hypergraphs())
def test_the_plain_form_holds_any_hypergraph(graph):
    used = sorted({*graph.external, *(node for edge in graph.edges for node in edge.nodes)})
    number = {node: place for place, node in enumerate(used)}
    graph = Hypergraph(len(used), tuple(e.moved(number) for e in graph.edges), tuple(map(number.get, graph.external)))
    [found] = graphs.loads(graphs.dumps(GraphRecord(AlignedGraph(graph, (None,) * len(graph.edges))), "plain"))
    assert canonical(found.graph.hypergraph if found.graph else Hypergraph(0, ())) == canonical(graph)


@pytest.mark.parametrize("text", ["(a / _p :tense)", "(a / :type x)", '{"top": "a", "nodes": {"a": {"label": 7}}}'])
def test_a_missing_or_mistyped_name_is_refused(text):
    with pytest.raises(
        FormatError, match=r"graph 1 cannot be read as .*: it is ill-formed|has no concept|without a value"
    ):
        graphs.loads(text)


def test_json_is_one_line_whatever_the_text():
    [line] = graphs.dumps(GraphRecord(sample("eds"), TEXT, "7", 3, score=-1.5), "eds-json").splitlines()
    assert json.loads(line).items() >= {"id": "7", "line": 3, "rank": 1, "score": -1.5, "surface": TEXT}.items()


def test_a_format_that_cannot_hold_a_graph_says_which_can():
    graph = AlignedGraph(Hypergraph(3, (Edge("between", (0, 1, 2)),)), (None,))
    with pytest.raises(FormatError, match=r"rank 3.*--format plain"):
        graphs.dumps(GraphRecord(graph), "eds")
    graph = AlignedGraph(Hypergraph(1, (Edge("p", (0,), None, (("type", "e 2"),)),)), (None,))
    with pytest.raises(FormatError, match="must be letters"):
        graphs.dumps(GraphRecord(graph), "simplemrs")


def test_dmrs_converts_back_to_its_mrs():
    random = Random(0)
    for _ in range(30):
        source = simplemrs.decode(toy.analysis(random)[2])
        found = to_mrs(convert.from_mrs(source, "dmrs"))
        assert mrs.is_isomorphic(found, source)
        assert mrs.is_well_formed(found)
