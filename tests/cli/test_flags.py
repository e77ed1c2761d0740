"""Every flag that the manual or a message names exists on the command that it is named for."""

import ast
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from cli.main import app
from hrg.errors import HrgError
from tests.cli.commands import flags_by_command
from tests.conftest import ROOT

FLAG = re.compile(r"(?<![\w!-])--[a-z][a-z0-9-]*[a-z0-9]")
FLAGS = flags_by_command()
COMMAND = re.compile(rf"\bhrg ({'|'.join(sorted(filter(None, FLAGS), key=len, reverse=True))})\b")
OF_ACE = {"--tsdb-stdout", "--tsdb-notes", "--report-labels", "--executable"}
OF_SCRIPTS = set().union(
    *(
        FLAG.findall(path.read_text(encoding="utf-8"))
        for path in [*ROOT.glob("benchmarks/**/*.py"), *ROOT.glob("cli/ace.py")]
    )
) - set().union(*FLAGS.values())
MESSAGES_OF = {
    "hrgkit/cxg": "cxg",
    "hrgkit/evaluation/accuracy.py": "eval",
    "hrgkit/generator.py": "generate",
    "hrgkit/integrations/profiles.py": "process",
    "hrgkit/server": "serve",
    "hrgkit/training/building.py": "train",
    "hrgkit/training/models.py": "train",
    "hrgkit/workbench/estimation.py": "weigh",
    "hrgkit/workbench/inspection.py": "inspect",
    "grammar_io/delphin/filling.py": "process",
    "scorers/training": "train",
    **{f"cli/{name}.py": name for name in FLAGS if " " not in name},
}
"""The command that a source file serves. The others serve several."""


def flags_of(*commands):
    """A group has the flags of all its commands."""
    return {flag for name, own in FLAGS.items() for flag in own if any(name.startswith(each) for each in commands)}


def misnamed(text, commands):
    """Return the flags of a text that the command named last before them lacks; if it names none, all `commands` do."""
    wrong = []
    for flag in FLAG.finditer(text):
        if flag[0] not in flags_of(*COMMAND.findall(text, 0, flag.start())[-1:] or commands) | OF_ACE:
            wrong.append(f"{flag[0]} in {text[:100]!r}")
    return wrong


def test_a_flag_of_another_command_is_found():
    assert not misnamed("give --grammar-encoding", ["parse"])
    assert misnamed("give --grammar-encoding", ["search"])
    assert misnamed("use hrg convert --format plain", ["parse"])


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda page: page.name)
def test_the_manuals_flags_exist(page):
    """In a table of options, a flag is for a command that its section names. Elsewhere, one alone may be for any."""
    wrong = []
    for section in re.split(r"\n(?=## )", page.read_text(encoding="utf-8").replace("\\\n", " ")):
        in_block = False
        for line in section.split("\n"):
            in_block ^= line.startswith("```")
            is_option = line.startswith("| `--") and f"{line}\n|--" not in section  # Not a table's header.
            for code in re.split(r" \| | && ", line) if in_block else re.findall(r"`([^`]+)`", line):
                if is_option and f"`{code}`" in line.split(" | ")[0]:
                    wrong += misnamed(code, COMMAND.findall(section) or [""])
                elif COMMAND.search(code) or (code.startswith("--") and OF_SCRIPTS.isdisjoint(FLAG.findall(code))):
                    wrong += misnamed(code, [""])
    assert wrong == []


def test_the_flags_of_messages_and_help_exist():
    wrong = []
    for path in (
        path
        for name in ("cli", "cxg", "grammar_io", "hrg", "hrgkit", "scorers")
        for path in (ROOT / name).rglob("*.py")
    ):
        name, source = path.relative_to(ROOT).as_posix(), path.read_text(encoding="utf-8")
        if not FLAG.search(source) or "ace" in path.stem:
            continue
        command = next((command for start, command in MESSAGES_OF.items() if name.startswith(start)), "")
        nodes = list(ast.walk(ast.parse(source)))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes:
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
                wrong += [f"{name}: {each}" for each in misnamed(node.value, [command])]
    assert wrong == []


@pytest.mark.parametrize(
    ("line", "flag"),
    [
        ("parse latin --grammar boys.shrg", "--encoding"),
        ("parse --text a --grammar latin", "--grammar-encoding"),
        ("parse --text a --grammar tabled.shrg", "--grammar-encoding"),
        ("inspect tabled.shrg", "--grammar-encoding"),
        ("test boys.shrg latin", "--encoding"),
        ("extract latin -o out.shrg", None),
        ("eval latin --parsed graph", None),
        ("search p(x) latin", "--encoding"),
        ("convert graph --to eds", "--to"),
    ],
)
def test_a_message_that_commands_share_names_the_right_flag(tmp_path, monkeypatch, line, flag):
    monkeypatch.chdir(tmp_path)
    Path("latin").write_text("café", "latin-1")
    Path("tabled.shrg").write_text('S -> "{word}" %from "latin"')
    Path("graph").write_text("{ between(a, b, c) }")
    with pytest.raises(HrgError, match=r"is not UTF-8|rank 3") as caught:
        CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert FLAG.findall(str(caught.value)) == [flag] * bool(flag)
    assert not misnamed(str(caught.value), line.split()[:1])
