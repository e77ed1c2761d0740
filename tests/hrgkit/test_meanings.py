import csv
import pickle

import pytest

import hrgkit
from hrg.errors import UsageError

TEXT = "Every dog chased two zorbs that Kim saw."


@pytest.fixture(scope="module")
def parse():
    return hrgkit.Parser.load().parse(TEXT)


def test_phrases_and_lemmas_go_by_the_ids_of_the_eds(parse):
    for each in (parse, pickle.loads(pickle.dumps(parse))):
        phrases = {each.lemma(node.id): each.phrase(node.id) for node in each.eds().nodes}
        assert (phrases["zorb"], phrases["dog"], phrases["chase"]) == ("two zorbs that Kim saw", "Every dog", TEXT[:-1])
    assert [parse.eds()[row.id].predicate for row in parse.propositions()] == ["_chase_v_1", "_see_v_1"]
    assert all(0 < row.confidence <= 1 for row in parse.propositions())
    with pytest.raises(UsageError, match="no node 'x99'"):
        parse.phrase("x99")


def test_readings_plug_the_holes_of_the_mrs(parse):
    readings = parse.scopes()
    assert readings.count == len(list(readings)) == 5
    assert readings.first.plugging.keys() > {each.hi for each in parse.mrs().hcons}
    assert readings.first.logic() == parse.format("logic")


@pytest.mark.parametrize(("source", "view"), [("simplemrs", "logic"), ("simpledmrs", "sdp"), ("mrp", "propositions")])
def test_a_file_of_graphs_gives_the_views_of_its_parses(parse, tmp_path, source, view):
    (tmp_path / "graphs").write_text(parse.format(source), encoding="utf-8")
    converted, own = hrgkit.convert(tmp_path / "graphs", source, view), parse.format(view) + "\n"
    if view == "propositions":  # MRP keeps no sorts or tenses.
        converted, own = ([row[1:8] for row in csv.reader(text.splitlines())] for text in (converted, own))
    assert converted == own


def test_logic_needs_scopes(parse, tmp_path):
    (tmp_path / "graphs").write_text(parse.format("eds"), encoding="utf-8")
    with pytest.raises(UsageError, match="MRS or a DMRS"):
        hrgkit.convert(tmp_path / "graphs", "eds", "logic")
