import json
import subprocess
import sys

import pytest

import hrgkit
from hrg.errors import FormatError
from tests import toy


def test_extract_inspect_and_eval(hrg, treebank, held_out, tmp_path):
    grammar = tmp_path / "g.shrg"
    assert "150 items used, 0 skipped" in hrg("extract", treebank, "-o", grammar, "--graph", "dmrs", "--jobs", 2).stderr
    assert hrgkit.load_grammar(grammar) == hrgkit.extract([treebank], graph="dmrs")
    summary = json.loads(hrg("inspect", grammar, "--json", "--treebank", held_out).stdout)
    assert summary["rules"] == len(hrgkit.load_grammar(grammar).rules)
    assert summary["mdl"] > summary["grammar_cost"] > 0
    scores = json.loads(hrg("eval", held_out, "--grammar", grammar, "--json", "--gold-trees").stdout)
    assert list(scores) == ["sentences", "edm", "edm_all", "name", "argument", "constant", "top", "property", "scope"]
    assert (scores["sentences"], scores["name"]) == (25, 100)


def test_an_output_that_cannot_be_written_is_refused_first(hrg, tmp_path):
    done = hrg("extract", "missing", "-o", tmp_path / "no" / "g.shrg")
    assert done.returncode == 2
    assert "there is no folder" in done.stderr


@pytest.mark.parametrize(
    "command",
    [
        "extract in -o in",
        "parse in --html in",
        "parse --grammar in --text Go --html in",
        "inspect in --html in",
        "weigh in --grammar boys.shrg -o in",
        "convert in --from eds --to mrp -o in",
    ],
)
def test_no_command_writes_over_its_input(hrg, tmp_path, command):
    (tmp_path / "in").write_text("precious")
    done = hrg(*command.split(), cwd=tmp_path)
    assert (done.returncode, (tmp_path / "in").read_text()) == (2, "precious")
    assert "would replace in" in done.stderr


def test_systems_are_compared_with_an_interval(hrg, held_out, extracted, tmp_path):
    (tmp_path / "none.jsonl").write_text("null\n" * 25)
    done = hrg("eval", held_out, "--grammar", extracted, "--parsed", tmp_path / "none.jsonl", "--details", "--json")
    result = json.loads(done.stdout)
    ours, nothing = result["systems"]
    [gain] = result["differences"]
    assert (nothing["edm"], nothing["unparsed"], nothing["by_role"]["BV"]["f1"]) == (0, 25, 0)
    assert gain["low"] <= gain["edm"] == -ours["edm"] <= gain["high"] < -50
    assert ours["brackets"] > 90


@pytest.mark.parametrize("name", ["eds", "eds-json", "eds-penman", "mrp", "plain"])
def test_stored_parses_score_as_the_parser_does(held_out, extracted, tmp_path, name):
    parses = hrgkit.Parser.load(extracted).parse_all(item[0] for item in toy.analyses(25, seed=1))
    (tmp_path / "out").write_text("\n".join(parse.format(name) for parse in parses), encoding="utf-8")
    [wanted] = hrgkit.evaluate([held_out], [hrgkit.ParserOptions(extracted)])
    assert hrgkit.score([held_out], tmp_path / "out").scores["edm"] == wanted.scores["edm"]


def test_too_few_parses_are_not_matched_by_guesswork(held_out, tmp_path):
    (tmp_path / "out").write_text("null\n" * 24)
    with pytest.raises(FormatError, match="24 graphs without ids, for 25"):
        hrgkit.score([held_out], tmp_path / "out")


@pytest.mark.parametrize("kind", ["eds", "dmrs"])
def test_eval_agrees_with_the_independent_scorer(hrg, data, tmp_path, kind):
    profile, tool = data / "redwoods" / "suites" / "mrs", [sys.executable, data / "tools" / "gold.py", "--graph", kind]
    text = subprocess.run([*tool, "text", profile], capture_output=True, encoding="utf-8", check=True).stdout
    (tmp_path / "out").write_text(hrg("parse", "--format", f"{kind}-json", stdin=text).stdout, encoding="utf-8")
    wanted = json.loads(
        subprocess.run([*tool, "score", profile, tmp_path / "out"], capture_output=True, check=True).stdout
    )
    assert json.loads(hrg("eval", profile, "--graph", kind, "--json").stdout) == wanted
    assert wanted["edm"] > 88


def test_the_pet_parsers_published_graphs(data):
    folder = data / "samples" / "deepbank-1.1"
    assert hrgkit.score([folder / "gold.eds"], folder / "pet.eds").scores["edm"] == 93.11


@pytest.mark.parametrize("name", ["erg-1111.export", "indonesian", "japanese"])
def test_other_grammars_treebanks(data, tmp_path, name):
    source = [data / "samples" / name]
    hrgkit.save_grammar(hrgkit.extract(source, recipe=hrgkit.Recipe(labels="fine")), tmp_path / "g.shrg")
    assert hrgkit.evaluate(source, [hrgkit.ParserOptions(tmp_path / "g.shrg")])[0].scores["edm"] >= 80


def test_japanese_parses_without_its_spaces(data):
    from grammar_io.treebanks import read_treebanks

    source = [data / "samples" / "japanese"]
    parser = hrgkit.Parser.load(hrgkit.extract(source, recipe=hrgkit.Recipe(labels="fine")))
    texts = [record.text for record in read_treebanks(source)]
    labels = [
        [sorted(e.label for e in parser.parse(t).graph.hypergraph.edges) for t in (text, text.replace(" ", ""))]
        for text in texts
    ]
    assert sum(spaced == unspaced for spaced, unspaced in labels) >= 0.95 * len(texts)
