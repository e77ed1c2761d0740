"""The tutorial's commands give the output and the pictures that it shows."""

import doctest
import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from cli.main import app

DOCS = Path(__file__).parents[2] / "docs"
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)"( add)?)?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
SUMMARY = re.compile(r"^\d+ (?:sentence|graph|sample)s?[,:].*\n", re.MULTILINE)


def run(command):
    """Return what a terminal shows, less the closing summary with its time."""
    command, _, target = command.partition(" > ")
    result = CliRunner().invoke(app, shlex.split(command)[1:], catch_exceptions=False)
    if target:
        Path(target).write_text(result.stdout, encoding="utf-8")
    return SUMMARY.sub("", result.stderr if target else result.output)


def steps(page):
    """Write the page's files in turn, and yield each command with the output shown for it."""
    for language, name, add, body in BLOCK.findall(page):
        if name:
            with Path(name).open("a" if add else "w", encoding="utf-8") as file:
                file.write(body)
        elif language == "console":
            yield from re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", body, re.MULTILINE)


def labels(path):
    return sorted(re.findall(r">([^<>]+)</text>", path.read_text(encoding="utf-8")))


def test_the_tutorial(tmp_path, monkeypatch):
    pytest.importorskip("pygraphviz")
    monkeypatch.chdir(tmp_path)
    page = (DOCS / "tutorial.md").read_text(encoding="utf-8")
    ran = 0
    for command, shown in steps(page):
        assert run(command) == shown, command
        ran += 1
    assert ran == page.count("\n$ hrg ") > 0
    for name in re.findall(r"\(images/(.+?)\)", page):
        assert labels(tmp_path / name) == labels(DOCS / "images" / name) != []


def test_the_picture_of_the_readme(tmp_path):
    pytest.importorskip("pygraphviz")
    from hrgkit import Parser, draw

    draw(Parser.load("boys.shrg").parse("Some boys want to go.")).save(tmp_path / "sentence.svg")
    assert labels(tmp_path / "sentence.svg") == labels(DOCS / "images" / "sentence.svg")


def test_the_python_example_of_the_workbench(tmp_path, monkeypatch):
    pytest.importorskip("pygraphviz")
    monkeypatch.chdir(tmp_path)
    [example] = re.findall(r"```python\n(.*?)```", (DOCS / "workbench.md").read_text(encoding="utf-8"), re.DOTALL)
    test = doctest.DocTestParser().get_doctest(example, {}, "workbench.md", None, 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert attempted > failed == 0
