import re

import pytest

import hrgkit
from grammar_io.treebanks import read_treebanks
from hrg.errors import FormatError
from tests import toy
from tests.progress import Notes

ITEMS = toy.analyses(6)


@pytest.fixture
def plain(tmp_path):
    return hrgkit.extract([toy.write_profile(tmp_path / "plain", ITEMS)])


def test_gzipped_virtual_and_nested_profiles(tmp_path, plain):
    toy.write_profile(tmp_path / "all" / "a", ITEMS[:2], zipped=True)
    toy.write_profile(tmp_path / "all" / "b", ITEMS[2:])
    (tmp_path / "all" / "both").mkdir()
    (tmp_path / "all" / "both" / "virtual").write_text('"a"\n"b"\n')
    assert hrgkit.extract([tmp_path / "all" / "both"]) == hrgkit.extract(str(tmp_path / "all")) == plain


def test_the_preferred_result_is_taken(tmp_path):
    profile = toy.write_profile(tmp_path / "p", ITEMS[:1])
    toy.write_relation(profile, "result", [(1, n, *item[1:]) for n, item in enumerate(ITEMS)])
    toy.write_relation(profile, "preference", [(1, 2, 3), (1, 1, 1)])
    assert [record.mrs for record in read_treebanks([profile])] == [ITEMS[3][2]]


@pytest.mark.parametrize("entry", ["entry_v1@v_-_le", "entry_v1/v_-_le"])
def test_entry_types_and_uppercase_rules_change_nothing(tmp_path, plain, entry):
    def changed(udf):
        return re.sub(r"\S+_(?:c|ilr|olr)\b", lambda name: name[0].upper(), udf).replace("entry_v1", entry)

    assert hrgkit.extract([toy.write_profile(tmp_path / "p", [(t, changed(d), m) for t, d, m in ITEMS])]) == plain


EXPORT = "".join(
    f"[{n}] (1 of 1) {{1}} `{t}'\n\n[{n}:0] (active)\n\n<\n(tokens)\n>\n\n{d}\n\n{m}\n\n\f\n"
    for n, (t, d, m) in enumerate(ITEMS)
)


@pytest.mark.parametrize("line_end", ["\r\n", " \n", "\t\n"])
def test_the_export_format(tmp_path, plain, line_end):
    text = EXPORT.replace("'\n", "' []\n", 1).replace("\n", line_end)
    (tmp_path / "all.export").write_bytes(text.encode("utf-8-sig"))
    assert hrgkit.extract([tmp_path / "all.export"]) == plain


def test_an_exported_item_whose_header_is_damaged_is_not_lost_in_silence(tmp_path):
    (tmp_path / "all.export").write_text(EXPORT.replace("[1] (1 of", "[1]  (1 of"))
    with pytest.raises(FormatError, match=r"export:1: expected a header .* after this one"):
        hrgkit.extract([tmp_path / "all.export"])


def test_profile_escapes_are_undone_once(tmp_path):
    built = toy.Builder()
    profile = toy.write_profile(tmp_path / "p", [built.clause(built.name('A"\\b@c'), "doze")])
    [item] = next(read_treebanks([profile])).items(["eds"])
    assert item.text == 'A"\\b@c dozed.'
    assert [edge.constant for edge, _ in item.graph.predicates() if edge.constant] == ['A"\\b@c']


def test_bad_items_are_named_and_the_run_goes_on(tmp_path):
    text, udf, mrs = ITEMS[0]
    bad = [(text, udf, mrs[:40]), (text, udf[:30], mrs), (text, udf, mrs.replace("h0 qeq h1", ""))]
    bad += [(text, udf, mrs.replace("qeq h1", "qeq h99")), (text, udf, re.sub(r"ARG0: e2 \[.*?\]", "", mrs))]
    progress = Notes()
    hrgkit.extract([toy.write_profile(tmp_path / "p", [*bad, *ITEMS])], progress=progress)
    *skipped, summary = progress.notes
    skipped.sort()
    assert skipped[0].startswith("skipped p item 10: PyDelphin cannot convert")
    assert skipped[1].startswith("skipped p item 20: its derivation cannot be read")
    assert summary == f"{11 - len(skipped)} items used, {len(skipped)} skipped"


