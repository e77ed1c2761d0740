"""Laying DOT out as SVG, with Graphviz."""

import os
import re
from functools import cache
from typing import Any

from grammar_io.extras import require
from hrg.errors import LimitError

MOST_LINES = 3000
"""Nodes and edges in one picture: the layout of more can take minutes."""
_CLUTTER = re.compile(r'<\?xml.*?>|<!DOCTYPE.*?>|<!--.*?-->|<title>.*?</title>|(?<=<g) id="[^"]*"', re.DOTALL)


def check_installed() -> None:
    require("draw", "pygraphviz", "jinja2")


@cache
def _graphviz() -> Any:
    """The font library in Graphviz's wheel grumbles at a newer system's settings, so it starts unheard."""
    check_installed()
    from pygraphviz import AGraph

    with open(os.devnull, "wb") as nowhere, open(os.dup(2), "wb") as errors:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
        try:
            AGraph(string="digraph { a }").draw(format="svg", prog="dot")
        finally:
            os.dup2(errors.fileno(), 2)
    return AGraph


def render(source: str) -> str:
    """Return one `<svg>` element without ids, so that it is as good inside a page as in a file."""
    if source.count("\n") > MOST_LINES:
        raise LimitError(f"a picture is limited to {MOST_LINES:,} nodes and edges: use --format dot")
    graph = _graphviz()(string=source)
    try:
        drawn: str = graph.draw(format="svg", prog="dot").decode()
    finally:
        graph.close()
    return re.sub(r"\n+", "\n", _CLUTTER.sub("", drawn)).strip()
