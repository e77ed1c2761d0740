"""SDP and CoNLL-U: graphs over words."""

import attrs
import conllu
import pytest

from grammar_io import graphs
from grammar_io.graphs import GraphRecord
from hrg.errors import FormatError
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph


def table(text):
    return "".join((line if line.startswith("#") else "\t".join(line.split())) + "\n" for line in text.split("\n"))


SDP = table("""#7
1 Otters otter NNS - - n:x ARG1 ARG1
2 try try VBP + + v:e-i-h _ _
3 to _ _ - - _ _ _
4 swim swim VB - + v:e-i ARG2 _""")
CONLLU = table("""# sent_id = 7
# text = Otters wanna swim
1 Otters otter NOUN NNS Number=Plur 2 nsubj 2:nsubj|4:nsubj:xsubj _
2 wan want VERB VBP _ 0 root 0:root _
3 na to PART TO _ 4 mark 4:mark _
4 swim swim VERB VB _ 2 xcomp 2:xcomp _""")


def links(record):
    words = {edge.nodes[0]: record.text[slice(*span)] if span else None for edge, span in record.graph.predicates()}
    return {(words[e.nodes[0]], e.label, words[e.nodes[1]]) for e in record.graph.roles()}, words[record.graph.top]


def rewritten(record, name):
    return graphs.dumps(attrs.evolve(record, verbatim=None), name)


def test_sdp_is_read_and_written_again():
    [record] = graphs.loads(f"#SDP 2015\n{SDP}\n")
    assert (record.id, record.kind, record.text) == ("7", "sdp", "Otters try to swim")
    assert links(record) == ({("try", "ARG1", "Otters"), ("try", "ARG2", "swim"), ("swim", "ARG1", "Otters")}, "try")
    assert rewritten(record, "sdp") == SDP


def test_conllu_gives_the_enhanced_graph_of_its_syntactic_words():
    [record] = graphs.loads(CONLLU.replace("2\twan", table("2-3 wanna _ _ _ _ _ _ _ _") + "2\twan"))
    assert ("swim", "nsubj:xsubj", "Otters") in links(record)[0]
    assert rewritten(record, "conllu") == CONLLU.replace("wanna", "wan na")


def test_conllu_without_an_enhanced_graph_gives_its_tree():
    [record] = graphs.loads(table("1 Swim swim VERB _ _ 0 root _ _\n2 ! ! PUNCT _ _ 1 punct _ _"))
    assert links(record) == ({("Swim", "punct", "!")}, "Swim")


def test_an_empty_node_has_no_span_and_is_written_as_one():
    rows = "1 Me I PRON _ _ 0 root 1.1:nsubj _\n1.1 _ go VERB _ _ _ _ 0:root _"
    [record] = graphs.loads(table(rows))
    assert links(record) == ({(None, "nsubj", "Me")}, None)
    assert rewritten(record, "conllu").endswith(table(rows))


def test_conllu_always_has_a_tree():
    edges = (Edge("X", (0,)), Edge("X", (1,)), Edge("a", (0, 1)), Edge("b", (1, 0)))
    graph = AlignedGraph(Hypergraph(2, edges), ((0, 1), (2, 3), None, None))
    [sentence] = conllu.parse(graphs.dumps(GraphRecord(graph, "x y z"), "conllu"))
    assert [(word["head"], word["deprel"]) for word in sentence] == [(3, "dep"), (1, "a"), (0, "root")]


@pytest.mark.parametrize("name", ["sdp", "conllu"])
def test_two_nodes_on_a_word_are_refused(name):
    graph = AlignedGraph(Hypergraph(2, (Edge("a", (0,)), Edge("b", (1,)))), ((0, 1), (0, 3)))
    with pytest.raises(FormatError, match="one node a word"):
        graphs.dumps(GraphRecord(graph, "x y"), name)


@pytest.mark.parametrize(("name", "good"), [("sdp", SDP), ("conllu", CONLLU)])
def test_a_bad_sentence_spoils_no_other(name, good):
    bad = good.replace("swim\tswim\t", "swim\t")
    found = list(graphs.stream([f"{good}\n{bad}\n\n\ufeff{good}"], name, source="in"))
    assert [type(each) for each in found] == [GraphRecord, FormatError, GraphRecord]
    assert found[1].line > good.count("\n")
