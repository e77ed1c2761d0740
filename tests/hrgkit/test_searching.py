import json

import pytest

import hrgkit
from hrg.errors import FormatError

TEXTS = ["Ilka chased the otter.", "The heron was chased by a dog.", "Tobo dozed."]
CHASING = "_chase_v*(e) ARG1(e, x) ARG2(e, y)"


@pytest.fixture(scope="module")
def parsed(hrg, tmp_path_factory):
    path = tmp_path_factory.mktemp("search") / "parsed.json"
    path.write_text(hrg("parse", "--format", "eds-json", stdin="\n".join(TEXTS)).stdout, encoding="utf-8")
    return path


def test_a_subgraph_is_found_whatever_the_word_order(hrg, parsed):
    lines = [line.partition(": ")[2] for line in hrg("search", CHASING, parsed).stdout.splitlines()]
    assert lines == ["[Ilka] [chased] the [otter].", "The [heron] was [chased] by a [dog]."]
    hits = map(json.loads, hrg("search", CHASING, parsed, "--json").stdout.splitlines())
    assert [hit["nodes"]["x"]["predicate"] for hit in hits] == ["named", "_dog_n_1"]


def test_a_treebank_is_searched_by_constant(treebank):
    hits = list(hrgkit.search('named(x, "To*")', treebank))
    assert hits
    assert all("[Tobo]" in hit.marked for hit in hits)


def test_a_malformed_pattern_is_refused(parsed):
    with pytest.raises(FormatError, match="the pattern cannot be read"):
        list(hrgkit.search("_chase_v(e", parsed))


AMR = """(s / sing-01 :polarity - :ARG0 (p / person :ARG0-of (t / teach-01) :mod (o / old) :quant 2))"""


@pytest.mark.parametrize(
    ("pattern", "nodes"),
    [
        ("sing-01(e)", {"e": "sing-01"}),
        ("ARG0-of(p, e) teach-01(e)", {"p": "person", "e": "teach-01"}),
        ("polarity(e, -)", {"e": "sing-01"}),
        ('polarity(e, "-")', {"e": "sing-01"}),
        (":ARG0(e, x) sing-01(e)", {"e": "sing-01", "x": "person"}),
        ("quant(x, 2)", {"x": "person"}),
        ("domain(a, x)", {"a": "old", "x": "person"}),
        ("domain-of(x, a)", {"a": "old", "x": "person"}),
    ],
)
def test_a_pattern_may_say_what_penman_says(tmp_path, pattern, nodes):
    (tmp_path / "amr").write_text(AMR)
    [hit] = hrgkit.search(pattern, tmp_path / "amr")
    assert {name: str(node) for name, node in hit.nodes.items()} == nodes


@pytest.mark.parametrize(
    ("pattern", "hint"),
    [("RSTR(q, x)", "no graph has the role RSTR; they have ARG1, BV"), ("_doze_v(e)", "did you mean _doze_v_1")],
)
def test_an_edge_that_no_graph_has_is_named(tmp_path, pattern, hint):
    (tmp_path / "eds").write_text("{e1: e1:_doze_v_1[ARG1 x2] x2:_otter_n_1[] _1:_a_q[BV x2] }")
    with pytest.warns(UserWarning, match=hint):
        assert not list(hrgkit.search(pattern, tmp_path / "eds"))


def test_an_attribute_that_is_written_as_a_role_gets_a_hint(tmp_path):
    (tmp_path / "amr").write_text(AMR)
    with pytest.warns(UserWarning, match="a value stands in quotes"):
        assert not list(hrgkit.search("polarity(e, x)", tmp_path / "amr"))


def test_a_treebank_is_searched_as_dmrs_for_a_role_that_only_that_has(treebank):
    assert next(hrgkit.search("RSTR(q, x)", treebank))