def test_an_edge_into_a_quantifier_survives(tmp_path):
    built = toy.Builder()
    profile = toy.write_profile(tmp_path / "p", [built.clause(built.phrase("every", None, "otter", "nearly"), "doze")])
    graph = hrgkit.Parser.load(hrgkit.extract([profile])).parse("Nearly every otter dozed.").eds()
    assert [graph[node.edges["ARG1"]].predicate for node in graph.nodes if "nearly" in node.predicate] == ["_every_q"]


def test_a_treebank_without_spans_says_how_many_were_inferred(tmp_path):
    profile = toy.write_profile(tmp_path / "p", toy.without_spans(ITEMS))
    progress = Notes()
    hrgkit.extract([profile], progress=progress)
    predicates = sum(mrs.count("LBL:") for _, _, mrs in ITEMS)
    assert progress.notes[0].startswith(f"inferred the spans of {predicates} predicates in {len(ITEMS)} items")


def test_a_treebank_whose_top_is_no_handle_gets_the_index_as_its_top(tmp_path):
    def tops(name, items):
        parser = hrgkit.Parser.load(hrgkit.extract([toy.write_profile(tmp_path / name, items)], graph="dmrs"))
        return [(dmrs := parser.parse(text).dmrs())[dmrs.top].predicate for text, _, _ in items]

    topless = [(t, d, re.sub(r"TOP: h\d+", "TOP: u99", m)) for t, d, m in ITEMS]
    assert topless != ITEMS
    assert tops("topless", topless) == tops("usual", ITEMS)


def test_labels_name_the_frequent_entries_of_a_grammar_that_is_not_the_erg(tmp_path):
    def named(tree, suffix):
        tree = re.sub(r'entry_v1( 0 \d+ \d+ \("(\w+)")', r"\2_le\1", tree)
        return tree.replace("_c 0", f"{suffix} 0")

    erg, other = (
        hrgkit.extract([toy.write_profile(tmp_path / end, [(t, named(d, end), m) for t, d, m in toy.analyses(60)])])
        for end in ("_c", "_rule")
    )
    assert erg.settings.recipe.marked == ()
    assert not any("@" in rule.label for rule in erg.rules)
    assert other.settings.recipe.marked == ("entry_v1", "the_le")
    assert {"sp-hd+@the_le", "sp-hd.1+@the_le"} <= {rule.label.name for rule in other.rules}
    hrgkit.save_grammar(other, tmp_path / "other.shrg")
    assert hrgkit.load_grammar(tmp_path / "other.shrg").settings.recipe.marked == other.settings.recipe.marked
    parser = hrgkit.ParserOptions(tmp_path / "other.shrg")
    assert hrgkit.evaluate([tmp_path / "_rule"], [parser], gold_trees=True)[0].scores["edm"] == 100


def test_a_mark_that_the_trees_leave_out_is_skipped_even_if_it_is_cleaned(tmp_path):
    profile = toy.write_profile(tmp_path / "p", [(f"{text} ？", udf, mrs) for text, udf, mrs in ITEMS])
    assert hrgkit.extract([profile]).settings.tokenizer.skip == ("？",)


def test_what_is_no_treebank_is_named(tmp_path):
    with pytest.raises(FormatError, match="holds no treebank"):
        hrgkit.extract([tmp_path])
    (tmp_path / "a.txt").write_text("Otters doze.\n")
    with pytest.raises(FormatError, match=r"a.txt is not a treebank"):
        hrgkit.extract([tmp_path / "a.txt"])


def test_anchored_graphs_are_enough_for_fuzzy_trees(tmp_path, plain):
    parser, path = hrgkit.Parser.load(plain), tmp_path / "gold.mrp"
    path.write_text("\n".join(parser.parse(item[0]).format("mrp") for item in ITEMS), encoding="utf-8")
    assert hrgkit.extract([path]).settings.recipe.trees == "learned"
    hrgkit.save_grammar(hrgkit.extract([path], recipe=hrgkit.Recipe(trees="fuzzy")), tmp_path / "g.shrg")
    assert hrgkit.evaluate([path], [hrgkit.ParserOptions(tmp_path / "g.shrg")])[0].scores["name"] > 85


def test_a_treebank_in_another_encoding_is_told_to_be_utf8(tmp_path):
    (tmp_path / "gold.mrp").write_bytes('{"id": "1", "input": "café"}'.encode("latin-1"))
    with pytest.raises(FormatError, match="save it as UTF-8"):
        hrgkit.extract([tmp_path / "gold.mrp"])
