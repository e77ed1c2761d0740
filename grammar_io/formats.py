"""The names of the formats for parses. This module is light, for the command line's sake."""

from typing import Literal

GraphFormat = Literal[
    "eds", "eds-json", "eds-penman", "simpledmrs", "dmrs-json", "dmrs-penman", "simplemrs", "mrp", "plain"
]
"""Those that are read as well as written."""
Format = Literal[GraphFormat, "dot", "svg", "tree", "derivation"]
InputFormat = Literal[GraphFormat, "bolinas"]

DEFAULT_FORMATS: dict[str | None, Format] = {"eds": "eds", "dmrs": "simpledmrs", None: "plain"}
"""By the grammar's `%graph`."""


def kind_for(name: str | None) -> Literal["eds", "dmrs"] | None:
    """Return the kind of graph that a format is for, if it is for one."""
    return None if name is None else "eds" if name.startswith("eds") else "dmrs" if "mrs" in name else None
