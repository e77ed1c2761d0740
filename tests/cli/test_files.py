"""The files that commands read and write: their encodings, and that none is lost."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from typer.testing import CliRunner

import hrgkit
from cli.main import app
from hrg.errors import FormatError, UsageError

GRAMMAR = """%graph eds
S(e) -> N(x) "opens" { _open_v(e) agent(e, x) }
N(x) -> "café" { _café_n(x) }
N(x) -> <word> { _{lemma}_u(x) }
"""
GRAPH = "(a) { _open_v(a) agent(a, b) _café_n(b) }"
CASES = {
    "parse in --grammar g.shrg": ("café opens", "_café_n"),
    "test g.shrg in": (f"café opens\t{GRAPH}", "1 of 1 lines hold"),
    "generate in --grammar g.shrg": (GRAPH, "café opens"),
    "weigh in --grammar g.shrg -o out.shrg": ("café opens", "1 examples used"),
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(app, line.split(), catch_exceptions=False)


@pytest.mark.parametrize("command", CASES)
@pytest.mark.parametrize(("of_input", "of_grammar"), [("latin-1", "utf-8"), ("utf-16", "utf-8"), ("utf-8", "cp1252")])
def test_a_grammar_has_an_encoding_of_its_own(run, command, of_input, of_grammar):
    text, wanted = CASES[command]
    Path("in").write_text(text, of_input)
    Path("g.shrg").write_text(GRAMMAR, of_grammar)
    done = run(f"{command} --encoding {of_input} --grammar-encoding {of_grammar}")
    assert (done.exit_code, wanted in done.output, "--grammar-encoding" in done.output) == (0, True, False)


def test_weighing_keeps_the_grammars_letters(run):
    Path("in").write_text("café opens", "latin-1")
    Path("g.shrg").write_text(GRAMMAR, "utf-8")
    run("weigh in --grammar g.shrg -o g.shrg --encoding latin-1 --grammar-encoding utf-8")
    assert "_café_n" in hrgkit.Parser.load("g.shrg").parse("café opens").format()


@pytest.mark.parametrize("command", CASES)
def test_the_encoding_of_the_input_is_not_the_grammars(run, command):
    text, wanted = CASES[command]
    Path("in").write_text(text, "cp1252")
    Path("g.shrg").write_text(GRAMMAR, "utf-8")
    assert wanted in run(f"{command} --encoding cp1252").output
    Path("g.shrg").write_text(GRAMMAR, "cp1252")
    with pytest.raises(FormatError, match=r"g\.shrg is not UTF-8 text.*--grammar-encoding"):
        run(f"{command} --encoding cp1252")


def test_an_included_file_has_the_grammars_encoding(run):
    Path("g.shrg").write_text('%start S\n%include "words.shrg"', "ascii")
    Path("words.shrg").write_text(GRAMMAR, "latin-1")
    Path("in").write_text(GRAPH, "latin-1")
    done = run("generate in --grammar g.shrg --encoding latin-1 --grammar-encoding latin-1")
    assert done.stdout == "café opens\n"
    with pytest.raises(FormatError, match=r"words\.shrg is not UTF-8 text.*--grammar-encoding"):
        run("inspect g.shrg")


@pytest.mark.parametrize(
    "command",
    [
        "extract bank/train -o bank/train/item",
        "extract bank -o bank/train/relations",
        "extract bank -o bank/../bank/train/result",
        "extract link -o bank/train/item",
        "inspect boys.shrg --treebank bank --html bank/train/item",
        "cxg learn bank -o bank/train/item",
    ],
)
def test_no_command_writes_over_a_file_in_its_input_folder(run, treebank, command):
    shutil.copytree(treebank, "bank/train")
    Path("link").symlink_to("bank")
    before = {path: path.read_bytes() for path in Path("bank/train").iterdir()}
    with pytest.raises(UsageError, match="would replace"):
        run(command)
    assert {path: path.read_bytes() for path in Path("bank/train").iterdir()} == before


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_terminated_command_leaves_the_old_output_and_nothing_else(tmp_path):
    (tmp_path / "out").write_text("old")
    command = [sys.executable, "-m", "cli", "convert", "-", "--from", "plain", "-o", tmp_path / "out"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, cwd=Path(__file__).parents[2]) as process:
        while len(list(tmp_path.iterdir())) < 2 and process.poll() is None:
            time.sleep(0.02)
        process.terminate()
        assert process.wait() == -signal.SIGTERM
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "old")]


def test_weights_that_are_far_apart_all_count(run):
    Path("g.shrg").write_text('S(e) -> "a" { x(e) } @ 1e300\nS(e) -> "b" { y(e) } @ 1e-300\nS(e) -> "c" @ 1e300')
    for options in ("", "--kbest 2"):
        assert run(f"parse --grammar g.shrg --text b {options}").stdout.endswith("(a) { y<0:1>(a) }\n")


TABLED = """S(x) -> "{word}" { {word}(x) } @ {weight} %from "nouns.csv"\n%include "more.shrg"\n"""


@pytest.fixture
def weigh(run):
    Path("g.shrg").write_text(TABLED)
    Path("more.shrg").write_text('S(x) -> "pike" { pike(x) }\n')
    Path("nouns.csv").write_text("word,weight\notter,1\nheron,\n")
    Path("in").write_text("otter")
    return lambda: run("weigh in --grammar g.shrg -o v3.shrg")


def test_what_parsed_before_weighing_still_does(weigh):
    weigh()
    parser = hrgkit.Parser.load("v3.shrg")
    assert parser.parse("otter").score > parser.parse("heron").score == parser.parse("pike").score


def test_weighing_again_replaces_its_own_copies(weigh):
    weigh()
    Path("in").write_text("heron\ngoose")
    Path("nouns.csv").write_text("word,weight\notter,1\nheron,\ngoose,2\n")
    assert weigh().exit_code == 0
    assert "goose,0.5" in Path("v3.nouns.csv").read_text()


@pytest.mark.parametrize(("name", "line"), [("v3.nouns.csv", "kettle,1\n"), ("v3.more.shrg", "# mine\n")])
@pytest.mark.parametrize("was_ours", [False, True])
def test_weighing_replaces_no_other_file_beside_its_output(weigh, name, line, was_ours):
    if was_ours:
        weigh()
    with Path(name).open("a") as file:
        file.write(line)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(UsageError, match=f"{name} would be replaced"):
        weigh()
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
