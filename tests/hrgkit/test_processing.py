"""Profiles filled by us, as PyDelphin reads them."""

import shutil

import pytest
from delphin import commands, derivation, itsdb, tsdb, tsql
from delphin.codecs import simplemrs

import hrgkit
from grammar_io.delphin.schema import STANDARD
from grammar_io.treebanks.tsdb import read_profile
from hrg.errors import UsageError
from tests import toy

RELATIONS = (
    toy.RELATIONS.replace("parse:\n", "parse:\n  run-id :integer :key\n  readings :integer\n  error :string\n")
    + "  surface :string\n\nrun:\n  run-id :integer :key\n  application :string\n"
)


@pytest.fixture
def source(tmp_path):
    toy.write_profile(tmp_path / "bare", toy.analyses(4, seed=2))
    (tmp_path / "relations").write_text(RELATIONS, encoding="utf-8")
    commands.mkprof(tmp_path / "source", tmp_path / "bare", tmp_path / "relations", quiet=True)
    return tmp_path / "source"


def column(path, name):
    return [row[0] for row in tsql.select(name, itsdb.TestSuite(path))]


def test_a_new_profile_is_parsed_and_generated_from(source, tmp_path):
    hrgkit.process(tmp_path / "parsed", source=source, nbest=2)
    assert column(tmp_path / "parsed", "readings") == ["2"] * 4
    assert all(simplemrs.decode(text).rels for text in column(tmp_path / "parsed", "mrs"))
    assert all(derivation.from_string(text).terminals() for text in column(tmp_path / "parsed", "derivation"))
    hrgkit.process(tmp_path / "said", source=tmp_path / "parsed", generate=True)
    generator = hrgkit.Generator.load()
    firsts = column(tmp_path / "parsed", "mrs")[::2]
    assert set(column(tmp_path / "said", "surface")) >= {generator.generate(text)[0].text for text in firsts}


def test_pydelphin_takes_a_parser_as_its_processor(source, tmp_path):
    ours = shutil.copytree(source, tmp_path / "ours")
    hrgkit.process(ours, force=True)
    itsdb.TestSuite(source).process(hrgkit.Parser.load())
    assert column(source, "mrs") == column(ours, "mrs") != []


def test_an_item_that_fails_gets_its_error(source):
    suite = itsdb.TestSuite(source)
    suite["item"].update(0, {"i-input": "word " * 300})
    suite.commit()
    hrgkit.process(source, force=True)
    assert int(column(source, "readings")[0]) <= 0 < int(column(source, "readings")[1])
    assert "250" in column(source, "error")[0]


def test_an_interrupted_run_leaves_the_profile_as_it_was(source):
    class Interrupting(hrgkit.Progress):
        def advance(self, steps=1):
            raise KeyboardInterrupt

    before = {path.name: path.read_bytes() for path in source.iterdir()}
    with pytest.raises(KeyboardInterrupt):
        hrgkit.process(source, force=True, progress=Interrupting())
    assert {path.name: path.read_bytes() for path in source.iterdir()} == before


def test_generation_needs_a_source(source):
    with pytest.raises(UsageError, match="source"):
        hrgkit.process(source, generate=True)


ODD = ['He said "a\\b@c".', "Otters (two) doze; “cafés” [don't].", "The cat slept."]


@pytest.fixture
def parsed(tmp_path):
    (tmp_path / "in.txt").write_bytes(("\ufeff" + "\r\n\r\n".join(ODD)).encode())
    assert hrgkit.process(tmp_path / "parsed", source=tmp_path / "in.txt") == (3, 0)
    return tmp_path / "parsed"


def test_a_text_file_becomes_a_profile_that_says_how_it_was_made(parsed):
    suite = itsdb.TestSuite(parsed)
    assert [(row["i-id"], row["i-input"]) for row in suite["item"]] == list(zip([1, 3, 5], ODD, strict=True))
    [run] = suite["run"]
    assert (run["grammar"], run["items"], run["application"][:3]) == ("english", 3, "hrg")
    assert run["start"] <= run["end"]
    for response in suite.processed_items():
        assert response.result(0).mrs().rels
        assert response.result(0).derivation().terminals()
        assert len(response.result(0).tree()) > 1


def test_rows_that_no_run_makes_are_kept_and_copied(parsed, tmp_path):
    suite = itsdb.TestSuite(parsed)
    for relation in ("output", "update", "fold", "score"):
        suite[relation].append([1] + [None] * (len(suite.schema[relation]) - 1))
    suite.commit()
    hrgkit.process(parsed)
    hrgkit.process(tmp_path / "copy", source=parsed)
    for path in (parsed, tmp_path / "copy"):
        assert [len(itsdb.TestSuite(path)[each]) for each in ("output", "update", "fold", "score")] == [1] * 4


def test_parses_and_sentences_replace_each_other_only_by_force(parsed, tmp_path):
    other = shutil.copytree(parsed, tmp_path / "other")
    with pytest.raises(UsageError, match=r"holds parses.*--force"):
        hrgkit.process(parsed, source=other, generate=True)
    assert column(parsed, "mrs") == column(other, "mrs")
    hrgkit.process(parsed, source=other, generate=True, force=True)
    with pytest.raises(UsageError, match="holds generated sentences"):
        hrgkit.process(parsed)
    assert column(parsed, "surface")[-1] == ODD[-1]


def test_a_saved_treebank_is_read_back_and_guarded(tmp_path, parsed):
    parser, folder = hrgkit.Parser.load(), tmp_path / "bank"
    parses = [parser.nbest(text, 2)[-1] for text in ODD]
    hrgkit.save_treebank(parses[:1], folder)
    with pytest.warns(UserWarning, match="sentence 4 is left out"):
        hrgkit.save_treebank([*parses, *parser.parse_all(["word " * 300])], folder)
    assert [each.text for each in read_profile(folder)] == ODD
    assert [simplemrs.decode(text) for text in column(folder, "mrs")] == [parse.mrs() for parse in parses]
    with pytest.raises(UsageError, match="decisions"):
        hrgkit.process(folder)
    for taken in (parsed, tmp_path):
        with pytest.raises(UsageError, match="other work"):
            hrgkit.save_treebank(parses, taken)


def test_the_standard_relations_are_those_of_a_real_profile(data):
    assert tsdb.read_schema(data / "redwoods/suites/mrs") == STANDARD
