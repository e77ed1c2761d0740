"""What ACE and PyDelphin write gives the graphs that its SimpleMRS gives."""

from random import Random

import pytest
from delphin import dmrs, itsdb, semi
from delphin.codecs import dmrx, indexedmrs, mrx, simplemrs

import hrgkit
from grammar_io import graphs
from hrg.errors import FormatError, UsageError
from tests import toy

MRSS = [simplemrs.decode(toy.analysis(Random(seed))[2]) for seed in range(3)]
A, B, C = map(simplemrs.encode, MRSS)
TREE = '(root_strict (1 sb-hd_mc_c 0.5 0 2 (2 x 0 0 1 ("[a;b" 3 "token [ +FORM \\"[\\" ]"))))'


def read(text, name=None, kind="dmrs"):
    whole = graphs.loads(text, name, kind=kind)
    assert list(graphs.stream((text[at : at + 29] for at in range(0, len(text), 29)), name, kind=kind)) == whole
    return whole


def found(text, name=None):
    return [record.graph for record in read(text, name)]


WANTED = found(f"{A}\n{B}\n{C}")


@pytest.mark.parametrize("name", [None, "ace", "simplemrs"])
@pytest.mark.parametrize("indent", [False, True])
@pytest.mark.parametrize("after", ["", f" ;  {TREE}"])
def test_aces_output_has_sentences_ranks_and_failures(name, indent, after):
    a, b, c = (simplemrs.encode(each, indent=indent) + after for each in MRSS)
    text = (
        f'NOTE: loading\nSENT: One "[a".\n{a}\n{b}\nNOTE: 2 readings, added 5 / 3 edges\tRAM: 9k\n\n\n'
        f"SKIP: Zorb [\nNOTE: 0 readings\n\nSENT: Three.\n{c}\n\n\nNOTE: parsed 2 / 3 sentences\n"
    )
    assert [(record.text, record.rank, record.graph) for record in read(text, name)] == [
        ('One "[a".', 1, WANTED[0]),
        ('One "[a".', 2, WANTED[1]),
        ("Zorb [", 1, None),
        ("Three.", 1, WANTED[2]),
    ]


def test_aces_tsdb_output():
    def line(*readings):
        escaped = (each.replace('"', '\\"') for each in readings)
        results = " ".join(f'((:result-id . 0) (:mrs . "{each}"))' for each in escaped)
        return f"(:readings . {len(readings)}) (:results . ({results}))\n\n\n"

    assert found(line(A, B) + line() + line(C)) == [*WANTED[:2], None, WANTED[2]]


@pytest.mark.parametrize(
    "text",
    [
        f';;; -*- Mode: TDL; -*- "[\n;;; first\n{A}\n\n  ; second ]\n{B} ; noted\n{C}\n;;; end',
        f"{A} ;  {TREE}\n{B} ;  {TREE}\n\n\nNOTE: 2 readings\n{C} ;  {TREE}\n",
        f"# first\n{A}\n{B}\n# third\n{C}",
    ],
)
def test_comments_and_derivations_beside_an_mrs(text):
    assert found(text) == WANTED


def test_a_semicolon_within_an_mrs_is_no_comment():
    [graph] = found('[ TOP: h0 RELS: < [ _;/nn_u_unknown LBL: h0 ARG0: x1 CARG: "a ; b" ] > ]')
    assert graph.hypergraph.edges[0][:3] == ("_;/nn_u_unknown", (0,), "a ; b")


@pytest.mark.parametrize("indent", [False, True])
@pytest.mark.parametrize("prolog", ["", '<?xml version="1.0" encoding="UTF-8"?>\n<!-- a > b -->\n'])
def test_xml(indent, prolog):
    assert found(prolog + mrx.dumps(MRSS, indent=indent)) == WANTED
    graphs_only = found(prolog + dmrx.dumps(map(dmrs.from_mrs, MRSS), indent=indent))
    assert [(each.hypergraph, each.spans) for each in graphs_only] == [(each.hypergraph, each.spans) for each in WANTED]


def test_a_bad_element_spoils_no_other():
    good = mrx.encode(MRSS[0])
    records = list(graphs.stream([f"<mrs-list>\n{good}\n{good[:90]}\n{good}\n</mrs-list>"]))
    assert [type(each) for each in records] == [graphs.GraphRecord, FormatError, graphs.GraphRecord]
    assert records[1].line == 3


INDEXED = """< h0, e2:PROP:PAST:INDICATIVE:-:-,
  { h4:proper_q<0:4>(x3:3:SG:GENDER:+:PT, h5, h6), h7:named<0:4>(x3, "Tobo"), h1:_doze_v_1<5:11>(e2, x3) },
  { h0 qeq h1, h5 qeq h7 } >
"""


def test_indexed_mrs_has_the_ergs_roles_and_properties():
    assert [graphs.dumps(record, "plain") for record in read(INDEXED * 2, kind="eds")] == 2 * [
        '(c) { proper_q<0:4>(a) named<0:4>(b, "Tobo")[type=x PERS=3 NUM=sg IND=+] '
        "_doze_v_1<5:11>(c)[type=e SF=prop TENSE=past MOOD=indicative PROG=- PERF=-] BV(a, b) ARG1(c, b) }"
    ]
    with pytest.raises(FormatError, match="not the ERG's"):
        read(INDEXED.replace("PROP:PAST:INDICATIVE:-:-", "-:-:INDICATIVE:PAST:PROP"))


def test_indexed_mrs_of_a_treebank(data):
    with pytest.warns(semi.SemIWarning):
        interface = semi.load(data / "erg" / "erg.smi")
    compared = 0
    for row in itsdb.TestSuite(data / "redwoods" / "dev" / "ecpa")["result"][:100]:
        try:
            text = indexedmrs.encode(simplemrs.decode(row["mrs"]), interface)
        except semi.SemIError:
            continue
        assert found(text)[0].roles() == found(row["mrs"])[0].roles()
        compared += 1
    assert compared > 50


@pytest.mark.parametrize(("gold", "parsed"), [("dmrx", "ace"), ("ace", "mrx"), ("mrx", "dmrx")])
def test_they_are_scored_by_their_first_readings(tmp_path, gold, parsed):
    (tmp_path / "ace").write_text(f"SENT: a\n{A}\n{C}\nSENT: b\n{B}\nSENT: c\n{C}")
    (tmp_path / "mrx").write_text(mrx.dumps(MRSS))
    (tmp_path / "dmrx").write_text(dmrx.dumps(map(dmrs.from_mrs, MRSS)))
    evaluation = hrgkit.score(tmp_path / gold, tmp_path / parsed)
    assert (evaluation.sentences, evaluation.scores["edm"]) == (3, 100)


def test_they_are_converted_but_not_written(tmp_path):
    (tmp_path / "in").write_text(mrx.dumps(MRSS))
    assert found(hrgkit.convert(tmp_path / "in", target="simplemrs")) == WANTED
    with pytest.raises(UsageError, match="read, but not written"):
        hrgkit.convert(tmp_path / "in", target="mrx")
