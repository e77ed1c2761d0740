"""Our reader of SimpleMRS gives what PyDelphin's gives."""

from random import Random

import pytest
from delphin import itsdb, mrs
from delphin.codecs import mrsjson, simplemrs

from grammar_io.delphin.reading import decode_mrs
from tests import toy

UNUSUAL = [
    "[ ]",
    '[ <0:9> "It \\"rains\\"" LTOP: H0 RELS: < [ "_rain_v_1_rel"<@3> "rains" LBL: H1 ARG0: E2 [ TENSE: PRES ] ] > ]',
    "[ top: h0 index: e2 [ e ] rels: < [ 'rain_rel <0#1> LBL: h1 arg0: e2 [ e sf: prop ] ] > hcons: < h0 QEQ h1 > ]",
    '[ RELS: < [ named<1 2 3> LBL: h1 CARG: "a\\\\b ] [" ARG0: x2 ] [ card<-1:-1> LBL: h1 carg: "" ] > ]',
    "[ RELS: < [ _<img>/nn_u_unknown<0:5> LBL: h1 ARG0: x2 ] [ _a<2]/nn_u_unknown LBL: h3 ARG0: x4 ] > ]",
    "[ ICONS: < e2 [ e SF: ques ] topic x3 [ x PNG.PERS: 3 ] > HCONS: < > INDEX: e2 [ e TENSE: past ] RELS: < > ]",
    "[\n TOP:h0\n RELS:<\n  [ _é\xa0/nn_u_unknown\n LBL:h1\n ARG0:x2 ]\n >\n]",
]


def read(decode, text):
    try:
        structure = decode(text)
    except mrs.MRSSyntaxError:
        return None
    anchors = [(str(each.lnk), each.surface, [*each.args]) for each in structure.rels]
    return mrsjson.to_dict(structure), structure.variables, str(structure.lnk), structure.surface, anchors


@pytest.mark.parametrize("text", [*UNUSUAL, *(toy.analysis(Random(seed))[2] for seed in range(5))])
def test_every_layout_gives_what_pydelphin_reads(text):
    assert read(decode_mrs, text) == read(simplemrs.decode, text) is not None


def test_a_real_treebank_gives_what_pydelphin_reads(data):
    texts = [row["mrs"] for row in itsdb.TestSuite(data / "redwoods/dev/wlb03")["result"]][::3]
    wanted = {text: found for text in texts if (found := read(simplemrs.decode, text))}
    assert len(wanted) > 200
    assert {text: read(decode_mrs, text) for text in wanted} == wanted


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("TOP: h0", 1, "expected [, not 'TOP: h0'"),
        ("[ TOP: h0\nRELS: <\n[ _a_q LBL: h1 ]\n[ _b_n ARG0: x2 ] > ]", 4, "not '[ _b_n ARG0: x2 ] > ]'"),
        ("[ RELS: < [ named LBL: h1 CARG: Kim ] > ]", 1, "expected > or a predication"),
        ("[\nHCONS: < h0 qeq > ]", 2, "expected > or a constraint"),
        ("[\n\nHOOK: h0 ]", 3, "expected TOP:"),
        ("[ RELS: < ", 1, "it is cut short"),
    ],
)
def test_a_fault_is_named_with_its_line(text, line, message):
    with pytest.raises(mrs.MRSSyntaxError) as caught:
        decode_mrs(text)
    assert caught.value.lineno == line
    assert message in caught.value.message
