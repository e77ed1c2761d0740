"""The `sh`, `python` and `shrg` blocks of these pages run as written, and every link leads somewhere."""

import re
from pathlib import Path

import pytest

import hrgkit
from tests.docs.examples import run_examples

ROOT = Path(__file__).parents[2]
PAGES = [
    "README.md",
    "docs/api.md",
    "docs/formats.md",
    "docs/parsing.md",
    "docs/teaching.md",
    "docs/training.md",
    "docs/graph-banks.md",
    "docs/generation.md",
    "docs/ace.md",
    "docs/meanings.md",
]


@pytest.mark.parametrize("page", PAGES)
def test_examples_run(page, treebank, held_out, tmp_path, monkeypatch):
    run_examples(ROOT / page, treebank, held_out, tmp_path, monkeypatch)


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, _, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)(#([^)]+))?\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_api_page_names_every_public_name():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in hrgkit.__all__ if f"`{name}" not in page] == []
