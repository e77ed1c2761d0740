"""The workbench's commands: their streams and exit statuses. The tutorial's test covers their usual output."""

import json

import pytest
from typer.testing import CliRunner

from cli.main import app
from hrg.errors import FormatError, UsageError


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(app, list(arguments), catch_exceptions=False)


def test_generate_reads_standard_input_and_goes_on_after_a_failure(hrg):
    graphs = "(a, b) { fuse(a, b) }\n(a, b) { coil(a, b) }\n"
    done = hrg("generate", "--grammar", "circuits.shrg", stdin=graphs)
    assert done.returncode == 1
    assert done.stdout == "\nCircuit(a, b) -> Part(a, b)\n  Part(a, b) -> { coil(a, b) }\n\n"
    assert done.stderr.startswith("standard input: graph 1: no rule fits some edges; left over: fuse (edge 1)\n")


def test_a_failed_check_has_status_1(run, tmp_path):
    (tmp_path / "g.shrg").write_text('S -> A\nA -> "a"\nB -> "b"\n')
    result = run("inspect", "g.shrg", "--check", "--json")
    assert result.exit_code == 1
    assert [(each["line"], each["kind"]) for each in json.loads(result.stdout)["problems"]] == [(3, "unreachable")]
    assert run("inspect", "boys.shrg", "--check").exit_code == 0


def test_inspect_adds_coverage_and_description_length(run, tmp_path):
    (tmp_path / "gold.mrp").write_text(
        run("generate", "--grammar", "boys.shrg", "--sample", "3", "--format", "mrp").stdout
    )
    report = json.loads(run("inspect", "boys.shrg", "--treebank", "gold.mrp", "--json").stdout)
    assert (report["rules"], report["coverage"]["derived"]) == (9, 3)
    assert report["mdl"] == pytest.approx(report["grammar_cost"] + report["treebank_cost"], abs=0.02)
    table = run("inspect", "boys.shrg", "--treebank", "gold.mrp").stdout
    assert "derived with the gold graph" in table
    assert "mdl" in table


def test_a_page_is_written_beside_the_records(run, tmp_path):
    pytest.importorskip("pygraphviz")
    (tmp_path / "in").write_text("cats sleep\n" * 27)
    result = run("parse", "in", "--grammar", "fragment.shrg", "--format", "tree", "--html", "page.html")
    assert result.stdout == "(Root (S (NP (N (Noun cats))) (VP (IV sleep))))\n" * 27
    assert "the first 25 of 27 parses" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_weights_are_learned_from_sampled_pairs(run, tmp_path):
    (tmp_path / "pairs").write_text(run("generate", "--grammar", "boys.shrg", "--sample", "4", "--size", "7").stdout)
    assert run("weigh", "pairs", "--grammar", "boys.shrg", "--data", "pairs", "-o", "out.shrg").exit_code == 0
    assert (
        '# A full stop adds nothing to the graph.\nS(top) -> S(top) "."  @ 1e-09\n'
        in (tmp_path / "out.shrg").read_text()
    )


def test_convert_leaves_no_file_after_a_mistake_and_never_replaces_its_input(run, tmp_path):
    (tmp_path / "in.shrg").write_text("S -> (. :a;")
    with pytest.raises(FormatError, match=r"in\.shrg:1"):
        run("convert", "in.shrg", "--from", "bolinas", "-o", "out.shrg")
    with pytest.raises(UsageError, match="would replace"):
        run("convert", "in.shrg", "--from", "bolinas", "-o", "in.shrg")
    assert [path.name for path in tmp_path.iterdir()] == ["in.shrg"]


def test_convert_rewrites_graphs(run, tmp_path):
    (tmp_path / "in").write_text("(e.go :ARG1 .otter)\n")
    assert run("convert", "in", "--from", "bolinas").stdout == "(a) { go(a) otter(b) ARG1(a, b) }\n"
    assert "go[ARG1 _2]" in run("convert", "in", "--from", "bolinas", "--to", "eds").stdout
