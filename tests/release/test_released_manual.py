"""A program that follows a release's manual keeps working: its names, flags and examples are pinned here.

A pin may change only together with an upgrade step in `CHANGELOG.md`.
"""

import inspect
import pkgutil
import tomllib
from pathlib import Path

import pytest

from tests import toy
from tests.cli.commands import flags_by_command
from tests.conftest import ROOT
from tests.docs.examples import examples, run_examples

RELEASE = Path(__file__).parent / "767cd4c"
PINNED = tomllib.loads((RELEASE / "names.toml").read_text(encoding="utf-8"))
MANUAL = "".join(page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
REWRITTEN = [page for page in sorted(RELEASE.glob("*.md")) if any(body not in MANUAL for *_, body in examples(page))]
"""The other pages' examples are all in today's manual, and so run in `tests/docs`."""


@pytest.mark.parametrize("owner", PINNED["names"])
def test_released_names_and_keywords_exist(owner):
    value = pkgutil.resolve_name(owner)
    for pin in PINNED["names"][owner].split():
        name, _, keywords = pin.rstrip(")").partition("(")
        assert hasattr(value, name) or name in inspect.get_annotations(value), f"{owner} lacks {name}"
        if keywords:
            inspect.signature(getattr(value, name)).bind_partial(**dict.fromkeys(keywords.split(",")))


@pytest.mark.parametrize("command", PINNED["flags"])
def test_released_flags_exist(command):
    assert set(PINNED["flags"][command].split()) <= flags_by_command()[command]


@pytest.mark.parametrize("page", REWRITTEN, ids=lambda page: page.stem)
def test_released_examples_run(page, treebank, held_out, tmp_path, monkeypatch):
    if page.stem == "learned-scorers":  # Its scorer needs wrong candidates to learn from.
        pytest.importorskip("sklearn")
        treebank = toy.write_profile(tmp_path / "ambiguous", toy.ambiguous(200))
    run_examples(page, treebank, held_out, tmp_path, monkeypatch)
